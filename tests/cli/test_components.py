"""Write-only fields, data sources, ephemeral resources, functions, list resources, actions and provider_meta."""

import threading
import zipfile
from datetime import datetime, timedelta
from typing import Annotated

import pytest
from support.cloud import THING, thing
from support.driver import Demo

import provisor as pv

TERRAFORM = pytest.mark.provisor(cli="terraform@1.15.5")


@pytest.mark.parametrize("protocol", [5, 6])
def test_a_write_only_value_reaches_handlers_and_no_file(serve, protocol):
    class Thing(pv.Resource[Demo]):
        name: str
        password: str = pv.write_only(trigger="password_version")
        password_version: int
        length: int = pv.computed(derived_from=["password"])

        def create(self, ctx, old=None):
            if ctx.changed("password"):
                received.append(self.password)
                self.length = len(self.password)

        update = create

    received, terraform = [], serve(Thing, protocol=protocol)
    config = 'variable "secret" { ephemeral = true }\n' + thing("password = var.secret\npassword_version = %d")
    terraform.apply(config % 1, variables={"secret": "hunter2"})
    assert terraform.plan(variables={"secret": "hunter22"}).empty
    rotated = terraform.apply(config % 2)
    assert rotated.actions == {THING: "update"} and rotated[THING]["length"] == 8
    assert received == ["hunter2", "hunter22"]
    assert "hunter2" not in terraform.state_file.read_text()
    for plan in map(zipfile.ZipFile, terraform.folder.rglob("*.tfplan")):
        assert not any(b"hunter2" in plan.read(name) for name in plan.namelist())


@pytest.mark.provisor(cli="terraform@1.5.7")
def test_a_cli_that_would_store_a_write_only_value_is_refused(serve, cloud):
    class Thing(cloud.Resource):
        password: str | None = pv.write_only()

    terraform = serve(Thing)
    assert "would store password in state" in terraform.plan(thing('password = "x"'), fails=True).error
    terraform.apply(thing())


def test_a_data_source_keeps_the_configs_spelling_and_gets_defaults(serve):
    class Clock(pv.DataSource[Demo], timeouts=True):
        at: datetime
        step: timedelta = pv.optional(default=timedelta(hours=1))
        later: datetime = pv.computed()

        async def read(self, ctx):
            self.at, self.later = self.at.astimezone(), self.at + self.step

    state = serve(Clock).apply('data "demo_clock" "it" { at = "2030-01-01t00:00:00z" }')["data.demo_clock.it"]
    assert state == {"at": "2030-01-01t00:00:00z", "step": "1h", "later": "2030-01-01T01:00:00Z", "timeouts": None}


def test_a_data_source_derived_from_a_resource(serve, cloud):
    class Disk(pv.Object):
        size: int

    class Thing(cloud.Resource, timeouts=True):
        password: str | None = pv.optional(read_back=False)
        disk: list[Disk] = pv.block()

    terraform = serve(Thing, pv.data_source(Thing), protocol=5)
    result = terraform.apply(
        thing('password = "x"\ndisk { size = 1 }') + 'data "demo_thing" "it" { id = demo_thing.it.id }'
    )
    assert result["data.demo_thing.it"] == {"id": "1", "name": "a", "disk": [{"size": 1}]}
    assert 'Nothing matches {id = "9"}' in terraform.plan('data "demo_thing" "it" { id = "9" }', fails=True).error


def test_an_ephemeral_resource_is_opened_renewed_and_closed(serve):
    events, renewed = [], threading.Event()

    class Token(pv.Ephemeral[Demo]):
        role: str
        value: str = pv.computed(sensitive=True)
        renewals: int = pv.internal()

        def open(self, ctx):
            self.value, self.renewals = f"token-for-{self.role}", 0
            renewed.clear()
            events.append("open")
            ctx.renew_in(0.05)

        def renew(self, ctx):
            self.renewals += 1
            renewed.set()

        def close(self, ctx):
            events.append(("close", self.value, self.renewals))

    class Thing(pv.Resource[Demo]):
        name: str
        token: str = pv.write_only()

        def create(self, ctx):
            events.append((self.token, renewed.wait(20)))

    terraform = serve(Token, Thing)
    terraform.apply(
        'ephemeral "demo_token" "it" { role = "r" }\n' + thing("token = ephemeral.demo_token.it.value"), settles=False
    )
    assert events[-3:] == ["open", ("token-for-r", True), ("close", "token-for-r", 1)]
    assert "token-for" not in terraform.state_file.read_text()


class Span(pv.Object):
    start: datetime
    hours: float


@pv.function
def join(separator: str | None, *parts: Annotated[str, "A piece.", pv.length(1)]) -> str:
    """Joins pieces."""
    if separator == "!":
        raise pv.Error("That separator is too loud", field="separator")
    return (separator or "").join(parts)


@pv.function(name="kinds")
async def kinds_of(value: pv.Dynamic) -> pv.Dynamic:
    return {key: [type(item).__name__, item] for key, item in value.items()}


@pv.function
def span(start: datetime, length: timedelta) -> Span:
    return Span(start=start, hours=1 / (length / timedelta(hours=1)))


@pytest.mark.parametrize("protocol", [5, 6])
def test_functions(serve, protocol):
    calls = {
        'join("-", "a", "b")': "a-b",
        "join(null)": "",
        "kinds({ a = 1, b = [0.5], c = null })": {"a": ["int", 1], "b": ["list", [0.5]], "c": ["NoneType", None]},
        'span("2030-01-01T00:00:00+00:00", "2h")': {"start": "2030-01-01T00:00:00Z", "hours": 0.5},
    }
    terraform = serve(join, kinds_of, span, protocol=protocol)
    output = 'output "it" { value = [%s] }'
    assert terraform.apply(output % ", ".join(f"provider::demo::{call}" for call in calls)).outputs["it"] == [
        *calls.values()
    ]
    for call, expected in [
        ('join("!")', '"separator" parameter: That separator is too loud'),
        ('join("-", "a", "")', '"parts" parameter: Invalid value: parts[1] must have a length of at least 1'),
        ('span("2030-01-01T00:00:00Z", "soon")', '"length" parameter: Invalid value: length: expected a duration'),
        ('span("2030-01-01T00:00:00Z", "0")', "ZeroDivisionError"),
    ]:
        assert expected in terraform.plan(output % f"provider::demo::{call}", fails=True).error


@TERRAFORM
@pytest.mark.parametrize("style", ["whole", "identity", "async"])
def test_a_list_resource(serve, cloud, style):
    class Thing(cloud.Resource):
        size: int = pv.optional(default=1)

    def search(self, ctx):
        for id, stored in cloud.objects.items():
            if stored["name"] == "bad":
                raise pv.Error("The API gave up")
            if stored["name"].startswith(self.prefix):
                yield pv.Found({"id": id} if style == "identity" else Thing(id=id, **stored), stored["name"])

    async def search_async(self, ctx):
        for found in search(self, ctx):
            yield found

    class Things(pv.ListResource[Demo, Thing]):
        prefix: str = pv.optional(default="")

    Things.search = search_async if style == "async" else search
    cloud.objects.update({str(id): {"name": name} for id, name in enumerate(["ab", "x", "ac", "ad", "bad"])})
    terraform = serve(Thing, Things)
    block = 'list "demo_thing" "it" {\nprovider = demo\n%s\n}'
    found = terraform.query(block % 'limit = 2\ninclude_resource = true\nconfig { prefix = "a" }').found
    assert [(entry["identity"], entry["display_name"]) for entry in found] == [({"id": "0"}, "ab"), ({"id": "2"}, "ac")]
    assert found[1]["resource_object"] == {"id": "2", "name": "ac", "size": 1}
    assert "The API gave up" in terraform.query(block % "", fails=True).error


@TERRAFORM
def test_an_action_reports_progress(serve, cloud):
    class Thing(cloud.Resource): ...

    class Reboot(pv.Action[Demo]):
        target: str
        hard: bool = pv.optional(default=False)
        key: str = pv.write_only()

        def plan(self, ctx):
            if self.target == "protected":
                raise pv.Error("It may not be rebooted")

        def invoke(self, ctx):
            ctx.progress(f"rebooting {self.target}, hard={self.hard} {len(self.key)} {self.key}")
            if self.target == "stuck":
                raise pv.Error("It did not come back")

    terraform = serve(Thing, Reboot)
    action = 'action "demo_reboot" "it" {\nconfig {\ntarget = %s\nkey = "hunter2"\n}\n}\n'
    trigger = "lifecycle {\naction_trigger {\nevents = [after_create]\nactions = [action.demo_reboot.it]\n}\n}"
    assert (
        "rebooting 1, hard=False 7 (sensitive)" in terraform.apply(action % "demo_thing.it.id" + thing(trigger)).output
    )
    invoke = "-invoke=action.demo_reboot.it"
    assert "may not be rebooted" in terraform.plan(action % '"protected"' + thing(), invoke, fails=True).error
    assert "did not come back" in terraform.apply(action % '"stuck"' + thing(), invoke, fails=True).error


def test_provider_meta(serve):
    class Meta(pv.Object):
        module: str = pv.optional(default="unnamed")

    class Tracking(pv.Provider, name="demo", meta=Meta): ...

    class Thing(pv.Resource[Tracking]):
        name: str
        origin: str | None = pv.computed()

        def create(self, ctx):
            self.origin = ctx.meta and ctx.meta.module

    terraform = serve(Thing, provider=Tracking)
    assert terraform.apply(thing())[THING]["origin"] is None
    meta = 'terraform {\nprovider_meta "demo" { module = "network" }\n}\n'
    assert terraform.apply(meta + thing(name="b"))[THING]["origin"] == "network"
