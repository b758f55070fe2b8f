"""Meanings as a user writes them and as an API reports them, each in one of several ways."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from ipaddress import IPv6Address
from typing import TypedDict

import provisor as pv
from model.meanings import each
from model.schemas import DEFAULT
from provisor.values.types import NUMBER, STRING, Type, Typed, object_type


class Point(TypedDict):
    x: int
    name: str


ANNOTATIONS = {
    **dict.fromkeys(("text", "caseless", "padded"), str),
    **{"int": int, "bool": bool, "float": float, "time": datetime, "ip": IPv6Address},
    **{"json": pv.Json, "dynamic": pv.Dynamic, "point": Point},
}
_START = datetime(2030, 1, 1, tzinfo=UTC)


@dataclass
class Late:
    """A value that is unknown in the first plan."""

    value: object


def as_python(scalar, meaning, rng):
    match scalar:
        case "text":
            return f"word{meaning}" if meaning else ""
        case "caseless":
            return f"{rng.choice(['word', 'WORD', 'Word'])}{meaning}" if meaning else ""
        case "padded":
            return f"word{meaning}{rng.choice(['', ' ', '  '])}"
        case "time":
            return (_START + timedelta(days=meaning)).astimezone(timezone(timedelta(hours=rng.randint(-2, 2))))
        case "json":  # Python takes 1 for True, and JSON does not.
            return {"n": [1, True][meaning - 1] if meaning < 3 else meaning, "b": [0.5]}
        case "dynamic":
            return {"n": [meaning], "s": "x"}
        case "point":
            return {"x": meaning, "name": "p"}
    return {"int": int, "bool": bool, "float": lambda n: (3 * n + 1) / 3, "ip": IPv6Address}[scalar](meaning)


def from_python(scalar, value):
    match scalar:
        case "text" | "caseless" | "padded":
            return int(value[4:] or 0)
        case "time":
            return (value - _START).days
        case "json":
            return 2 if value["n"] is True else value["n"]
        case "dynamic":
            return value["n"][0]
        case "point":
            return value["x"]
    return int(value)


def _as_written(scalar, meaning, rng, precise):
    precise = precise and meaning != DEFAULT
    value = as_python(scalar, meaning, rng)
    match scalar:
        case "json":
            return json.dumps(value, sort_keys=rng.random() < 0.5, indent=rng.choice([None, 1]))
        case "ip":
            return rng.choice([str(value), value.exploded.upper()])
        case "time" if precise:  # More digits than Python holds.
            return value.isoformat().replace(":00+", ":00.000000001+").replace(":00-", ":00.000000001-")
        case "time":
            return value.isoformat()
        case "float":
            return Decimal(f"{meaning}.{'3' * 25}" if precise else repr(value))
        case "dynamic":
            sequence = Type(rng.choice(["list", "tuple"]), (NUMBER,))
            return Typed(object_type({"n": sequence, "s": STRING}), value)
    return value


def spelt(rng, parts, meaning, precise=True):
    """A configuration for `meaning`. What the server may have supplied has no more digits than it would give."""

    def element(part, item):
        digits = precise and part.mode != "optional_computed"
        return spelt(rng, part.parts, item, digits) if part.parts else _as_written(part.scalar, item, rng, digits)

    config = {}
    for part in parts:
        value = each(part, meaning.get(part.name), lambda item, part=part: element(part, item))
        config[part.name] = rng.sample(value, len(value)) if part.unordered and value else value
    return config


def with_unknowns(rng, parts, config):
    def maybe(value, percent):
        return Late(value) if rng.random() * 100 < percent else value

    def hide(part, value):
        if part.mode == "computed" or (value is None and (part.parts or part.scalar == "dynamic")):
            return value
        if isinstance(late := maybe(value, 5 if part.parts else 12), Late):
            return late
        if not part.parts:
            return each(part, value, lambda item: maybe(item, 8))
        # `modify_plan` cannot reach the elements of a collection that has an unknown one.
        rate = 0 if part.mode == "block" or part.anywhere(lambda inner: inner.hook == "modify_plan") else 4
        return each(
            part, value, lambda item: Late(item) if rng.random() * 100 < rate else with_unknowns(rng, part.parts, item)
        )

    return {part.name: hide(part, config[part.name]) for part in parts}


def first_view(value):
    """A configuration as the first plan gets it."""
    if isinstance(value, dict):
        return {key: first_view(item) for key, item in value.items()}
    if isinstance(value, list):
        return [first_view(item) for item in value]
    return pv.UNKNOWN if isinstance(value, Late) else value


def is_late(value):
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, Late) or any(map(is_late, items))
