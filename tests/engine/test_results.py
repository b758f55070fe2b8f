"""What is saved after a handler, also when it fails."""

import asyncio
import base64
import json
from copy import deepcopy
from datetime import datetime
from uuid import UUID

import pytest
from support.driver import Demo, Driver, Stub

import provisor as pv
from provisor.engine.resources.size import pack_state
from provisor.engine.running.calls import Call
from provisor.values.private import Private


class Part(pv.Object):
    name: str = pv.required(key=True)
    serial: str = pv.computed()


def resource(**handlers):
    class Base(Stub):
        name: str
        size: int = pv.optional(default=1)
        secret: str | None = pv.write_only(trigger="version")
        version: int | None = pv.optional()
        token: str | None = pv.computed(sensitive=True)
        parts: list[Part] = pv.optional(default=[])
        events: list[str] = pv.computed()
        id: str = pv.computed(identity=True)

        def create(self, ctx):
            self.id = "1"

        def delete(self, ctx):
            pass

    return Driver(type("Thing", (Base,), handlers))


def fail(*_):
    raise RuntimeError("boom")


def test_nothing_is_saved_before_the_object_exists():
    driver = resource(create=lambda self, ctx: (setattr(self, "token", "t"), fail()))
    assert driver.attempt(name="a") is None


@pytest.mark.parametrize("begin", [lambda self, ctx: setattr(self, "id", "1"), lambda self, ctx: ctx.created()])
def test_a_create_that_has_begun_is_saved_without_unknowns_or_write_only_values(begin):
    driver = resource(create=lambda self, ctx: (begin(self, ctx), ctx.private.update(step=1), fail()))
    state = driver.attempt(name="a", secret="hunter2", parts=[{"name": "p"}])
    assert state | {"id": None} == {
        **{"name": "a", "size": 1, "secret": None, "version": None, "token": None, "events": [], "id": None},
        "parts": [{"name": "p", "serial": None}],
    }
    assert len(driver.diagnostics) == 1
    assert Private(driver.private).entries == {"data": {"step": 1}}


def test_an_id_of_the_wrong_type_is_still_saved():
    driver = resource(create=lambda self, ctx: setattr(self, "id", UUID(int=5)))
    assert driver.attempt(name="a")["id"] == str(UUID(int=5))
    assert "id: expected str, got UUID" in driver.error


def test_a_computed_value_must_be_set_unless_its_type_allows():
    driver = resource()
    state = driver.attempt(name="a", parts=[{"name": "p"}])
    assert (state["token"], state["events"]) == (None, [])
    assert driver.error.startswith("Thing.create did not set parts[0].serial: Assign")


def test_a_changed_planned_value_is_an_error_and_the_truth_is_saved():
    driver = resource(update=lambda self, ctx, old: vars(self).update(size=9, id="2", token="hunter2"))
    driver.apply(name="a")
    assert driver.attempt(name="b")["size"] == 9
    assert "size was planned as 1, but update left 9" in driver.error
    assert "give Thing.id volatile=True" in driver.error
    assert "token was planned as null, but update left (sensitive value)" in driver.error


def test_a_failed_update_keeps_prior_and_what_was_applied():
    driver = resource(update=lambda self, ctx, old: (ctx.applied("name", "secret"), fail()))
    prior = driver.apply(name="a", version=1)
    assert driver.attempt(name="b", size=2, version=2, secret="s") == prior | {"name": "b", "version": 2}


@pytest.mark.parametrize(("error", "kept"), [(RuntimeError, True), (SystemExit, True), (pv.Gone, False)])
def test_a_failed_delete_keeps_the_object(error, kept):
    def delete(self, ctx):
        raise error

    driver = resource(delete=delete)
    prior = driver.apply(name="a")
    assert (driver.apply_plan(None, None), bool(driver.error)) == (prior if kept else None, kept)


def test_a_comparison_that_crashes_does_not_lose_the_object():
    class Thing(pv.Resource[Demo]):
        name: str = pv.required(equal=fail)

        def create(self, ctx):
            self.name = "other"

    driver = Driver(Thing)
    assert driver.attempt(name="a") == {"name": "other"}
    assert "boom" in driver.error


def test_private_data_that_is_not_json_does_not_lose_the_object():
    driver = resource(create=lambda self, ctx: (setattr(self, "id", "1"), ctx.private.update(at=datetime.now(), a=1)))
    assert driver.attempt(name="a")["id"] == "1"
    assert "'at' could not be saved" in driver.error
    assert Private(driver.private).entries == {"data": {"a": 1}}


def test_an_oversized_result_loses_only_its_largest_value():
    driver = resource()
    state = driver.apply(name="a") | {"token": "<" * (14 << 20)}
    call = Call(driver.session)
    assert driver.struct.decode(pack_state(call, driver.struct, state)) == state | {"token": None}
    assert "token takes 84 MiB" in call.diagnostics[0].detail


def test_read_may_not_change_a_fixed_identity():
    driver = resource(read=lambda self, ctx: setattr(self, "id", "2"))
    driver.apply(name="a")
    driver.read()
    assert "changed the identity" in driver.error


def test_errors_name_the_authors_line_and_suggest_names():
    driver = resource(create=lambda self, ctx: self.nmae)
    driver.attempt(name="a")
    assert 'Did you mean "name"?' in driver.error
    assert f"test_results.py:{driver.resource.cls.create.__code__.co_firstlineno}" in driver.error
    driver = resource(create=lambda self, ctx: self.id)
    driver.attempt(name="a")
    assert "Thing.id was read before the handler set it" in driver.error


@pytest.mark.parametrize("secret", ["hunter2", 'it\'s "a\\b" \u00e9&=', "-----BEGIN\nline two\n-----END", "ab"])
@pytest.mark.parametrize(
    "quote", [str, repr, json.dumps, lambda text: repr(text.encode()), lambda text: text.split("\n")[-1]]
)
def test_secrets_are_masked_however_they_are_quoted(secret, quote):
    def create(self, ctx):
        self.token = "issued-token"
        raise RuntimeError(f"<{quote(self.secret)}> <{self.token}> {self!r} {ctx.config!r}")

    driver = resource(create=create)
    driver.attempt(name="a", secret=secret)
    assert driver.error.count("(sensitive)") == 6
    assert "issued" not in driver.error


def test_objects_behave_like_values():
    one, other = Part(name="a"), Part(name="b", serial="1")
    assert one == Part(name="a") != other
    assert pv.Set([one, other]) == pv.Set([other, one])
    assert pv.Set([one, other]) - [Part(name="a")] == [other]
    assert deepcopy(other) == other
    assert repr(other) == "Part(name='b', serial='1')"
    with pytest.raises(TypeError, match="needs name"):
        Part()


def test_config_shows_what_was_written():
    class Thing(Stub):
        at: datetime
        size: int = pv.optional(default=1)

        def create(self, ctx):
            seen.extend([ctx.config.at.year, ctx.config["at"], pv.text(self, "at"), ctx.config.size, self.size])
            ctx.config.size = 2

    seen, driver = [], Driver(Thing)
    driver.attempt(at="2030-01-02t03:04:05z")
    assert seen == [2030, "2030-01-02t03:04:05z", "2030-01-02t03:04:05z", None, 1]
    assert "read-only" in driver.error


@pytest.mark.parametrize("foreign", [b"\xff\x00", b"null", b'{"schema_version":"1"}', b'{"note":"provisor"}'])
def test_another_frameworks_private_bytes_pass_through(foreign):
    private = Private(foreign)
    assert private.entries == {}
    assert json.loads(private.encode()) == json.loads(foreign) if b"note" in foreign else private.encode() == foreign


def test_private_format_2():
    ours = base64.b64encode(b'{"version": 2, "data": {"a": 1}}').decode()
    private = Private(b'{"theirs": "e30="}')
    private.entries["data"] = {"a": 1}
    assert json.loads(private.encode()) == {"theirs": "e30=", "provisor": ours}
    newer = json.dumps({"provisor": base64.b64encode(b'{"version": 3}').decode()}).encode()
    with pytest.raises(ValueError, match="newer release"):
        _ = Private(newer).entries


def test_an_update_that_forgets_a_derived_id_keeps_the_old_one():
    class Thing(Stub):
        name: str
        id: str = pv.computed(identity=True, derived_from=["name"])

        def create(self, ctx):
            self.id = self.name

    driver = Driver(Thing)
    driver.apply(name="a")
    assert driver.attempt(name="b") == {"name": "b", "id": "a"}
    assert "Thing.update did not set id" in driver.error


def test_drift_in_an_unordered_list_keeps_the_order_of_the_rest():
    class Thing(Stub):
        zones: list[str] = pv.required(unordered=True)

        def read(self, ctx):
            self.zones = ["a", "new", "c"]

        def delete(self, ctx): ...

    driver = Driver(Thing)
    driver.apply(zones=["c", "b", "a"])
    assert driver.read() == {"zones": ["c", "a", "new"]}


@pytest.mark.parametrize("assigned", [True, False])
def test_a_partly_applied_update_can_be_retried(assigned):
    class Thing(Stub):
        name: str
        size: int
        url: str = pv.computed(derived_from=["name"])
        link: str = pv.computed(derived_from=["url"])

        def create(self, ctx):
            self.url = self.link = f"/{self.name}"

        def update(self, ctx, old):
            if assigned or not failures:
                self.create(ctx)
            ctx.applied("name")
            if failures:
                raise failures.pop()

    failures, driver = [OSError], Driver(Thing)
    driver.apply(name="a", size=1)
    assert driver.attempt(name="b", size=2)["link"] == ("/b" if assigned else "/a")
    assert driver.apply(name="b", size=2) == {"name": "b", "size": 2, "url": "/b", "link": "/b"}
    assert driver.private == b""


def test_looking_at_a_collection_during_an_import_does_not_fill_it():
    class Thing(Stub):
        id: str = pv.computed(identity=True)
        keys: list[str] = pv.required(replace=True)
        zones: list[str] = pv.optional(default=["a"], replace=True)
        added: list[str] = pv.required(replace=True)
        protocols: list[str] = pv.optional(default=["tcp", "udp"], unordered=True)

        def read(self, ctx):
            repr(self)
            self.added.append("x")
            self.protocols = ["udp", "tcp"]

        def delete(self, ctx): ...

    driver = Driver(Thing)
    assert driver.import_("1") == {"id": "1", "keys": [], "zones": ["a"], "added": ["x"], "protocols": ["tcp", "udp"]}
    assert driver.plan(keys=["k"], added=["y"]).replace == ("added",)


def test_an_element_that_nothing_identifies_gets_no_hidden_value_and_causes_no_replacement():
    class User(pv.Object):
        role: str
        password: str = pv.required(read_back=False, replace=True)

    class Thing(Stub):
        users: pv.Set[User]

        def read(self, ctx):
            self.users = [User(role="admin", password="***")]

        def delete(self, ctx): ...

    driver, users = Driver(Thing), [{"role": "reader", "password": "pw"}]
    driver.apply(users=users)
    assert driver.read() == {"users": [{"role": "admin", "password": None}]}
    assert not driver.plan(users=users).replace
    assert driver.plan(users=[{"role": "reader", "password": "other"}]).replace


def test_an_object_whose_presence_matters():
    class Marker(pv.Object): ...

    class Options(pv.Object):
        note: str | None = pv.optional()

    class Thing(Stub):
        allow: Marker | None = pv.block()
        deny: Options | None = pv.block(empty_is_null=False)
        plain: Options | None = pv.optional()

        def read(self, ctx):
            self.allow, self.deny, self.plain = None, Options(), Options(note="")

        def delete(self, ctx): ...

    driver = Driver(Thing)
    driver.apply(allow={})
    assert driver.read() == {"allow": None, "deny": {"note": None}, "plain": None}


def test_gone_is_understood_inside_a_task_group():
    async def missing():
        raise pv.Gone

    async def read(self, ctx):
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(missing())

    driver = resource(read=read)
    driver.apply(name="a")
    assert driver.read() is None and not driver.error


def test_secrets_are_masked_in_whatever_form_they_were_assigned():
    class Login(pv.Object):
        password: str
        port: int

    class Thing(Stub):
        given: Login = pv.required(sensitive=True)
        made: Login = pv.computed(sensitive=True)
        token: str = pv.computed(sensitive=True)

        def create(self, ctx):
            shown.extend([repr(self.given), repr(ctx.config.given)])
            self.made = Login(password="MARK1", port="wrong")
            self.token = "MARK2"
            self.token = b"MARK3"
            raise OSError("MARK1 MARK2 MARK3", json.dumps({"p": self.given.password}).encode())

    shown, driver = [], Driver(Thing)
    driver.attempt(given={"password": 'MARK"\u00e9', "port": 1})
    assert "OSError" in driver.error and "MARK" not in driver.error + str(shown)


class Unprintable(pv.Error):
    def __init__(self): ...

    def __str__(self):
        raise RuntimeError


def test_an_error_that_cannot_be_described_does_not_lose_the_object():
    def create(self, ctx):
        self.id = "1"
        raise Unprintable

    driver = resource(create=create)
    assert driver.attempt(name="a")["id"] == "1"
    assert driver.error == "Thing.create failed: Unprintable"


def test_read_may_not_null_a_value_that_cannot_be_none():
    driver = resource(read=lambda self, ctx: setattr(self, "id", None))
    driver.apply(name="a")
    driver.read()
    assert "Thing.read set id to None" in driver.error


def test_an_object_that_holds_only_what_the_api_hides_does_not_drift():
    class Auth(pv.Object):
        password: str = pv.required(read_back=False)

    class Thing(Stub):
        auth: Auth | None = pv.block()

        def read(self, ctx):
            self.auth = None

        def delete(self, ctx): ...

    driver = Driver(Thing)
    assert driver.apply(auth={"password": "pw"}) == driver.read()


def test_a_set_takes_each_value_once():
    parts = pv.Set([Part(name="a")])
    for name in "abba":
        parts.add(Part(name=name))
    parts.discard(Part(name="a"))
    parts.add(Part(name="a"))
    assert [part.name for part in parts] == ["b", "a"]


def test_a_collection_that_is_read_as_none_is_empty():
    driver = resource(
        create=lambda self, ctx: pv.assign(self, {"id": "1", "events": ["made"]}),
        read=lambda self, ctx: setattr(self, "events", None),
    )
    driver.apply(name="a")
    assert driver.read()["events"] == [] and not driver.error


def test_an_element_that_a_failed_update_saved_gets_its_values_on_the_retry():
    def update(self, ctx, old):
        ctx.applied("parts")
        if failures:
            raise failures.pop()
        self.parts[0].serial = "1"

    failures, driver, config = [OSError], resource(update=update), {"name": "b", "parts": [{"name": "p"}]}
    driver.apply(name="a")
    assert driver.attempt(**config)["parts"] == [{"name": "p", "serial": None}]
    assert driver.apply(**config)["parts"] == [{"name": "p", "serial": "1"}]
