"""From what a handler left on its object to a state that core accepts.

Each value that is equivalent to the expected one (planned, prior or configured) keeps that spelling.
Whatever goes wrong, the outcome is a whole state without unknowns or write-only values, because
anything else would make core forget the object.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from provisor.engine.equivalence import NOTHING, Ignored, equivalent, is_empty, node_key
from provisor.engine.pairing import Pairs, is_supplied, pair, unreadable_in
from provisor.schema.scalars import TEXT, Number
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct, fields_of, parts
from provisor.values.numbers import exact
from provisor.values.paths import Key, Path
from provisor.values.unknown import UNSET, Unknown

State = dict[str, Any]


def _needs_visit(field: Field) -> bool:
    """Whether a value that the handler left alone may still have to change."""
    return is_supplied(field) or field.write_only


class Settling:
    """One walk over a result. `UNSET` as the expected value means that there is none."""

    def __init__(self, reading: bool = False) -> None:
        self.reading = reading
        self.changed: list[tuple[Path, Field, Any, Any]] = []
        self.unset: list[Path] = []
        self.nulled: list[Path] = []
        """Computed values that were known, and came back as a None that their type does not admit."""

    def object(self, struct: Struct, new: State, old: Any, path: Path = ()) -> State:
        result = dict(new)
        if not isinstance(old, dict):
            for field in struct.fields:
                result[field.name] = self._field(field, new[field.name], UNSET, path)
            return result
        visit = struct.having(_needs_visit)
        for field in visit if new is old else struct.fields:
            value, expected = new[field.name], old[field.name]
            if value is not expected or field in visit:
                result[field.name] = self._field(field, value, expected, path)
        return result

    def _field(self, field: Field, new: Any, old: Any, path: Path) -> Any:
        if field.write_only:
            return None
        path = (*path, field.name)
        if isinstance(old, Unknown):
            return self._fresh(field, new, path)
        if not field.read_back or field.inert or isinstance(new, Unknown):
            new = old
        if field.nested is None or field.equal is not None:
            if new is old or equivalent(field, new, old, loose=True):
                return old
        elif (not new or not old) and self._vacant(field, new) and self._vacant(field, old, as_read=True):
            new = old
        if new is None and old is not None and not field.nullable:
            if isinstance(field.node, Collection):
                new = field.node.empty()
            elif field.computed:
                self.nulled.append(path)
        return self.value(field, field.node, new, old, path)

    def _vacant(self, field: Field, value: Any, as_read: bool = False) -> bool:
        """Whether a nested value is null, empty, or an object that holds nothing (`as_read`, that the API shows)."""
        if field.node is not field.nested or not isinstance(value, dict):
            return is_empty(field, value) or (field.kind == "block" and value == [])
        children = ((child, value[child.name]) for child in fields_of(field.node) if child.read_back or not as_read)
        hollow = all(isinstance(item, Unknown) or self._vacant(child, item, as_read) for child, item in children)
        return hollow and field.empty_is_null

    def _fresh(self, field: Field, new: Any, path: Path) -> Any:
        """A value with nothing to compare it with takes the form that an ordinary config would have."""
        if not field.read_back and (self.reading or not field.computed):
            return None if field.default is None else self.value(field, field.node, field.default, UNSET, path)
        if self.reading and field.default is not None and equivalent(field, new, field.default, loose=True):
            return storable_value(field, field.default)
        if new is None or isinstance(new, Unknown):
            if not field.nullable and isinstance(field.node, Collection):
                return field.node.empty()
            if not field.nullable and field.computed:
                self.unset.append(path)
            return field.absent()
        omittable = field.kind in ("optional", "block") and field.nullable and field.default is None
        if omittable and self._vacant(field, new):
            return field.absent()
        return self.value(field, field.node, new, UNSET, path)

    def value(self, field: Field, node: Node, new: Any, old: Any, path: Path) -> Any:
        if isinstance(new, Unknown):
            new = None
        comparable = not isinstance(old, Unknown)
        if new is None or old is None or isinstance(node, Scalar):
            if comparable and (new == old or _alike(node, new, old)):
                return old
            if comparable:
                self.changed.append((path, field, old, new))
            if new is None or isinstance(node, Scalar):
                return exact(new) if type(new) is float else new
            old = UNSET
        if isinstance(node, Struct):
            return self.object(node, new, old, path)
        if isinstance(node, Collection):
            return self._collection(field, node, new, old, path)
        olds = old if isinstance(old, list) else [UNSET] * len(new)
        return [
            self.value(field, n, v, o, (*path, at)) for (at, n, v, _), o in zip(parts(node, new), olds, strict=True)
        ]

    def _collection(self, field: Field, node: Collection, new: Any, old: Any, path: Path) -> Any:
        def element(step: Any, item: Any, expected: Any) -> Any:
            return self.value(field, node.element, item, expected, (*path, step))

        comparable = not isinstance(old, Unknown)
        if node.literal and Unknown not in map(type, new.values() if node.kind == "map" else new):
            if not comparable or node_key(node, new) == node_key(node, old):
                return old if comparable else new
            if node.ordered or node.kind == "set":  # An unordered list keeps its order as far as it can.
                self.changed.append((path, field, old, new))
                return new
        if node.kind == "map":
            if comparable and new.keys() != old.keys():
                self.changed.append((path, field, old, new))
            olds = old if comparable else {}
            return {key: element(Key(key), item, olds.get(key, UNSET)) for key, item in new.items()}
        pairs = self._pairs(node, new, old) if comparable else {}
        moved = node.ordered and any(at != index for index, at in pairs.items())
        if comparable and (moved or not len(pairs) == len(new) == len(old)):
            self.changed.append((path, field, old, new))
        expected = {at: old[index] for index, at in sorted(pairs.items())}
        order = range(len(new)) if node.ordered else [*expected, *(at for at in range(len(new)) if at not in expected)]
        return [element(node.step(index), new[at], expected.get(at, UNSET)) for index, at in enumerate(order)]

    def _pairs(self, node: Collection, new: list[Any], old: list[Any]) -> Pairs:
        element = node.element
        keyed = isinstance(element, Struct) and bool(element.keys)
        by_position = node.ordered and not keyed and len(new) == len(old)
        if new is old or (by_position and not self.reading):
            return {at: at for at in range(len(new))}
        pairs = pair(element, old, new, _passes(element), loose=True)
        if len(pairs) < min(len(old), len(new)) and any(map(_may_be_rounded, _numbers(new))):
            precise = {float(Decimal(number)): number for number in _numbers(old)}
            pairs = max(pairs, pair(element, old, _sharpened(new, precise), _passes(element), loose=True), key=len)
        left = [at for at in range(len(old)) if at not in pairs]
        free = sorted(set(range(len(new))) - set(pairs.values()))
        if by_position:
            pairs |= {at: at for at in set(left).intersection(free)}
        elif not keyed and self.reading and isinstance(element, Struct) and unreadable_in(element):
            pairs.update(zip(left, free, strict=False))  # An element that drifted keeps what the API hides.
        elif not keyed and not self.reading and len(left) == len(free) == 1:
            pairs[left[0]] = free[0]  # So that the message can name the field that differs.
        return pairs


def _alike(node: Node, new: Any, old: Any) -> bool:
    if None not in (new, old) and (type(new) is float or type(node) is Number):
        nearest = float(Decimal(old))  # All that an API on doubles can return.
        return new in (old, nearest, exact(nearest))
    return node is not TEXT and node_key(node, new, True) == node_key(node, old, True)


def _numbers(value: Any) -> Iterator[Any]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers(item)
    elif type(value) in (int, float, Decimal):
        yield value


def _sharpened(value: Any, precise: dict[float, Any]) -> Any:
    """`value` with each number that may be a double taken for the expected one that rounds to it."""
    if isinstance(value, dict):
        return {key: _sharpened(item, precise) for key, item in value.items()}
    if isinstance(value, list):
        return [_sharpened(item, precise) for item in value]
    return precise.get(float(Decimal(value)), value) if _may_be_rounded(value) else value


def _may_be_rounded(value: Any) -> bool:
    return type(value) in (float, Decimal) or (type(value) is int and abs(value) >= 2**53)


def _passes(element: Node) -> list[Ignored]:
    """What to ignore in turn: what the API hides, what only it sets, then all that it may set."""
    if not isinstance(element, Struct) or element.cls is None:
        return [NOTHING]
    hidden = unreadable_in(element).union(field for field in element.descendants if field.write_only)
    wider = [
        hidden.union(field for field in element.descendants if field.kind == "computed"),
        hidden.union(field for field in element.descendants if field.computed),
    ]
    configurable = any(field.kind != "computed" for field in element.fields)
    return [hidden, *(wider if configurable else ())]


def storable_state(struct: Struct, value: State) -> State:
    """`value` without unknowns and write-only values, and nothing compared."""
    return Settling().object(struct, value, UNSET)


def storable_value(field: Field, value: Any) -> Any:
    return Settling().value(field, field.node, value, UNSET, ())
