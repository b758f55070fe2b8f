"""From what a handler left on its object to a state that core accepts.

1. A value that satisfies the expected one (planned, prior or configured) takes that spelling.
2. Any other is kept as the handler left it, and noted as a difference.
3. What the handler left out, and what the API hides, comes from the element's own partner or from nowhere.
4. Whatever goes wrong, the outcome is a whole state without unknowns or write-only values.
"""

from collections.abc import Callable
from typing import NamedTuple

from provisor.engine.compare.recognition import AppliedRecognizer, Recognizer, satisfies
from provisor.engine.compare.satisfaction import SATISFIES
from provisor.schema.traits import is_supplied
from provisor.schema.tree import Collection, Field, Node, Position, Scalar, Struct, map_objects, object_at, parts
from provisor.values.numbers import exact
from provisor.values.paths import Key, Path
from provisor.values.types import State, Value
from provisor.values.unknown import UNSET, Held, Unknown, contains, is_open, known_part


class Difference(NamedTuple):
    path: Path
    field: Field
    expected: Value
    actual: Value


class Omission(NamedTuple):
    """A value that was the handler's to set, and that it left unset or None."""

    path: Path
    field: Field
    expected: Value
    actual: Value


def _needs_visit(field: Field) -> bool:
    """Whether a value that the handler left alone may still have to change."""
    return field.supplied or field.write_only


def _never(path: Path) -> bool:
    return False


def _is_empty(field: Field, value: Value) -> bool:
    """An empty object says that it is there, unless the author has said otherwise."""
    if isinstance(field.node, Struct):
        return field.empty_is_null is True and SATISFIES.holds(field, value, None)
    return field.empty_is_null is not False and value in ("", [], {})


class Settling:
    """One walk over the result of a handler that supplies values. `UNSET` is expected where nothing is.

    A held value that the handler leaves unset stays as it was where `keeps` says so, or null cannot be.
    """

    recognizer_type: type[Recognizer] = AppliedRecognizer

    def __init__(self, keeps: Callable[[Path], bool] = _never) -> None:
        self.keeps, self.recognizer = keeps, self.recognizer_type()
        self.differences: list[Difference] = []
        self.omissions: list[Omission] = []
        self.strangers: list[tuple[Field, State]] = []
        """The elements of lists and sets that are none of the expected ones."""

    def object(self, struct: Struct, new: State, old: Value, path: Path = ()) -> State:
        if not isinstance(old, dict):
            return {field.name: self._field(field, new[field.name], UNSET, path) for field in struct.fields}
        result, visit = dict(new), struct.having(_needs_visit)
        for field in visit if new is old else struct.fields:
            value, expected = new[field.name], old[field.name]
            if value is not expected or field in visit:
                result[field.name] = self._field(field, value, expected, path)
        return result

    def _field(self, field: Field, new: Value, old: Value, path: Path) -> Value:
        if field.write_only:
            return None
        path = (*path, field.name)
        if isinstance(old, Unknown):
            return self._fresh(field, new, old, path)
        if isinstance(new, Unknown):
            new = old
        elif not field.read_back or field.inert:
            new = supplemented(self.recognizer, field, old, new)
        elif field.equal is not None and field.hidden_within and old is not None:
            new = type(self)().value(field, field.node, new, old, path)  # `equal` must not see the masks.
        whole = new is None or old is None or field.equal is not None or isinstance(field.node, Scalar)
        if whole and (new is old or SATISFIES.holds(field, new, old)):
            return known_part(old) if contains(old, is_open) else old
        if new is None:
            new = field.null_reads_as
        return self.value(field, field.node, new, old, path)

    def _fresh(self, field: Field, new: Value, old: Unknown, path: Path) -> Value:
        """A value with nothing to compare it with takes the form that an ordinary config would have."""
        if new is None or isinstance(new, Unknown):
            if not field.read_back and not field.computed:
                return storable_value(field, field.default)
            return self._omitted(field, new, old, path)
        omittable = field.kind in ("optional", "block") and field.nullable and field.default is None
        if omittable and _is_empty(field, new):
            return field.absent()
        return self.value(field, field.node, new, UNSET, path)

    def _omitted(self, field: Field, new: Value, old: Unknown, path: Path) -> Value:
        if field.computed:
            self.omissions.append(Omission(path, field, old, new))
        if type(old) is Held and (field.needs_value or (new is not None and (not field.read_back or self.keeps(path)))):
            return old.source
        return field.absent() if field.nullable else field.null_reads_as

    def value(self, field: Field, node: Node, new: Value, old: Value, path: Path) -> Value:
        if isinstance(new, Unknown):
            new = None
        expected = not isinstance(old, Unknown)
        if new is None or old is None or isinstance(node, Scalar):
            comparable = expected and new is not None and old is not None and isinstance(node, Scalar)
            if new is old or (comparable and node.satisfies(new, old)):  # type: ignore[union-attr]
                return old
            if expected:
                self.differences.append(Difference(path, field, old, new))
            if new is None or isinstance(node, Scalar):
                return exact(new) if type(new) is float else new
            old = UNSET
        if isinstance(node, Struct):
            return self.object(node, new, old, path)
        if isinstance(node, Collection):
            return self._collection(field, node, new, old, path)
        olds = old if isinstance(old, list) else [UNSET] * len(new)
        both = zip(parts(node, new), olds, strict=True)
        return [self.value(field, inner, item, was, (*path, at)) for (at, inner, item, _), was in both]

    def _collection(self, field: Field, node: Collection, new: Value, old: Value, path: Path) -> Value:
        expected = not isinstance(old, Unknown)
        if node.literal and not contains(new, is_open) and not (expected and contains(old, is_open)):
            if not expected or SATISFIES.key(node, new) == SATISFIES.key(node, old):
                return old if expected else new
            if node.ordered or node.kind == "set":  # An unordered list keeps its order as far as it can.
                self.differences.append(Difference(path, field, old, new))
                return new
        if node.kind == "map":
            if expected and new.keys() != old.keys():
                self.differences.append(Difference(path, field, old, new))
            olds = old if expected else {}
            return {k: self.value(field, node.element, v, olds.get(k, UNSET), (*path, Key(k))) for k, v in new.items()}
        pairs = self.recognizer.partners(node, old, new) if expected else {}
        moved = node.ordered and any(at != index for index, at in pairs.items())
        if expected and (moved or not len(pairs) == len(new) == len(old)):
            self.differences.append(Difference(path, field, old, new))
        partners = {at: old[index] for index, at in sorted(pairs.items())}
        order = range(len(new)) if node.ordered else [*partners, *(at for at in range(len(new)) if at not in partners)]
        result = []
        for index, at in enumerate(order):
            result.append(self.value(field, node.element, new[at], partners.get(at, UNSET), (*path, node.step(index))))
            if expected and at not in partners and node.element is field.nested and result[-1] is not None:
                self.strangers.append((field, result[-1]))
        return result


class Refreshing(Settling):
    """The same walk over what `read` reports, which never includes a value that the API hides."""

    recognizer_type = Recognizer

    def _fresh(self, field: Field, new: Value, old: Unknown, path: Path) -> Value:
        is_whole = field.default is not None and not contains(field.default, is_open)
        if not field.read_back or (is_whole and satisfies(field, new, field.default)):
            return storable_value(field, field.default)
        return super()._fresh(field, new, old, path)


def supplemented(recognizer: Recognizer, field: Field, known: Value, other: Value) -> Value:
    """`known`, with each unknown in its objects taken from that object's partner in `other`."""
    if field.nested is None or not isinstance(other, list | dict) or not contains(known, is_open):
        return known
    partners = {id(item): object_at(other, at) for at, item in recognizer.counterparts(field, known, other).items()}

    def each(struct: Struct, at: Position, item: State) -> State:
        partner = partners.get(id(item))
        return item if partner is None else supplemented_object(recognizer, struct, item, partner)

    return map_objects(field, known, each)


def supplemented_object(recognizer: Recognizer, struct: Struct, known: State, other: State) -> State:
    result = dict(known)
    for field in struct.having(is_supplied):
        mine, theirs = known[field.name], other[field.name]
        result[field.name] = theirs if isinstance(mine, Unknown) else supplemented(recognizer, field, mine, theirs)
    return result


def storable_state(struct: Struct, value: State) -> State:
    """`value` without unknowns and write-only values, and nothing compared."""
    return Settling().object(struct, value, UNSET)


def storable_value(field: Field, value: Value) -> Value:
    return Settling().value(field, field.node, value, UNSET, ())
