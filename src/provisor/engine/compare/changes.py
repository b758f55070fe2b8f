"""Whether what a path names has changed: the question behind `ctx.changed` and `derived_from`."""

from collections import Counter
from collections.abc import Hashable, Sequence

from provisor.schema.expressions import Expression, Scope, parsed
from provisor.schema.sameness import SAME
from provisor.schema.traits import is_read_only
from provisor.schema.tree import Collection, Node, Struct, positions
from provisor.values.paths import Step
from provisor.values.types import Value
from provisor.values.unknown import Unknown, unmarked


def path_changed(expression: Expression, scope: Scope) -> bool:
    """Whether what `expression` names is not the Same in `scope.value` as in `scope.prior`."""
    field, _ = expression.target(scope.lineage())
    if field.trigger is not None and path_changed(expression.beside(parsed(field.trigger)), scope):
        return True
    start = expression.start(scope)
    return _key_at(start.struct, start.value, expression.steps) != _key_at(start.struct, start.prior, expression.steps)


def _key_at(node: Node, value: Value, steps: Sequence[Step | None]) -> Hashable:
    """The key of what `steps` lead to, with which element holds each value."""
    value = unmarked(value)
    if not steps or value is None or isinstance(value, Unknown):
        return SAME.key(node, value)
    step, rest = steps[0], steps[1:]
    if isinstance(node, Struct):
        field = node.by_attr.get(str(step)) or node.by_name[str(step)]
        return _key_at(field.node, value[field.name], rest) if rest else SAME.field_key(field, value[field.name])
    assert isinstance(node, Collection)
    if step is not None:
        return _key_at(node.element, dict(positions(value)).get(step), rest)
    found = Counter((_holder(node, at, item), _key_at(node.element, item, rest)) for at, item in positions(value))
    return frozenset(found.items()) or None


def _holder(node: Collection, position: Hashable, item: Value) -> Hashable:
    """An element's place, if order matters, and what pairing goes by, if that is not its place."""
    struct, place = node.element, position if node.ordered else None
    if not isinstance(struct, Struct) or not isinstance(item, dict) or (node.ordered and not struct.keys):
        return place
    ignored = frozenset(struct.fields).difference(struct.keys) if struct.keys else struct.all_with(is_read_only)
    return place, SAME.key(struct, item, ignored)
