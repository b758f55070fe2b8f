"""Values whose shape the schema does not fix: JSON text and dynamic values."""

from collections.abc import Callable, Hashable, Mapping
from decimal import Decimal
from typing import Annotated, Any, TypeAlias

from provisor.schema.scalars import clean_text, wrong_type
from provisor.schema.tree import Scalar, positions
from provisor.values.limits import check_depth
from provisor.values.numbers import check_size, exact, nearest_double, storable
from provisor.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type, Typed, Value, bare, holds_dynamic, object_type
from provisor.values.unknown import Unknown, UnknownError

Fraction: TypeAlias = Callable[[Decimal], Hashable]
"""The key of a number that is not whole."""


def _rounded(number: Decimal) -> Hashable:
    return exact(nearest_double(number))


def _key(value: Value, fraction: Fraction, depth: int = 0) -> Hashable:
    check_depth(depth)
    value = bare(value)
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, dict):
        return frozenset([(clean_text(name), _key(item, fraction, depth + 1)) for name, item in value.items()])
    if isinstance(value, list):
        return tuple([_key(item, fraction, depth + 1) for item in value])
    if isinstance(value, bool):
        return (bool, value)  # Python has True == 1.
    key: Hashable = fraction(value) if isinstance(value, Decimal) else value
    return key


def _as_float(number: Decimal) -> float:
    """Raises ValueError for a number that plain Python data cannot hold."""
    check_size(number)
    nearest = nearest_double(number)
    if abs(nearest) == float("inf"):
        raise ValueError("a number that is not whole must fit a 64-bit float")
    return nearest


def _plain(value: Value) -> object:
    value = bare(value)
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Unknown):
        raise UnknownError
    return _as_float(value) if isinstance(value, Decimal) else value


def _in_cores_order(item: object) -> tuple[float | Decimal, str]:
    if isinstance(item, int | float | Decimal):
        return item, ""
    return 0, item if isinstance(item, str) else repr(item)


def _infer(value: object, depth: int = 0) -> Typed:
    """The wire value of plain Python data. Like HCL literals, lists and dicts make tuples and objects."""
    check_depth(depth)
    if isinstance(value, Typed):
        return value
    if value is None:
        return Typed(DYNAMIC, None)
    if isinstance(value, str):
        return Typed(STRING, clean_text(value))
    if isinstance(value, bool):
        return Typed(BOOL, value)
    if isinstance(value, int | float | Decimal):
        return Typed(NUMBER, storable(value))
    if isinstance(value, Mapping):
        found = {clean_text(name): _infer(item, depth + 1) for name, item in value.items()}
        types = {name: item.type for name, item in found.items()}
        return Typed(object_type(types), {name: item.value for name, item in found.items()})
    if not isinstance(value, list | tuple | set | frozenset):
        raise wrong_type("str, number, bool, list, set, dict or None", value)
    ordered = isinstance(value, list | tuple)
    items = [_infer(item, depth + 1) for item in (value if ordered else sorted(value, key=_in_cores_order))]
    type_ = Type("tuple", tuple(item.type for item in items))
    if not ordered and len(set(type_.children)) == 1:
        type_ = Type("set", type_.children[:1])
    return Typed(type_, [item.value for item in items])


class GivenTypes:
    """The types of the collections in a value that an author's code was given, which plain Python data lacks."""

    def __init__(self, type_: Type, wire: Value, loaded: object) -> None:
        self._given: dict[int, tuple[object, Typed]] = {}
        self._note(type_, wire, loaded)

    def _note(self, type_: Type, wire: Value, loaded: object) -> None:
        if isinstance(wire, Typed):
            type_, wire = wire.type, wire.value
        if not isinstance(loaded, list | dict) or not isinstance(wire, list | dict) or not type_.children:
            return
        self._given[id(loaded)] = loaded, Typed(type_, wire)
        types = dict(zip(type_.names or range(len(type_.children)), type_.children, strict=True))
        for at, item in positions(loaded):
            if isinstance(wire, list) or at in wire:
                self._note(types.get(at, type_.children[0]), wire[at], item)

    def restore(self, value: object, depth: int = 0) -> object:
        """`value`, with its type for each collection that is handed back as it was given."""
        check_depth(depth)
        _, typed = self._given.get(id(value), (None, None))
        if typed is not None and not holds_dynamic(typed.type) and _plain(typed) == value:
            return typed
        if type(value) is dict:
            return {name: self.restore(item, depth + 1) for name, item in value.items()}
        return [self.restore(item, depth + 1) for item in value] if isinstance(value, list | tuple) else value


class _Document(Scalar):
    literal = False
    rounds = True
    hashable = False
    mutable = True
    admits_none = True

    def key(self, value: Value) -> Hashable:
        return self._key(value, Decimal)

    def rounded_key(self, value: Value) -> Hashable:
        return self._key(value, _rounded)

    def _key(self, value: Value, fraction: Fraction) -> Hashable:
        return _key(value, fraction)


class DynamicValue(_Document):
    def load(self, value: Value) -> Any:
        return _plain(value)

    def check(self, value: Value) -> None:
        _key(value, _as_float)

    def dump(self, value: object) -> Value:
        return _infer(value)


class JsonText(_Document):
    expected = 'JSON text, such as jsonencode({ key = "value" })'

    def load(self, value: Value) -> Any:
        return self._parse(value, _nearest)

    def check(self, value: Value) -> None:
        _key(self._parse(value, exact), _as_float)

    def dump(self, value: object) -> Value:
        import json

        try:
            text = json.dumps(value, default=_nearest, ensure_ascii=False, separators=(",", ":"))
        except (TypeError, RecursionError) as error:
            raise ValueError(f"expected data that JSON can hold: {error}") from None
        self.check(text)
        return clean_text(text)

    def _key(self, value: Value, fraction: Fraction) -> Hashable:
        try:
            return _key(self._parse(value, exact), fraction)
        except ValueError:
            return (str, value)

    def _parse(self, text: str, number: Callable[[str], object]) -> Any:
        from provisor.values.codec import parse_json

        try:
            return parse_json(text.removeprefix("\ufeff"), number)  # file() keeps an editor's BOM.
        except ValueError as error:
            raise ValueError(f"expected {self.expected} ({error})") from None


def _nearest(number: object) -> int | float:
    """A float, unless that would change a whole number."""
    if not isinstance(number, str | Decimal):
        raise TypeError(f"found {type(number).__name__}")
    precise = exact(number)
    return precise if isinstance(precise, int) and abs(precise) > 2**53 else float(number)


Json: TypeAlias = Annotated[Any, JsonText(STRING)]
"""JSON text to Terraform, the parsed document to handlers."""

Dynamic: TypeAlias = Annotated[Any, DynamicValue(DYNAMIC)]
"""A value of any type, as plain lists, dicts and primitives."""
