"""Refreshing a resource, also for the first time after an import."""

from provisor.api.errors import Defer, Gone
from provisor.engine.calls import Call
from provisor.engine.definitions import Definition
from provisor.engine.display import describe_at, show
from provisor.engine.equivalence import equivalent
from provisor.engine.handlers import run_handler
from provisor.engine.plan import UNFILLED
from provisor.engine.proposal import is_unstable
from provisor.engine.results import collect
from provisor.engine.settling import Settling, State
from provisor.schema.expressions import Scope
from provisor.schema.objects import assigned_fields
from provisor.schema.tree import Struct
from provisor.values.paths import Path
from provisor.values.unknown import UNSET

IMPORTED = "imported"
"""The private entry that tells `read` that it follows an import, and which fields that has filled."""


def read(call: Call, resource: Definition, prior: State) -> State | None:
    """The refreshed state, or None if the object is gone."""
    struct = resource.struct
    call.holds(struct, prior)
    if call.defer_to_provider():
        return prior
    imported = call.private.entries.pop(IMPORTED, None)
    scope = Scope(struct, prior)
    instance = call.bind(struct, prior)
    with call.guard(f"{struct.label}.read", scope):
        try:
            if "read" in resource.handlers:
                run_handler(call, resource, "read", scope, instance)
        except Gone:
            return None
        except Defer as deferral:
            call.defer(deferral)
            return prior
        value = collect(call, struct, instance, "read")
        if imported:
            return _first_state(call, struct, {*imported["filled"], *assigned_fields(instance)}, value, prior)
        settling = Settling(reading=True)
        state = settling.object(struct, value, prior)
        _check_read(call, resource, state, prior, settling.nulled)
        if unfilled := call.private.entries.get(UNFILLED):
            assigned = assigned_fields(instance)
            filled = {field.name for field in struct.fields if field.attr in assigned and field.read_back}
            # Reading a default that is a collection counts as assigning it, so that must also have changed.
            kept = {
                field.name
                for field in struct.fields
                if field.default is not None and state[field.name] == field.default
            }
            unfilled["fields"] = [name for name in unfilled["fields"] if name not in filled - kept]
        call.session.unplanned[resource.name].read(state, call.private)
        return state
    return prior


def _first_state(call: Call, struct: Struct, filled: set[str], value: State, given: State) -> State:
    """After an import, what `read` did not fill takes its default and is noted for adoption."""
    unfilled = [
        field
        for field in struct.fields
        if given[field.name] == field.absent() and (field.attr not in filled or not field.read_back)
    ]
    value = value | {field.name: field.default for field in unfilled if field.default is not None}
    expected = {name: UNSET if item in (None, []) else item for name, item in given.items()}
    names = [field.name for field in unfilled if field.kind != "computed" and not field.write_only]
    call.private.entries[UNFILLED] = {"fields": names}
    return Settling(reading=True).object(struct, value, expected)


def _check_read(call: Call, resource: Definition, state: State, prior: State, nulled: list[Path]) -> None:
    for path in nulled:
        fix = "Assign a value, leave it alone, or add | None to its annotation."
        call.error(f"{resource.struct.label}.read set {describe_at(resource.struct, path)[0]} to None", fix, path)
    for field in resource.identity:
        new, old = state[field.name], prior[field.name]
        fixed = field.kind == "computed" and not is_unstable(field)
        if fixed and None not in (old, new) and not equivalent(field, new, old):
            detail = f"{field.name} was {show(old)}, but read set {show(new)}, which is another object."
            fix = f"If the API can change it, give {field.label} volatile=True or derived_from=[...]."
            call.error(f"{resource.struct.label}.read changed the identity", f"{detail}\n\n{fix}", (field.name,))
