"""When two values mean the same.

Every value has a hashable key, and equivalent values have equal keys. Comparing, pairing and finding
duplicates all go through keys, so none of them compares every element with every other.

Exact keys judge config edits. Loose keys judge what a handler returns: they go by the precision of the
Python type, and take an object of nulls for no object.
"""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from provisor.schema.expressions import Expression, Scope
from provisor.schema.objects import load
from provisor.schema.scalars import TEXT, Compared
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct
from provisor.values.paths import Member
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
    if value is None or field.inert or (not value and is_empty(field, value)):
        return None
    if field.equal is not None:
        try:
            return _compared(field, Compared(load(field.node, value), field.equal))
        except (UnknownError, ValueError):
            pass
    if field.node is TEXT:
        text: Hashable = value
        return text
    key = node_key(field.node, value, loose, ignored)
    if loose and isinstance(field.node, Struct) and type(key) is tuple and all(part is None for part in key):
        return None
    return key


def _compared(field: Field, key: Compared) -> Hashable:
    """What `equal=` finds equal to an empty collection is null too, or equivalence would not be transitive."""
    node = field.node
    if field.empty_is_null and isinstance(node, Collection) and key.equal(key.value, load(node, node.empty())):
        return None
    return key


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
    field, node = expression.target(now.lineage())
    if field.trigger is not None:
        return path_changed(expression.beside(field.trigger), now, was)

    def keys(start: Scope, value: Any) -> Counter[Hashable]:
        return Counter(
            (
                tuple(step for step in path[len(start.path) :] if type(step) is not Member),
                field_key(field, found) if node is field.node else node_key(node, found),
            )
            for path, found in expression.find(start, value)
        )

    now, was = expression.start(now), expression.start(was)
    return keys(now, now.value) != keys(was, was.prior)
