"""Types and values as Terraform's language writes them."""

import json
import re
from typing import Any

from provisor.values.types import Type, Typed


def type_expression(type_: Type) -> str:
    children = list(map(type_expression, type_.children))
    match type_.kind:
        case "dynamic":
            return "any"
        case "object":
            return f"object({_braces(dict(zip(type_.names, children, strict=True)))})"
        case "tuple":
            return f"tuple([{', '.join(children)}])"
    return f"{type_.kind}({children[0]})" if children else type_.kind


def literal(type_: Type, value: Any) -> str:
    """A wire value. The text is the same in every process, whatever order a set came in."""
    if isinstance(value, Typed):
        return literal(value.type, value.value)
    if value is None or isinstance(value, str | bool):
        return re.sub(r"([$%])\{", r"\1\1{", json.dumps(value, ensure_ascii=False))
    if isinstance(value, dict):
        types = dict(zip(type_.names, type_.children, strict=False))
        return _braces({key: literal(types.get(key, type_.children[0]), value[key]) for key in sorted(value)})
    if isinstance(value, list):
        items = [literal(type_.children[at if type_.kind == "tuple" else 0], item) for at, item in enumerate(value)]
        return f"[{', '.join(sorted(items) if type_.kind == 'set' else items)}]"
    return str(value)


def _braces(items: dict[str, str]) -> str:
    pairs = (f"{key if key.isidentifier() else literal(Type('string'), key)} = {item}" for key, item in items.items())
    return f"{{ {', '.join(pairs)} }}" if items else "{}"
