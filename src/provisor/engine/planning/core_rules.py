"""Core's rules for a valid plan, checked first so that the message can name the class and the fix.

Core knows no partners. It compares each value with the config and the prior at the same position.
"""

from collections.abc import Iterator
from typing import NamedTuple

from provisor.engine.running.calls import Call
from provisor.engine.running.display import describe_at, show
from provisor.schema.sameness import SAME
from provisor.schema.tree import Collection, Field, Struct, fields_of, object_at, objects_in, positions
from provisor.values.paths import Path
from provisor.values.types import State, Value, bare
from provisor.values.unknown import Unknown, holds_unknown

_KEEP = "A hook may plan only the configured value or the prior one. To accept other spellings, use equal=."
_SUPPLY = "Only a field that the provider may supply can be filled in. Declare it pv.optional_computed()."
_SHAPE = "A hook cannot add or remove what the user wrote. Leave the elements as configured."
_SECRET = "A write-only value is never planned. Do not assign it."


class Violation(NamedTuple):
    path: Path
    configured: Value
    planned: Value
    fix: str


def report_violations(call: Call, struct: Struct, config: State, planned: Value, prior: State | None) -> None:
    for found in violations(struct, config, planned, prior, call.session.nested_attributes):
        where, secret = describe_at(struct, found.path)
        detail = f"{where} is configured as {show(found.configured, secret)} but was planned as"
        detail += f" {show(found.planned, secret)}.\n\n{found.fix}"
        call.error(f"{struct.label} made an invalid plan", detail, found.path)


def violations(
    struct: Struct, config: State, planned: State, prior: State | None, nested_attributes: bool, path: Path = ()
) -> Iterator[Violation]:
    for field in struct.fields:
        wrote, plan = config[field.name], planned[field.name]
        old = None if prior is None else prior[field.name]
        here = (*path, field.name)
        if field.write_only:
            if plan is not None:
                yield Violation(here, wrote, plan, _SECRET)
        elif _is_allowed(field, wrote, plan, old):
            continue
        elif field.nested is not None and (nested_attributes or field.kind == "block") and wrote is not None:
            yield from _in_objects(field, Violation(here, wrote, plan, _SHAPE), old, nested_attributes)
        else:
            yield Violation(here, wrote, plan, _SUPPLY if wrote is None else _KEEP)


def _is_allowed(field: Field, wrote: Value, plan: Value, old: Value) -> bool:
    if plan == wrote or field.kind == "computed" or (bare(wrote) is None and field.supplied):
        return True
    as_a_whole = field.kind != "block" or field.node.type.kind == "set"
    # Core would take the prior value for an unknown too, but then the change is never applied.
    return as_a_whole and plan == old and None not in (bare(old), bare(wrote)) and not holds_unknown(wrote)


def _in_objects(field: Field, reshaped: Violation, old: Value, nested_attributes: bool) -> Iterator[Violation]:
    assert field.nested is not None
    node, (path, wrote, plan, _) = field.node, reshaped
    if plan is None or isinstance(plan, Unknown) or isinstance(wrote, Unknown):
        yield reshaped
    elif not isinstance(node, Collection):
        yield from violations(field.nested, wrote, plan, old, nested_attributes, path)
    elif dict(positions(plan)).keys() != dict(positions(wrote)).keys():
        if node.kind != "set" or field.kind != "block":  # Core does not even count a set's blocks.
            yield reshaped
    elif node.kind == "set":
        if _rewrites(field, wrote, plan, old):
            yield reshaped._replace(fix=_KEEP)
    else:
        for at, item in positions(wrote):
            here = (*path, node.step(at))
            if isinstance(item, dict) and isinstance(plan[at], dict):
                yield from violations(field.nested, item, plan[at], object_at(old, at), nested_attributes, here)
            elif item != plan[at]:
                yield Violation(here, item, plan[at], _SHAPE)


def _rewrites(field: Field, wrote: Value, plan: Value, old: Value) -> bool:
    """Core does not look inside a set, but an element that is not what the user wrote would never settle."""
    allowed, planned = objects_in(field, wrote) + objects_in(field, old), objects_in(field, plan)
    return any(
        not {SAME.field_key(child, item[child.name]) for item in planned}
        <= {SAME.field_key(child, item[child.name]) for item in allowed}
        for child in fields_of(field.node)
        if child.nested is None and not child.supplied
    )
