"""Same, for the Python values that authors compare: with `==`, in a `pv.Set` and by `pv.unique`."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Set
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from provisor.schema.build import SchemaError, build_struct
from provisor.schema.objects import dump, is_object
from provisor.schema.sameness import Same
from provisor.schema.traits import is_write_only
from provisor.schema.tree import NO_FIELDS, Field, Fields, Node, Scalar, Struct
from provisor.values.types import Value
from provisor.values.unknown import UNSET, UnknownError, holds_unknown


class _AsHandlersSeeIt(Same):
    """Digits that the Python type drops are not there to compare, and what is unset reads as None."""

    def scalar_key(self, node: Scalar, value: Value) -> Hashable:
        return node.rounded_key(value)

    def field_key(self, field: Field, value: Value, ignored: Fields = NO_FIELDS) -> Hashable:
        return super().field_key(field, None if value is UNSET else value, ignored)


_SAME = _AsHandlersSeeIt()


@cache
def _struct_of(cls: type) -> Struct:
    try:
        return build_struct(cls)
    except SchemaError:  # Some classes are valid only inside a computed field.
        return build_struct(cls, "computed")


_raising: ContextVar[bool] = ContextVar("raising", default=False)


@contextmanager
def raising_on_unknowns() -> Iterator[None]:
    """For code whose answer binds the second plan: to compare what holds an unknown is to read it."""
    token = _raising.set(True)
    try:
        yield
    finally:
        _raising.reset(token)


def python_key(value: object, node: Node | None = None) -> Hashable:
    """Equal for values that are the Same. `node` is the value's type, where the caller knows it.

    As in a plan, write-only values do not count.
    """
    if is_object(value):
        node = _struct_of(type(value))  # type: ignore[arg-type]
    if node is None:
        return _plain_key(value)
    try:
        wire = dump(node, value)
    except ValueError:  # A value of the wrong type gets its error when the handler returns.
        return id(value)
    if _raising.get() and holds_unknown(wire):
        raise UnknownError
    if isinstance(node, Struct):
        return node.cls, _SAME.key(node, wire, node.all_with(is_write_only))
    return None, _SAME.key(node, wire)


def _plain_key(value: object) -> Hashable:
    if isinstance(value, Mapping):
        return frozenset([(name, python_key(item)) for name, item in value.items()])
    if isinstance(value, Set) or hasattr(value, "_pv_set"):
        return frozenset(Counter(map(python_key, value)).items())  # type: ignore[call-overload]
    if isinstance(value, list | tuple):
        return tuple(map(python_key, value))
    if isinstance(value, bool):
        return bool, value  # Python has True == 1.
    return value if isinstance(value, Hashable) else repr(value)
