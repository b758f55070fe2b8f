"""Refreshing a resource, also for the first time after an import."""

from provisor.api.errors import Defer, Gone
from provisor.engine.compare.settling import Refreshing
from provisor.engine.components.definitions import Definition
from provisor.engine.planning.origins import NO_ORIGINS, STARTED, load_origins
from provisor.engine.resources.results import collect
from provisor.engine.running.calls import Call
from provisor.engine.running.display import describe_at, show
from provisor.engine.running.handlers import run_handler
from provisor.schema.expressions import Scope
from provisor.schema.objects import filled_fields
from provisor.schema.sameness import same
from provisor.schema.tree import Struct
from provisor.values.types import State
from provisor.values.unknown import UNSET


def read(call: Call, resource: Definition, prior: State) -> State | None:
    """The refreshed state, or None if the object is gone."""
    struct = resource.struct
    call.holds(struct, prior)
    call.session.refreshed = True
    if call.defer_to_provider():
        return prior
    origins = load_origins(call.private, struct)
    with call.guard(f"{struct.label}.read", Scope(struct, prior)):
        try:
            value, filled = run_read(call, resource, prior)
        except Gone:
            return None
        except Defer as deferral:
            call.defer(deferral)
            return prior
        walk = Refreshing()
        if origins.imported == STARTED:
            expected = prior | {field.name: UNSET for field in struct.fields if prior[field.name] == field.absent()}
            state = walk.object(struct, with_unread_defaults(struct, prior, value, filled), expected)
        else:
            state = walk.object(struct, value, prior)
            _check(call, resource, state, prior, walk)
        if origins is not NO_ORIGINS or walk.differences:
            from provisor.engine.resources.recording import after_read

            after_read(origins, struct, prior, state, walk, filled).save(call.private)
        call.session.unplanned[resource.name].read(state, call.private)
        return state
    return prior


def run_read(call: Call, resource: Definition, given: State) -> tuple[State, set[str]]:
    """What `read` makes of `given`, and the names of the fields that it has filled."""
    if "read" not in resource.handlers:
        return given, set()
    struct = resource.struct
    instance = call.bind(struct, given)
    run_handler(call, resource, "read", Scope(struct, given), instance)
    value = collect(call, struct, instance, "read")
    return value, filled_fields(struct, instance, value)


def with_unread_defaults(struct: Struct, given: State, value: State, filled: set[str]) -> State:
    """For an object of which only `given` was known: what `read` did not fill takes its default."""
    unread = (field for field in struct.fields if given[field.name] is None and field.name not in filled)
    return value | {field.name: field.default for field in unread if field.default is not None}


def _check(call: Call, resource: Definition, state: State, prior: State, walk: Refreshing) -> None:
    struct = resource.struct
    for path, field, _, actual in walk.differences:
        if actual is None and field.computed and not field.nullable and path[-1] == field.name:
            fix = "Assign a value, leave it alone, or add | None to its annotation."
            call.error(f"{struct.label}.read set {describe_at(struct, path)[0]} to None", fix, path)
    for field in resource.identity:
        new, old = state[field.name], prior[field.name]
        fixed = field.kind == "computed" and not field.unstable
        if fixed and None not in (old, new) and not same(field, new, old):
            detail = f"{field.name} was {show(old)}, but read set {show(new)}, which is another object."
            fix = f"If the API can change it, give {field.label} volatile=True or derived_from=[...]."
            call.error(f"{struct.label}.read changed the identity", f"{detail}\n\n{fix}", (field.name,))
