"""`pv.Object`, the base of every class that declares fields, and `pv.Set`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

from provisor.api.fields import required
from provisor.api.validators import Validator
from provisor.schema.declarations import declarations
from provisor.schema.expressions import suggestion
from provisor.schema.objects import BINDING
from provisor.schema.tree import Field
from provisor.values.types import bare
from provisor.values.unknown import UNKNOWN, Unknown, UnknownError

if TYPE_CHECKING:
    from provisor.api.context import Context

T = TypeVar("T")
FORMER_SECRETS = "_pv_former_secrets"
"""The instance attribute that lists what sensitive fields held before they were assigned again."""


@dataclass_transform(kw_only_default=True, field_specifiers=(required,))
class Object:
    """A nested object: the value of a nested attribute or a block.

    class Rule(pv.Object):
        name: str = pv.required(key=True)
        port: int = pv.optional(default=443)
    """

    _pv_options: ClassVar[dict[str, Any]] = {}
    _pv_keywords: ClassVar[frozenset[str]] = frozenset({"validators"})
    _pv_reserved: ClassVar[frozenset[str]] = frozenset({"validate"})

    if TYPE_CHECKING:

        def __init_subclass__(cls, *, validators: Sequence[Validator] = ()) -> None: ...

        def validate(self, ctx: Context) -> Any:
            """Checks the configuration. Reading an unknown field postpones the check."""

    else:

        def __init_subclass__(cls, **options):
            super().__init_subclass__()
            inherited = {k: v for k, v in cls._pv_options.items() if k not in ("name", "abstract")}
            cls._pv_options = inherited | options
            if "<locals>" in cls.__qualname__:
                # Postponed annotations of a class made in a function may name that function's locals.
                cls._pv_nearby = dict(sys._getframe(1).f_locals)

        def __init__(self, **values):
            assign(self, values)
            fields = declarations(type(self))
            missing = [a for a, field in fields.items() if field.spec.kind == "required" and a not in values]
            if missing:
                raise TypeError(f"{type(self).__name__}() needs {', '.join(missing)}")

        def __setattr__(self, attr, value):
            cls = type(self)
            if attr in declarations(cls):
                if attr in self.__dict__ and _secret(self, declarations(cls)[attr].spec):
                    self.__dict__.setdefault(FORMER_SECRETS, []).append(self.__dict__[attr])
                self.__dict__[attr] = value
            elif attr.startswith("_") or hasattr(getattr(cls, attr, None), "__set__"):
                object.__setattr__(self, attr, value)
            else:
                hint = suggestion(attr, declarations(cls)) or f" Declare it: {attr}: ... = pv.internal()"
                raise AttributeError(f'{cls.__name__} has no field "{attr}".{hint}')

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and frozen(self) == frozen(other)

    def __repr__(self) -> str:
        fields = declarations(type(self))
        shown = (
            f"{attr}={'(sensitive)' if _secret(self, fields[attr].spec) else repr(value)}"
            for attr, value in as_dict(self).items()
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        from copy import deepcopy

        copied = object.__new__(type(self))
        copied.__dict__.update(self.__dict__)
        copied.__dict__.update({a: deepcopy(v, memo) for a, v in as_dict(self).items() if v is not UNKNOWN})
        return copied


def _secret(instance: Object, spec: Any) -> bool:
    binding = instance.__dict__.get(BINDING)
    return bool((binding and binding[0].concealed) or spec.kind == "write_only" or spec.options.get("sensitive"))


def assigned_secrets(value: Any, secret: bool = False) -> Iterator[Any]:
    """What sensitive fields inside `value` hold, whether or not it has the right type."""
    if isinstance(value, Object):
        fields = declarations(type(value))
        for attr, item in list(vars(value).items()):
            if attr == FORMER_SECRETS or (attr in fields and fields[attr].spec.kind != "internal"):
                yield from assigned_secrets(item, secret or attr not in fields or _secret(value, fields[attr].spec))
    elif isinstance(value, dict | list | tuple | set | frozenset):
        for item in list(value.values() if isinstance(value, dict) else value):
            yield from assigned_secrets(item, secret)
    elif secret:
        yield value


def as_dict(instance: Object) -> dict[str, Any]:
    """The fields of an object by name, with `pv.UNKNOWN` for those that are not known."""
    fields = declarations(type(instance))
    return {attr: _peek(instance, attr) for attr, field in fields.items() if field.spec.kind != "internal"}


def assign(instance: Object, values: Mapping[str, Any]) -> None:
    """Assigns several fields by name, as from a database row or a JSON response."""
    for attr, value in values.items():
        setattr(instance, attr, value)


def _peek(instance: Object, attr: str) -> Any:
    try:
        return getattr(instance, attr)
    except UnknownError:
        return UNKNOWN


def _stored(instance: Object, attr: str) -> Any:
    binding = instance.__dict__.get(BINDING)
    if binding is None or attr in instance.__dict__:
        return None
    field: Field | None = binding[0].by_attr.get(attr)
    return field and bare(binding[1][field.name])


def known(instance: Object, field: str) -> bool:
    """Whether `field` has a value yet. The fields of nested objects are asked about separately."""
    return not isinstance(_stored(instance, field), Unknown) and _peek(instance, field) is not UNKNOWN


def text(instance: Object, field: str) -> str | None:
    """How a string-typed field was spelt when the handler got it; None if it was null or unknown."""
    struct, wire, _ = instance.__dict__[BINDING]
    stored = wire[struct.by_attr[field].name]
    return stored if isinstance(stored, str) else None


def frozen(value: Any, strict: bool = False) -> Hashable:
    """A hashable stand-in that is equal where `value` is. With `strict`, an unknown field raises."""
    if isinstance(value, Object):
        value = as_dict(value)
    if strict and value is UNKNOWN:
        raise UnknownError
    if isinstance(value, dict):
        return frozenset((key, frozen(item, strict)) for key, item in value.items())
    if isinstance(value, list | tuple | set):
        items = [frozen(item, strict) for item in value]
        return frozenset(Counter(items).items()) if isinstance(value, Set | set) else tuple(items)
    return value if isinstance(value, Hashable) else repr(value)


class Set(list[T]):
    """A set of values that Python cannot hash, such as objects: a list that ignores order."""

    _pv_set = True

    def __init__(self, items: Iterable[T] = ()) -> None:
        super().__init__(items)
        self._indexed: list[T] = []
        self._keys: set[Hashable] = set()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list) and frozen(self) == frozen(Set(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __sub__(self, other: Iterable[T]) -> Set[T]:
        excluded = set(map(frozen, other))
        return Set(item for item in self if frozen(item) not in excluded)

    def add(self, item: T) -> None:
        """Adds `item` unless an equal one is there. As in any set, change no element between two adds."""
        if list.__ne__(self._indexed, self):
            self._indexed, self._keys = list(self), set(map(frozen, self))
        if (key := frozen(item)) not in self._keys:
            self._keys.add(key)
            self._indexed.append(item)
            self.append(item)

    def discard(self, item: T) -> None:
        if item in self:
            self.remove(item)
