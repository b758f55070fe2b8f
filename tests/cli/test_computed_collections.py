"""Computed lists and sets of objects: the replacement for the old SDK's computed-only blocks."""

import json

import pytest
from support.cloud import LATE
from support.driver import Demo

import provisor as pv


class Leaf(pv.Object):
    value: str


class Branch(pv.Object):
    value: str
    leaf_list: list[Leaf]
    leaf_set: pv.Set[Leaf]


class Outputs(pv.Object):
    flat_list: list[Leaf] = pv.computed()
    flat_set: pv.Set[Leaf] = pv.computed()
    nested_list: list[Branch] = pv.computed()
    nested_set: pv.Set[Branch] = pv.computed()


class Holder(Outputs):
    label: str


class Shape(Outputs):
    amount: int
    """How many elements each computed collection gets; -1 leaves them unassigned."""
    in_list: list[Holder] = pv.block()
    in_set: pv.Set[Holder] = pv.block()

    def fill(self, ctx, old=None):
        leaves = [Leaf(value=f"v{n}") for n in range(self.amount)]
        branches = [Branch(value=leaf.value, leaf_list=leaves, leaf_set=leaves[::-1]) for leaf in leaves]
        for target in [self, *self.in_list, *self.in_set] if self.amount >= 0 else []:
            target.flat_list, target.flat_set = leaves, leaves[::-1]
            target.nested_list, target.nested_set = branches, branches[::-1]


class Thing(Shape, pv.Resource[Demo]):
    create = read = Shape.fill

    def delete(self, ctx): ...


class Lookup(Shape, pv.DataSource[Demo], name="thing"):
    read = Shape.fill


AMOUNTS = {"unassigned": -1, "empty": 0, "one": 1, "several": 3}
BLOCKS = "".join(f'{block} {{ label = "{label}" }}\n' for block in ("in_list", "in_set") for label in "xy")
SUBJECTS = {
    "demo_thing.known": ("resource", "each.value"),
    "demo_thing.unknown": ("resource", "each.value + terraform_data.late.output"),
    "data.demo_thing.known": ("data", "each.value"),
    "data.demo_thing.unknown": ("data", "each.value + terraform_data.late.output"),
}


def configuration():
    text = LATE % "0"
    for number, (address, (mode, amount)) in enumerate(SUBJECTS.items()):
        name = address.rpartition(".")[2]
        text += f'{mode} "demo_thing" "{name}" {{\nfor_each = {json.dumps(AMOUNTS)}\namount = {amount}\n{BLOCKS}}}\n'
        nested = f'tolist({address}["several"].in_list[1].nested_set)[2].leaf_list[1].value'
        text += f'resource "terraform_data" "user{number}" {{ input = {nested} }}\n'
    return text


def expected(amount):
    leaves = [{"value": f"v{n}"} for n in range(amount)]
    branches = [leaf | {"leaf_list": leaves, "leaf_set": leaves} for leaf in leaves]
    outputs = {"flat_list": leaves, "flat_set": leaves, "nested_list": branches, "nested_set": branches}
    holders = [outputs | {"label": label} for label in "xy"]
    return outputs | {"amount": amount, "in_list": holders, "in_set": holders}


@pytest.mark.parametrize("protocol", [5, 6])
def test_every_shape(serve, protocol):
    result = serve(Thing, Lookup, protocol=protocol).apply(configuration())
    for number, address in enumerate(SUBJECTS):
        assert result[f"terraform_data.user{number}"]["output"] == "v1"
        for key, amount in AMOUNTS.items():
            assert result[f'{address}["{key}"]'] == expected(amount)


@pytest.mark.parametrize("protocol", [5, 6])
def test_state_in_the_old_sdks_shape_plans_empty(serve, protocol):
    terraform = serve(Thing, protocol=protocol)
    terraform.apply(f'resource "demo_thing" "it" {{\nfor_each = {json.dumps(AMOUNTS)}\namount = each.value\n{BLOCKS}}}')
    state = json.loads(terraform.state_file.read_text())
    for instance in state["resources"][0]["instances"]:
        instance["private"] = "eyJzY2hlbWFfdmVyc2lvbiI6IjAifQ=="
        for holder in (instance["attributes"], *instance["attributes"]["in_set"]):
            holder.update({name: None for name in ("flat_list", "nested_set") if holder[name] == []})
    terraform.state_file.write_text(json.dumps(state))
    assert terraform.plan().empty and terraform.plan(None, "-refresh=false").empty


@pytest.mark.parametrize("protocol", [5, 6])
def test_protocol_5_sends_an_object_type_and_widens_sensitivity(serve, protocol):
    class Key(pv.Object):
        secret: str = pv.computed(sensitive=True)

    class Ring(pv.DataSource[Demo]):
        keys: list[Key] = pv.computed()

        def read(self, ctx): ...

    terraform = serve(Ring, protocol=protocol)
    [schema] = terraform.show("providers", "schema", "-json")["provider_schemas"].values()
    keys = schema["data_source_schemas"]["demo_ring"]["block"]["attributes"]["keys"]
    if protocol == 5:
        assert keys["type"] == ["list", ["object", {"secret": "string"}]] and keys["sensitive"]
    else:
        assert keys["nested_type"]["attributes"]["secret"]["sensitive"] and "sensitive" not in keys
