"""Keeps the first value that a handler gave to a computed field that the API does not show again.

A create that stores a new secret and then calls `read` would otherwise save the mask that `read` reports.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce

from provisor.engine.compare.recognition import AppliedRecognizer
from provisor.engine.compare.settling import supplemented
from provisor.schema.objects import FORMER, Dumped, dump_field, is_object
from provisor.schema.tree import Collection, Field, Position, Struct, map_objects, object_at
from provisor.values.types import State, Value
from provisor.values.unknown import Unknown


def _is_shown_once(field: Field) -> bool:
    return not field.read_back and (field.computed or field.nested is not None)


def keep_first_values(struct: Struct, instance: object) -> None:
    held = vars(instance)
    for field in struct.having(_is_shown_once):
        if field.attr not in held or type(held[field.attr]) is Dumped:
            continue
        drafts = [*held.get(FORMER, {}).get(field.attr, ()), held[field.attr]]
        if field.nested is not None:
            for inner in (inner for draft in drafts for inner in _objects(draft)):
                keep_first_values(field.nested, inner)
        if len(drafts) > 1 and (wires := list(_dumped(field, drafts))):
            with suppress(ValueError):  # A last value of the wrong type is left to be reported.
                dump_field(field, drafts[-1])
                held[field.attr] = Dumped(reduce(lambda earlier, later: _merged(field, earlier, later), wires))


def _objects(value: object) -> list[object]:
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else [value]
    return list(filter(is_object, items))


def _dumped(field: Field, drafts: list[object]) -> Iterator[Value]:
    for draft in drafts:
        with suppress(ValueError):
            yield dump_field(field, draft)


def _merged(field: Field, earlier: Value, later: Value) -> Value:
    """`later`, with what is shown once as `earlier` has it."""
    if isinstance(earlier, Unknown) or earlier in (None, "", [], {}):
        return later
    if not field.read_back:
        return supplemented(AppliedRecognizer(), field, earlier, later)
    pairs = None
    if isinstance(field.node, Collection) and isinstance(earlier, list) and isinstance(later, list):
        pairs = {to: at for at, to in AppliedRecognizer().partners(field.node, earlier, later).items()}

    def each(struct: Struct, at: Position, item: State) -> State:
        before = object_at(earlier, at) if pairs is None else earlier[pairs[at]] if at in pairs else None
        if before is None:
            return item
        return item | {f.name: _merged(f, before[f.name], item[f.name]) for f in struct.having(_is_shown_once)}

    return map_objects(field, later, each)
