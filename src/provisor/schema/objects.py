"""Authors' objects, to and from wire values.

An object is *bound* to a wire value and converts a field when that field is first read. Going back,
only the fields that were read or assigned are converted. So a handler pays for what it touches, and
everything else keeps its spelling, its unknowns and its place.
"""

from collections.abc import Mapping, Set
from typing import Any

from provisor.schema.scalars import TEXT, clean_text, wrong_type
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct, Tuple, positions
from provisor.values.paths import BadValue, Step, within
from provisor.values.types import bare
from provisor.values.unknown import UNSET, Unknown, UnknownError

BINDING = "_pv_binding"
"""The instance attribute that holds (struct, wire value, filling)."""
_BLANKS = "_pv_blanks"


class Built(dict[str, Any]):
    """The wire value of an object that the author constructed."""

    __slots__ = ()


def bind(struct: Struct, value: dict[str, Any], filling: bool = False) -> Any:
    """`filling` is for handlers that supply values: to them, an unset field that admits None is None."""
    instance = object.__new__(struct.cls)
    instance.__dict__[BINDING] = (struct, value, filling)
    return instance


def read_field(instance: Any, attr: str) -> Any:
    """The value of a field that a bound object has not converted yet."""
    struct, wire, filling = instance.__dict__[BINDING]
    field = struct.by_attr[attr]
    value = load_field(field, wire[field.name], filling)
    if value is not None and (not isinstance(field.node, Scalar) or field.node.mutable):
        instance.__dict__[attr] = value  # It may be changed in place.
        if wire[field.name] in (None, []):
            instance.__dict__.setdefault(_BLANKS, []).append(value)
    return value


def assigned_fields(instance: Any) -> set[str]:
    """The attributes that may differ from the wire value, but not an empty collection that was only read."""
    blanks = instance.__dict__.get(_BLANKS, ())
    return {attr for attr, value in vars(instance).items() if not any(value is blank and not blank for blank in blanks)}


def load_field(field: Field, value: Any, filling: bool = False) -> Any:
    if value is None:
        never_null = not field.nullable and isinstance(field.node, Collection)
        return load(field.node, field.node.empty()) if never_null else None  # type: ignore[union-attr]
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


def load(node: Node, value: Any, filling: bool = False) -> Any:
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
    if node.literal and Unknown not in map(type, value.values() if node.kind == "map" else value):
        return node.factory(value)
    if node.kind == "map":
        return {key: load(node.element, item, filling) for key, item in value.items()}
    return node.factory([load(node.element, item, filling) for item in value])


def dump(node: Node, value: Any, nullable: bool = True) -> Any:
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


def dump_object(struct: Struct, instance: Any, problems: list[BadValue] | None = None) -> dict[str, Any]:
    """With `problems`, a field that does not fit is reported there and left as it was."""
    if not isinstance(instance, struct.cls):
        raise wrong_type(struct.cls.__name__, instance)
    assigned = instance.__dict__
    binding = assigned.get(BINDING)
    result: dict[str, Any]
    if binding is not None and binding[0] is struct:
        if len(assigned) == 1:
            return binding[1]  # type: ignore[no-any-return]
        result = type(binding[1])(binding[1])
    else:
        origin = binding[1] if binding else {}
        result = Built({field.name: origin.get(field.name, _initial(field)) for field in struct.fields})
    for attr, value in list(assigned.items()):
        field = struct.by_attr.get(attr)
        if field is None:
            continue
        try:
            result[field.name] = dump_field(field, value, result[field.name])
        except Exception as error:  # An author's own container can raise anything.
            if problems is None:
                raise within(field.name, error) from None
            problems.append(within(field.name, error))
    return result


def dump_field(field: Field, value: Any, *spellings: Any) -> Any:
    """Like `dump`, but a value that one of `spellings` would load as gets that spelling back."""
    result = field.absent() if value is None else dump(field.node, value)
    if field.nested is None and field.node is not TEXT:
        for spelling in spellings:
            if result == spelling or (spelling is not None and result == _round_trip(field.node, spelling)):
                return spelling
    return result


def _round_trip(node: Node, value: Any) -> Any:
    try:
        return dump(node, load(node, value))
    except (ValueError, UnknownError):
        return UNSET


def _initial(field: Field) -> Any:
    if field.default is not None:
        return field.default
    return UNSET if field.computed else field.absent()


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
