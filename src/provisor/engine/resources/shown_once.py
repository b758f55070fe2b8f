"""Which of the values that a handler gave to a hidden field is the real one.

A create that stores a new secret and then calls `read` would otherwise save the mask that `read` reports. So each
value that was assigned, at any depth, is a claim, and the best rank wins:

1. a new value from the handler itself. Of two the earlier wins, though the later may add to a collection;
2. a stored value that the handler carried over, or its word that there is none;
3. the stored value;
4. what `read` assigned. An object may show its secret to its first reader.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from enum import IntEnum
from functools import reduce

from provisor.engine.compare.recognition import Recognizer
from provisor.engine.compare.settling import supplemented
from provisor.schema.objects import (
    ASSIGNMENTS,
    BINDING,
    BUILT_BY_READ,
    ONLY_READ,
    Assignment,
    Dumped,
    dump_field,
    is_object,
)
from provisor.schema.tree import Field, Position, Struct, find_fields, map_fields, map_objects, objects_in
from provisor.values.types import State, Value
from provisor.values.unknown import UNSET, Inherited, Unknown, known_part, unmarked


class Rank(IntEnum):
    NOTHING = 0
    READ = 1
    STORED = 2
    CARRIED = 3
    NEW = 4


class Claim(Inherited):
    """Stands for a hidden value until the real one is chosen. Like any inherited value, it is open to pairing."""

    __slots__ = ("rank",)

    def __init__(self, value: Value, rank: Rank) -> None:
        super().__init__(value)
        self.rank = rank


def _is_not_read_back(field: Field) -> bool:
    return not field.read_back


def _is_empty(value: Value) -> bool:
    return isinstance(value, Unknown) or value in (None, "", [], {})


def _as_claim(value: Value) -> Claim:
    """What no assignment has touched is as the plan had it."""
    if isinstance(value, Claim):
        return value
    return Claim(value, Rank.NOTHING if _is_empty(unmarked(value)) else Rank.STORED)


def _objects(value: object) -> list[object]:
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else [value]
    return list(filter(is_object, items))


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value


class Claims:
    """Makes a handler's object dump the real values, until `undo` gives it back to its author as it was."""

    def __init__(self, struct: Struct, instance: object, undo: ExitStack) -> None:
        self.undo, self.recognizer = undo, Recognizer()
        planned = known_part(vars(instance)[BINDING][1])
        self.stored = {text for _, value in find_fields(struct, planned, _is_not_read_back) for text in _texts(value)}
        self.dropped: set[Field] = set()
        """The fields with an element whose new secret no later element could be seen to have inherited."""
        self._stake(struct, instance)
        held = vars(instance)
        for field in struct.having(_is_not_read_back):
            if type(held.get(field.attr)) is Dumped:
                held[field.attr] = Dumped(_settled(field, held[field.attr].value))

    def _stake(self, struct: Struct, instance: object) -> None:
        held = vars(instance)
        for field in struct.having(_is_not_read_back):
            if field.attr not in held or type(held[field.attr]) is Dumped:
                continue
            given = Assignment(held[field.attr], held.get(BUILT_BY_READ, False))
            assignments = held.get(ASSIGNMENTS, {}).get(field.attr) or [given]
            if field.nested is not None:
                for inner in (inner for assignment in assignments for inner in _objects(assignment.value)):
                    self._stake(field.nested, inner)
            self.undo.callback(held.__setitem__, field.attr, held[field.attr])
            with suppress(ValueError):  # A last value of the wrong type is left to be reported.
                last = self._draft(field, assignments[-1])
                stored = [held[BINDING][1].get(field.name)] if BINDING in held else []
                drafts = [*stored, *self._sound_drafts(field, assignments[:-1]), last]
                if field.attr not in held.get(ONLY_READ, ()) or not _is_empty(unmarked(last)):
                    held[field.attr] = Dumped(reduce(lambda *both, field=field: self._merged(field, *both), drafts))

    def _sound_drafts(self, field: Field, assignments: list[Assignment]) -> Iterator[Value]:
        for assignment in assignments:
            with suppress(ValueError):
                yield self._draft(field, assignment)

    def _draft(self, field: Field, assignment: Assignment) -> Value:
        wire = dump_field(field, assignment.value)
        if field.read_back:
            return wire
        wire = map_objects(field, wire, lambda struct, _, item: _settled_object(struct, item))
        if assignment.by_read:
            # The server chooses no value for a field that only users write, so this one is a mask.
            is_mask = not field.computed and field.nested is None
            return (
                Claim(UNSET, Rank.NOTHING) if is_mask else Claim(wire, Rank.NOTHING if _is_empty(wire) else Rank.READ)
            )
        return Claim(wire, Rank.CARRIED if _is_empty(wire) or self._is_carried(wire) else Rank.NEW)

    def _is_carried(self, value: Value) -> bool:
        texts = set(_texts(value))
        return bool(texts) and texts <= self.stored

    def _merged(self, field: Field, earlier: Value, later: Value) -> Value:
        """`later`, with the better claim to each hidden value in it."""
        if not field.read_back:
            return self._better(field, _as_claim(earlier), _as_claim(later))
        earlier = unmarked(earlier)
        partners = self.recognizer.counterparts(field, earlier, later)
        before, after = objects_in(field, earlier), objects_in(field, later)
        if isinstance(later, list) and len(before) == len(after) == len(later) == 1 and not field.nested.keys:  # type: ignore[union-attr]
            partners = {0: before[0]} if _has_new_claims(field, before) else partners
        paired = set(map(id, partners.values()))
        if _has_new_claims(field, [item for item in before if id(item) not in paired]):
            self.dropped.add(field)

        def each(struct: Struct, at: Position, item: State) -> State:
            hidden = struct.having(_is_not_read_back) if at in partners else ()
            return item | {f.name: self._inherited(f, partners[at][f.name], item[f.name]) for f in hidden}

        return map_objects(field, later, each)

    def _inherited(self, field: Field, earlier: Value, later: Value) -> Value:
        """A constructor's None is what an API's answer leaves out, and not the handler's word."""
        if type(later) is Claim and _is_empty(later.value):
            later = Claim(later.value, Rank.NOTHING)
        return self._merged(field, earlier, later)

    def _better(self, field: Field, earlier: Claim, later: Claim) -> Claim:
        if earlier.rank == later.rank == Rank.NEW:
            return Claim(self._supplemented(field, self._grown(field, earlier.value, later.value), later), Rank.NEW)
        if later.rank > earlier.rank or later.rank == earlier.rank != Rank.READ:
            return Claim(self._supplemented(field, later.value, earlier), later.rank)
        return Claim(self._supplemented(field, unmarked(earlier.value), later), earlier.rank)

    def _supplemented(self, field: Field, value: Value, other: Claim) -> Value:
        return supplemented(self.recognizer, field, value, unmarked(other.value))

    def _grown(self, field: Field, earlier: Value, later: Value) -> Value:
        if field.node.type.kind == "map":
            return later | {key: item for key, item in earlier.items() if not (key in later and self._is_carried(item))}
        adds = field.node.type.kind in ("list", "set") and all(
            item in later or self._is_carried(item) for item in earlier
        )
        return later if adds else earlier


def _has_new_claims(field: Field, objects: list[State]) -> bool:
    assert field.nested is not None
    values = (value for item in objects for _, value in find_fields(field.nested, item, _is_not_read_back))
    return any(type(value) is Claim and value.rank == Rank.NEW for value in values)


def _settled(field: Field, value: Value) -> Value:
    """`value` with what is claimed in place of each claim."""
    if type(value) is Claim:
        return value.value
    return map_objects(field, value, lambda struct, _, item: _settled_object(struct, item))


def _settled_object(struct: Struct, value: State) -> State:
    return map_fields(struct, value, _is_not_read_back, lambda _, item: item.value if type(item) is Claim else item)
