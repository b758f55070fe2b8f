"""Satisfies: whether an API's value is what was asked for. It holds from the actual value to the expected one.

1. What is the Same satisfies.
2. Null satisfies an empty value, and the reverse.
3. A value satisfies one that differs only in digits that the Python type, or a double, cannot hold.
4. An object of nulls and defaults satisfies no object. The reverse is drift, because the user wrote that
   object, unless the field says `empty_is_null=True` or the API can show nothing of it.

`empty_is_null=False` turns off 2 and 4. Keys here only find candidates: they are equal wherever the relation
holds in either direction.
"""

from collections.abc import Hashable

from provisor.schema.sameness import Same
from provisor.schema.traits import is_hidden
from provisor.schema.tree import NO_FIELDS, Field, Fields, Scalar, Struct
from provisor.values.types import Value
from provisor.values.unknown import Unknown


def _is_all_hidden(field: Field) -> bool:
    """Whether the field is an object of which an API has nothing to show."""
    return isinstance(field.node, Struct) and bool(field.node.fields) and all(map(is_hidden, field.node.fields))


class Satisfies(Same):
    def holds(self, field: Field, actual: Value, expected: Value) -> bool:
        node = field.node
        if isinstance(node, Struct) and actual is None and expected is not None:
            tolerated = field.empty_is_null or (field.empty_is_null is None and _is_all_hidden(field))
            return tolerated and self.field_key(field, expected, node.all_with(is_hidden)) is None
        if isinstance(node, Scalar) and field.equal is None and actual is not None and expected is not None:
            return actual == expected or node.satisfies(actual, expected)
        return super().holds(field, actual, expected)

    def scalar_holds(self, node: Scalar, actual: Value, expected: Value) -> bool:
        return node.satisfies(actual, expected)

    def scalar_key(self, node: Scalar, value: Value) -> Hashable:
        return node.rough_key(value)

    def takes_empty_for_null(self, field: Field) -> bool:
        return field.empty_is_null is not False

    def field_key(self, field: Field, value: Value, ignored: Fields = NO_FIELDS) -> Hashable:
        key = super().field_key(field, None if isinstance(value, Unknown) else value, ignored)
        if type(key) is not tuple or not isinstance(field.node, Struct) or not self.takes_empty_for_null(field):
            return key
        parts = zip((inner for inner in field.node.fields if inner not in ignored), key, strict=True)
        return None if all(self._says_nothing(inner, part, ignored) for inner, part in parts) else key

    def _says_nothing(self, field: Field, key: Hashable, ignored: Fields) -> bool:
        return key in (self.field_key(field, None, ignored), self.field_key(field, field.default, ignored))


SATISFIES = Satisfies()
