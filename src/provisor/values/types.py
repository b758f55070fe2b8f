"""Terraform's types, and their JSON form."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from provisor.values.limits import check_depth

Value: TypeAlias = Any
"""A wire value. Its shape follows from the schema beside it, which a type checker cannot see."""
State: TypeAlias = dict[str, Value]
"""The wire value of one object, by its attributes' names."""


class Type(NamedTuple):
    kind: str
    children: tuple[Type, ...] = ()
    names: tuple[str, ...] = ()

    def to_json(self) -> Any:
        children = [child.to_json() for child in self.children]
        if self.kind == "object":
            return ["object", dict(zip(self.names, children, strict=True))]
        if self.kind == "tuple":
            return ["tuple", children]
        return [self.kind, *children] if children else self.kind

    def encode(self) -> bytes:
        if self.kind in _PRIMITIVES:
            return f'"{self.kind}"'.encode()
        import json

        return json.dumps(self.to_json(), separators=(",", ":")).encode()


STRING, NUMBER, BOOL, DYNAMIC = Type("string"), Type("number"), Type("bool"), Type("dynamic")
_PRIMITIVES = {primitive.kind: primitive for primitive in (STRING, NUMBER, BOOL, DYNAMIC)}


def object_type(attributes: Mapping[str, Type]) -> Type:
    names = tuple(sorted(attributes))
    return Type("object", tuple(attributes[name] for name in names), names)


def holds(type_: Type, kind: str) -> bool:
    return type_.kind == kind or any(holds(child, kind) for child in type_.children)


def holds_dynamic(type_: Type) -> bool:
    return holds(type_, "dynamic")


def type_from_json(data: Any, depth: int = 0) -> Type:
    check_depth(depth)
    match data:
        case str() if data in _PRIMITIVES:
            return _PRIMITIVES[data]
        case ["list" | "set" | "map" as kind, element]:
            return Type(kind, (type_from_json(element, depth + 1),))
        case ["tuple", list(items)]:
            return Type("tuple", tuple(type_from_json(item, depth + 1) for item in items))
        case ["object", dict(attributes), *_]:
            return object_type({name: type_from_json(item, depth + 1) for name, item in attributes.items()})
    raise ValueError("not a Terraform type")


class Typed:
    """A dynamic value, with the type that it has this time."""

    __slots__ = ("type", "value")

    def __init__(self, type: Type, value: Value) -> None:
        self.type, self.value = type, value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Typed) and self.type == other.type and self.value == other.value

    def __repr__(self) -> str:
        return f"Typed({self.type.to_json()}, {self.value!r})"


def bare(value: Value) -> Value:
    """`value` without its dynamic wrapper, which can hold a null or an unknown too."""
    return value.value if type(value) is Typed else value
