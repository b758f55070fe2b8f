"""Authors' objects, to and from wire values.

An object is *bound* to a wire value and converts a field when that field is first read. Going back,
only the fields that were read or assigned are converted. So a handler pays for what it touches, and
everything else keeps its spelling, its unknowns and its place.
"""

from collections.abc import Mapping, Set
from typing import Any, NamedTuple

from provisor.schema.scalars import TEXT, clean_text, wrong_type
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct, Tuple, positions
from provisor.values.paths import BadValue, Step, within
from provisor.values.types import State, Value, bare
from provisor.values.unknown import UNSET, Unknown, UnknownError, readable

BINDING = "_pv_binding"
"""The instance attribute that holds (struct, wire value, filling)."""
ONLY_READ = "_pv_only_read"
"""The instance attribute that names the fields that were converted, but never assigned."""
FORMER = "_pv_former"
"""The instance attribute that lists what each secret or hidden field held before it was assigned again."""
READS = "_pv_reads"
"""The instance attribute that lists the wire value before and after each `read` that a handler has called."""
AFTER_READ = "_pv_after_read"
"""The instance attribute that lists the handler's own assignments since then. It is None while a `read` runs."""


class Revised(dict[str, Value]):
    """The wire value of a bound object that was changed in place, and the one that it was bound to."""

    __slots__ = ("source",)

    def __init__(self, source: State) -> None:
        super().__init__(source)
        self.source = source


class Built(dict[str, Value]):
    """The wire value of an object that the author constructed."""

    __slots__ = ()

    def copy(self) -> "Built":
        return Built(self)


class Dumped(NamedTuple):
    """A wire value that stands where a Python value would."""

    value: Value


def is_object(value: object) -> bool:
    return hasattr(type(value), "_pv_options")


def bind(struct: Struct, value: State, filling: bool = False) -> Any:
    """`filling` is for handlers that supply values: to them, an unset field that admits None is None."""
    instance = object.__new__(struct.cls)
    instance.__dict__[BINDING] = (struct, value, filling)
    return instance


def read_field(instance: object, attr: str) -> Any:
    """The value of a field that a bound object has not converted yet."""
    struct, wire, filling = instance.__dict__[BINDING]
    field = struct.by_attr[attr]
    value = load_field(field, wire[field.name], filling)
    if value is not None and (not isinstance(field.node, Scalar) or field.node.mutable):
        instance.__dict__[attr] = value  # It may be changed in place.
        instance.__dict__[ONLY_READ] = {attr, *instance.__dict__.get(ONLY_READ, ())}
    return value


def filled_fields(struct: Struct, instance: object, after: State) -> set[str]:
    """The names of the fields that were assigned, or changed in place. `after` is the object, dumped."""
    held, before = instance.__dict__, instance.__dict__[BINDING][1]
    assigned = held.keys() - held.get(ONLY_READ, ())
    return {f.name for f in struct.fields if f.attr in assigned or after[f.name] is not before[f.name]}


def load_field(field: Field, value: Value, filling: bool = False) -> Any:
    value = readable(value)
    if value is None:
        value = field.null_reads_as
    if filling and field.nullable and isinstance(bare(value), Unknown):
        return None
    try:
        return load(field.node, value, filling)
    except UnknownError:
        if filling:
            advice = f'Ask first: pv.known(self, "{field.attr}"). In update, the last value is old.{field.attr}.'
            raise UnknownError(f"{field.label} was read before the handler set it. {advice}") from None
        raise UnknownError(
            f'{field.label} is not known until apply. Ask first: pv.known(self, "{field.attr}"), '
            "or plan.known in a modifier."
        ) from None
    except ValueError as error:
        raise BadValue(f"{field.label} holds an invalid value: {error}") from None


def load(node: Node, value: Value, filling: bool = False) -> Any:
    if value is None:
        return None
    if isinstance(value, Unknown):
        raise UnknownError
    if isinstance(node, Scalar):
        return node.load(value)
    if isinstance(node, Struct):
        if node.cls is not None:
            return bind(node, value, filling)
        kept = (field for field in node.fields if field.kind == "required" or value[field.name] is not None)
        return {field.attr: load(field.node, value[field.name]) for field in kept}
    if isinstance(node, Tuple):
        return tuple([load(item, part, filling) for item, part in zip(node.items, value, strict=True)])
    if not node.literal or Unknown in map(type, value.values() if node.kind == "map" else value):
        if node.kind == "map":
            return {key: load(node.element, item, filling) for key, item in value.items()}
        value = [load(node.element, item, filling) for item in value]
    loaded = node.factory(value)
    if hasattr(loaded, "_pv_set"):
        loaded._pv_element = node.element
    return loaded


def dump(node: Node, value: object, nullable: bool = True) -> Value:
    """The wire value of a Python value. Raises ValueError, with a path, if it does not fit."""
    if value is None:
        if nullable:
            return None
        raise ValueError("got None, which the annotation does not admit")
    if isinstance(value, Unknown):
        return value
    if isinstance(node, Scalar):
        return node.dump(value)
    if isinstance(node, Struct):
        return _dump_typed_dict(node, value) if node.cls is None else dump_object(node, value)
    if isinstance(node, Collection):
        return _dump_collection(node, value)
    if not isinstance(value, tuple | list) or len(value) != len(node.items):
        raise wrong_type(f"a tuple of {len(node.items)}", value)
    return [_at(at, node.items[at], item, node.nullable[at]) for at, item in enumerate(value)]


def dump_object(struct: Struct, instance: object, problems: list[BadValue] | None = None) -> State:
    """With `problems`, a field that does not fit is reported there and left as it was."""
    if not isinstance(instance, struct.cls):
        raise wrong_type(struct.cls.__name__, instance)
    held = instance.__dict__
    binding = held.get(BINDING)
    before: State = {} if binding is None else binding[1]
    if binding is None or binding[0] is not struct:
        before = Built({field.name: before.get(field.name, _initial(field)) for field in struct.fields})
    result, only_read = before, held.get(ONLY_READ, ())
    for attr, value in list(held.items()):
        field = struct.by_attr.get(attr)
        if field is None:
            continue
        try:
            was = before[field.name]
            wire = dump_if_changed(field, value, was) if attr in only_read else dump_field(field, value, was)
        except Exception as error:  # An author's own container can raise anything.
            if problems is None:
                raise within(field.name, error) from None
            problems.append(within(field.name, error))
            continue
        if wire is not was:
            if result is before:
                result = before.copy() if type(before) is Built else Revised(before)
            result[field.name] = wire
    return result


def dump_field(field: Field, value: object, *spellings: Value) -> Value:
    """Like `dump`, but a value that one of `spellings` would load as gets that spelling back."""
    if type(value) is Dumped:
        return value.value
    return spelt_like(field, field.absent() if value is None else dump(field.node, value), *spellings)


def dump_if_changed(field: Field, value: object, was: Value) -> Value:
    """`was` itself, marks and all, unless the `value` that was loaded from it has been changed in place."""
    wire, loaded = dump_field(field, value, was), readable(was)
    return was if wire == (field.null_reads_as if loaded is None else loaded) else wire


def spelt_like(field: Field, wire: Value, *spellings: Value) -> Value:
    """The first of `spellings` that gives `wire` once it has been through Python, or else `wire`."""
    if field.nested is None and field.node is not TEXT:
        for spelling in map(readable, spellings):
            if wire == spelling or (spelling is not None and wire == _round_trip(field.node, spelling)):
                return spelling
    return wire


def _round_trip(node: Node, value: Value) -> Value:
    try:
        return dump(node, load(node, value))
    except (ValueError, UnknownError):
        return object()


def _initial(field: Field) -> Value:
    """What a constructor leaves out is None or its default, unless the author declared it computed."""
    if field.default is not None:
        return field.default
    return UNSET if field.declared in ("computed", "optional_computed") else field.absent()


def _at(step: Step, node: Node, value: Any, nullable: bool) -> Any:
    try:
        return dump(node, value, nullable)
    except ValueError as error:
        raise within(step, error) from None


def _dump_typed_dict(struct: Struct, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise wrong_type("dict", value)
    for extra in value.keys() - struct.by_attr.keys():
        raise ValueError(f"{struct.label} has no key {extra!r}")
    return {f.name: _at(f.name, f.node, value.get(f.attr), f.nullable) for f in struct.fields}


def _dump_collection(node: Collection, value: Any) -> Any:
    if node.kind == "map":
        if not isinstance(value, Mapping):
            raise wrong_type("dict", value)
        value = dict(zip(_dump_keys(value), value.values(), strict=True))
    elif isinstance(value, Set) and not node.ordered:
        value = sorted(value, key=repr)
    elif not isinstance(value, list | tuple):
        raise wrong_type(node.kind, value)
    if node.element is TEXT and _plain_ascii(value.values() if node.kind == "map" else value):
        items = list(value.values() if node.kind == "map" else value)
    else:
        items = [_at(node.step(at), node.element, item, node.nullable) for at, item in positions(value)]
    if node.kind == "map":
        return dict(zip(value, items, strict=True))
    return list(dict.fromkeys(items)) if node.kind == "set" and node.literal else items


def _dump_keys(mapping: Mapping[Any, Any]) -> Any:
    try:
        return mapping if _plain_ascii(mapping) else [clean_text(key) for key in mapping]
    except ValueError as error:
        raise ValueError(f"in a key: {error}") from None


def _plain_ascii(items: Any) -> bool:
    return {str}.issuperset(map(type, items)) and all(map(str.isascii, items))
