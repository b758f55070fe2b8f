"""Puts write-only values, which are in the config alone, into the plan that a handler gets."""

from provisor.engine.planning.alignment import Aligned, Request, align, written_part
from provisor.engine.planning.origins import NO_ORIGINS
from provisor.engine.running.calls import Call
from provisor.schema.expressions import Scope
from provisor.schema.sameness import changed_fields
from provisor.schema.traits import is_write_only
from provisor.schema.tree import Field, map_fields, object_at
from provisor.values.paths import format_path
from provisor.values.types import State


def with_write_only(call: Call, scope: Scope) -> State:
    """Under ignore_changes the plan's elements need not be the config's, so the two are aligned."""
    struct, config = scope.struct, scope.config
    if config is None or not struct.having(is_write_only):
        return scope.value
    planned = map_fields(struct, scope.value, is_write_only, lambda _, value: value)
    edited = struct.fields if scope.prior is None else changed_fields(struct, planned, scope.prior)
    root = align(struct, written_part(struct, config), config, planned, Request(NO_ORIGINS))
    for field in struct.having(is_write_only):
        _attach(call, root, field, field in edited)
    return planned


def _attach(call: Call, node: Aligned, field: Field, follows_config: bool) -> None:
    """A field that changes is not ignored as a whole, so its elements are at the config's positions."""
    assert node.prior is not None and node.config is not None
    if field.write_only:
        node.prior[field.name] = node.config[field.name]
        return
    siblings = node.siblings(field)
    left_over = set(map(id, siblings.left_over))
    for at, child in siblings.objects.items():
        in_place = object_at(node.prior[field.name], at)
        if child.prior is None and id(in_place) in left_over and not child.struct.keys:
            if follows_config:
                child = child.against(in_place)
            else:
                call.warn(
                    f"The write-only values of {format_path(child.path)} are not sent",
                    f"With ignore_changes, nothing shows which stored element it is. Give {child.struct.label} a key.",
                )
        if child.prior is not None and child.config is not None:
            for inner in child.struct.having(is_write_only):
                _attach(call, child, inner, follows_config)
