"""Reads a state file into a result, and compares two states of one object."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from provisor.engine.definitions import Definition
from provisor.engine.display import show
from provisor.engine.equivalence import field_key
from provisor.testing.results import Result
from provisor.values.codec import from_json, parse_json


def instances(path: Path, exact: bool = False) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The address, resource type and stored form of each current object."""
    text = path.read_bytes() if path.exists() else b""
    document = (parse_json if exact else json.loads)(text or "{}")
    for resource in document.get("resources", ()):
        parts = [resource.get("module"), resource["mode"] == "data" and "data", resource["type"], resource["name"]]
        for instance in resource["instances"]:
            index = f"[{json.dumps(instance['index_key'], ensure_ascii=False)}]" if "index_key" in instance else ""
            if "deposed" not in instance:
                yield ".".join(filter(None, parts)) + index, resource["type"], instance


def read_state(result: Result, path: Path) -> None:
    for address, _, instance in instances(path):
        result.state[address] = instance.get("attributes", {})
        if instance.get("status") == "tainted":
            result.tainted.add(address)
        if "identity" in instance:
            result.identities[address] = instance["identity"]
    if path.exists() and path.stat().st_size:
        result.outputs = {name: output["value"] for name, output in json.loads(path.read_bytes())["outputs"].items()}


def differences(resource: Definition, before: dict[str, Any], after: dict[str, Any], ignore: set[str]) -> list[str]:
    """How an imported object differs from the original, but for what no import can be expected to match."""
    struct = resource.struct
    before, after = from_json(struct.type, before), from_json(struct.type, after)
    ignored = frozenset(
        field for field in struct.descendants if field.name in ignore or not field.read_back or field.volatile
    )
    return [
        f"{field.name}: {show(before[field.name], field.secret)} became {show(after[field.name], field.secret)}"
        for field in struct.fields
        if field not in ignored
        and field_key(field, before[field.name], True, ignored) != field_key(field, after[field.name], True, ignored)
    ]
