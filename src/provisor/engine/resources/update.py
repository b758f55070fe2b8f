"""An update, and what is saved when it fails.

1. The handler runs if anything in the plan is not the Same as the prior, apart from what an import adopts.
2. A value that was planned as unknown only because the update may change it holds its prior meanwhile. So it is
   no change in what contains it, and is not lost if the handler never gets to it.
3. After a failure the prior is saved, with the fields that the handler has reported as applied and whatever it
   derived from those. What it should have derived and did not is unconfirmed, and the next plan asks again.
"""

from collections.abc import Iterable
from functools import partial

from provisor.engine.compare.changes import path_changed
from provisor.engine.compare.recognition import Recognizer
from provisor.engine.compare.settling import Omission, Settling, storable_state, supplemented_object
from provisor.engine.components.definitions import Definition
from provisor.engine.planning.alignment import Aligned, Request, align
from provisor.engine.planning.origins import ADOPTING, load_origins
from provisor.engine.planning.verdict import judge
from provisor.engine.planning.volatility import is_left_by_a_failure, is_never_filled
from provisor.engine.resources.recording import after_apply, after_failure
from provisor.engine.resources.results import collect_supplied, settle, supplied_identity
from provisor.engine.resources.write_only import with_write_only
from provisor.engine.running.calls import Call
from provisor.engine.running.handlers import run_handler
from provisor.schema.expressions import Expression, Scope, parsed
from provisor.schema.sameness import changed_fields
from provisor.schema.traits import is_computed, is_supplied
from provisor.schema.tree import Field, Struct, map_fields, map_objects
from provisor.values.paths import field_path
from provisor.values.types import State
from provisor.values.unknown import UNKNOWN, UNSET, Held, Unknown


def update(call: Call, resource: Definition, config: State, planned: State, prior: State) -> State:
    struct, origins = resource.struct, load_origins(call.private, resource.struct)
    asked = map_fields(struct, planned, is_supplied, lambda _, value: UNSET if value is UNKNOWN else value)
    root = align(struct, asked, config, prior, Request(origins))
    assert root.prior is not None
    _hold(root)
    if origins.imported == ADOPTING:
        judge(root, resource.updatable)
    if resource.updatable and changed_fields(struct, planned, root.prior):
        return _run(call, resource, root, planned)
    state = Settling().object(struct, root.value, root.value)
    after_apply(call, resource, config, state)
    return state


def _hold(root: Aligned) -> None:
    for node, field in root.walk(is_supplied):
        if node.value[field.name] is UNSET and node.prior is not None:
            stored = node.prior[field.name]
            failed = is_left_by_a_failure(node, field, stored)
            if field.unstable or (is_never_filled(field, stored) and not failed) or (failed and stored is not None):
                node.value[field.name] = Held(stored)


def _changed(root: Aligned, planned: State, path: Expression) -> bool:
    """A held value counts as changed only for whoever asks about that very value."""
    asks_for_held = path.target([root.struct])[0].unstable
    return path_changed(path, Scope(root.struct, planned, None, root.prior) if asks_for_held else root)


def _run(call: Call, resource: Definition, root: Aligned, planned: State) -> State:
    struct, origins = root.struct, root.request.origins
    assert root.prior is not None and root.config is not None
    instance = call.bind(struct, with_write_only(call, root), filling=True)
    call.changed = partial(_changed, root, planned)
    with call.guard(f"{struct.label}.update", root) as attempt:
        run_handler(call, resource, "update", root, instance, call.bind(struct, root.prior))
    finished = attempt.succeeded
    value = collect_supplied(call, struct, instance, "update")
    if finished:
        settling = Settling(keeps=lambda path: field_path(path) in origins.unconfirmed)
        state = settle(call, settling, struct, "update", value, root.value)
        after_apply(call, resource, root.config, state)
        return state
    applied = _with_triggers(struct, {*call.applied, *supplied_identity(resource, instance, root.config)})
    with call.guard(f"Checking the result of {struct.label}.update"):
        state, omissions = _partly_applied(root, value, applied)
        after_failure(call, resource, root.config, state, applied, list(filter(_is_owed, omissions)))
        return state
    state = storable_state(struct, value)
    return root.prior | {field.name: state[field.name] for field in applied}


def _with_triggers(struct: Struct, applied: set[Field]) -> set[Field]:
    """A write-only value and its trigger are applied together."""
    both = ({field, parsed(field.trigger).target([struct])[0]} for field in struct.fields if field.trigger)
    return applied.union(*(pair for pair in both if pair & applied))


def _is_owed(omission: Omission) -> bool:
    return omission.actual is not None or not omission.field.nullable


def _partly_applied(root: Aligned, value: State, applied: set[Field]) -> tuple[State, list[Omission]]:
    """The state after a failure, given the `value` that the handler left, and what it has not set."""
    struct, names = root.struct, {field.name for field in applied}
    assert root.prior is not None
    rest = _with_derived_held(root, names)
    expected = rest | {name: root.value[name] for name in names}
    actual = supplemented_object(Recognizer(), struct, rest, value) | {name: value[name] for name in names}
    settling = Settling(keeps=lambda path: True)
    return settling.object(struct, actual, expected), settling.omissions


def _with_derived_held(root: Aligned, applied: set[str]) -> State:
    """The prior, with each value held that the plan left unknown and that follows from an applied field."""
    assert root.prior is not None
    unknown = ((node, field) for node, field in root.walk(is_computed) if isinstance(node.value[field.name], Unknown))
    waiting = [(node, field) for node, field in unknown if node.prior is not None]
    changed = set(applied)
    following: set[tuple[int, Field]] = set()
    while found := [both for both in waiting if applied and _follows(*both, changed)]:
        changed.update(field_path((*node.path, field.name)) for node, field in found)
        following.update((id(node.prior), field) for node, field in found)
        waiting = [(node, field) for node, field in waiting if (id(node.prior), field) not in following]

    def with_held(struct: Struct, stored: State) -> State:
        result = dict(stored)
        for field in struct.having(is_computed):
            item = stored[field.name]
            held = (id(stored), field) in following
            result[field.name] = Held(item) if held else map_objects(field, item, lambda s, _, o: with_held(s, o))
        return result

    return with_held(root.struct, root.prior)


def _follows(node: Aligned, field: Field, changed: Iterable[str]) -> bool:
    """Whether a source of the field is, holds or is inside a `changed` path. Without sources, anything may be one."""
    sources = (f"{parsed(source).field_path(node)}." for source in field.derived_from)
    return not field.derived_from or any(
        source.startswith(f"{path}.") or f"{path}.".startswith(source) for source in sources for path in changed
    )
