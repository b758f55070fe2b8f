"""Whether a change to a field forces a new object."""

from collections.abc import Hashable
from copy import deepcopy
from typing import Any

from provisor.engine.equivalence import NOTHING, equivalent, field_key, is_empty
from provisor.engine.pairing import pair, partners, unreadable_in
from provisor.schema.objects import load_field
from provisor.schema.tree import Field, Struct, object_at, objects_in
from provisor.values.unknown import UNKNOWN, UNSET, Held, UnknownError, holds_unknown


def has_replace(field: Field) -> bool:
    return bool(field.replace)


def replaces(field: Field, new: Any, old: Any) -> bool:
    if new is UNSET or equivalent(field, new, old):
        return False
    if field.replace and _condition(field, new, old):
        return True
    struct = field.nested
    if struct is None or not struct.having(has_replace):
        return False
    if field.node is struct:
        return _any_replaces(struct, _as_object(struct, new), old or struct.empty())
    if field.node.type.kind == "map":
        olds = {key: item for key, item in (old or {}).items() if item is not None}
        news = dict.fromkeys(olds, UNKNOWN) if new is UNKNOWN else new or {}
        return any(_any_replaces(struct, _as_object(struct, news[k]), olds[k]) for k in olds.keys() & news)
    elements, priors = _elements(field, new), objects_in(field, old)
    if not struct.keys:
        return any(_values_replace(struct, child, elements, priors) for child in struct.having(has_replace))
    return _keyed_replaces(struct, elements, priors)


def _condition(field: Field, new: Any, old: Any) -> bool:
    """An unknown replaces, since the second plan may not turn an update into a replacement."""
    if not callable(field.replace):
        return True
    try:
        before, after = load_field(field, old), load_field(field, new)
        # The field's object came or went. The condition is promised values of the annotated type.
        if not field.nullable and (before is None or after is None):
            return False
        return bool(field.replace(before, after))
    except UnknownError:
        return True


def _as_object(struct: Struct, value: Any) -> dict[str, Any]:
    return dict.fromkeys(struct.by_name, UNKNOWN) if value is UNKNOWN else value or struct.empty()


def _elements(field: Field, value: Any) -> list[dict[str, Any]]:
    assert field.nested is not None
    items = value.values() if isinstance(value, dict) and field.node is not field.nested else value
    unknown = value is UNKNOWN or (
        field.node is not field.nested and isinstance(value, list | dict) and UNKNOWN in items
    )
    return objects_in(field, value) + [_as_object(field.nested, UNKNOWN)] * unknown


def _any_replaces(struct: Struct, new: dict[str, Any], old: dict[str, Any]) -> bool:
    return any(replaces(field, new[field.name], old[field.name]) for field in struct.having(has_replace))


def _keyed_replaces(struct: Struct, elements: list[dict[str, Any]], priors: list[dict[str, Any]]) -> bool:
    if any(_values_replace(struct, key, elements, priors) for key in struct.keys if key.replace):
        return True
    pairs = pair(struct, elements, priors, [NOTHING])
    if any(_any_replaces(struct, elements[at], priors[old]) for at, old in pairs.items()):
        return True
    # An element whose key is unknown may turn out to be any prior that is still free.
    free = _distinct(struct, _apart_from(priors, set(pairs.values())))
    nameless = [item for item in elements if any(holds_unknown(item[key.name]) for key in struct.keys)]
    return any(_any_replaces(struct, item, prior) for item in _distinct(struct, nameless) for prior in free)


def _apart_from(items: list[dict[str, Any]], indexes: set[int]) -> list[dict[str, Any]]:
    return [item for at, item in enumerate(items) if at not in indexes]


def _distinct(struct: Struct, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    fields = struct.having(has_replace)
    return list({tuple(field_key(field, item[field.name]) for field in fields): item for item in items}.values())


def _values_replace(struct: Struct, field: Field, elements: list[dict[str, Any]], priors: list[dict[str, Any]]) -> bool:
    """Elements without keys have no identity, so all values of `field` are compared as one collection."""
    if callable(field.replace):  # A condition is about one element, so follow those that differ in nothing else.
        pairs = pair(struct, elements, priors, [NOTHING, unreadable_in(struct) | {field}])
        if any(replaces(field, elements[at][field.name], priors[old][field.name]) for at, old in pairs.items()):
            return True
        elements, priors = _apart_from(elements, set(pairs)), _apart_from(priors, set(pairs.values()))
    news = [item[field.name] for item in elements if item[field.name] is not UNSET]
    olds = [item[field.name] for item in priors]
    if field.replace:
        added, removed = _only_in(field, news, olds), _only_in(field, olds, news)
        if holds_unknown(added):
            return True
        if callable(field.replace):
            if any(_condition(field, new, old) for new, old in zip(added, removed, strict=False)):
                return True
        elif added or (removed and not field.computed):  # What the provider supplied may go with its element.
            return True
    if field.nested is None:
        return False
    inner = [item for value in news for item in _elements(field, value.prior if type(value) is Held else value)]
    inner_priors = [item for value in olds for item in objects_in(field, value)]
    return any(_values_replace(field.nested, child, inner, inner_priors) for child in field.nested.having(has_replace))


def _only_in(field: Field, values: list[Any], others: list[Any]) -> list[Any]:
    supplied = frozenset(f for f in field.nested.descendants if f.computed) if field.nested else NOTHING
    spare: dict[Hashable, int] = {}
    for value in others:
        key = field_key(field, value, False, supplied)
        spare[key] = spare.get(key, 0) + 1
    result = []
    for value in values:
        key = field_key(field, value, False, supplied)
        spare[key] = spare.get(key, 0) - 1
        if not is_empty(field, value) and spare[key] < 0:
            result.append(value)
    return result


def adopt(
    struct: Struct, planned: dict[str, Any], prior: dict[str, Any], unfilled: list[str], always: bool
) -> tuple[dict[str, Any], list[Field]]:
    """`prior` as if an import had read the values that would otherwise replace, and those fields.

    `unfilled` names the outermost fields that `read` left alone; `always` is for a resource without
    `update`, where every field replaces.
    """
    prior = deepcopy(prior)
    adopted: list[Field] = []

    def visit(struct: Struct, new: dict[str, Any], old: dict[str, Any], names: list[str], always: bool) -> None:
        for field in struct.fields:
            value, before = new[field.name], old[field.name]
            hidden = not field.read_back and before in (None, field.default)
            if hidden or field.name in names or (before is None and not field.nullable):
                if not equivalent(field, value, before) and (always or replaces(field, value, before)):
                    old[field.name] = value
                    adopted.append(field)
            else:
                for at, partner in partners(field, value, before).items():
                    if field.nested is not None and (item := object_at(value, at)) is not None:
                        visit(field.nested, item, partner, [], always or bool(field.replace))

    visit(struct, planned, prior, unfilled, always)
    return prior, adopted
