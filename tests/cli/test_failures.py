import asyncio
import functools
import threading

import pytest
from support.cloud import LATE, THING, thing
from support.driver import Demo

import provisor as pv


def test_a_half_made_group_is_tainted_and_replaced(serve):
    groups = {}

    class Thing(pv.Resource[Demo]):
        name: str
        members: list[str]
        id: str = pv.computed(identity=True)
        url: str = pv.computed()

        def create(self, ctx):
            if self.name in groups:
                raise pv.Error("The name is taken")
            groups[self.name], self.id = [], self.name
            for index, member in enumerate(self.members):
                if member == "nobody":
                    raise pv.Error("No such user", field=f"members[{index}]")
                groups[self.id].append(member)
            self.url = f"/{self.id}"

        def read(self, ctx):
            self.members = list(groups[self.id])

        def delete(self, ctx):
            del groups[self.id]

    terraform = serve(Thing)
    failed = terraform.apply(thing('members = [\n"ann",\n"nobody",\n]'), fails=True)
    assert failed.tainted == {THING} and failed[THING]["url"] is None
    assert failed.errors[0].summary == "No such user" and failed.errors[0].line == 5
    assert terraform.apply(thing('members = ["ann"]')).actions == {THING: "replace"}
    assert groups == {"a": ["ann"]}


def test_create_waits_out_a_lagging_api_and_read_drops_what_is_gone(serve, cloud):
    misses = [pv.Gone, pv.Gone]

    class Thing(cloud.Resource):
        def create(self, ctx):
            self.id = "1"
            cloud.objects["1"] = {"name": self.name}
            ctx.retry(lambda: self.read(ctx), on=pv.Gone, delay=0.01)

        def read(self, ctx):
            if misses:
                raise misses.pop()
            super().read(ctx)

    terraform = serve(Thing)
    terraform.apply(thing())
    cloud.objects.clear()
    assert not misses and terraform.plan().actions == {THING: "create"}


def test_someone_elses_object_is_never_taken_or_deleted(serve):
    deleted = []

    class Thing(pv.Resource[Demo]):
        name: str = pv.required(identity=True)

        def create(self, ctx):
            self.name = self.name.lower()
            raise pv.Error("The name is taken")

        def delete(self, ctx):
            deleted.append(self.name)

    terraform = serve(Thing)
    for _ in range(2):
        assert terraform.apply(thing(), fails=True).state == {}
    assert deleted == []


@pytest.mark.parametrize("first", ["create", "destroy"])
def test_private_data_reaches_the_delete_half_of_a_replacement(serve, first):
    seen = []

    class Thing(pv.Resource[Demo]):
        name: str

        def create(self, ctx):
            seen.append(dict(ctx.private))
            ctx.private["made"] = self.name

        def delete(self, ctx):
            seen.append((self.name, ctx.private["made"]))

    terraform, order = serve(Thing), f"lifecycle {{ create_before_destroy = {str(first == 'create').lower()} }}"
    for name in "abc":
        terraform.apply(thing(order, name))
    assert [entry for entry in seen if entry] == [("a", "a"), ("b", "b")]


@pytest.mark.parametrize("style", ["def", "async def"])
def test_ten_creates_run_at_once(serve, style):
    """Each blocks until all ten have begun, so they can only finish together."""
    blocking, waiting = threading.Barrier(10, timeout=20), asyncio.Barrier(10)

    async def create_async(self, ctx):
        await asyncio.wait_for(waiting.wait(), 20)

    class Thing(pv.Resource[Demo]):
        name: str
        create = create_async if style == "async def" else lambda self, ctx: blocking.wait()

    assert len(serve(Thing).apply(thing("count = 10")).state) == 10


class Remote(pv.Provider, name="demo"):
    url: str = pv.optional(default="default", env="DEMO_URL")
    retries: int | None = pv.optional(env=["DEMO_RETRIES", "RETRIES"], validators=[pv.at_most(5)])
    token: str = pv.required(env="DEMO_TOKEN", sensitive=True)
    zones: list[str] | None = pv.optional(env="DEMO_ZONES")
    debug: bool = pv.optional(default=False, env="DEMO_DEBUG")
    client: str = pv.internal()

    def configure(self):
        if self.url == "broken":
            raise ConnectionError(f"cannot log in with {self.token}")
        self.client = f"{self.url} {self.retries} {self.zones} {self.debug}"


class Client(pv.Resource[Remote], name="thing"):
    name: str
    made_by: str = pv.computed()

    def create(self, ctx):
        self.made_by = self.provider.client

    def read(self, ctx):
        assert self.provider.client

    def delete(self, ctx): ...


def test_the_environment_fills_what_is_not_configured(serve, monkeypatch):
    terraform = serve(Client, provider=Remote)
    terraform.validate('provider "demo" { url = "u" }\n' + thing())
    assert "Give token a value, or set DEMO_TOKEN" in terraform.plan(fails=True).error
    for name, value in {
        "TOKEN": "hunter2",
        "URL": "ignored",
        "ZONES": "a, b,",
        "DEBUG": " TRUE\r",
        "RETRIES": "",
    }.items():
        monkeypatch.setenv(f"DEMO_{name}", value)
    monkeypatch.setenv("RETRIES", "many")
    assert "RETRIES sets retries: expected a number" in terraform.plan(fails=True).error
    monkeypatch.setenv("RETRIES", "9")
    assert "comes from the environment variable RETRIES" in terraform.plan(fails=True).error
    monkeypatch.setenv("RETRIES", "3")
    error = terraform.plan('provider "demo" { url = "broken" }\n' + thing(), fails=True).error
    assert "Remote.configure failed" in error and "with (sensitive)" in error and "test_failures.py:" in error
    assert terraform.apply('provider "demo" { url = "u" }\n' + thing())[THING]["made_by"] == "u 3 ['a', 'b'] True"


def test_an_unknown_provider_value_is_never_taken_for_unset(serve, monkeypatch):
    monkeypatch.setenv("DEMO_URL", "wrong")
    terraform = serve(Client, provider=Remote)
    config = 'provider "demo" {\ntoken = "t"\nurl = terraform_data.late.output\n}\n' + thing()
    assert terraform.apply(LATE % "one" + config)[THING]["made_by"].startswith("one ")
    assert "its configuration is not known yet: url" in terraform.plan(LATE % "two" + config, fails=True).error


def test_aliases_keep_their_own_configuration(serve):
    providers = "".join(f'provider "demo" {{\nalias = "{a}"\nurl = "{a}"\ntoken = "t"\n}}\n' for a in "xy")
    things = "".join(thing(f"provider = demo.{alias}").replace('"it"', f'"{alias}"') for alias in "xy")
    state = serve(Client, provider=Remote).apply(providers + things).state
    assert [state[f"demo_thing.{alias}"]["made_by"][0] for alias in "xy"] == ["x", "y"]


@pytest.mark.provisor(launch=True)
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "print('noise', flush=True)\nimport missing_dependency",
            ["No module named 'missing_dependency'", "broken.py:3"],
        ),
        ("raise SystemExit('no licence')", ["SystemExit: no licence", "broken.py:2"]),
        ("def f(:", ["SyntaxError", "broken.py"]),
        (
            "class P(pv.Provider):\n    a: complex\n    b: int = 'x'",
            ["P.a: complex is not a supported", "P.b: the default"],
        ),
    ],
)
def test_a_provider_that_cannot_load_says_why(workspace, tmp_path, monkeypatch, source, expected):
    (tmp_path / "entry.py").write_text("import provisor as pv\napp = pv.Plugin('broken:P')")
    (tmp_path / "broken.py").write_text(f"import provisor as pv\n{source}\n")
    monkeypatch.syspath_prepend(tmp_path)
    error = " ".join(workspace("entry:app", source="example.com/test/demo").plan(thing(), fails=True).error.split())
    assert all(text in error for text in expected)


def test_a_resource_without_fields_is_read_and_deleted(serve):
    class Thing(pv.Resource[Demo]):
        def create(self, ctx): ...

        def read(self, ctx):
            calls.add("read")

        def delete(self, ctx):
            calls.add("delete")

    calls, terraform = set(), serve(Thing)
    terraform.apply('resource "demo_thing" "it" {}')
    assert terraform.destroy().state == {} and calls == {"read", "delete"}


def test_what_a_decorated_configure_masks_stays_masked(serve):
    def traced(method):
        return functools.wraps(method)(lambda *arguments: method(*arguments))

    class Session(pv.Provider, name="demo"):
        @traced
        def configure(self, ctx):
            ctx.mask("session-token")

    class Thing(pv.Resource[Session]):
        name: str

        def create(self, ctx):
            raise PermissionError("401 for session-token")

    assert "401 for (sensitive)" in serve(Thing, provider=Session).apply(thing(), fails=True).error
