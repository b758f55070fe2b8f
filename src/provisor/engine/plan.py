"""Planning a resource. docs/planning.md gives the steps and the reasons for their order."""

from typing import NamedTuple

from provisor.api.context import Context
from provisor.api.errors import Defer
from provisor.engine import modifiers
from provisor.engine.calls import Call
from provisor.engine.definitions import Definition
from provisor.engine.display import describe_at, show
from provisor.engine.equivalence import changed_fields, path_changed
from provisor.engine.plan_rules import violations
from provisor.engine.proposal import inherit, is_unstable, with_defaults
from provisor.engine.replacement import adopt, replaces
from provisor.engine.settling import State
from provisor.engine.volatility import release, reopen
from provisor.schema.expressions import Scope
from provisor.schema.tree import Field
from provisor.values.unknown import UNKNOWN

UNFILLED = "unfilled"
"""The private entry that lists what `read` left alone after an import. The first apply removes it."""
STALE = "stale"
"""The private entry that says that an update was saved in part, so derived values may be out of date."""


class Plan(NamedTuple):
    state: State | None
    replace: tuple[str, ...] = ()


def has_hooks(resource: Definition) -> bool:
    return "modify_plan" in resource.handlers or bool(resource.struct.having(modifiers.has_modifiers))


def plan(call: Call, resource: Definition, config: State | None, prior: State | None) -> Plan:
    struct = resource.struct
    call.holds(struct, config, prior)
    call.session.unplanned[resource.name].planned(prior, call.private)
    if config is None:
        if prior is not None and not call.defer_to_provider():
            call.destroying = True
            _modify_plan(call, resource, Scope(struct, dict(prior), None, prior))
        return Plan(None)
    planned = with_defaults(struct, config)
    if prior is not None:
        planned = inherit(Scope(struct, planned, config, prior), prior, call.session.nested_attributes)
    if not call.defer_to_provider() and has_hooks(resource):
        planned = _run_hooks(call, resource, Scope(struct, planned, config, prior))
    if prior is None:
        return Plan(planned)
    baseline, adopted = adopted_prior(call, resource, planned, prior)
    for field in adopted:
        call.warn(
            f"{field.name} is taken on trust",
            f"The import could not read {field.name}, so the configured value is saved without a check "
            "and without replacing the object. After this apply, changing it replaces the object.",
        )
    changed = changed_fields(struct, planned, baseline)
    # What a modifier supplies for a field that is newer than the state is no reason to start again.
    edited = [f for f in changed if not (f.computed and config[f.name] is None and baseline[f.name] is None)]
    in_place = "update" in resource.handlers
    forcing = [f for f in edited if not in_place or replaces(f, planned[f.name], baseline[f.name])]
    if call.replace is not None:
        forcing += _forced(resource, call.replace, planned, config, changed)
    stale = bool(changed and call.private.entries.get(STALE))
    if struct.having(is_unstable):
        release(struct, planned, bool(changed or forcing), stale)
    if stale:
        planned = reopen(struct, planned)
    return Plan(planned, tuple(dict.fromkeys(field.name for field in forcing)))


def adopted_prior(call: Call, resource: Definition, planned: State, prior: State) -> tuple[State, list[Field]]:
    """What to compare a plan with: `prior`, but for what an import could not read."""
    unfilled = call.private.entries.get(UNFILLED)
    if not unfilled:
        return prior, []
    return adopt(resource.struct, planned, prior, unfilled["fields"], "update" not in resource.handlers)


def _run_hooks(call: Call, resource: Definition, scope: Scope) -> State:
    if modifiers.modify(call, scope) and _modify_plan(call, resource, scope):
        modifiers.modify(call, scope, added_only=True)
    struct = resource.struct
    for path, wrote, planned, fix in violations(
        struct, scope.config, scope.value, scope.prior, call.session.nested_attributes
    ):
        where, secret = describe_at(struct, path)
        detail = f"{where} is configured as {show(wrote, secret)} but was planned as {show(planned, secret)}."
        call.error(f"{struct.label} made an invalid plan", f"{detail}\n\n{fix}", path)
    state: State = scope.value
    return state


def _modify_plan(call: Call, resource: Definition, scope: Scope) -> bool:
    if "modify_plan" not in resource.handlers:
        return True
    struct = resource.struct
    instance = call.bind(struct, dict(scope.value))
    old = None if scope.prior is None else call.bind(struct, scope.prior)
    call.changed = lambda path: scope.prior is None or path_changed(path, scope, scope)
    with call.guard(f"{struct.label}.modify_plan", scope) as attempt:
        try:
            call.invoke(instance.modify_plan, Context(call, scope), old)
        except Defer as deferral:
            call.defer(deferral)
        for attr, value in vars(instance).items():
            if attr in struct.by_attr:
                modifiers.assign(call, scope, struct.by_attr[attr], value)
    return attempt.succeeded


def _forced(
    resource: Definition, named: frozenset[Field], planned: State, config: State, changed: list[Field]
) -> list[Field]:
    """Core ignores a replacement whose path is unchanged, so name a change, or make one."""
    fields = resource.struct.fields
    for candidates in ([field for field in fields if field in named], fields):
        if effective := [field for field in candidates if field in changed or (field.write_only and field in named)]:
            return effective
        for field in candidates:
            if field.computed and config[field.name] is None:
                planned[field.name] = UNKNOWN
                return [field]
    raise ValueError(f"{resource.struct.label} asks for replacement, but has no change and no computed field")
