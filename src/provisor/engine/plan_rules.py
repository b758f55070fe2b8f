"""Core's rules for a valid plan, checked first so that the message can name the class and the fix."""

from collections.abc import Iterator
from typing import Any

from provisor.engine.equivalence import field_key
from provisor.engine.pairing import is_supplied
from provisor.schema.tree import Collection, Field, Struct, fields_of, object_at, objects_in, positions
from provisor.values.paths import Path
from provisor.values.types import bare
from provisor.values.unknown import Unknown, holds_unknown

Violation = tuple[Path, Any, Any, str]
"""Where, what is configured, what is planned, and what to do about it."""

_KEEP = "A hook may plan only the configured value or the prior one. To accept other spellings, use equal=."
_SUPPLY = "Only a field that the provider may supply can be filled in. Declare it pv.optional_computed()."
_SHAPE = "A hook cannot add or remove what the user wrote. Leave the elements as configured."
_SECRET = "A write-only value is never planned. Do not assign it."


def violations(
    struct: Struct, config: Any, planned: Any, prior: Any, nested_attributes: bool, path: Path = ()
) -> Iterator[Violation]:
    for field in struct.fields:
        wrote, plan = config[field.name], planned[field.name]
        old = None if prior is None else prior[field.name]
        here = (*path, field.name)
        if field.write_only:
            if plan is not None:
                yield here, wrote, plan, _SECRET
        elif _is_allowed(field, wrote, plan, old):
            continue
        elif field.nested is not None and (nested_attributes or field.kind == "block") and wrote is not None:
            yield from _in_objects(field, wrote, plan, old, nested_attributes, here)
        else:
            yield here, wrote, plan, _SUPPLY if wrote is None else _KEEP


def _is_allowed(field: Field, wrote: Any, plan: Any, old: Any) -> bool:
    if plan == wrote or field.kind == "computed" or (bare(wrote) is None and is_supplied(field)):
        return True
    # Core would take the prior value for an unknown too, but then the change is never applied.
    return field.kind != "block" and plan == old and None not in (old, wrote) and not holds_unknown(wrote)


def _in_objects(
    field: Field, wrote: Any, plan: Any, old: Any, nested_attributes: bool, path: Path
) -> Iterator[Violation]:
    assert field.nested is not None
    node = field.node
    if plan is None or isinstance(plan, Unknown) or isinstance(wrote, Unknown):
        yield path, wrote, plan, _SHAPE
    elif not isinstance(node, Collection):
        yield from violations(field.nested, wrote, plan, old, nested_attributes, path)
    elif node.kind == "set":
        if field.kind != "block" and len(plan) != len(wrote):
            yield path, wrote, plan, _SHAPE
        elif len(plan) == len(wrote) and _rewrites(field, wrote, plan, old):
            yield path, wrote, plan, _KEEP
    elif dict(positions(plan)).keys() != dict(positions(wrote)).keys():
        yield path, wrote, plan, _SHAPE
    else:
        for at, item in positions(wrote):
            here = (*path, node.step(at))
            if isinstance(item, dict) and isinstance(plan[at], dict):
                yield from violations(field.nested, item, plan[at], object_at(old, at), nested_attributes, here)
            elif item != plan[at]:
                yield here, item, plan[at], _SHAPE


def _rewrites(field: Field, wrote: Any, plan: Any, old: Any) -> bool:
    """Core does not look inside a set, but an element that is not what the user wrote would never settle."""
    allowed, planned = objects_in(field, wrote) + objects_in(field, old), objects_in(field, plan)
    return any(
        not {field_key(child, item[child.name]) for item in planned}
        <= {field_key(child, item[child.name]) for item in allowed}
        for child in fields_of(field.node)
        if child.nested is None and not is_supplied(child)
    )
