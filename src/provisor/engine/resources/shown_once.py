"""Which of the values that a handler gave to a hidden field is the real one.

A create that stores a new secret and then calls `read` would otherwise save the mask that `read` reports. So each
value that was assigned, at any depth, is a claim, and the best rank wins:

1. a new value from the handler itself. Of two the earlier wins, though the later may add to a collection;
2. a stored value that the handler carried over, or its word that there is none;
3. the stored value;
4. what `read` assigned. An object may show its secret to its first reader.
"""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import ExitStack, suppress
from decimal import Decimal
from enum import IntEnum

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
from provisor.values.unknown import UNSET, Held, Inherited, Unknown, contains, known_part, unmarked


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


def _leaves(value: Value) -> Iterator[Hashable]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif isinstance(value, str | int | float | Decimal):
        yield value


class Claims:
    """Makes a handler's object dump the real values, until `undo` gives it back to its author as it was."""

    def __init__(self, struct: Struct, instance: object, undo: ExitStack) -> None:
        self.undo, self.recognizer = undo, Recognizer()
        planned = known_part(vars(instance)[BINDING][1])
        self.stored = {leaf for _, value in find_fields(struct, planned, _is_not_read_back) for leaf in _leaves(value)}
        self.dropped: set[Field] = set()
        """The fields with an element whose new secret no later element could be seen to have inherited."""
        self._stake(struct, instance)
        held = vars(instance)
        for field in struct.having(_is_not_read_back):
            if type(held.get(field.attr)) is Dumped:
                held[field.attr] = Dumped(_settled(field, held[field.attr].value))

    def _stake(self, struct: Struct, instance: object, by_read: bool = False) -> None:
        """`by_read` is how the object itself was first assigned."""
        held = vars(instance)
        for field in struct.having(_is_not_read_back):
            if field.attr not in held or type(held[field.attr]) is Dumped:
                continue
            given = Assignment(held[field.attr], BINDING not in held and (by_read or BUILT_BY_READ in held))
            assignments = held.get(ASSIGNMENTS, {}).get(field.attr) or [given]
            if field.nested is not None:
                for value, assigned_by_read in assignments:
                    for inner in _objects(value):
                        self._stake(field.nested, inner, assigned_by_read)
            self.undo.callback(held.__setitem__, field.attr, held[field.attr])
            stored = held[BINDING][1].get(field.name) if BINDING in held else None
            with suppress(ValueError):  # A last value of the wrong type is left to be reported.
                value = self._draft(field, assignments[-1], stored)
                if field.attr in held.get(ONLY_READ, ()) and _is_empty(unmarked(value)):
                    continue
                for assignment in reversed(assignments[:-1]):
                    with suppress(ValueError):
                        value = self._merged(field, self._draft(field, assignment, stored), value)
                # What the plan knows is restored when the result is settled, which can pair look-alikes better.
                is_held = contains(stored, lambda item: type(item) is Held)
                held[field.attr] = Dumped(self._merged(field, stored, value) if is_held else value)

    def _draft(self, field: Field, assignment: Assignment, stored: Value) -> Value:
        wire = dump_field(field, assignment.value)
        if field.read_back:
            return wire
        wire = _settled(field, wire)
        if _is_empty(wire):
            clears = not assignment.by_read and not _is_empty(unmarked(stored))
            return Claim(wire, Rank.CARRIED if clears else Rank.NOTHING)
        if not assignment.by_read:
            return Claim(wire, Rank.CARRIED if self._is_carried(wire) else Rank.NEW)
        # The server chooses no value for a field that only users write, so there this is a mask.
        return Claim(wire, Rank.READ) if field.computed or field.nested is not None else Claim(UNSET, Rank.NOTHING)

    def _is_carried(self, value: Value) -> bool:
        leaves = set(_leaves(value))
        return bool(leaves) and leaves <= self.stored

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
            return item | {f.name: self._merged(f, partners[at][f.name], item[f.name]) for f in hidden}

        return map_objects(field, later, each)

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
            return later | {key: item for key, item in earlier.items() if not self._is_carried(item)}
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
