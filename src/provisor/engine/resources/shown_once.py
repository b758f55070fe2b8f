"""Which of the values that a handler gave to a hidden field is the real one.

A create that stores a new secret and then calls `read` would otherwise save the mask that `read` reports. So of
all that was assigned, at any depth, a hidden value is taken from the first of these that has one:

1. what the handler itself assigned, earliest first, unless that was only the stored value again;
2. the stored value;
3. what `read` assigned, if the field is computed. An object may show its secret to its first reader.

A later value may add to a collection, but not change what is in it.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import reduce

from provisor.engine.compare.recognition import AppliedRecognizer, Recognizer
from provisor.engine.compare.settling import supplemented
from provisor.schema.objects import ASSIGNMENTS, BINDING, Assignment, Dumped, dump_field, is_object
from provisor.schema.tree import Collection, Field, Position, Struct, map_fields, map_objects
from provisor.values.types import State, Value
from provisor.values.unknown import UNSET, Unknown, known_part, unmarked


def _is_not_read_back(field: Field) -> bool:
    return not field.read_back


def _is_only_ever_written(field: Field) -> bool:
    return not field.read_back and not field.computed and field.nested is None


def put_real_values(struct: Struct, instance: object, undo: ExitStack) -> None:
    """Makes the object dump the real values, until `undo` gives it back to its author as it was."""
    held = vars(instance)
    for field in struct.having(_is_not_read_back):
        if field.attr not in held or type(held[field.attr]) is Dumped:
            continue
        assignments = held.get(ASSIGNMENTS, {}).get(field.attr) or [Assignment(held[field.attr], by_read=False)]
        if field.nested is not None:
            for inner in (inner for assignment in assignments for inner in _objects(assignment.value)):
                put_real_values(field.nested, inner, undo)
        stored = held[BINDING][1].get(field.name) if BINDING in held else None
        undo.callback(held.__setitem__, field.attr, held[field.attr])
        with suppress(ValueError):  # A last value of the wrong type is left to be reported.
            held[field.attr] = Dumped(_chosen(field, assignments, stored))


def _objects(value: object) -> list[object]:
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else [value]
    return list(filter(is_object, items))


def _dumped(field: Field, assignment: Assignment) -> Value:
    wire = dump_field(field, assignment.value)
    if not assignment.by_read:
        return wire
    return map_objects(field, wire, lambda struct, _, item: map_fields(struct, item, _is_only_ever_written, _unset))


def _unset(field: Field, value: Value) -> Value:
    return UNSET


def _sound(field: Field, assignments: Iterator[Assignment]) -> list[Value]:
    wires = []
    for assignment in assignments:
        with suppress(ValueError):
            wires.append(_dumped(field, assignment))
    return wires


def _chosen(field: Field, assignments: list[Assignment], stored: Value) -> Value:
    """The last value, overlaid with the hidden parts of the others, the most trusted last."""
    value = _dumped(field, assignments[-1])
    own = _sound(field, (assignment for assignment in assignments if not assignment.by_read))
    own = [wire for wire in own if wire != known_part(stored)]
    if own and not any(own) and field.nested is None:
        return own[-1]  # The handler has cleared it.
    for wire in reversed(_sound(field, (assignment for assignment in assignments if assignment.by_read))):
        value = _overlaid(AppliedRecognizer(), field, value, wire)
    value = _overlaid(Recognizer(), field, value, stored)
    trusted = reduce(
        lambda earlier, later: _overlaid(AppliedRecognizer(), field, later, earlier, _grown), own or [None]
    )
    return _overlaid(AppliedRecognizer(), field, value, trusted)


def _grown(earlier: Value, later: Value) -> Value:
    if isinstance(earlier, dict) and isinstance(later, dict):
        return later | earlier
    adds = isinstance(earlier, list) and isinstance(later, list) and all(item in later for item in earlier)
    return later if adds else earlier


def _overlaid(
    recognizer: Recognizer,
    field: Field,
    value: Value,
    trusted: Value,
    combine: Callable[[Value, Value], Value] = lambda trusted, _: trusted,
) -> Value:
    """`value`, with each hidden part as its partner in `trusted` has it."""
    trusted = unmarked(trusted)
    if trusted is value or isinstance(trusted, Unknown) or trusted in (None, "", [], {}):
        return value
    if not field.read_back:
        kept = combine(trusted, value) if isinstance(field.node, Collection) else trusted
        return supplemented(recognizer, field, kept, value)
    partners = recognizer.counterparts(field, trusted, value)

    def each(struct: Struct, at: Position, item: State) -> State:
        if at not in partners:
            return item
        hidden = struct.having(_is_not_read_back)
        return item | {f.name: _overlaid(recognizer, f, item[f.name], partners[at][f.name], combine) for f in hidden}

    return map_objects(field, value, each)
