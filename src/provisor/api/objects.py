"""`pv.Object`, the base of every class that declares fields, and `pv.Set`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

from provisor.api.context import Config, Context
from provisor.api.fields import required
from provisor.api.validators import Validator
from provisor.schema.annotations import Resolver
from provisor.schema.build import build_struct
from provisor.schema.declarations import Spec, declarations
from provisor.schema.equality import python_key
from provisor.schema.expressions import suggestion
from provisor.schema.objects import AFTER_READ, BINDING, FORMER, ONLY_READ, dump
from provisor.schema.tree import Field, Node
from provisor.values.types import Typed, Value, bare
from provisor.values.unknown import UNKNOWN, Unknown, UnknownError, readable

T = TypeVar("T")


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
                if attr in self.__dict__:
                    _note_former(self, attr)
                if self.__dict__.get(AFTER_READ) is not None:
                    self.__dict__[AFTER_READ].append((attr, value))
                self.__dict__[attr] = value
            elif attr.startswith("_") or hasattr(getattr(cls, attr, None), "__set__"):
                object.__setattr__(self, attr, value)
            else:
                hint = suggestion(attr, declarations(cls)) or f" Declare it: {attr}: ... = pv.internal()"
                raise AttributeError(f'{cls.__name__} has no field "{attr}".{hint}')

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and python_key(self) == python_key(other)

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
        fields = declarations(type(self))
        for attr, value in vars(self).items():
            is_field = attr in fields and fields[attr].spec.kind != "internal"
            copied.__dict__[attr] = deepcopy(value, memo) if is_field and value is not UNKNOWN else value
        return copied


def _note_former(instance: Object, attr: str) -> None:
    """Every value of a secret field must be masked, and of a hidden field's values only one is real."""
    held = instance.__dict__
    held[ONLY_READ] = held.get(ONLY_READ, set()) - {attr}
    field: Field | None = held[BINDING][0].by_attr.get(attr) if BINDING in held else None
    if field is None or field.secret or field.hidden_within or held[BINDING][0].concealed:
        former = held.get(FORMER, {})
        held[FORMER] = former | {attr: [*former.get(attr, ()), held[attr]]}


def _secret(instance: Object, spec: Spec) -> bool:
    binding = instance.__dict__.get(BINDING)
    return bool((binding and binding[0].concealed) or spec.kind == "write_only" or spec.options.get("sensitive"))


def assigned_secrets(value: Any, secret: bool = False) -> Iterator[Any]:
    """What sensitive fields inside `value` hold, whether or not it has the right type."""
    if isinstance(value, Object):
        fields = declarations(type(value))
        for attr, item in [*vars(value).items(), *vars(value).get(FORMER, {}).items()]:
            if attr in fields and fields[attr].spec.kind != "internal":
                yield from assigned_secrets(item, secret or _secret(value, fields[attr].spec))
    elif isinstance(value, dict | list | tuple | set | frozenset):
        for item in list(value.values() if isinstance(value, dict) else value):
            yield from assigned_secrets(item, secret)
    elif secret:
        yield value


def as_dict(instance: Object | Config) -> dict[str, Any]:
    """The fields of an object by name, with `pv.UNKNOWN` for those that are not known."""
    fields = declarations(instance._pv_struct.cls if isinstance(instance, Config) else type(instance))
    return {attr: _peek(instance, attr) for attr, field in fields.items() if field.spec.kind != "internal"}


def assign(instance: Object, values: Mapping[str, Any]) -> None:
    """Assigns several fields by name, as from a database row or a JSON response."""
    for attr, value in values.items():
        setattr(instance, attr, value)


def _peek(instance: Object | Config, attr: str) -> Any:
    try:
        return getattr(instance, attr)
    except UnknownError:
        return UNKNOWN


def _given(instance: Object | Config, attr: str) -> Value:
    """The wire value of a field as the handler got it."""
    if isinstance(instance, Config):
        struct, wire = instance._pv_struct, instance._pv_value
    elif BINDING in instance.__dict__:
        struct, wire, _ = instance.__dict__[BINDING]
    else:
        return None
    if attr not in struct.by_attr:
        getattr(instance, attr)  # Raises for a misspelt name.
        return None
    return bare(readable(wire[struct.by_attr[attr].name]))


def known(instance: Object | Config, field: str) -> bool:
    """Whether `field` has a value yet. The fields of nested objects are asked about separately."""
    assigned = isinstance(instance, Object) and field in instance.__dict__
    return (assigned or not isinstance(_given(instance, field), Unknown)) and _peek(instance, field) is not UNKNOWN


def text(instance: Object | Config, field: str) -> str | None:
    """How a string-typed field was spelt when the handler got it; None if it was null or unknown."""
    given = _given(instance, field)
    return given if isinstance(given, str) else None


def typed(value: object, annotation: object) -> Any:
    """A value for `pv.Dynamic`, or for a part of one, whose Terraform type is that of `annotation`.

    pv.typed(["a", "b"], list[str])  # A list, where the bare value would be a tuple.
    """
    node = Resolver(typed, build_struct).resolve(annotation).node
    wire = dump(node, value)
    return wire if isinstance(wire, Typed) else Typed(node.type, wire)


class Set(list[T]):
    """A set of values that Python cannot hash, such as objects: a list that ignores order."""

    _pv_set = True
    _pv_element: Node | None = None
    """The elements' type, if this is a field's value."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        super().__init__(items)
        self._pv_element = getattr(items, "_pv_element", None)
        self._indexed: list[T] = []
        self._keys: set[Hashable] = set()

    def _keys_of(self, items: Iterable[object], peer: object = None) -> list[Hashable]:
        element = self._pv_element or getattr(peer, "_pv_element", None)
        return [python_key(item, element) for item in items]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list) and Counter(self._keys_of(self, other)) == Counter(self._keys_of(other, other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __contains__(self, item: object) -> bool:
        return python_key(item, self._pv_element) in self._keys_of(self)

    def __sub__(self, other: Iterable[T]) -> Set[T]:
        excluded = set(self._keys_of(other, other))
        rest = Set(item for item, key in zip(self, self._keys_of(self, other), strict=True) if key not in excluded)
        rest._pv_element = self._pv_element
        return rest

    def __deepcopy__(self, memo: dict[int, Any]) -> Set[T]:
        from copy import deepcopy

        copied = Set(self)
        copied[:] = (deepcopy(item, memo) for item in self)
        return copied

    def add(self, item: T) -> None:
        """Adds `item` unless an equal one is there. As in any set, change no element between two adds."""
        if list.__ne__(self._indexed, self):
            self._indexed, self._keys = list(self), set(self._keys_of(self))
        if (key := python_key(item, self._pv_element)) not in self._keys:
            self._keys.add(key)
            self._indexed.append(item)
            self.append(item)

    def discard(self, item: T) -> None:
        self[:] = self - [item]
