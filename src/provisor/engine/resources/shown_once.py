"""Which of the values that a handler gave to a hidden field is the real one.

A create that stores a new secret and then calls `read` would otherwise save the mask that `read` reports. So all
that a field has held, at any depth, is ranked by where it came from, and the best wins:

1. a value that is new. Of two the earlier wins, though the later may add to it;
2. a value that was stored, or the handler's word that there is none any more;
3. a value that `read` brought. An object may show its secret to its first reader.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import ExitStack, suppress
from decimal import Decimal
from enum import IntEnum
from typing import Any

from provisor.engine.compare.recognition import Recognizer
from provisor.engine.compare.settling import supplemented
from provisor.schema.objects import AFTER_READ, BINDING, FORMER, READS, Dumped, Revised, dump_field, is_object
from provisor.schema.tree import Field, Position, Struct, find_fields, map_objects, objects_in, positions
from provisor.values.types import State, Value, bare
from provisor.values.unknown import UNSET, Held, contains, known_part, unmarked


class Rank(IntEnum):
    NOTHING = 0
    READ = 1
    STORED = 2
    NEW = 3


def _is_not_read_back(field: Field) -> bool:
    return not field.read_back


def _is_empty(value: Value) -> bool:
    return bare(value) in (None, "", [], {})


def _objects(value: object) -> list[object]:
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else [value]
    return list(filter(is_object, items))


def _leaves(value: Value) -> Iterator[Hashable]:
    value = bare(value)
    if isinstance(value, list | dict):
        for _, item in positions(value):
            yield from _leaves(item)
    elif isinstance(value, str | int | float | Decimal) and value != "":
        yield value


def _contents(struct: Struct, state: State) -> Counter[Hashable]:
    """All that the hidden fields hold. A field that is empty somewhere stands for itself."""
    found = find_fields(struct, state, _is_not_read_back)
    return Counter(item for field, value in found for item in ([field] if _is_empty(value) else _leaves(value)))


def _brought_by_read(struct: Struct, held: dict[str, Any]) -> set[Hashable]:
    """But for a single value that the handler went on to assign itself."""
    brought: set[Hashable] = set()
    for before, after in held.get(READS, ()):
        brought.update(_contents(struct, after) - _contents(struct, before))
    for attr, value in held.get(AFTER_READ) or ():
        field = struct.by_attr.get(attr)
        with suppress(ValueError):
            if field is not None and not field.read_back:
                wire = dump_field(field, value)
                brought -= (
                    {field} if _is_empty(wire) else set() if isinstance(bare(wire), list | dict) else {bare(wire)}
                )
    return brought


class RealValues:
    """Makes a handler's object dump the real values, until `undo` gives it back to its author as it was."""

    def __init__(self, struct: Struct, instance: object, undo: ExitStack) -> None:
        self.undo, self.recognizer = undo, Recognizer()
        self.stored = set(_contents(struct, known_part(vars(instance)[BINDING][1])))
        self.read = _brought_by_read(struct, vars(instance))
        self.dropped: set[Field] = set()
        """The fields with an element whose new secret no element of the result can be seen to have."""
        self._choose(struct, instance)

    def _choose(self, struct: Struct, instance: object) -> None:
        held = vars(instance)
        for field in struct.having(_is_not_read_back):
            if field.attr not in held or type(held[field.attr]) is Dumped:
                continue
            former, last = held.get(FORMER, {}).get(field.attr, []), held[field.attr]
            if field.nested is not None:
                for inner in (inner for value in (*former, last) for inner in _objects(value)):
                    self._choose(field.nested, inner)
            planned = held[BINDING][1].get(field.name) if BINDING in held else None
            self.undo.callback(held.__setitem__, field.attr, last)
            with suppress(ValueError):  # A last value of the wrong type is left to be reported.
                held[field.attr] = Dumped(self._chosen(field, planned, former, dump_field(field, last)))

    def _chosen(self, field: Field, planned: Value, former: list[object], value: Value) -> Value:
        drafts = []
        for draft in former:
            with suppress(ValueError):
                drafts.append(dump_field(field, draft))
        cleared = not field.read_back and field not in self.read and any(map(_is_empty, [*drafts, value]))
        for draft in reversed(drafts):
            value = self._merged(field, draft, value)
        # What the plan knows is restored when the result is settled, which can pair look-alikes better.
        if not contains(planned, lambda item: type(item) is Held):
            return self._merged(field, None, value)
        if cleared and self._rank(value) <= Rank.READ and not _is_empty(unmarked(planned)):
            return None
        return self._merged(field, planned, value)

    def _rank(self, value: Value) -> Rank:
        return self._rank_of(set(_leaves(value)))

    def _rank_of(self, leaves: set[Hashable]) -> Rank:
        if leaves - self.stored - self.read:
            return Rank.NEW
        return Rank.STORED if leaves - self.read else Rank.READ if leaves else Rank.NOTHING

    def _merged(self, field: Field, earlier: Value, later: Value) -> Value:
        """`later`, with the better of the two for each hidden value in it."""
        earlier = unmarked(earlier)
        if not field.read_back:
            return self._better(field, earlier, later)
        before, partners = objects_in(field, earlier), self.recognizer.counterparts(field, earlier, later)
        is_only_one = isinstance(later, list) and len(before) == len(later) == 1
        if is_only_one and field.nested and not field.nested.keys and self._holds_new(field, before):
            partners = {0: before[0]}
        paired = set(map(id, partners.values()))
        if self._holds_new(field, [item for item in before if id(item) not in paired], apart_from=later):
            self.dropped.add(field)

        def each(struct: Struct, at: Position, item: State) -> State:
            partner = partners.get(at) or struct.empty()
            if type(item) is Revised and item.source is partner:
                return item
            hidden = struct.having(_is_not_read_back)
            return item | {f.name: self._merged(f, partner[f.name], item[f.name]) for f in hidden}

        return map_objects(field, later, each)

    def _holds_new(self, field: Field, objects: list[State], apart_from: Value = None) -> bool:
        assert field.nested is not None
        leaves = {leaf for item in objects for leaf in _contents(field.nested, item) if not isinstance(leaf, Field)}
        return bool(leaves) and bool(leaves - self.stored - self.read - set(_leaves(apart_from)))

    def _better(self, field: Field, earlier: Value, later: Value) -> Value:
        was, now = self._rank(earlier), self._rank(later)
        if max(was, now) == Rank.READ and not field.computed and field.nested is None:
            return UNSET  # The server chooses no value for a field that only users write, so this is a mask.
        best, other = (earlier, later) if was > now or was == now in (Rank.NEW, Rank.READ) else (later, earlier)
        if was == now == Rank.NEW:
            best = self._grown(field, earlier, later)
        return supplemented(self.recognizer, field, self._unmasked(field, best, other), other)

    def _grown(self, field: Field, earlier: Value, later: Value) -> Value:
        kind = field.node.type.kind
        if kind == "map":
            return later | {key: item for key, item in earlier.items() if self._rank(item) == Rank.NEW}
        if kind in ("list", "set"):
            adds = all(item in later or self._rank(item) < Rank.NEW for item in earlier)
        else:
            leaves = set(_leaves(later))
            adds = not leaves & self.read and self._rank_of(set(_leaves(earlier)) - leaves) < Rank.NEW
        return later if adds else earlier

    def _unmasked(self, field: Field, value: Value, other: Value) -> Value:
        """A map's entries are secrets of their own, so each that `read` brought is as `other` has it."""
        if field.node.type.kind != "map" or not isinstance(value, dict) or not isinstance(other, dict):
            return value
        masked = (key for key, item in value.items() if self._rank(item) == Rank.READ < self._rank(other.get(key)))
        return value | {key: other[key] for key in masked}
