"""Create, update and delete, and what is saved when one of them fails."""

from typing import Any

from provisor.api.errors import Gone
from provisor.engine import tainted
from provisor.engine.calls import Call
from provisor.engine.definitions import Definition
from provisor.engine.equivalence import changed_fields, path_changed
from provisor.engine.handlers import run_handler
from provisor.engine.pairing import pair
from provisor.engine.plan import STALE, UNFILLED, adopted_prior
from provisor.engine.proposal import with_defaults
from provisor.engine.results import result
from provisor.engine.settling import Settling, State
from provisor.schema.checks import is_write_only
from provisor.schema.expressions import Scope
from provisor.schema.tree import Field, Struct, map_objects, object_at


def apply(
    call: Call, resource: Definition, config: State | None, planned: State | None, prior: State | None
) -> State | None:
    call.holds(resource.struct, config, planned, prior)
    tainted.unpack(call.private, prior)
    if planned is None:
        return None if prior is None else _delete(call, resource, prior)
    if prior is None:
        call.private.entries.pop(UNFILLED, None)
        return _create(call, resource, Scope(resource.struct, planned, config))
    baseline, _ = adopted_prior(call, resource, planned, prior)
    if "update" in resource.handlers and changed_fields(resource.struct, planned, baseline):
        state = _update(call, resource, Scope(resource.struct, planned, config, baseline), prior)
        if not call.failed:
            call.private.entries.pop(STALE, None)
    else:
        state = Settling().object(resource.struct, planned, planned)
    if not call.failed:
        call.private.entries.pop(UNFILLED, None)
    return state


def _instance(call: Call, scope: Scope) -> Any:
    struct, planned = scope.struct, scope.value
    if struct.having(is_write_only) and scope.config is not None:
        planned = _with_write_only(struct, planned, with_defaults(struct, scope.config, write_only=True))
    return call.bind(struct, planned, filling=True)


def _with_write_only(struct: Struct, planned: State, config: State | None) -> State:
    if config is None:
        return planned
    value = dict(planned)
    for field in struct.having(is_write_only):
        wrote = config[field.name]
        value[field.name] = wrote if field.write_only else _attached(field, planned[field.name], wrote)
    return value


def _attached(field: Field, planned: Any, wrote: Any) -> Any:
    """Under ignore_changes, the config's elements need not be in the plan's order."""
    nested = field.nested
    assert nested is not None
    if isinstance(planned, list) and isinstance(wrote, list):
        ignored = frozenset(f for f in nested.descendants if f.write_only or f.computed)
        secrets = frozenset(filter(is_write_only, nested.descendants))
        pairs = pair(nested, wrote, planned, [secrets, ignored])
        found = {at: wrote[index] for index, at in pairs.items()}
        if not nested.keys and len(wrote) == len(planned):
            found = {at: item for at, item in enumerate(wrote) if at not in pairs} | found
        wrote = [found.get(at) for at in range(len(planned))]
    return map_objects(field, planned, lambda struct, at, item: _with_write_only(struct, item, object_at(wrote, at)))


def _assigned_identity(resource: Definition, instance: Any, config: State | None) -> list[Field]:
    """The identity fields that the handler has supplied, which show that the remote object exists."""
    supplied = (f for f in resource.identity if f.computed and (config is None or config[f.name] is None))
    return [field for field in supplied if vars(instance).get(field.attr) not in (None, "")]


def _create(call: Call, resource: Definition, scope: Scope) -> State | None:
    struct = resource.struct
    instance = _instance(call, scope)
    call.changed = lambda path: True
    with call.guard(f"{struct.label}.create", scope) as attempt:
        run_handler(call, resource, "create", scope, instance)
        call.created = call.created or attempt.succeeded
    if call.created or _assigned_identity(resource, instance, scope.config):
        return result(call, struct, instance, "create", scope.value, binding=True)
    doubt = "The object may exist but is not in state"
    if call.asynchronous and (call.stop.event.is_set() or call.remaining() == 0):
        call.warn(doubt, "The create was cancelled before it knew of an object. If one was made, import it.")
    elif any(field.computed and field.attr in vars(instance) for field in struct.fields) and not resource.identity:
        call.warn(
            doubt,
            f"{struct.label}.create set computed fields before it failed, but none is an identity. "
            "Mark the id with identity=True, or call ctx.created() once the object exists.",
        )
    return None


def _update(call: Call, resource: Definition, scope: Scope, prior: State) -> State:
    struct = resource.struct
    instance = _instance(call, scope)
    call.changed = lambda path: path_changed(path, scope, scope)
    with call.guard(f"{struct.label}.update", scope) as attempt:
        run_handler(call, resource, "update", scope, instance, call.bind(struct, scope.prior))
    finished = attempt.succeeded
    retrying = call.private.entries.get(STALE, False)
    state = result(call, struct, instance, "update", scope.value, binding=True, complete=not retrying)
    # An id that the handler should have set again, but did not, must not be forgotten.
    state |= {f.name: prior[f.name] for f in struct.fields if f.computed and not f.nullable and state[f.name] is None}
    if finished:
        return state
    applied = {*call.applied, *_assigned_identity(resource, instance, scope.config)}
    triggers = ({field, field.trigger.target([struct])[0]} for field in struct.fields if field.trigger)
    applied = applied.union(*(both for both in triggers if both & applied))
    applied |= {field for field in _dependents(struct, applied) if field.attr in vars(instance)}
    call.private.entries[STALE] = bool(applied or retrying)
    return prior | {field.name: state[field.name] for field in struct.fields if field in applied}


def _dependents(struct: Struct, fields: set[Field]) -> set[Field]:
    """The fields that are derived from `fields`, directly or not."""
    names = {name for field in fields for name in (field.attr, field.name)}
    direct = {field for field in struct.fields if any(source.steps[0] in names for source in field.derived_from)}
    return direct if direct <= fields else _dependents(struct, fields | direct)


def _delete(call: Call, resource: Definition, prior: State) -> State | None:
    if "delete" not in resource.handlers:
        return None
    scope = Scope(resource.struct, prior)
    with call.guard(f"{resource.struct.label}.delete", scope) as attempt:
        try:
            run_handler(call, resource, "delete", scope, call.bind(resource.struct, prior))
        except Gone:
            return None
    return None if attempt.succeeded else prior
