"""Reads a state file into a result, and compares two states of one object."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from provisor.engine.compare.recognition import satisfies
from provisor.engine.components.definitions import Definition
from provisor.engine.running.display import show
from provisor.testing.dynamic import unwrapped
from provisor.testing.results import Result
from provisor.values.codec import from_json, parse_json
from provisor.values.types import Type


class Instance(NamedTuple):
    """One object in a state file."""

    kind: str
    type: str
    stored: dict[str, Any]


def instances(path: Path, exact: bool = False) -> dict[str, Instance]:
    """The current objects by address. With `exact`, no number loses digits."""
    return dict(_instances(_document(path, exact)))


def _document(path: Path, exact: bool = False) -> Any:
    text = path.read_bytes() if path.exists() else b""
    return (parse_json if exact else json.loads)(text or "{}")


def _instances(document: Any) -> Iterator[tuple[str, Instance]]:
    for resource in document.get("resources", ()):
        data = resource["mode"] == "data"
        name = ".".join(filter(None, [resource.get("module"), data and "data", resource["type"], resource["name"]]))
        for stored in resource["instances"]:
            index = f"[{json.dumps(stored['index_key'], ensure_ascii=False)}]" if "index_key" in stored else ""
            if "deposed" not in stored:
                yield name + index, Instance("data source" if data else "resource", resource["type"], stored)


def read_state(result: Result, path: Path, type_of: Callable[[str, str], Type | None]) -> None:
    document = _document(path)
    for address, (kind, name, stored) in _instances(document):
        result.state[address] = unwrapped(stored.get("attributes", {}), partial(type_of, kind, name))
        if stored.get("status") == "tainted":
            result.tainted.add(address)
        if "identity" in stored:
            result.identities[address] = stored["identity"]
    result.outputs = {name: output["value"] for name, output in document.get("outputs", {}).items()}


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
        if field not in ignored and not satisfies(field, after[field.name], before[field.name], ignored)
    ]
