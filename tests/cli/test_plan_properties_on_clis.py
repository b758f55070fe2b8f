"""A sample of the engine's random scenarios, with the real CLI as the judge."""

import json
import os
from random import Random

import pytest
from support.scenarios import Api, Hidden, edited, random_object, random_parts, satisfies, spelt, with_unknowns

SCENARIOS = 12
ROUNDS = int(os.environ.get("PROPERTY_ROUNDS", 1))


def expression(value):
    if isinstance(value, Hidden):
        return f"[{expression(value.value)}][length(timestamp()) * 0]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {expression(item)}" for key, item in value.items() if item is not None) + "}"
    return "[" + ", ".join(map(expression, value)) + "]" if isinstance(value, list) else json.dumps(value)


def body(parts, config):
    lines = []
    for part in parts:
        value = config[part.name]
        if part.mode == "block":
            items = [value] if isinstance(value, dict) else value or []
            lines += [f"{part.name} {{\n{body(part.parts, item)}\n}}" for item in items]
        elif value is not None:
            lines.append(f"{part.name} = {expression(value)}")
    return "\n".join(lines)


@pytest.mark.parametrize("protocol", [5, 6])
@pytest.mark.parametrize("round_", range(ROUNDS))
def test_core_accepts_every_plan_and_result(serve, provisor_cli, protocol, round_):
    rng = Random(f"{provisor_cli} {protocol} {round_}")
    apis = [Api(Random(rng.random()), random_parts(rng, 3, protocol)) for _ in range(SCENARIOS)]
    classes = [type(f"Thing{number}", (api.resource,), {}) for number, api in enumerate(apis)]
    terraform, meanings = serve(*classes, protocol=protocol), [random_object(rng, api.parts) for api in apis]

    def text(configs):
        blocks = (body(api.parts, config) for api, config in zip(apis, configs, strict=True))
        return "".join(f'resource "demo_thing{number}" "it" {{\n{block}\n}}\n' for number, block in enumerate(blocks))

    for step in range(5):
        configs = [spelt(rng, api.parts, meaning) for api, meaning in zip(apis, meanings, strict=True)]
        early = [with_unknowns(rng, api.parts, c, whole_blocks=False) for api, c in zip(apis, configs, strict=True)]
        terraform.apply(text(early if step % 2 else configs), settles=False)
        assert terraform.plan(text(configs)).actions == {}
        assert all(satisfies(api.parts, api.object, meaning) for api, meaning in zip(apis, meanings, strict=True))
        meanings = [edited(rng, api.parts, meaning) for api, meaning in zip(apis, meanings, strict=True)]
