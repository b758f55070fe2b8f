"""State stores a dynamic value with its type, as `{"value": ..., "type": ...}`. Tests want the value alone."""

from collections.abc import Callable
from typing import Any

from provisor.values.paths import Path
from provisor.values.types import DYNAMIC, Type, object_type

TERRAFORM_DATA = object_type(dict.fromkeys(["input", "output", "triggers_replace"], DYNAMIC))
"""The dynamic attributes of the CLIs' built-in resource."""


def unwrapped(value: Any, find_type: Callable[[], Type | None], path: Path = ()) -> Any:
    """Only the schema tells a dynamic value from an object with those two keys, as a DNS record is."""
    if isinstance(value, list):
        return [unwrapped(item, find_type, (*path, index)) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"value", "type"} and _type_at(find_type(), path) == DYNAMIC:
        return value["value"]
    return {key: unwrapped(item, find_type, (*path, key)) for key, item in value.items()}


def _type_at(type_: Type | None, path: Path) -> Type | None:
    """None where the type has no such place, as in state that another release wrote."""
    for step in path:
        if type_ is None:
            break
        elements = type_.kind in ("list", "set", "map")
        children = dict(zip(type_.names or range(len(type_.children)), type_.children, strict=True))
        type_ = children.get(0 if elements else step)
    return type_
