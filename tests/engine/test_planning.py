from datetime import datetime

import pytest
from support.driver import Demo, Driver, Stub

import provisor as pv
from provisor import UNKNOWN


def three_levels(log, wrap=lambda modifier: modifier, fail_at=None):
    def note(name):
        def modifier(plan):
            log.append(name)
            if name == fail_at:
                raise pv.Error(f"{name} failed")

        return wrap(modifier)

    class Leaf(pv.Object):
        a: str = pv.required(modifiers=[note("a1"), note("a2")])
        b: str = pv.required(modifiers=[note("b")])

    class Branch(pv.Object):
        leaves: pv.Set[Leaf] = pv.required(modifiers=[note("leaves")])

    class Tree(Stub):
        branch: Branch = pv.required(modifiers=[note("branch")])
        other: str = pv.required(modifiers=[note("other")])

        def modify_plan(self, ctx, old):
            log.append("modify_plan")

    driver = Driver(Tree)
    driver.plan(branch={"leaves": [{"a": "x", "b": "y"}]}, other="z")
    return driver


def test_modifiers_run_children_first():
    three_levels(log := [])
    assert log == ["a1", "a2", "b", "leaves", "branch", "other", "modify_plan"]


def test_modifiers_can_run_on_the_way_down():
    three_levels(log := [], pv.before_children)
    assert log == ["branch", "leaves", "a1", "a2", "b", "other", "modify_plan"]


def test_an_error_stops_later_modifiers_and_ancestors_but_not_siblings():
    driver = three_levels(log := [], fail_at="a1")
    assert log == ["a1", "b", "other"]
    assert [(d.summary, d.path) for d in driver.call.report()] == [("a1 failed", ("branch", "leaves", 0, "a"))]


def label(plan):
    plan.value = f"{plan.parent.name}:{plan.get('port')}@{plan.get('../zone')}"


class Rule(pv.Object):
    name: str = pv.required(key=True)
    port: int = pv.optional(default=443)
    label: str = pv.computed(modifiers=[label])
    id: str = pv.computed()


def add_default_rule(plan):
    if not plan.configured:
        plan.value = [Rule(name="default")]


@pytest.mark.parametrize("hook", ["up", "down", "modify_plan"])
def test_added_elements_get_defaults_child_modifiers_and_partners(hook):
    class Firewall(Stub):
        zone: str
        rules: list[Rule] = pv.optional_computed(
            modifiers={"up": [add_default_rule], "down": [pv.before_children(add_default_rule)]}.get(hook, [])
        )

        def modify_plan(self, ctx, old):
            if hook == "modify_plan":
                self.rules = [Rule(name="default")]

        def create(self, ctx):
            self.rules[0].id = "r1"

    driver = Driver(Firewall)
    assert driver.plan(zone="z").state["rules"] == [
        {"name": "default", "port": 443, "label": "default:443@z", "id": UNKNOWN}
    ]
    assert driver.apply(zone="z") == driver.plan(zone="z").state


def test_a_child_modifier_in_a_set_sees_its_own_config_and_prior():
    seen = set()

    class Item(pv.Object):
        name: str = pv.required(key=True)
        size: int = pv.optional(
            default=1, modifiers=[lambda p: seen.add((p.parent.name, p.config, p.prior, p.creating))]
        )

    class Thing(Stub):
        items: pv.Set[Item]

    driver = Driver(Thing)
    driver.apply(items=[{"name": "a", "size": 5}, {"name": "b"}])
    seen.clear()
    driver.plan(items=[{"name": "c"}, {"name": "b", "size": 7}, {"name": "a"}])
    assert seen == {("a", None, 5, False), ("b", 7, 1, False), ("c", None, None, True)}
    seen.clear()
    driver.plan(items=[{"name": UNKNOWN}, {"name": "a", "size": 2}])
    assert seen == {("a", 2, 5, False)}


class Page(Stub):
    name: str
    note: str | None = pv.optional()
    url: str = pv.computed(derived_from=["name"])
    short_url: str = pv.computed(derived_from=["url"])
    etag: str = pv.computed(volatile=True)
    id: str = pv.computed()

    def create(self, ctx):
        self.url = self.short_url = self.etag = self.id = "x"


def unknowns(plan):
    return {name for name, value in plan.state.items() if value is UNKNOWN}


def test_only_a_real_change_disturbs_computed_values():
    driver = Driver(Page)
    driver.apply(name="a")
    assert unknowns(driver.plan(name="a")) == set()
    assert unknowns(driver.plan(name="a", note="")) == unknowns(driver.plan(name="a", note="n")) == {"etag"}
    assert (
        unknowns(driver.plan(name="b"))
        == unknowns(driver.plan(name=UNKNOWN)) - {"name"}
        == {"etag", "url", "short_url"}
    )


def test_hooks_see_volatile_values_as_unknown_and_may_set_them():
    class Predicted(Page):
        def modify_plan(self, ctx, old):
            assert not pv.known(self, "etag")
            if old is not None and ctx.changed("name"):
                self.url = f"/{self.name}"

    driver = Driver(Predicted)
    assert driver.apply(name="a") == driver.plan(name="a").state
    planned = driver.plan(name="b")
    assert planned.state["url"] == "/b" and unknowns(planned) == {"etag", "short_url"}
    driver.plan(name=UNKNOWN)
    assert 'Predicted.name is not known until apply. Ask first: pv.known(self, "name")' in driver.error


def test_a_modifier_that_restores_the_prior_value_gives_an_empty_plan():
    def never_earlier(plan):
        if plan.prior is not None and plan.value < plan.prior:
            plan.value = plan.prior

    class Lease(Page):
        until: datetime = pv.required(modifiers=[never_earlier])

    driver = Driver(Lease)
    state = driver.apply(name="a", until="2031-01-01t00:00:00.123456789+01:00")
    assert driver.plan(name="a", until="2030-01-01T00:00:00Z").state == state


@pytest.mark.parametrize(
    ("attr", "value", "fix"),
    [
        ("name", "B", 'name is configured as "a" but was planned as "B"'),
        ("note", "n", "pv.optional_computed()"),
        ("name", 5, "wrong type: expected str, got int"),
        ("nmae", "a", 'Did you mean "name"?'),
    ],
)
def test_an_invalid_plan_is_caught_before_core_sees_it(attr, value, fix):
    class Wrong(Page):
        def modify_plan(self, ctx, old):
            setattr(self, attr, value)

    driver = Driver(Wrong)
    driver.plan(name="a")
    assert "Wrong" in driver.error and fix in driver.error


def test_modify_plan_sees_destroys_and_can_force_replacement():
    class Guarded(Page):
        def modify_plan(self, ctx, old):
            if ctx.destroying:
                raise pv.Error(f"{self.name} is protected")
            if old is not None:
                ctx.replace("id")

    driver = Driver(Guarded)
    driver.apply(name="a")
    planned = driver.plan(name="a")
    assert planned.replace == ("id",) and planned.state["id"] is UNKNOWN
    assert driver.plan_from(driver.state, None).state is None
    assert "a is protected" in driver.error


class Volume(pv.Object):
    kind: str | None = pv.optional(replace=True)
    size: int = pv.optional(default=1, replace=lambda old, new: new < old)
    note: str | None = pv.optional()
    zone: str | None = pv.optional_computed(replace=True)


class NamedVolume(Volume):
    name: str = pv.required(key=True)


class Host(Stub):
    one: Volume | None = pv.optional()
    keyed: list[NamedVolume] | None = pv.optional()
    unkeyed: pv.Set[Volume] | None = pv.optional()
    mapped: dict[str, Volume] | None = pv.optional()

    def create(self, ctx):
        for volume in self.unkeyed or ():
            volume.zone = "z"


A, B = {"name": "a", "kind": "ssd"}, {"name": "b", "kind": "hdd"}


@pytest.mark.parametrize(
    ("field", "before", "after", "replaces"),
    [
        ("one", {"size": 2}, {"size": 3}, False),
        ("one", {"size": 2}, {"size": 1}, True),
        ("one", {"size": 2}, {"size": UNKNOWN}, True),
        ("one", {"kind": "ssd"}, UNKNOWN, True),
        ("one", None, {"note": "n"}, False),
        ("one", None, {"kind": "ssd"}, True),
        ("one", {"size": 2}, None, False),
        ("keyed", [A, B], [B, A], False),
        ("keyed", [A, B], [B], False),
        ("keyed", [A], [A, B], False),
        ("keyed", [A, B], [{**B, "kind": "ssd"}], True),
        ("keyed", [A], [A, {**B, "name": UNKNOWN}], False),
        ("keyed", [A], [{**B, "name": UNKNOWN}], True),
        ("keyed", [A], UNKNOWN, True),
        ("unkeyed", [{"kind": "ssd"}], [{"kind": "ssd", "note": "n"}], False),
        ("unkeyed", [{"kind": "ssd"}], [{"kind": "ssd", "note": UNKNOWN}], False),
        ("unkeyed", [{"kind": "ssd"}], [{"kind": "ssd"}, {"note": "n"}], False),
        ("unkeyed", [{"kind": "ssd"}], [{"kind": "ssd"}, {"kind": "hdd"}], True),
        ("unkeyed", [{"kind": "ssd"}], [{"kind": "ssd", "zone": "z"}], False),
        ("unkeyed", [{"kind": "ssd"}], [{"kind": "ssd", "zone": "y"}], True),
        ("unkeyed", [{"size": 2}], [{"size": 1}], True),
        ("mapped", {"a": {"kind": "ssd"}}, {"a": {"kind": "ssd"}, "b": {"kind": "hdd"}}, False),
        (
            "unkeyed",
            [{"note": "a", "size": 1}, {"note": "b", "size": 9}],
            [{"note": "a", "size": 9}, {"note": "b", "size": 5}],
            True,
        ),
        ("unkeyed", [{"note": "a", "size": 5}], [{"note": "b", "size": 1}, {"note": "a", "size": 6}], False),
        ("mapped", {"a": {"kind": "ssd"}}, {"a": {"kind": "hdd"}}, True),
        ("unkeyed", [{"size": 10}, {"size": 100}], [{"size": 150}, {"size": 20}], False),
        ("unkeyed", [{"size": 100}, {"size": 10}, {"size": 20}], [{"size": 15}, {"size": 25}], False),
        ("unkeyed", [{"size": 10}, {"size": 100}], [{"size": 50}, {"size": 20}], True),
    ],
)
def test_replacement(field, before, after, replaces):
    driver = Driver(Host)
    driver.apply(**{field: before})
    assert driver.plan(**{field: after}).replace == ((field,) if replaces else ())


class Route(pv.Object):
    a: int | None = pv.optional_computed()
    b: int | None = pv.optional_computed()
    id: str = pv.computed()


class Table(Stub):
    routes: pv.Set[Route]


def test_pairing_makes_room_rather_than_leave_an_element_new():
    prior = {"routes": [{"a": 1, "b": 2, "id": "x"}, {"a": 1, "b": 3, "id": "y"}]}
    planned = Driver(Table).plan_from(prior, {"routes": [{"a": 1}, {"b": 2}]})
    assert [route["id"] for route in planned.state["routes"]] == ["y", "x"]


def test_an_unknown_that_pairing_needs_makes_all_computed_children_unknown():
    prior = {"routes": [{"a": 1, "b": 2, "id": "x"}]}
    planned = Driver(Table).plan_from(prior, {"routes": [{"a": 1, "b": 2}, {"a": UNKNOWN}]})
    assert [route["id"] for route in planned.state["routes"]] == [UNKNOWN, UNKNOWN]


def test_write_only_values_follow_their_elements_when_the_config_is_in_another_order():
    class User(pv.Object):
        name: str
        password: str = pv.write_only()

    class Team(pv.Resource[Demo]):
        users: list[User]

        def create(self, ctx):
            seen.update((user.name, user.password) for user in self.users)

    seen, driver = {}, Driver(Team)
    users = [{"name": "a", "password": "pa"}, {"name": "b", "password": "pb"}]
    state = driver.apply_plan({"users": users[::-1]}, driver.plan(users=users).state)
    assert seen == {"a": "pa", "b": "pb"}
    assert [user["password"] for user in state["users"]] == [None, None]


def test_changed_follows_paths_triggers_and_equivalence():
    class Login(pv.Object):
        password: str | None = pv.write_only(trigger="../version")
        user: str = pv.required(ignore_case=True)

    class Thing(Stub):
        logins: list[Login] = pv.required(unordered=True)
        version: int

        def update(self, ctx, old):
            seen.append([ctx.changed(path) for path in ("logins", "logins[*].user", "logins[*].password")])
            ctx.changed("verison")

    seen, driver = [], Driver(Thing)
    driver.apply(logins=[{"user": "a"}, {"user": "b"}], version=1)
    driver.attempt(logins=[{"user": "B"}, {"user": "A"}], version=2)
    assert seen == [[False, False, True]]
    assert 'Did you mean "version"' in driver.error


def test_an_unreadable_value_inside_an_element_is_adopted_once():
    class Key(pv.Object):
        name: str
        secret: str = pv.required(read_back=False, replace=True)

    class Ring(Stub):
        id: str = pv.computed(identity=True)
        keys: list[Key]

        def read(self, ctx):
            self.keys = [Key(name="a", secret="***")]

        def delete(self, ctx): ...

    driver = Driver(Ring)
    assert driver.import_("1")["keys"] == [{"name": "a", "secret": None}]
    assert not driver.plan(keys=[{"name": "a", "secret": "one"}]).replace
    assert "taken on trust" in driver.diagnostics[0]
    driver.apply(keys=[{"name": "a", "secret": "one"}])
    assert driver.plan(keys=[{"name": "a", "secret": "two"}]).replace == ("keys",)


@pytest.mark.parametrize("keyed", [True, False])
def test_values_that_trade_places_between_elements_have_changed(keyed):
    class Port(pv.Object):
        name: str = pv.required(key=keyed)
        number: int

    class Thing(Stub):
        ports: pv.Set[Port]
        summary: str | None = pv.computed(derived_from=["ports[*].number"])

    driver = Driver(Thing)
    driver.apply(ports=[{"name": "a", "number": 1}, {"name": "b", "number": 2}])
    assert unknowns(driver.plan(ports=[{"name": "b", "number": 2}, {"name": "a", "number": 1}])) == set()
    assert unknowns(driver.plan(ports=[{"name": "a", "number": 2}, {"name": "b", "number": 1}])) == {"summary"}


def test_a_single_object_with_another_key_is_new():
    class Link(pv.Object):
        name: str = pv.required(key=True)
        id: str = pv.computed()

    class Thing(Stub):
        link: Link

    prior = {"link": {"name": "a", "id": "1"}}
    assert [Driver(Thing).plan_from(prior, {"link": {"name": name}}).state["link"]["id"] for name in "ab"] == [
        "1",
        UNKNOWN,
    ]


def test_adoption_reaches_nested_gaps_and_ends_with_the_next_read():
    class Boot(pv.Object):
        image: str = pv.required(replace=True)

    class Thing(Stub):
        id: str = pv.computed(identity=True)
        boot: Boot
        zone: str | None = pv.optional(replace=True)

        def read(self, ctx):
            pv.assign(self, {"boot": Boot(image=None), **remote})

        def delete(self, ctx): ...

    remote, driver, config = {}, Driver(Thing), {"boot": {"image": "i"}, "zone": "south"}
    driver.import_("1")
    assert driver.plan(**config).replace == ()
    remote["zone"] = "north"
    driver.read()
    assert driver.plan(**config).replace == ("boot", "zone")
    [warning] = driver.diagnostics
    assert "could not read boot.image" in warning and "ignore_changes = [boot]" in warning


def test_equal_is_asked_about_an_empty_value_too():
    class Thing(Stub):
        tags: set[str] = pv.optional(default=set(), equal=lambda one, other: one - {"system"} == other - {"system"})

        def create(self, ctx):
            self.tags.add("system")

    assert Driver(Thing).apply() == {"tags": []}


def test_equal_is_asked_only_about_values_that_exist():
    class Thing(Stub):
        tags: list[str] = pv.required(replace=True, equal=lambda one, other: one[:1] == other[:1] and bool(one[0]))

    driver = Driver(Thing)
    driver.apply(tags=["a"])
    assert [driver.plan(tags=tags).replace for tags in (["a", "x"], ["b"], [])] == [(), ("tags",), ("tags",)]


def tcp_by_default(plan):
    if not plan.configured:
        plan.value = "tcp"


class Listener(pv.Object):
    port: int
    protocol: str = pv.optional_computed(modifiers=[tcp_by_default])
    id: str = pv.computed()


class Balancer(Stub):
    listeners: pv.Set[Listener] = pv.block()
    seen: list[Listener] = pv.computed()


UDP, TCP = ({"port": 53, "protocol": protocol, "id": protocol} for protocol in ("udp", "tcp"))


def test_an_element_is_paired_by_what_its_modifiers_supply():
    driver, config = Driver(Balancer), {"listeners": [{"port": 53}]}
    assert driver.plan_from({"listeners": [UDP, TCP], "seen": [UDP]}, config).state == {
        "listeners": [TCP],
        "seen": [UDP],
    }
    assert driver.plan_from({"listeners": [UDP], "seen": []}, config).state["listeners"] == [TCP | {"id": UNKNOWN}]


def test_a_modifier_supplies_nothing_while_the_partner_is_unknown():
    planned = Driver(Balancer).plan_from(
        {"listeners": [UDP], "seen": []}, {"listeners": [{"port": 53}, {"port": UNKNOWN}]}
    )
    assert [listener["protocol"] for listener in planned.state["listeners"]] == [UNKNOWN, UNKNOWN]


def test_a_hook_may_rebuild_the_elements_of_a_set_but_not_rewrite_them():
    class Event(pv.Object):
        at: datetime

    class Thing(Stub):
        events: pv.Set[Event] = pv.block()
        year: int

        def modify_plan(self, ctx, old):
            self.events = [Event(at=event.at.replace(year=self.year)) for event in self.events]

    driver, events = Driver(Thing), [{"at": "2030-01-01T00:00:00.000+00:00"}]
    assert driver.plan(events=events, year=2030).state["events"] == events and not driver.error
    driver.plan(events=events, year=2031)
    assert "Thing made an invalid plan" in driver.error


def test_a_new_field_that_a_modifier_supplies_does_not_replace():
    class Thing(Stub):
        protocol: str = pv.optional_computed(modifiers=[tcp_by_default], replace=True)

    assert [Driver(Thing).plan_from({"protocol": old}, {}).replace for old in (None, "udp")] == [(), ("protocol",)]


class Image(pv.Object):
    name: str
    label: str | None = pv.optional()
    size: int = pv.optional_computed(derived_from=["name"])


def test_a_condition_sees_a_derived_value_as_it_is_stored_and_cannot_compare_an_unknown():
    class Thing(Stub):
        image: Image = pv.required(replace=lambda old, new: new.size < old.size)
        spare: Image | None = pv.optional(replace=lambda old, new: new == Image(name="reset"))

    prior = {name: {"name": "a", "label": None, "size": 1} for name in ("image", "spare")}
    planned = Driver(Thing).plan_from(prior, {name: {"name": "a", "label": UNKNOWN} for name in prior})
    assert planned.replace == ("spare",)


def test_a_modifier_that_goes_by_a_derived_value_settles():
    def pick(plan):
        size = plan.get("size", unknown=None)
        plan.value = UNKNOWN if size is None else "large" if size > 100 else "small"

    class Thing(Stub):
        image: str
        note: str | None = pv.optional()
        size: int = pv.computed(derived_from=["image"])
        tier: str = pv.optional_computed(modifiers=[pick], replace=True)

    driver, prior = Driver(Thing), {"image": "a", "note": None, "size": 10, "tier": "small"}
    assert driver.plan_from(prior, {"image": "a"}) == (prior, ())
    assert driver.plan_from(prior, {"image": "a", "note": "n"}) == (prior | {"note": "n"}, ())
    assert unknowns(driver.plan_from(prior, {"image": "b"})) == {"size", "tier"}
    assert driver.plan_from(prior, {"image": "a", "note": UNKNOWN}) == (prior | {"note": UNKNOWN}, ())


def test_a_modifier_inside_what_is_wholly_unknown_can_replace():
    def unless_known(plan):
        if not plan.creating and not plan.known:
            plan.replace()

    class Disk(pv.Object):
        size: int = pv.required(modifiers=[unless_known])

    class Thing(Stub):
        disks: dict[str, Disk]

    plans = [Driver(Thing).plan_from({"disks": disks}, {"disks": UNKNOWN}) for disks in ({}, {"a": {"size": 1}})]
    assert [plan.replace for plan in plans] == [(), ("disks",)]
