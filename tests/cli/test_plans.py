"""Defaults, keys, computed values, modifiers and validation, as the real CLIs judge them."""

import pytest
from support.cloud import IMPORT, LATE, THING, thing

import provisor as pv


def test_defaults_in_a_set_fill_only_what_was_omitted(serve, cloud):
    class Pair(pv.Object):
        first: str = pv.optional(default="one")
        second: str = pv.optional(default=lambda: "two")

    class Thing(cloud.Resource):
        pairs: pv.Set[Pair]

    terraform = serve(Thing)
    state = terraform.apply(thing('pairs = [{ first = "a" }, { first = "b" }, { first = "c" }]'))[THING]
    assert state["pairs"] == [{"first": first, "second": "two"} for first in "abc"]
    assert terraform.plan().empty


def test_ids_follow_keys(serve, cloud):
    class Rule(pv.Object):
        name: str = pv.required(key=True)
        port: int = pv.optional(default=1)
        id: str = pv.computed()

    class Thing(cloud.Resource):
        listed: list[Rule]
        grouped: pv.Set[Rule]

        def create(self, ctx):
            for rule in [*self.listed, *self.grouped]:
                rule.id = f"id-{rule.name}"
            super().create(ctx)

    terraform = serve(Thing)
    for port, names in enumerate(["abc", "bc", "cb"]):
        rules = [{"name": name, "port": port} for name in names]
        result = terraform.apply({"resource": {"demo_thing": {"it": {"name": "a", "listed": rules, "grouped": rules}}}})
        assert [rule["id"] for rule in result[THING]["listed"]] == [f"id-{name}" for name in names]
        assert [rule["id"] for rule in result[THING]["grouped"]] == [f"id-{name}" for name in sorted(names)]
    assert result.unknown[THING] == set()


def test_a_null_computed_value_stays_null(serve, cloud):
    class Thing(cloud.Resource):
        warning: str | None = pv.computed()

    terraform = serve(Thing)
    terraform.apply(thing())
    renamed = terraform.apply(thing(name="b"))
    assert renamed.unknown[THING] == set() and renamed[THING]["warning"] is None


def test_the_api_fills_an_omitted_set_whose_child_is_required(serve, cloud):
    class Listener(pv.Object):
        port: int
        note: str | None = pv.optional()

    class Thing(cloud.Resource):
        listeners: pv.Set[Listener] = pv.optional_computed()

    cloud.reply = lambda stored: {"listeners": [Listener(port=80)]} | stored
    terraform = serve(Thing)
    assert terraform.apply(thing())[THING]["listeners"] == [{"port": 80, "note": None}]
    assert "port" in terraform.plan(thing('listeners = [{ note = "x" }]'), fails=True).error


def reset_to(value):
    def modifier(plan):
        if not plan.configured:
            plan.value = value

    return modifier


def test_a_modifiers_change_disturbs_volatile_values(serve, cloud):
    class Thing(cloud.Resource):
        public: bool = pv.optional_computed(modifiers=[reset_to(False)])
        updated: str = pv.computed(volatile=True)

    cloud.reply = lambda stored: stored | {"updated": str(len(cloud.calls))}
    terraform = serve(Thing)
    terraform.apply(thing("public = true"))
    reverted = terraform.apply(thing())
    assert reverted.planned[THING]["public"] is False and reverted.unknown[THING] == {"updated"}


def test_removing_an_optional_computed_argument(serve, cloud):
    class Thing(cloud.Resource):
        kept: str = pv.optional_computed()
        reset: str = pv.optional_computed(modifiers=[reset_to("standard")])

    terraform = serve(Thing)
    terraform.apply(thing('kept = "gold"\nreset = "gold"'))
    state = terraform.apply(thing())[THING]
    assert (state["kept"], state["reset"]) == ("gold", "standard")


def test_validation_of_dynamic_blocks_waits_for_the_value(serve, cloud):
    class Port(pv.Object):
        number: int

    class Thing(cloud.Resource):
        port: pv.Set[Port] = pv.block()

        def validate(self, ctx):
            if 443 not in [port.number for port in self.port]:
                raise pv.Error("Port 443 is needed", field="port")

    terraform = serve(Thing)
    blocks = thing('dynamic "port" {\nfor_each = var.ports\ncontent { number = port.value }\n}')
    module = terraform.folder / "inner"
    module.mkdir()
    wiring = f'terraform {{\nrequired_providers {{ demo = {{ source = "{terraform.source}" }} }}\n}}\n'
    (module / "main.tf").write_text(wiring + 'variable "ports" { type = set(number) }\n' + blocks)
    root = 'variable "ports" {}\nmodule "inner" {\nsource = "./inner"\nports = var.ports\n}'
    terraform.validate(root)
    assert "Port 443 is needed" in terraform.plan(variables={"ports": [80]}, fails=True).error
    terraform.apply(variables={"ports": [80, 443]})


def test_a_conflict_with_an_unknown_is_judged_when_it_is_known(serve, cloud):
    class Thing(cloud.Resource):
        size: int | None = pv.optional(validators=[pv.conflicts_with("image")])
        image: str | None = pv.optional()

    terraform = serve(Thing)
    config = thing('size = 1\nimage = terraform_data.late.output == "none" ? null : "img"')
    terraform.apply(config + LATE % "none")
    [error] = terraform.apply(config + LATE % "some", fails=True).errors
    assert "size cannot be set together with image" in error and error.line == 3
    terraform.write(config + LATE % "none")
    terraform.apply()


def test_an_absent_block_counts_as_unset(serve, cloud):
    class Login(pv.Object):
        user: str

    class Thing(cloud.Resource):
        login: Login | None = pv.block()
        peer: list[Login] = pv.block(max_items=1, validators=[pv.conflicts_with("name")])

    terraform = serve(Thing)
    assert terraform.apply(thing())[THING]["login"] is None
    assert "peer cannot be set together with name" in terraform.plan(thing('peer { user = "u" }'), fails=True).error
    assert "Too many peer blocks" in terraform.plan(thing('peer { user = "u" }\n' * 2), fails=True).error


def test_an_unreadable_replace_field_is_adopted_after_import(serve, cloud):
    class Thing(cloud.Resource):
        seed: str = pv.required(replace=True, read_back=False)

    cloud.objects["7"] = {"name": "a", "seed": "****"}
    terraform = serve(Thing)
    adopted = terraform.apply(thing('seed = "one"') + IMPORT)
    assert adopted.actions == {THING: "update"} and cloud.calls == []
    assert "seed is taken on trust" in adopted.warnings[0]
    assert terraform.apply(thing('seed = "two"')).actions == {THING: "replace"}


@pytest.mark.parametrize("ignored", ["[rules]", "all"])
def test_ignore_changes(serve, cloud, ignored):
    class Rule(pv.Object):
        name: str = pv.required(key=True)
        etag: str | None = pv.computed(volatile=True)

    class Thing(cloud.Resource):
        rules: list[Rule]

    cloud.reply = lambda s: s | {"rules": [Rule(name=rule.name, etag=str(len(cloud.calls))) for rule in s["rules"]]}
    terraform, lifecycle = serve(Thing), f"\nlifecycle {{ ignore_changes = {ignored} }}"
    terraform.apply(thing('rules = [{ name = "a" }, { name = "b" }]' + lifecycle))
    state = terraform.apply(thing('rules = [{ name = "b" }, { name = "c" }]' + lifecycle, "renamed"))[THING]
    assert [rule["name"] for rule in state["rules"]] == ["a", "b"]
    assert state["name"] == ("a" if ignored == "all" else "renamed")


def test_the_framework_checks_what_core_does_not(serve, cloud):
    class Thing(cloud.Resource, deprecated="Use demo_other."):
        size: int
        old: str | None = pv.optional(deprecated="Use size.")

    result = serve(Thing).validate(thing('size = null\nid = "1"\nold = "x"'), fails=True)
    assert {(error.summary, error.line) for error in result.errors} >= {("Missing required argument", 3)}
    assert 4 in [error.line for error in result.errors]
    assert {"demo_thing is deprecated", "old is deprecated"} <= {warning.summary for warning in result.warnings}
