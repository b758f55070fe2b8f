"""The nodes of a schema. One tree serves every kind of component and both protocol versions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias

from provisor.values.paths import Key, Member, Step
from provisor.values.types import State, Type, Value, holds, object_type

Kind: TypeAlias = Literal["required", "optional", "optional_computed", "computed", "block"]
Convert: TypeAlias = Callable[[Any], Any]
Position: TypeAlias = int | str | None
"""Where an object is in its field's value: an index, a map's key, or None if it stands alone."""


class Scalar:
    """A value with no parts, as far as the schema goes. The defaults suit one that needs no parsing."""

    literal = True
    """Whether a wire value is its own Python value and its own equivalence key."""

    expected: str | None = None
    """The form of a valid value, when the Terraform type alone does not say."""

    rounds = False
    """Whether a value can satisfy one that is not the Same."""

    hashable = True
    mutable = False

    admits_none = False
    """Whether the Python type is `Any`, which needs no `| None`."""

    def __init__(self, type: Type) -> None:
        self.type = type

    def load(self, value: Any) -> Any:
        """The Python value of a wire value. Raises ValueError if it has none."""
        return value

    def dump(self, value: Any) -> Any:
        """The wire value of a Python value. Raises ValueError if it has the wrong type."""
        raise NotImplementedError

    def check(self, value: Any) -> None:
        """Raises ValueError for a wire value that a user may not write."""
        self.load(value)

    def key(self, value: Value) -> Hashable:
        """Equal for values that are the Same."""
        key: Hashable = value
        return key

    def rounded_key(self, value: Value) -> Hashable:
        """Equal for values that the Python type cannot tell apart."""
        return self.key(value)

    def rough_key(self, value: Value) -> Hashable:
        """Equal at least where one value satisfies another."""
        return self.rounded_key(value)

    def satisfies(self, actual: Value, expected: Value) -> bool:
        return self.rounded_key(actual) == self.rounded_key(expected)


class Collection:
    def __init__(
        self,
        kind: str,
        element: Node,
        nullable: bool,
        factory: Convert,
        ordered: bool,
        validators: tuple[Any, ...] = (),
    ) -> None:
        self.kind, self.element, self.factory, self.ordered = kind, element, factory, ordered
        self.validators = validators
        """Those of each element, from its `Annotated` type."""
        self.nullable = nullable
        """Whether an element may be null."""
        self.type: Type = Type(kind, (element.type,))
        self.literal = isinstance(element, Scalar) and element.literal
        """Whether every element is literal, so that no walk has to visit them."""

    def empty(self) -> Any:
        return {} if self.kind == "map" else []

    def step(self, position: Any) -> Step:
        if self.kind == "map":
            return Key(position)
        return Member(position) if self.kind == "set" else int(position)


class Tuple:
    def __init__(self, items: Sequence[tuple[Node, bool, Sequence[Any]]]) -> None:
        self.items = tuple(node for node, _, _ in items)
        self.nullable = tuple(nullable for _, nullable, _ in items)
        self.item_validators = tuple(tuple(filter(callable, extras)) for _, _, extras in items)
        self.type: Type = Type("tuple", tuple(node.type for node in self.items))


class Field:
    """One attribute or block. The class attributes are the defaults of the specifiers' keywords."""

    description = ""
    deprecated: str | bool = False
    sensitive = False
    write_only = False
    trigger: str | None = None
    env: tuple[str, ...] = ()
    default: Any = None
    """A wire value; None when there is no default."""
    default_is_function = False
    key = False
    identity = False
    replace: bool | Callable[[Any, Any], bool] = False
    volatile = False
    derived_from: tuple[str, ...] = ()
    validators: tuple[Any, ...] = ()
    modifiers: tuple[Any, ...] = ()
    equal: Callable[[Any, Any], bool] | None = None
    empty_is_null: bool | None = None
    """None leaves the two apart in a configuration, and lets an API report one for the other."""
    read_back = True
    inert = False
    """Whether an edit is never a real change, as for `timeouts`."""
    min_items = 0
    max_items = 0

    def __init__(self, owner: str, attr: str, name: str, kind: Kind, node: Node, nullable: bool) -> None:
        self.label = f"{owner}.{attr}"
        self.attr, self.name, self.kind, self.node, self.nullable = attr, name, kind, node, nullable
        self.computed = kind in ("computed", "optional_computed")
        """Whether the provider supplies the value when the user does not."""
        self.declared = kind
        """The kind that the author gave it. Inside a computed field, `kind` is always computed."""
        inner = node.element if isinstance(node, Collection) else node
        self.nested = inner if isinstance(inner, Struct) and inner.cls is not None else None
        """The `pv.Object` that this field holds, alone or in a collection."""

    @cached_property
    def supplied(self) -> bool:
        """Whether the planned value can come from the provider. Core knows such a field as computed."""
        return self.computed or self.default is not None

    @cached_property
    def unstable(self) -> bool:
        """Whether an update may change what the provider supplied."""
        return self.volatile or bool(self.derived_from)

    @cached_property
    def null_reads_as(self) -> Value:
        """What a stored null stands for: a default that an API would omit, or the collection that the type promises."""
        if self.default is not None and not self.default and self.empty_is_null is not False:
            return self.default
        return self.node.empty() if isinstance(self.node, Collection) and not self.nullable else None

    @cached_property
    def needs_value(self) -> bool:
        """Whether a stored null is a gap: the type has no None, and nothing stands in for one."""
        return not self.nullable and self.null_reads_as is None

    @cached_property
    def hidden_within(self) -> bool:
        """Whether the value is, or holds, one that the API does not show again."""
        return not self.read_back or any(field.hidden_within for field in fields_of(self.node))

    @cached_property
    def secret(self) -> bool:
        """Whether the value holds anything that must not be shown."""
        return self.sensitive or self.write_only or any(field.secret for field in fields_of(self.node))

    def absent(self) -> Any:
        """The wire value when nothing is written: null, but empty for repeated blocks."""
        return [] if self.kind == "block" and isinstance(self.node, Collection) else None

    def __repr__(self) -> str:
        return f"<{self.kind} {self.label}>"


Fields: TypeAlias = frozenset[Field]
Trait: TypeAlias = Callable[[Field], object]
NO_FIELDS: Fields = frozenset()


class Struct:
    """An object: an author's class, or with `cls` None a `TypedDict`."""

    concealed = False
    """Whether it is inside a sensitive or write-only field."""

    def __init__(
        self, label: str, cls: Any, fields: Sequence[Field], validators: Sequence[Any] = (), doc: str = ""
    ) -> None:
        self.label, self.cls, self.doc = label, cls, doc
        self.fields, self.validators = tuple(fields), tuple(validators)
        self.by_attr = {field.attr: field for field in fields}
        self.by_name = {field.name: field for field in fields}
        self.keys = tuple(field for field in fields if field.key)
        self.type: Type = object_type({field.name: field.node.type for field in fields})
        self._having: dict[Trait, tuple[Field, ...]] = {}
        self._all_having: dict[Trait, Fields] = {}

    def having(self, trait: Trait) -> tuple[Field, ...]:
        """The fields that have `trait` or hold one that does, so that a walk skips all others.

        The answer is kept per function, so pass a module-level one.
        """
        try:
            return self._having[trait]
        except KeyError:
            found = (f for f in self.fields if trait(f) or (f.nested and f.nested.having(trait)))
            return self._having.setdefault(trait, tuple(found))

    def all_with(self, trait: Trait) -> Fields:
        """The fields at any depth that have `trait` themselves. This answer is kept too."""
        try:
            return self._all_having[trait]
        except KeyError:
            return self._all_having.setdefault(trait, frozenset(filter(trait, self.descendants)))

    @cached_property
    def descendants(self) -> Fields:
        return frozenset(self.fields).union(*(f.nested.descendants for f in self.fields if f.nested))

    @cached_property
    def holds_numbers(self) -> bool:
        return holds(self.type, "number") or holds(self.type, "dynamic")

    @cached_property
    def decode(self) -> Callable[[bytes], Any]:
        from provisor.values.codec import msgpack_reader

        return msgpack_reader(self.type)

    def empty(self) -> State:
        return {field.name: field.absent() for field in self.fields}


Node: TypeAlias = Scalar | Collection | Tuple | Struct


def fields_of(node: Node) -> Iterator[Field]:
    """The fields of the nearest objects inside `node`."""
    if isinstance(node, Struct):
        yield from node.fields
    elif isinstance(node, Collection):
        yield from fields_of(node.element)
    elif isinstance(node, Tuple):
        for item in node.items:
            yield from fields_of(item)


def parts(node: Node, value: Any) -> Iterator[tuple[Step, Node, Any, bool]]:
    """The step, node, value and nullability of each direct part of a known, non-null value."""
    if isinstance(node, Collection):
        for position, item in positions(value):
            yield node.step(position), node.element, item, node.nullable
    elif isinstance(node, Tuple):
        yield from zip(range(len(value)), node.items, value, node.nullable, strict=True)
    elif isinstance(node, Struct):
        for field in node.fields:
            yield field.name, field.node, value[field.name], field.nullable


def positions(collection: Any) -> Any:
    """Pairs of index or key, and element."""
    return collection.items() if isinstance(collection, dict) else enumerate(collection)


def objects_in(field: Field, value: Value) -> list[State]:
    """The known objects in the value of a nested field."""
    if field.node is field.nested:
        value = [value]
    elif isinstance(value, dict):
        value = list(value.values())
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def map_objects(field: Field, value: Value, change: Callable[[Struct, Position, State], Value]) -> Value:
    """`value` with `change(struct, position, object)` applied to each known object in a nested field."""
    struct = field.nested
    if struct is None or not isinstance(value, list | dict):
        return value
    if isinstance(value, list):
        return [change(struct, at, item) if isinstance(item, dict) else item for at, item in enumerate(value)]
    if field.node is struct:
        return change(struct, None, value)
    return {at: change(struct, at, item) if isinstance(item, dict) else item for at, item in value.items()}


def object_at(value: Value, position: Position) -> State | None:
    """The known object at a position that `map_objects` gave, in another value of the same field."""
    if position is not None:
        if isinstance(value, dict):
            value = value.get(position)
        else:
            value = (
                value[position]
                if isinstance(value, list) and isinstance(position, int) and position < len(value)
                else None
            )
    return value if isinstance(value, dict) else None


def map_fields(struct: Struct, state: State, trait: Trait, change: Callable[[Field, Value], Value]) -> State:
    """`state` with `change(field, value)` for each field that has `trait`, at any depth and outermost first."""
    fields = struct.having(trait)
    if not fields:
        return state
    result = state.copy()
    for field in fields:
        value = change(field, state[field.name]) if trait(field) else state[field.name]
        if field.nested is not None:
            value = map_objects(field, value, lambda inner, _, item: map_fields(inner, item, trait, change))
        result[field.name] = value
    return result


def find_fields(struct: Struct, state: State, trait: Trait) -> Iterator[tuple[Field, Value]]:
    """Each field that has `trait`, at any depth, with its value."""
    for field in struct.having(trait):
        if trait(field):
            yield field, state[field.name]
        if field.nested is not None and field.nested.having(trait):
            for item in objects_in(field, state[field.name]):
                yield from find_fields(field.nested, item, trait)
