"""A sample of the model's histories, with the real CLI in core's part. Many resources share each command."""

import json
import os
from decimal import Decimal
from random import Random

import pytest
from model.histories import random_history
from model.oracles import Judge
from model.spellings import Late

from provisor.values.types import Typed

RESOURCES, STEPS = 16, 5
ROUNDS = int(os.environ.get("PROPERTY_ROUNDS", 1))


def expression(value):
    if isinstance(value, Late):
        return f"[{expression(value.value)}][length(timestamp()) * 0]"
    if isinstance(value, Typed):
        convert = "tolist" if value.type.children[0].kind == "list" else ""
        return f"{{ n = {convert}({value.value['n']}), s = {expression(value.value['s'])} }}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {expression(item)}" for key, item in value.items() if item is not None) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(expression, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


def body(parts, config):
    lines = []
    for part in parts:
        value = config[part.name]
        if part.mode == "block":
            value = value.value if isinstance(value, Late) else value
            items = [value] if isinstance(value, dict) else value or []
            lines += [f"{part.name} {{\n{body(part.parts, item)}\n}}" for item in items]
        elif value is not None:
            lines.append(f"{part.name} = {expression(value)}")
    return "\n".join(lines)


def prepare_state(terraform, events):
    """Forgets what is to be imported, and takes the private data from what an older release is to have stored."""
    state, imports = json.loads(terraform.state_file.read_text(), parse_float=str), ""  # A float would lose digits.
    for resource in list(state["resources"]):
        [instance] = resource["instances"]
        if events[resource["type"]] == "import":
            state["resources"].remove(resource)
            imports += f'import {{\nto = {resource["type"]}.it\nid = "{instance["attributes"]["id"]}"\n}}\n'
        elif events[resource["type"]] == "upgrade":
            instance.pop("private", None)
    terraform.state_file.write_text(json.dumps(state))
    return imports


@pytest.mark.parametrize("protocol", [5, 6])
@pytest.mark.parametrize("round_", range(ROUNDS))
def test_core_accepts_every_plan_and_result(serve, provisor_cli, protocol, round_):
    rng = Random(f"{provisor_cli} {protocol} {round_}")
    histories = {f"demo_thing{number}": random_history(rng, protocol, STEPS) for number in range(RESOURCES)}
    judges = {name: Judge(history) for name, history in histories.items()}
    classes = [type("Thing", (judge.api.resource,), {}, name=name) for name, judge in judges.items()]
    terraform = serve(*classes, protocol=protocol)

    def text(configs):
        return "".join(f'resource "{name}" "it" {{\n{body(judges[name].parts, configs[name])}\n}}\n' for name in judges)

    for number in range(STEPS):
        steps = {name: history.steps[number] for name, history in histories.items()}
        configs = {name: judges[name].begin(step) for name, step in steps.items()}
        known, early = ({name: both[side] for name, both in configs.items()} for side in (0, 1))
        imports = prepare_state(terraform, {name: step.event for name, step in steps.items()}) if number else ""
        terraform.write(text(early) + imports)
        terraform.run("plan", "-no-color", "-out=saved")
        changes = terraform.show("show", "-json", "saved")["resource_changes"]
        changed = {change["type"] for change in changes if change["change"]["actions"] != ["no-op"]}
        result = terraform.finish(terraform.start("apply", "-no-color", "-json", "saved"))
        assert all("Failure" in error.detail for error in result.errors), result.error
        for judge in judges.values():
            judge.api.fails = False
        result = terraform.apply(text(known))
        for name, judge in judges.items():
            was_planned = (
                name in changed and steps[name].event != "failure" and (judge.calls or not steps[name].unknowns)
            )
            judge.applied(result[f"{name}.it"], bool(was_planned))
