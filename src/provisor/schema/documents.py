"""Values whose shape the schema does not fix: JSON text and dynamic values."""

from collections.abc import Hashable, Mapping
from decimal import Decimal
from typing import Annotated, Any, TypeAlias

from provisor.schema.scalars import clean_text, wrong_type
from provisor.schema.tree import Scalar
from provisor.values.limits import check_depth
from provisor.values.numbers import exact, storable
from provisor.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type, Typed, bare, object_type
from provisor.values.unknown import Unknown, UnknownError


def _key(value: Any, loose: bool, depth: int = 0) -> Hashable:
    check_depth(depth)
    value = bare(value)
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, dict):
        return frozenset([(clean_text(name), _key(item, loose, depth + 1)) for name, item in value.items()])
    if isinstance(value, list):
        return tuple([_key(item, loose, depth + 1) for item in value])
    if isinstance(value, bool):
        return (bool, value)  # Python has True == 1.
    key: Hashable = exact(float(value)) if loose and isinstance(value, Decimal) else value
    return key


def _plain(value: Any) -> Any:
    value = bare(value)
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Unknown):
        raise UnknownError
    if isinstance(value, Decimal) and exact(float(value)) == value:
        return float(value)
    return value


def _infer(value: Any, depth: int = 0) -> tuple[Type, Any]:
    """The type and wire value of plain Python data. Like HCL literals, it makes tuples and objects."""
    check_depth(depth)
    if value is None:
        return DYNAMIC, None
    if isinstance(value, str):
        return STRING, clean_text(value)
    if isinstance(value, bool):
        return BOOL, value
    if isinstance(value, int | float | Decimal):
        return NUMBER, storable(value)
    if isinstance(value, Mapping):
        found = {clean_text(name): _infer(item, depth + 1) for name, item in value.items()}
        types = {name: type_ for name, (type_, _) in found.items()}
        return object_type(types), {name: item for name, (_, item) in found.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if not isinstance(value, list | tuple):
        raise wrong_type("str, number, bool, list, dict or None", value)
    items = [_infer(item, depth + 1) for item in value]
    return Type("tuple", tuple(type_ for type_, _ in items)), [item for _, item in items]


class DynamicValue(Scalar):
    literal = False
    hashable = False
    mutable = True
    admits_none = True

    def load(self, value: Any) -> Any:
        return _plain(value)

    def check(self, value: Any) -> None:
        """Anything goes; the decoder has bounded the depth."""

    def dump(self, value: Any) -> Any:
        return Typed(*_infer(value))

    def key(self, value: Any, loose: bool) -> Hashable:
        return _key(value, loose)


class JsonText(Scalar):
    literal = False
    hashable = False
    mutable = True
    admits_none = True
    expected = 'JSON text, such as jsonencode({ key = "value" })'

    def load(self, value: Any) -> Any:
        return self._parse(value, _nearest)

    def check(self, value: Any) -> None:
        _key(self._parse(value, exact), False)

    def dump(self, value: Any) -> Any:
        import json

        try:
            text = json.dumps(value, default=_nearest, ensure_ascii=False, separators=(",", ":"))
        except (TypeError, RecursionError) as error:
            raise ValueError(f"expected data that JSON can hold: {error}") from None
        self.check(text)
        return clean_text(text)

    def key(self, value: Any, loose: bool) -> Hashable:
        try:
            return _key(self._parse(value, exact), loose)
        except ValueError:
            return (str, value)

    def _parse(self, text: str, number: Any) -> Any:
        from provisor.values.codec import parse_json

        try:
            return parse_json(text.removeprefix("\ufeff"), number)  # file() keeps an editor's BOM.
        except ValueError as error:
            raise ValueError(f"expected {self.expected} ({error})") from None


def _nearest(number: Any) -> int | float:
    """A float, unless that would change a whole number."""
    if not isinstance(number, str | Decimal):
        raise TypeError(f"found {type(number).__name__}")
    precise = exact(number)
    return precise if isinstance(precise, int) and abs(precise) > 2**53 else float(number)


Json: TypeAlias = Annotated[Any, JsonText(STRING)]
"""JSON text to Terraform, the parsed document to handlers."""

Dynamic: TypeAlias = Annotated[Any, DynamicValue(DYNAMIC)]
"""A value of any type, as plain lists, dicts and primitives."""
