"""MessagePack and JSON, to and from wire values.

The libraries do the parsing. What is left is directed by type: numbers may arrive as text, and a
dynamic value brings its own type. A reader is compiled once per type and serves both formats.
Writing needs no type at all.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any, NoReturn

import msgpack

from provisor.values.limits import MAX_INTEGER_DIGITS, TooDeep
from provisor.values.numbers import exact, received
from provisor.values.paths import Key, Step, within
from provisor.values.types import BOOL, NUMBER, STRING, Type, Typed, type_from_json
from provisor.values.unknown import UNKNOWN, Unknown

Reader = Callable[[Any], Any]
_UNKNOWN_EXTENSION = msgpack.ExtType(0, b"\0")
_ALREADY_READ: dict[Type, set[type]] = {
    STRING: {str, type(None), Unknown},
    NUMBER: {int, type(None), Unknown},
    BOOL: {bool, type(None), Unknown},
}


def msgpack_reader(type_: Type) -> Callable[[bytes], Any]:
    read = _reader(type_, False)

    def decode(data: bytes) -> Any:
        if not data:
            return None
        try:
            parsed = msgpack.unpackb(data, ext_hook=_any_extension)
        except msgpack.StackError:
            raise TooDeep from None
        return read(parsed)

    return decode


def to_msgpack(value: Any) -> bytes:
    packed: bytes = msgpack.packb(value, default=_packable, buf_size=1024)
    return packed


def parse_json(text: str | bytes, parse_float: Callable[[str], Any] = exact) -> Any:
    import json

    try:
        return json.loads(text, parse_float=parse_float, parse_int=_whole, parse_constant=_refuse_constant)
    except RecursionError:
        raise TooDeep from None


def from_json(type_: Type, parsed: Any) -> Any:
    """Reads stored state the way core does: missing attributes are null and primitives convert."""
    return _reader(type_, True)(parsed)


def to_json(value: Any) -> bytes:
    import json

    return json.dumps(value, default=_jsonable, ensure_ascii=False, separators=(",", ":")).encode()


def _any_extension(code: int, payload: bytes) -> Any:
    return UNKNOWN


def _whole(digits: str) -> int | Decimal:
    return int(digits) if len(digits) < MAX_INTEGER_DIGITS else exact(digits)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _packable(value: Any) -> Any:
    if isinstance(value, Unknown):
        return _UNKNOWN_EXTENSION
    if isinstance(value, Typed):
        return [value.type.encode(), value.value]
    number = Decimal(value)  # What remains is a decimal, or an int beyond 64 bits.
    return str(number) if number.is_finite() else float(number)


def _jsonable(value: Any) -> Any:
    if isinstance(value, Typed):
        return {"value": value.value, "type": value.type.to_json()}
    return None if isinstance(value, Unknown) else str(value)


def _absent(value: Any, expected: str) -> Any:
    if value is None or value is UNKNOWN:
        return value
    raise ValueError(f"expected {expected}, found {type(value).__name__}")


@lru_cache(maxsize=4096)
def _reader(type_: Type, stored: bool) -> Reader:
    match type_.kind:
        case "string":
            return _stored_string if stored else _string
        case "bool":
            return _stored_bool if stored else _bool
        case "number":
            return _number
        case "dynamic":
            return _stored_dynamic if stored else _dynamic
        case "object":
            return _object_reader(type_, stored)
        case "tuple":
            return _tuple_reader([_reader(child, stored) for child in type_.children])
    return _collection_reader(type_, stored)


def _string(value: Any) -> Any:
    return value if type(value) is str else _absent(value, "a string")


def _stored_string(value: Any) -> Any:
    if type(value) is bool:
        return str(value).lower()
    return str(value) if type(value) in (int, float, Decimal) else _string(value)


def _bool(value: Any) -> Any:
    return value if type(value) is bool else _absent(value, "a bool")


def _stored_bool(value: Any) -> Any:
    return value == "true" if value in ("true", "false") else _bool(value)


def _number(value: Any) -> Any:
    return received(value) if type(value) in (int, str, float, Decimal) else _absent(value, "a number")


def _dynamic(value: Any) -> Any:
    match value:
        case [bytes(type_json), inner]:
            return _typed(parse_json(type_json), inner, False)
    return _absent(value, "a dynamic value")


def _stored_dynamic(value: Any) -> Any:
    match value:
        case {"type": type_json, "value": inner}:
            return _typed(type_json, inner, True)
    return _absent(value, 'a dynamic value as {"value": ..., "type": ...}')


def _typed(type_json: Any, inner: Any, stored: bool) -> Any:
    type_ = type_from_json(type_json)
    if type_.kind == "dynamic":
        return _absent(inner, "a value with a type")
    return Typed(type_, _reader(type_, stored)(inner))


def _at(step: Step, read: Reader, value: Any) -> Any:
    try:
        return read(value)
    except ValueError as error:
        raise within(step, error) from None


def _object_reader(type_: Type, stored: bool) -> Reader:
    attributes = [
        (name, _ALREADY_READ.get(child, {type(None)}), _reader(child, stored))
        for name, child in zip(type_.names, type_.children, strict=True)
    ]
    names = set(type_.names)

    def read(value: Any) -> Any:
        if not isinstance(value, dict):
            return _absent(value, "an object")
        if stored:
            value = {name: value.get(name) for name in type_.names}
        elif value.keys() != names:
            raise ValueError(f"attributes differ from the schema: {sorted(map(str, value.keys() ^ names))}")
        for name, already_read, read_attribute in attributes:
            if type(value[name]) not in already_read:
                value[name] = _at(name, read_attribute, value[name])
        return value

    return read


def _tuple_reader(readers: list[Reader]) -> Reader:
    def read(value: Any) -> Any:
        if type(value) is not list or len(value) != len(readers):
            return _absent(value, f"a tuple of {len(readers)}")
        return [_at(index, readers[index], item) for index, item in enumerate(value)]

    return read


def _collection_reader(type_: Type, stored: bool) -> Reader:
    read_element = _reader(type_.children[0], stored)
    already_read = _ALREADY_READ.get(type_.children[0], set())

    def read_sequence(value: Any) -> Any:
        if type(value) is not list:
            return _absent(value, f"a {type_.kind}")
        if already_read.issuperset(map(type, value)):
            return value
        return [_at(index, read_element, item) for index, item in enumerate(value)]

    def read_map(value: Any) -> Any:
        if type(value) is not dict or not {str}.issuperset(map(type, value)):
            return _absent(value, "a map with string keys")
        if already_read.issuperset(map(type, value.values())):
            return value
        return {key: _at(Key(key), read_element, item) for key, item in value.items()}

    return read_map if type_.kind == "map" else read_sequence
