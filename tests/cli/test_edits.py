"""No edit is swallowed, and none is made up: null and empty, imports, retries, numbers."""

import json

import pytest
from support.cloud import IMPORT, LATE, THING, thing
from support.driver import Demo

import provisor as pv

UPDATE, REPLACE = {THING: "update"}, {THING: "replace"}


def test_an_edit_between_null_and_empty_is_real(serve, cloud):
    class Thing(cloud.Resource):
        allowed: list[str] | None = pv.optional()
        zones: list[str] | None = pv.optional(replace=True)

    terraform = serve(Thing)
    terraform.apply(thing())
    assert terraform.apply(thing("allowed = []")).actions == UPDATE and cloud.only["allowed"] == []
    assert terraform.apply(thing("allowed = []\nzones = []")).actions == REPLACE


class Encryption(pv.Object):
    key: str | None = pv.optional()


@pytest.mark.parametrize(("keywords", "actions"), [({}, REPLACE), ({"empty_is_null": True}, {})])
def test_the_remote_removal_of_an_empty_block_is_drift(serve, cloud, keywords, actions):
    class Thing(cloud.Resource):
        encryption: Encryption | None = pv.block(replace=True, **keywords)

    terraform = serve(Thing)
    terraform.apply(thing("encryption {}"))
    cloud.only["encryption"] = None
    assert terraform.plan().actions == actions


def test_an_import_keeps_an_empty_block(serve, cloud):
    class Thing(cloud.Resource):
        encryption: Encryption | None = pv.block(replace=True)

    cloud.objects["7"] = {"name": "a", "encryption": Encryption()}
    assert serve(Thing).apply(IMPORT + thing("encryption {}")).actions == {THING: "import"}


def test_an_edit_after_an_import_is_not_adopted(serve, cloud):
    class Thing(cloud.Resource):
        encrypted: bool = pv.optional(default=False, replace=True)

    cloud.objects["7"] = {"name": "a"}
    terraform = serve(Thing)
    terraform.apply(IMPORT + thing())
    result = terraform.plan(thing("encrypted = true"))
    assert result.actions == REPLACE and "ignore_changes = [encrypted]" in result.warnings[0]


def test_an_import_adopts_the_unread_values_and_sends_the_edits_beside_them(serve, cloud):
    class Disk(pv.Object):
        size: int
        key: str | None = pv.optional(read_back=False, replace=True)

    class Boot(pv.Object):
        image: str = pv.required(replace=True)
        label: str | None = pv.optional()

    class Thing(cloud.Resource):
        disk: list[Disk] = pv.block()
        boot: Boot = pv.required(read_back=False)

        def update(self, ctx, old):
            changed.extend(path for path in ("disk", "boot.image", "boot.label") if ctx.changed(path))
            super().update(ctx, old)

    changed, cloud.objects["7"] = [], {"name": "a", "disk": [Disk(size=10)]}
    config = thing('boot = { image = "i", label = "new" }\ndisk {\nsize = 20\nkey = "k"\n}')
    assert serve(Thing).apply(IMPORT + config).actions == UPDATE
    assert changed == ["disk", "boot.label"]


@pytest.mark.parametrize("assigned", [True, False])
def test_a_retried_update_ends_with_the_right_derived_values(serve, cloud, assigned):
    class Link(pv.Object):
        path: str
        url: str | None = pv.computed(derived_from=["../name"])

    class Thing(cloud.Fixed):
        size: int
        links: list[Link]
        url: str | None = pv.computed(derived_from=["name"])

        def derive(self):
            self.url = self.links[0].url = f"to/{self.name}"

        def create(self, ctx):
            self.id = "1"
            self.derive()

        def read(self, ctx): ...

        def update(self, ctx, old):
            if ctx.changed("name") == assigned:
                self.derive()
            ctx.applied("name")
            if failures:
                raise failures.pop()

    def urls(result):
        return result[THING]["url"], result[THING]["links"][0]["url"]

    failures, terraform, body = [pv.Error("Refused")], serve(Thing), 'links = [{ path = "p" }]\nsize = %d'
    terraform.apply(thing(body % 1))
    assert urls(terraform.apply(thing(body % 2, "b"), fails=True)) == (("to/b",) if assigned else ("to/a",)) * 2
    assert urls(terraform.apply()) == ("to/b", "to/b")


def test_a_volatile_value_is_no_change_in_the_list_that_holds_it(serve, cloud):
    class Member(pv.Object):
        name: str
        seen: str | None = pv.computed(volatile=True)

    class Thing(cloud.Resource):
        members: pv.Set[Member]

        def update(self, ctx, old):
            answers.extend([ctx.changed("members"), ctx.changed("members[*].seen"), self.members - old.members])
            super().update(ctx, old)

    cloud.reply = lambda stored: stored | {"members": [Member(name="m", seen=str(len(cloud.calls)))]}
    answers, terraform = [], serve(Thing)
    for name in "ab":
        terraform.apply(thing('members = [{ name = "m" }]', name))
    assert answers == [False, True, []]


def test_a_new_computed_field_needs_no_migration(serve, cloud):
    class Before(cloud.Resource, name="thing"): ...

    class After(cloud.Resource, name="thing"):
        created: str = pv.computed()

        def update(self, ctx, old):
            self.created = "monday"
            super().update(ctx, old)

    terraform = serve(Before)
    terraform.apply(thing())
    terraform.use(pv.Plugin(Demo, [After]))
    assert terraform.plan().empty
    assert terraform.apply(thing(name="b"))[THING]["created"] == "monday"


def test_the_old_sdks_nulls_satisfy_their_defaults(serve, cloud):
    class Thing(cloud.Resource):
        public: bool = pv.optional(default=False, replace=True)
        tags: list[str] = pv.optional(default=[], replace=True)

    cloud.reply = lambda stored: {}
    terraform = serve(Thing)
    terraform.apply(thing())
    state = json.loads(terraform.state_file.read_text())
    state["resources"][0]["instances"][0]["attributes"] |= {"public": None, "tags": None}
    terraform.state_file.write_text(json.dumps(state))
    assert terraform.plan().empty and terraform.plan(None, "-refresh=false").empty
    assert terraform.apply(thing(name="b")).actions == UPDATE and cloud.only["public"] is False


def test_a_hook_can_look_without_changing_anything(serve, cloud):
    class Thing(cloud.Resource):
        tokens: list[str] = pv.write_only()

        def modify_plan(self, ctx, old):
            if not ctx.destroying:
                seen.append((self.tokens, pv.known(ctx.config, "name"), pv.as_dict(ctx.config)["tokens"]))

    seen = []
    serve(Thing).plan(LATE % "a" + thing('tokens = ["abcd"]', "${terraform_data.late.output}"))
    assert seen == [([], False, ["abcd"])]


def test_a_respelt_collection_plans_empty(serve, cloud):
    class Thing(cloud.Resource):
        names: list[str] = pv.required(unordered=True, ignore_case=True)

    terraform = serve(Thing)
    terraform.apply(thing('names = ["a", "b"]'))
    assert terraform.plan(thing('names = ["B", "a"]')).empty
    assert terraform.apply(None, "-refresh=false").actions == UPDATE and cloud.calls == ["create"]


@pytest.mark.parametrize("protocol", [5, 6])
def test_ordinary_arithmetic(serve, cloud, protocol):
    class Thing(cloud.Resource):
        numbers: list[float]
        given: pv.Dynamic

    numbers = "[1500000000 / 1024 / 1024 / 1024, pow(2, 0.5), pow(2, 0.5) * 2, pow(2, 70), pow(10, 25)]"
    serve(Thing, protocol=protocol).apply(thing(f"numbers = {numbers}\ngiven = {{ share = 1 - 0.999 }}"))
    assert cloud.only["numbers"] == [1500000000 / 1024**3, 2**0.5, 2**0.5 * 2, 2.0**70, 1e25]
    assert json.dumps(cloud.only["given"]) == '{"share": 0.001}'


def test_numbers_that_cannot_be_held_get_an_early_and_true_message(serve, cloud):
    class Thing(cloud.Resource):
        whole: int | None = pv.optional()
        document: pv.Json | None = pv.optional()
        reported: int | None = pv.computed()

    terraform = serve(Thing)
    assert "more than 4,000 digits" in terraform.validate(thing("whole = 1e5000"), fails=True).error
    assert "more than 4,000 digits" in terraform.validate(thing('document = "[1e999999999]"'), fails=True).error
    cloud.reply = lambda stored: stored | {"reported": 10**200 + 1}
    assert "would change this number" in terraform.apply(thing(), fails=True).error
    cloud.reply = lambda stored: stored | {"reported": 10**200}
    state = terraform.apply(thing("whole = 1e200 / 3"))[THING]
    assert state["reported"] == 10**200 and str(state["whole"]).startswith("3" * 150)


def test_a_dynamic_result_can_have_any_type(serve):
    @pv.function
    def wrap(value: pv.Dynamic) -> pv.Dynamic:
        made = {"list": pv.typed(["a"], list[str]), "map": pv.typed({}, dict[str, int]), "set": {1}, "tuple": [1]}
        return {"given": value, **made}

    terraform = serve(wrap)
    terraform.apply('output "it" { value = provider::demo::wrap([tolist(["a"]), toset([1]), tomap({ a = true })]) }')
    assert terraform.show("output", "-json")["it"]["type"][1] == {
        "given": ["tuple", [["list", "string"], ["set", "number"], ["map", "bool"]]],
        **{"list": ["list", "string"], "map": ["map", "number"], "set": ["set", "number"]},
        "tuple": ["tuple", ["number"]],
    }


def test_timeouts_can_be_an_attribute(serve, cloud):
    class Thing(cloud.Resource, timeouts=True, timeouts_as="attribute"):
        def create(self, ctx):
            remaining.append(ctx.remaining)
            super().create(ctx)

    remaining, terraform = [], serve(Thing)
    terraform.apply(thing('timeouts = { create = "1h" }'))
    assert 3500 < remaining[0] <= 3600
    assert terraform.apply(thing()).actions == UPDATE and cloud.calls == ["create"]


def test_a_derived_data_source_reports_what_is_empty_as_empty(serve, cloud):
    class Thing(cloud.Resource):
        allowed: list[str] | None = pv.optional()

    cloud.objects["7"] = {"name": "a", "allowed": []}
    result = serve(Thing, pv.data_source(Thing)).apply('data "demo_thing" "it" { id = "7" }')
    assert result[f"data.{THING}"]["allowed"] == []
