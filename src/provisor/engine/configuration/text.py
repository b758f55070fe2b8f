"""Values that arrive as bare text: environment variables and import ids."""

from typing import Any

from provisor.schema.scalars import clean_text
from provisor.schema.tree import Collection, Node, Scalar
from provisor.values.codec import from_json, parse_json
from provisor.values.numbers import storable

_BOOLS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(("false", "0", "no", "off"), False)


def from_text(node: Node, text: str) -> Any:
    """The wire value that `text` stands for. Raises ValueError."""
    kind = node.type.kind
    if isinstance(node, Scalar) and kind == "string":
        return clean_text(text if node.literal else text.strip())
    text = text.strip()
    if kind == "number":
        return storable(text)
    if kind == "bool":
        if text.lower() not in _BOOLS:
            raise ValueError("expected true or false")
        return _BOOLS[text.lower()]
    if isinstance(node, Collection) and kind != "map" and not text.startswith("["):
        return [from_text(node.element, item.strip()) for item in text.split(",") if item.strip()]
    try:
        parsed = parse_json(text)
    except ValueError:
        raise ValueError(f"expected JSON for this {kind}") from None
    return node.dump(parsed) if isinstance(node, Scalar) else from_json(node.type, parsed)
