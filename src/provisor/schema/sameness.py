"""Same: whether two values mean the same. Plans, pairing, duplicates and authors' `==` all ask here.

1. Every value has a hashable key, and values that are the Same have equal keys. So the relation is
   symmetric, and nothing has to compare every element with every other.
2. A type decides for its scalars. `ignore_case`, `unordered` and `equal=` widen that.
3. Null is not empty, unless the field says `empty_is_null=True` or its handlers cannot see a null.
4. An inherited value counts as what it inherited. An unknown is the Same as no known value.
"""

from collections import Counter
from collections.abc import Hashable

from provisor.schema.objects import load
from provisor.schema.scalars import TEXT, Compared
from provisor.schema.tree import NO_FIELDS, Collection, Field, Fields, Node, Scalar, Struct
from provisor.values.types import State, Value
from provisor.values.unknown import Inherited, Unknown, contains, is_open


class Same:
    """The keys leave out the fields in `ignored`, at any depth."""

    def holds(self, field: Field, actual: Value, expected: Value) -> bool:
        return bool(actual == expected) or self.field_key(field, actual) == self.field_key(field, expected)

    def scalar_holds(self, node: Scalar, actual: Value, expected: Value) -> bool:
        return self.scalar_key(node, actual) == self.scalar_key(node, expected)

    def scalar_key(self, node: Scalar, value: Value) -> Hashable:
        return node.key(value)

    def takes_empty_for_null(self, field: Field) -> bool:
        return field.empty_is_null is True

    def field_key(self, field: Field, value: Value, ignored: Fields = NO_FIELDS) -> Hashable:
        if field.inert:
            return None
        if isinstance(value, Inherited):
            value = value.value
        if value is None:
            value = field.null_reads_as
        if (value is None or value == "") and self.takes_empty_for_null(field):
            value = field.node.empty() if isinstance(field.node, Collection) else None
        if field.equal is not None and value is not None and not contains(value, is_open):
            try:
                return Compared(load(field.node, value), field.equal, value)
            except ValueError:
                pass  # Old state may hold what no longer parses, and that equals only itself.
        key: Hashable = value if field.node is TEXT else self.key(field.node, value, ignored)
        return key

    def key(self, node: Node, value: Value, ignored: Fields = NO_FIELDS) -> Hashable:
        if value is None or isinstance(value, Unknown):
            return value
        if isinstance(node, Scalar):
            return self.scalar_key(node, value)
        if isinstance(node, Struct):
            return tuple([self.field_key(f, value[f.name], ignored) for f in node.fields if f not in ignored])
        if not isinstance(node, Collection):
            return tuple([self.key(item, part, ignored) for item, part in zip(node.items, value, strict=True)])
        items = value.values() if node.kind == "map" else value
        keys = items if node.literal else [self.key(node.element, item, ignored) for item in items]
        if node.kind == "map":
            return frozenset(zip(value, keys, strict=True))
        return tuple(keys) if node.ordered else frozenset(Counter(keys).items())


SAME = Same()
same = SAME.holds


def changed_fields(struct: Struct, planned: State, prior: State) -> list[Field]:
    """The real changes."""
    return [field for field in struct.fields if not same(field, planned[field.name], prior[field.name])]
