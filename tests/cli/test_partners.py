"""Which element is which, and what it keeps, as the real CLIs judge it."""

import pytest
from support.cloud import LATE, THING, thing

import provisor as pv

UPDATE, REPLACE = {THING: "update"}, {THING: "replace"}


def with_ids(cloud, field):
    """A base whose handlers give each new element of `field` an id, and note it in `cloud.made`."""
    cloud.made = []

    class Base(cloud.Resource, abstract=True):
        def create(self, ctx):
            self.name_new_elements()
            super().create(ctx)

        def update(self, ctx, old):
            self.name_new_elements()
            super().update(ctx, old)

        def name_new_elements(self):
            for element in getattr(self, field):
                if not pv.known(element, "id"):
                    element.id = cloud.new_id()
                    if hasattr(type(element), "ip"):
                        element.ip = element.ip or f"leased-{element.id}"
                    cloud.made.append(element)

    return Base


class Nic(pv.Object):
    subnet: str
    ip: str | None = pv.optional_computed()
    id: str = pv.computed()


PINNED, LEASED = 'nic {\nsubnet = "s"\nip = "192.0.2.5"\n}\n', 'nic { subnet = "s" }\n'


@pytest.mark.parametrize("container", [list, pv.Set])
def test_removing_the_pinned_element_removes_that_one(serve, cloud, container):
    class Thing(with_ids(cloud, "nic")):
        nic: container[Nic] = pv.block()

    terraform = serve(Thing)
    [leased] = [nic for nic in terraform.apply(thing(PINNED + LEASED))[THING]["nic"] if nic["ip"] != "192.0.2.5"]
    assert terraform.apply(thing(LEASED))[THING]["nic"] == [leased]


def test_a_pin_that_planned_nothing_leads_to_no_guess(serve, cloud):
    class Thing(with_ids(cloud, "nic")):
        nic: list[Nic] = pv.block()

    terraform = serve(Thing)
    terraform.apply(thing(LEASED * 2))
    assert terraform.apply(thing(PINNED.replace("192.0.2.5", "leased-1") + LEASED)).empty
    assert terraform.apply(thing(LEASED))[THING]["nic"][0]["ip"] not in ("leased-1", "leased-2")


def test_a_look_alike_that_someone_else_added_is_the_one_removed(serve, cloud):
    class Thing(with_ids(cloud, "nic")):
        nic: list[Nic] = pv.block()

    terraform = serve(Thing)
    own = terraform.apply(thing(LEASED))[THING]["nic"]
    cloud.only["nic"].insert(0, Nic(subnet="s", ip="other", id="other"))
    assert terraform.apply()[THING]["nic"] == own


def test_editing_an_unreadable_value_makes_a_new_element(serve, cloud):
    class Key(pv.Object):
        user: str
        material: str = pv.required(read_back=False)
        id: str = pv.computed()

    class Thing(with_ids(cloud, "keys")):
        keys: list[Key]

    terraform = serve(Thing)
    for material in ("old", "new"):
        terraform.apply(thing(f'keys = [{{ user = "a", material = "{material}" }}]'))
    assert [key.material for key in cloud.made] == ["old", "new"]


def test_a_modifier_over_a_default_settles(serve, cloud):
    def pick(plan):
        if not plan.configured and plan.get("size", unknown=0) > 100:
            plan.value = "large"

    class Volume(pv.Object):
        size: int
        tier: str = pv.optional(default="small", modifiers=[pick])
        id: str = pv.computed()

    class Thing(with_ids(cloud, "volumes")):
        volumes: list[Volume]

    assert serve(Thing).apply(thing("volumes = [{ size = 500 }]"))[THING]["volumes"][0]["tier"] == "large"


def test_a_supplied_value_that_goes_with_its_object_does_not_replace(serve, cloud):
    class Placement(pv.Object):
        note: str | None = pv.optional()
        zone: str | None = pv.optional_computed(replace=True)

    class Thing(cloud.Resource):
        placement: Placement | None = pv.block()

        def create(self, ctx):
            self.placement.zone = "z1"
            super().create(ctx)

    terraform = serve(Thing)
    terraform.apply(thing('placement { note = "x" }'))
    assert terraform.apply(thing()).actions == UPDATE


@pytest.mark.parametrize(("sizes", "action"), [((5, 10), REPLACE), ((20, 20), UPDATE)])
def test_a_condition_with_unknown_siblings_plans_for_the_worse_case(serve, cloud, sizes, action):
    class Part(pv.Object):
        name: str
        size: int = pv.required(replace=lambda old, new: new < old)

    class Thing(cloud.Resource):
        parts: list[Part]

    terraform = serve(Thing)
    terraform.apply(thing('parts = [{ name = "a", size = 10 }, { name = "b", size = 5 }]'))
    parts = ", ".join(f"{{ name = substr(terraform_data.late.output, {n}, 1), size = {sizes[n]} }}" for n in (0, 1))
    assert terraform.apply(LATE % "ab" + thing(f"parts = [{parts}]")).actions[THING] == action[THING]


def test_a_reported_element_inherits_nothing_that_its_constructor_left_out(serve, cloud):
    class Endpoint(pv.Object):
        host: str
        error: str | None = pv.optional()

    class Thing(cloud.Resource):
        endpoints: list[Endpoint] = pv.computed()

    reported = {"host": "a", "error": "down"}
    cloud.reply = lambda stored: {"endpoints": [Endpoint(**reported)]}
    terraform = serve(Thing)
    terraform.apply(thing())
    for host in "ab":
        reported = {"host": host}
        assert terraform.refresh()[THING]["endpoints"] == [{"host": host, "error": None}]


def test_secrets_that_are_shown_once_survive_the_read_that_follows(serve, cloud):
    class Key(pv.Object):
        user: str
        secret: str | None = pv.computed(sensitive=True, read_back=False)

    class Thing(cloud.Resource):
        secret: str | None = pv.computed(sensitive=True, read_back=False)
        keys: pv.Set[Key]

        def create(self, ctx):
            self.secret, self.keys = "outer", [Key(user=key.user, secret=f"of {key.user}") for key in self.keys]
            super().create(ctx)

    cloud.reply = lambda stored: {"secret": "***", "keys": [Key(user=user, secret="***") for user in "ba"]}
    state = serve(Thing).apply(thing('keys = [{ user = "a" }, { user = "b" }]'))[THING]
    assert (state["secret"], [key["secret"] for key in state["keys"]]) == ("outer", ["of a", "of b"])


def test_ids_that_are_assigned_inside_a_hidden_list_are_kept(serve, cloud):
    class Step(pv.Object):
        script: str
        id: str = pv.computed()

    class Thing(with_ids(cloud, "steps")):
        steps: list[Step] = pv.required(read_back=False)

    cloud.reply = lambda stored: stored | {"steps": []}
    assert serve(Thing).apply(thing('steps = [{ script = "x" }]'))[THING]["steps"] == [{"script": "x", "id": "1"}]


class Token(pv.Object):
    name: str
    status: str
    secret: str | None = pv.optional(read_back=False)


def test_an_update_keeps_the_secret_inside_a_volatile_object(serve, cloud):
    class Thing(cloud.Resource):
        token: Token = pv.computed(volatile=True)

        def create(self, ctx):
            self.token = Token(name="t", status="new", secret="once")
            super().create(ctx)

    cloud.reply = lambda stored: stored | {"token": Token(name="t", status=stored["name"], secret="***")}
    terraform = serve(Thing)
    for name in "ab":
        assert terraform.apply(thing(name=name))[THING]["token"] == {"name": "t", "status": name, "secret": "once"}


def test_an_element_that_read_changes_in_place_keeps_its_secret(serve, cloud):
    class Thing(cloud.Fixed):
        tokens: list[Token] = pv.computed()

        def create(self, ctx):
            self.id, self.tokens = "1", [Token(name="t", status="new", secret="once")]

        def read(self, ctx):
            self.tokens[0].status = "used"

    terraform = serve(Thing)
    terraform.apply(thing())
    assert terraform.refresh()[THING]["tokens"] == [{"name": "t", "status": "used", "secret": "once"}]


def test_a_hooks_unknown_leaves_an_element_its_id(serve, cloud):
    class Thing(with_ids(cloud, "nic")):
        nic: list[Nic] = pv.block()

        def modify_plan(self, ctx, old):
            if old is not None and ctx.changed("name"):
                self.nic[0].ip = pv.UNKNOWN

    terraform = serve(Thing)
    terraform.apply(thing(LEASED))
    assert terraform.apply(thing(LEASED, "b")).unknown[THING] == {"nic[0].ip"}


def test_a_modifier_replaces_if_it_would_with_any_possible_partner(serve, cloud):
    def never_shrink(plan):
        if plan.prior is not None and plan.value < plan.prior:
            plan.replace()

    class Disk(pv.Object):
        name: str = pv.required(key=True)
        size: int = pv.required(modifiers=[never_shrink])

    class Thing(cloud.Resource):
        disks: list[Disk]

    terraform, disks = serve(Thing), "disks = [{ name = terraform_data.late.output, size = %d }]"
    terraform.apply(thing('disks = [{ name = "a", size = 10 }]'))
    assert terraform.plan(LATE % "a" + thing(disks % 20)).actions[THING] == "update"
    assert terraform.apply(LATE % "a" + thing(disks % 5)).actions[THING] == "replace"
