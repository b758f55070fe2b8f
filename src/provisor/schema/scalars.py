"""Strings, numbers, bools, choices, and types that are strings to core."""

from collections.abc import Callable, Hashable, Mapping
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import Any

from provisor.schema.tree import Scalar
from provisor.values.numbers import check_size, exact, nearest_double, storable
from provisor.values.types import BOOL, NUMBER, STRING, Value

_REMEMBERED_KEYS, _SHORT_TEXT = 1 << 15, 100


def wrong_type(expected: str, value: Any) -> ValueError:
    return ValueError(f"expected {expected}, got {type(value).__name__}")


def clean_text(text: Any) -> str:
    """`text` as core will store it: a plain `str` in NFC."""
    if not isinstance(text, str):
        raise wrong_type("str", text)
    if not text.isascii():
        from unicodedata import normalize

        try:
            text.encode()
        except UnicodeEncodeError:
            raise ValueError("expected valid Unicode, got a lone surrogate (use bytes for binary data)") from None
        text = normalize("NFC", text)
    return str.__str__(text)


class Text(Scalar):
    def dump(self, value: Any) -> Any:
        return value if type(value) is str and value.isascii() else clean_text(value)


class CaselessText(Text):
    literal = False

    def key(self, value: Value) -> Hashable:
        return clean_text(value.casefold())


class Boolean(Scalar):
    def dump(self, value: Any) -> Any:
        if type(value) is not bool:
            raise wrong_type("bool", value)
        return value


class Number(Scalar):
    """A `Decimal`."""

    literal = False
    rounds = True
    python_name = "Decimal"

    def load(self, value: Any) -> Any:
        return Decimal(exact(value))

    def dump(self, value: Any) -> Any:
        if not isinstance(value, int | float | Decimal) or isinstance(value, bool):
            raise wrong_type(self.python_name, value)
        number = storable(value)
        # A float stays one, so that a later comparison knows how precise it is.
        return float(value) if isinstance(value, float) else number

    def key(self, value: Value) -> Hashable:
        return value if type(value) is int else exact(value)

    def rough_key(self, value: Value) -> Hashable:
        return nearest_double(value)

    def satisfies(self, actual: Value, expected: Value) -> bool:
        nearest = nearest_double(expected)  # All that an API on doubles can return.
        return actual in (expected, nearest, exact(nearest))


class Integer(Number):
    expected = "a whole number"
    rounds = False
    python_name = "int"

    def load(self, value: Any) -> Any:
        number = exact(value)
        if not isinstance(number, int):
            check_size(number)
            raise ValueError("expected a whole number")
        return number

    def dump(self, value: Any) -> Any:
        if type(value) is int:
            return storable(value)
        number = super().dump(value)
        self.load(number)
        return number

    def satisfies(self, actual: Value, expected: Value) -> bool:
        return super().satisfies(actual, expected) if type(actual) is float else bool(actual == expected)


class Float(Number):
    python_name = "float"

    def load(self, value: Any) -> Any:
        return nearest_double(value)

    def check(self, value: Any) -> None:
        if abs(self.load(value)) == float("inf"):
            raise ValueError("expected a number that fits a 64-bit float")

    def rounded_key(self, value: Value) -> Hashable:
        return nearest_double(value)

    def satisfies(self, actual: Value, expected: Value) -> bool:
        return nearest_double(actual) == nearest_double(expected)


TEXT, BOOLEAN = Text(STRING), Boolean(BOOL)
PRIMITIVES: dict[Any, Scalar] = {
    str: TEXT,
    bool: BOOLEAN,
    int: Integer(NUMBER),
    float: Float(NUMBER),
    Decimal: Number(NUMBER),
}


class Choice(Scalar):
    """A `Literal` or an `Enum`. `members` maps each wire value to what handlers see."""

    literal = False

    def __init__(self, base: Scalar, members: Mapping[Any, Any], enum: type[Enum] | None) -> None:
        super().__init__(base.type)
        self.base, self.enum = base, enum
        self.members = {base.key(value): member for value, member in members.items()}
        self.expected = "one of " + ", ".join(map(show_literal, members))

    def load(self, value: Any) -> Any:
        # An API may add a choice. A `Literal` can pass it on; an `Enum` cannot.
        if self.enum is not None:
            self.check(value)
        return self.members.get(self.key(value), value)

    def check(self, value: Any) -> None:
        if self.key(value) not in self.members:
            raise ValueError(f"expected {self.expected}")

    def dump(self, value: Any) -> Any:
        if self.enum is None:
            return self.base.dump(value)
        if not isinstance(value, self.enum):
            raise wrong_type(self.enum.__name__, value)
        return self.base.dump(value.value)

    def key(self, value: Value) -> Hashable:
        return self.base.key(value)


def show_literal(value: Any) -> str:
    """A primitive as HCL writes it."""
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{value}"' if isinstance(value, str) else str(value)


class Compared:
    """The key of a value that only an author's function can compare."""

    __slots__ = ("equal", "loaded", "wire")

    def __init__(self, loaded: object, equal: Callable[[Any, Any], bool], wire: Value) -> None:
        self.loaded, self.equal, self.wire = loaded, equal, wire

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Compared) and (self.wire == other.wire or bool(self.equal(self.loaded, other.loaded)))


class StringType:
    """Makes any Python type a field type that is a string to Terraform.

        Arn = Annotated[ParsedArn, pv.StringType(parse=ParsedArn.parse, format=str)]

    `parse` raises for bad text. Two texts are equivalent when they parse to equal values, or when
    `equal` says so. `expected` describes the form, for errors and docs.
    """

    def __init__(
        self,
        parse: Callable[[str], Any],
        format: Callable[[Any], str] = str,
        equal: Callable[[Any, Any], bool] | None = None,
        expected: str | None = None,
    ) -> None:
        self.parse, self.format, self.equal, self.expected = parse, format, equal, expected


class Parsed(Scalar):
    """A `StringType`. `exact_key` keeps the digits that the Python type would lose."""

    literal = False

    def __init__(self, form: StringType, *classes: type, exact_key: Callable[[str], Hashable] | None = None) -> None:
        super().__init__(STRING)
        self.form, self.classes, self.expected = form, classes, form.expected
        self.rounds = exact_key is not None
        self.hashable = all(cls.__hash__ is not None for cls in classes)
        self._rounded = _remembered(self._parsed_key)
        self._exact = self._rounded if exact_key is None else _remembered(exact_key)

    def load(self, value: Any) -> Any:
        try:
            return self.form.parse(value)
        except Exception as error:
            reason = str(error) or type(error).__name__
            if self.expected:
                reason = f"expected {self.expected}" + (f" ({error})" if str(error) else "")
            raise ValueError(reason) from None

    def dump(self, value: Any) -> Any:
        if self.classes and not isinstance(value, self.classes):
            raise wrong_type(" or ".join(cls.__name__ for cls in self.classes), value)
        try:
            text = self.form.format(value)
        except Exception as error:
            raise ValueError(str(error) or f"expected {self.expected}") from None
        return clean_text(text)

    def key(self, value: Value) -> Hashable:
        return self._exact(value)

    def rounded_key(self, value: Value) -> Hashable:
        return self._rounded(value)

    def _parsed_key(self, text: str) -> Hashable:
        parsed: Hashable = self.load(text)
        if self.form.equal is not None:
            return Compared(parsed, self.form.equal, text)
        by_value = type(parsed).__hash__ not in (None, object.__hash__)
        return parsed if by_value else self.form.format(parsed)


def _remembered(key_of: Callable[[str], Hashable]) -> Callable[[str], Hashable]:
    """Pairing asks for the same text's key at every level above it, and parsing is the slow part."""

    def key(text: str) -> Hashable:
        try:
            return key_of(text)
        except ValueError:
            return ("unparsed", text)  # Old state may hold text that no longer parses.

    cached = lru_cache(_REMEMBERED_KEYS)(key)
    return lambda text: cached(text) if len(text) <= _SHORT_TEXT else key(text)
