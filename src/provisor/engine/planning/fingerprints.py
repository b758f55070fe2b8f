"""Short names for stored values, by which the record of origins finds them again."""

from decimal import Decimal

from provisor.engine.compare.pairing import open_fields
from provisor.schema.traits import is_read_only, is_unstable
from provisor.schema.tree import Field, Position, Struct, Trait, map_fields, map_objects
from provisor.values.types import State, Value, bare

_BYTES = 6


def _canonical(value: Value) -> str:
    """Core reorders sets and respells numbers, so neither order nor spelling counts."""
    value = bare(value)
    if isinstance(value, dict):
        return repr(sorted((name, _canonical(item)) for name, item in value.items() if item is not None))
    if isinstance(value, list):
        return repr(sorted(map(_canonical, value)))
    return str(value.normalize()) if isinstance(value, Decimal) else repr(value)


def _fingerprint(value: Value) -> str:
    from hashlib import blake2s

    return blake2s(_canonical(value).encode(), digest_size=_BYTES).hexdigest()


def _apart_from(struct: Struct, element: State, trait: Trait) -> str:
    return _fingerprint(map_fields(struct, element, trait, lambda field, value: None))


def of_value(field: Field, value: Value) -> str:
    content = map_objects(field, value, lambda struct, _, item: of_content(struct, item))
    return _fingerprint([field.label, content])


def of_element(struct: Struct, stored: State) -> str:
    """Tells apart look-alikes, by their ids."""
    return _apart_from(struct, stored, is_unstable)


def of_content(struct: Struct, stored: State) -> str:
    """Covers what a user can write."""
    return _apart_from(struct, stored, is_read_only)


def of_address(outer: str, field: Field, at: Position, stored: State) -> str | None:
    """Names an object by the keys that lead to it. None for an element that only its content identifies."""
    assert field.nested is not None
    keys, kind = {key.name: stored[key.name] for key in field.nested.keys}, field.node.type.kind
    if kind in ("list", "set") and not keys:
        return None
    return _fingerprint({"in": outer, "field": field.name, "at": at if kind == "map" else keys})


def of_open_fields(struct: Struct, asked: State) -> str:
    return _fingerprint([field.name for field in open_fields(struct, asked) if not is_read_only(field)])
