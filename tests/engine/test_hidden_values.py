"""Which of the values that handlers assign to a hidden field is saved, and what an import makes of them."""

import asyncio

import pytest
from support.driver import Driver, Stub

import provisor as pv


class Keyed(Stub):
    rotation: int = 0
    secret: str | None = pv.computed(read_back=False, derived_from=["rotation"])
    tokens: dict[str, str] = pv.computed(read_back=False)

    def create(self, ctx):
        self.read(ctx)
        self.secret = "first"
        for name in "ab":
            self.tokens = (self.tokens if pv.known(self, "tokens") else {}) | {name: name * 2}
        self.secret = "masked by another call"

    def read(self, ctx):
        self.secret = "***"

    def delete(self, ctx): ...


def test_the_handlers_own_first_value_is_kept_and_a_collection_may_grow():
    assert Driver(Keyed).apply() == {"rotation": 0, "secret": "first", "tokens": {"a": "aa", "b": "bb"}}


@pytest.mark.parametrize(
    ("assigned", "saved"), [([], "first"), (["first"], "first"), (["first", "second"], "second"), ([None], None)]
)
def test_an_update_may_carry_the_old_secret_before_it_rotates(assigned, saved):
    class Thing(Keyed):
        def update(self, ctx, old):
            for secret in assigned:
                self.secret = secret
            self.read(ctx)

    driver = Driver(Thing)
    driver.apply()
    assert driver.apply(rotation=1)["secret"] == saved


@pytest.mark.parametrize("value", ["second", None])
def test_what_a_handler_assigns_after_read_is_its_own_though_read_saw_it_too(value):
    class Thing(Keyed):
        def read(self, ctx):
            self.secret = value

        def update(self, ctx, old):
            self.read(ctx)
            self.secret = value

    driver = Driver(Thing)
    driver.apply()
    assert driver.apply(rotation=1)["secret"] == value


def test_a_failed_update_saves_what_a_hook_had_made_unknown():
    class Thing(Stub):
        rotation: int
        secret: str = pv.computed(read_back=False)

        def modify_plan(self, ctx, old):
            if ctx.changed("rotation"):
                self.secret = pv.UNKNOWN

        def create(self, ctx):
            self.secret = f"secret{self.rotation}"

        def update(self, ctx, old):
            self.create(ctx)
            ctx.applied("rotation")
            raise pv.Error("Refused")

    driver = Driver(Thing)
    driver.apply(rotation=1)
    assert driver.attempt(rotation=2) == {"rotation": 2, "secret": "secret2"}


class Login(pv.Object):
    user: str | None = pv.optional()
    password: str | None = pv.optional(read_back=False, replace=True)


def same_login(one, other):
    return (one.user.lower(), one.password) == (other.user.lower(), other.password)


def test_a_password_that_create_chooses_is_saved():
    class Thing(Stub):
        admin: Login = pv.optional_computed()

        def create(self, ctx):
            self.admin = Login(user="root", password="chosen")

    assert Driver(Thing).apply()["admin"]["password"] == "chosen"


@pytest.mark.parametrize(
    ("annotation", "keywords", "reported", "written"),
    [
        (Login, {"equal": same_login, "replace": True}, Login(user="ANN", password="***"), {"user": "ann"}),
        (Login | None, {"empty_is_null": True}, None, {}),
        (list[Login], {"read_back": False}, [], [{}, {}]),
    ],
)
def test_an_import_adopts_a_hidden_value_wherever_it_is(annotation, keywords, reported, written):
    class Thing(Stub):
        __annotations__ = {"id": str, "login": annotation}
        id = pv.computed(identity=True)
        login = pv.required(**keywords)

        def read(self, ctx):
            self.login = reported

        def update(self, ctx, old):
            raise AssertionError("nothing is left to change")

        def delete(self, ctx): ...

    driver, password = Driver(Thing), {"password": "pw"}
    config = [item | password for item in written] if isinstance(written, list) else written | password
    driver.import_("1")
    assert not driver.plan(login=config).replace
    driver.apply(login=config)


def test_equal_does_not_see_a_mask():
    class Thing(Stub):
        login: Login = pv.required(equal=same_login)

        def create(self, ctx):
            self.login = Login(user="ANN", password="***")

    assert Driver(Thing).apply(login={"user": "ann", "password": "pw"})["login"] == {"user": "ann", "password": "pw"}


def test_an_import_keeps_the_id_in_an_object_that_matches_its_default():
    class Net(pv.Object):
        name: str
        id: str = pv.computed()

    class Thing(Stub):
        id: str = pv.computed(identity=True)
        net: Net = pv.optional(default=Net(name="default"))

        def read(self, ctx):
            self.net = Net(name="default", id="n1")

        def delete(self, ctx): ...

    driver = Driver(Thing)
    assert driver.import_("1")["net"] == driver.plan().state["net"] == {"name": "default", "id": "n1"}


class Key(pv.Object):
    name: str
    status: str = "new"
    secret: str | None = pv.optional(read_back=False)


def ring(**handlers):
    class Ring(Stub):
        rotation: int = 0
        keys: list[Key] = pv.computed(derived_from=["rotation"])

        def create(self, ctx):
            self.keys = [Key(name=name, secret=f"of {name}") for name in "ab"]
            self.read(ctx)

        def read(self, ctx):
            self.keys = [Key(name=name, status="active", secret="***") for name in "ba"]

        def delete(self, ctx): ...

    return Driver(type("Thing", (Ring,), handlers))


def secrets(state):
    return {key["name"]: key["secret"] for key in state["keys"]}


def test_elements_that_read_reorders_keep_their_own_secrets():
    assert secrets(ring().apply()) == {"a": "of a", "b": "of b"}


def test_a_secret_may_be_set_in_an_element_that_read_has_built():
    def update(self, ctx, old):
        self.read(ctx)
        self.keys[0].secret = "rotated"

    driver = ring(update=update)
    driver.apply()
    assert secrets(driver.apply(rotation=1)) == {"a": "of a", "b": "rotated"}


def test_a_rotation_beats_the_values_that_were_carried_over():
    def update(self, ctx, old):
        self.keys = [Key(name=key.name, secret=key.secret) for key in old.keys]
        self.keys[0].secret = "rotated"
        self.read(ctx)

    driver = ring(update=update)
    driver.apply()
    assert secrets(driver.apply(rotation=1)) == {"a": "of a", "b": "rotated"}


def test_an_async_read_may_assign_from_other_tasks():
    async def read(self, ctx):
        async def fetch():
            self.keys = [Key(name="a", secret="***")]

        await asyncio.gather(fetch())

    async def create(self, ctx):
        await self.read(ctx)
        self.keys = [Key(name="a", secret="real")]

    assert secrets(ring(create=create, read=read).apply()) == {"a": "real"}


def test_a_secret_that_no_element_can_be_seen_to_keep_gets_a_warning():
    def read(self, ctx):
        self.keys = [Key(name=name) for name in "xy"]

    driver = ring(read=read)
    assert secrets(driver.apply()) == {"x": None, "y": None}
    assert "A hidden value in keys is not saved" in driver.diagnostics[0]


def test_the_handlers_objects_are_left_as_they_were():
    kept = Key(name="a", secret="real")
    ring(create=lambda self, ctx: setattr(self, "keys", [kept])).apply()
    assert kept.secret == "real"


def test_a_poll_that_reports_nothing_loses_no_secret():
    def create(self, ctx):
        self.keys = [Key(name="a", secret="real")]
        for _ in range(2):
            self.read(ctx)

    def read(self, ctx):
        self.keys = polls.pop()

    polls = [[Key(name="a", secret="***")], []]
    assert secrets(ring(create=create, read=read).apply()) == {"a": "real"}


def test_a_read_that_works_in_place_does_not_overwrite_a_secret():
    class Thing(Stub):
        keys: dict[str, Key] = pv.computed()
        tokens: dict[str, str] = pv.computed(read_back=False)

        def create(self, ctx):
            self.keys, self.tokens = {"a": Key(name="a", secret="real")}, {"a": "real"}
            self.read(ctx)

        def read(self, ctx):
            self.keys["a"], self.tokens["a"] = Key(name="a", status="active"), "***"

        def delete(self, ctx): ...

    state = Driver(Thing).apply()
    assert state == {"keys": {"a": {"name": "a", "status": "active", "secret": "real"}}, "tokens": {"a": "real"}}


def test_a_namesake_with_another_id_gets_no_secret():
    class Issued(Key):
        key_id: str

    class Thing(Stub):
        keys: list[Issued] = pv.computed()

        def create(self, ctx):
            self.keys = [Issued(name="a", key_id="1", secret="of 1")]

        def read(self, ctx):
            self.keys = [Issued(name="a", key_id="2")]

        def delete(self, ctx): ...

    driver = Driver(Thing)
    driver.apply()
    assert secrets(driver.read()) == {"a": None}


def set_after_read(self):
    self.read(None)
    self.tokens["b"] = "of b"


def merge_after_read(self):
    self.read(None)
    self.tokens = self.tokens | {"b": "of b"}


def carry_before_read(self):
    self.tokens = {"a": "of a", "b": "of b"}
    self.read(None)


@pytest.mark.parametrize("add", [set_after_read, merge_after_read, carry_before_read])
def test_each_entry_of_a_hidden_map_is_judged_alone(add):
    class Thing(Stub):
        rotation: int
        tokens: dict[str, str] = pv.computed(read_back=False, derived_from=["rotation"])

        def create(self, ctx):
            self.tokens = {"a": "of a"}

        def read(self, ctx):
            self.tokens = dict.fromkeys("ab", "***")

        def update(self, ctx, old):
            add(self)

        def delete(self, ctx): ...

    driver = Driver(Thing)
    driver.apply(rotation=1)
    assert driver.apply(rotation=2)["tokens"] == {"a": "of a", "b": "of b"}


class Credentials(pv.Object):
    user: str
    password: str


def test_a_hidden_object_outlives_a_mask_that_read_writes_into_it():
    class Thing(Stub):
        login: Credentials = pv.computed(read_back=False)

        def create(self, ctx):
            self.login = Credentials(user="u", password="real")
            self.read(ctx)

        def read(self, ctx):
            self.login.password = "***"

        def delete(self, ctx): ...

    assert Driver(Thing).apply()["login"] == {"user": "u", "password": "real"}


def test_elements_are_told_apart_by_what_is_shown_of_their_hidden_objects():
    class Member(pv.Object):
        name: str
        id: str = pv.computed()
        token: str | None = pv.computed(read_back=False)

    class Group(pv.Object):
        members: list[Member] = pv.required(read_back=False)

    class Thing(Stub):
        groups: pv.Set[Group]

        def create(self, ctx):
            for group in self.groups:
                group.members[0].token = f"of {group.members[0].name}"
            self.groups = [Group(members=[Member(name=n, id=n, token="***")]) for n in "ba"]

        def delete(self, ctx): ...

    state = Driver(Thing).apply(groups=[{"members": [{"name": name}]} for name in "ab"])
    assert state["groups"] == [{"members": [{"name": n, "id": n, "token": f"of {n}"}]} for n in "ab"]
