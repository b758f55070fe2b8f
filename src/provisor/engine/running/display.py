"""Values and places in messages, with secrets left out."""

from provisor.schema.tree import Collection, Node, Struct, Tuple
from provisor.values.paths import Path, format_path
from provisor.values.types import Value, bare
from provisor.values.unknown import Unknown, readable

_LONGEST = 300


def describe_at(struct: Struct, path: Path) -> tuple[str, bool]:
    """`path` as text, cut short inside a sensitive value, and whether the value there holds a secret."""
    node: Node = struct
    secret = False
    for depth, step in enumerate(path, 1):
        if isinstance(node, Struct):
            field = node.by_name[str(step)]
            if field.sensitive or field.write_only:
                return format_path(path[:depth]), True
            node, secret = field.node, field.secret
        elif isinstance(node, Collection):
            node = node.element
        elif isinstance(node, Tuple):
            node = node.items[int(step)]
    return format_path(path), secret


def show(value: Value, secret: bool = False) -> str:
    if secret and value is not None:
        return "(sensitive value)"
    text = _hcl(value)
    # Cutting a value could leave half of a secret that masking no longer recognises.
    return text if len(text) <= _LONGEST else f"(a value of {len(text):,} characters)"


def _hcl(value: Value) -> str:
    import json

    value = bare(readable(value))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_hcl(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_hcl, value)) + "]"
    if isinstance(value, Unknown):
        return repr(value)
    return json.dumps(value, ensure_ascii=False) if value is None or isinstance(value, str | bool) else str(value)
