"""When two values mean the same.

Every value has a hashable key, and equivalent values have equal keys. Comparing, pairing and finding
duplicates all go through keys, so none of them compares every element with every other.

Exact keys judge config edits. Loose keys judge what a handler returns: they go by the precision of the
Python type, and take an object of nulls for no object.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from provisor.schema.expressions import Expression, Scope
from provisor.schema.objects import load
from provisor.schema.scalars import TEXT, Compared
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct, positions
from provisor.values.paths import Step
from provisor.values.unknown import Held, Unknown, UnknownError

Ignored = frozenset[Field]
NOTHING: Ignored = frozenset()


def is_empty(field: Field, value: Any) -> bool:
    """Whether `value` is null, or stands for null in this field."""
    if value is None:
        return True
    return field.empty_is_null and value in ("", [], {}) and not isinstance(field.node, Struct)


def field_key(field: Field, value: Any, loose: bool = False, ignored: Ignored = NOTHING) -> Hashable:
    if type(value) is Held:
        value = value.prior
    if value is None or field.inert:
        return None
    if field.equal is not None and (key := _compared(field, field.equal, value)) is not None:
        return key
    if not value and is_empty(field, value):
        return None
    if field.node is TEXT:
        text: Hashable = value
        return text
    key = node_key(field.node, value, loose, ignored)
    may_vanish = loose and field.empty_is_null and isinstance(field.node, Struct)
    return None if may_vanish and type(key) is tuple and all(part is None for part in key) else key


def _compared(field: Field, equal: Callable[[Any, Any], bool], value: Any) -> Hashable:
    try:
        loaded = load(field.node, value)
    except (UnknownError, ValueError):
        return None
    # A map of nulls that `equal` takes for an empty one is null too, or equivalence would not be transitive.
    only_nulls = field.node.type.kind == "map" and all(item is None for item in value.values())
    return Compared(loaded, equal, is_empty(field, value) or (field.empty_is_null and only_nulls and equal(loaded, {})))


def node_key(node: Node, value: Any, loose: bool = False, ignored: Ignored = NOTHING) -> Hashable:
    if value is None or isinstance(value, Unknown):
        return value
    if isinstance(node, Scalar):
        return node.key(value, loose)
    if isinstance(node, Struct):
        return tuple([field_key(f, value[f.name], loose, ignored) for f in node.fields if f not in ignored])
    if not isinstance(node, Collection):
        return tuple([node_key(item, part, loose) for item, part in zip(node.items, value, strict=True)])
    items = value.values() if node.kind == "map" else value
    keys = items if node.literal else [node_key(node.element, item, loose, ignored) for item in items]
    if node.kind == "map":
        return frozenset(zip(value, keys, strict=True))
    return tuple(keys) if node.ordered else frozenset(Counter(keys).items())


def equivalent(field: Field, one: Any, other: Any, loose: bool = False) -> bool:
    return bool(one == other) or field_key(field, one, loose) == field_key(field, other, loose)


def changed_fields(struct: Struct, planned: dict[str, Any], prior: dict[str, Any]) -> list[Field]:
    """The real changes."""
    if planned == prior:
        return []
    return [field for field in struct.fields if not equivalent(field, planned[field.name], prior[field.name])]


def path_changed(expression: Expression, now: Scope, was: Scope) -> bool:
    """Whether what `expression` names differs between `now.value` and `was.prior`."""
    field, _ = expression.target(now.lineage())
    if field.trigger is not None and path_changed(expression.beside(field.trigger), now, was):
        return True
    now, was = expression.start(now), expression.start(was)
    return _key_at(now.struct, now.value, expression.steps) != _key_at(was.struct, was.prior, expression.steps)


def _key_at(node: Node, value: Any, steps: Sequence[Step | None]) -> Hashable:
    """The key of what `steps` lead to, with which element holds each value."""
    if type(value) is Held:
        value = value.prior
    if not steps or value is None or isinstance(value, Unknown):
        return node_key(node, value)
    step, rest = steps[0], steps[1:]
    if isinstance(node, Struct):
        field = node.by_attr.get(str(step)) or node.by_name[str(step)]
        return _key_at(field.node, value[field.name], rest) if rest else field_key(field, value[field.name])
    assert isinstance(node, Collection)
    if step is not None:
        return _key_at(node.element, dict(positions(value)).get(step), rest)
    found = Counter(
        (at if node.ordered else None, _who(node, item), _key_at(node.element, item, rest))
        for at, item in positions(value)
    )
    return frozenset(found.items()) or None


def _who(node: Collection, item: Any) -> Hashable:
    struct = node.element
    if not isinstance(struct, Struct) or not isinstance(item, dict) or (node.ordered and not struct.keys):
        return None
    telling = struct.keys or [field for field in struct.fields if field.nested is None and not field.computed]
    return tuple(field_key(field, item[field.name]) for field in telling)
