"""Create and delete, and what is saved when one of them fails. An update has its own module."""

from provisor.api.errors import Gone
from provisor.engine.components.definitions import Definition
from provisor.engine.resources.recording import after_apply
from provisor.engine.resources.results import result, supplied_identity
from provisor.engine.resources.write_only import with_write_only
from provisor.engine.running import tainted
from provisor.engine.running.calls import Call
from provisor.engine.running.handlers import run_handler
from provisor.schema.expressions import Scope
from provisor.values.types import State


def apply(
    call: Call, resource: Definition, config: State | None, planned: State | None, prior: State | None
) -> State | None:
    call.holds(resource.struct, config, planned, prior)
    tainted.unpack(call.private, prior)
    if planned is None or config is None:
        return None if prior is None else _delete(call, resource, prior)
    if prior is None:
        return _create(call, resource, config, planned)
    from provisor.engine.resources.update import update

    return update(call, resource, config, planned, prior)


def _create(call: Call, resource: Definition, config: State, planned: State) -> State | None:
    struct = resource.struct
    scope = Scope(struct, planned, config)
    instance = call.bind(struct, with_write_only(call, scope), filling=True)
    call.changed = lambda path: True
    with call.guard(f"{struct.label}.create", scope) as attempt:
        run_handler(call, resource, "create", scope, instance)
        call.created = call.created or attempt.succeeded
    if call.created or supplied_identity(resource, instance, config):
        state = result(call, struct, instance, "create", planned)
        after_apply(call, resource, config, state)
        return state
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
