"""Planning a resource. docs/planning.md gives the steps and the reasons for their order."""

from typing import NamedTuple

from provisor.engine.components.definitions import Definition
from provisor.engine.configuration.validate import require_write_only
from provisor.engine.planning.alignment import Aligned, Request, align, asked_for
from provisor.engine.planning.inheritance import inherit, planned_state
from provisor.engine.planning.origins import NO_ORIGINS, load_origins
from provisor.engine.running.calls import Call
from provisor.schema.defaults import is_written
from provisor.schema.expressions import Scope
from provisor.schema.sameness import changed_fields
from provisor.schema.traits import is_unstable, is_write_only
from provisor.schema.tree import Field, Fields
from provisor.values.types import State
from provisor.values.unknown import UNKNOWN


class Plan(NamedTuple):
    state: State | None
    replace: tuple[str, ...] = ()


def plan(call: Call, resource: Definition, config: State | None, prior: State | None) -> Plan:
    struct = resource.struct
    call.holds(struct, config, prior)
    call.session.unplanned[resource.name].planned(prior, call.private)
    if config is None:
        return _destroy(call, resource, prior)
    deferred = call.defer_to_provider()
    if prior is None and not resource.has_hooks:
        planned = Plan(asked_for(struct, config))
    else:
        root = _aligned(call, resource, config, prior)
        if resource.has_hooks and not deferred:
            root = _with_hooks(call, root)
        planned = Plan(planned_state(root)) if prior is None else _update(call, resource, root, prior)
    if resource.has_hooks:
        from provisor.engine.planning.core_rules import report_violations

        report_violations(call, struct, config, planned.state, prior)
    if struct.having(is_write_only) and (prior is None or changed_fields(struct, planned.state or {}, prior)):
        require_write_only(call, Scope(struct, config, config))
    return planned


def _aligned(call: Call, resource: Definition, config: State, prior: State | None) -> Aligned:
    struct = resource.struct
    origins = NO_ORIGINS if prior is None else load_origins(call.private, struct)
    root = align(struct, asked_for(struct, config), config, prior, Request(origins, call.session.nested_attributes))
    inherit(root)
    return root


def _with_hooks(call: Call, root: Aligned) -> Aligned:
    from provisor.engine.planning.hooks import run_hooks
    from provisor.engine.planning.steadiness import steadied

    run_hooks(call, root)
    return steadied(call, root) if root.prior is not None and root.struct.having(is_unstable) else root


def _destroy(call: Call, resource: Definition, prior: State | None) -> Plan:
    if prior is not None and not call.defer_to_provider() and "modify_plan" in resource.handlers:
        from provisor.engine.planning.hooks import modify_plan

        call.destroying = True
        modify_plan(call, align(resource.struct, prior, None, prior, Request(NO_ORIGINS)))
    return Plan(None)


def _update(call: Call, resource: Definition, root: Aligned, prior: State) -> Plan:
    changed = changed_fields(root.struct, root.value, prior)
    owed = resource.updatable and bool(root.request.origins.unconfirmed or root.request.origins.unfilled)
    if not changed and not owed and call.replace is None:
        return Plan(_unchanged(call, root, prior))

    from provisor.engine.planning.verdict import judge
    from provisor.engine.planning.volatility import disturb
    from provisor.engine.planning.warnings import explain

    assert root.prior is not None
    verdict = judge(root, resource.updatable)
    forcing = verdict.forcing + ([] if call.replace is None else _forced(root, call.replace, changed))
    explain(call, verdict._replace(forcing=forcing))
    if verdict.adopted:
        changed = changed_fields(root.struct, root.value, root.prior)
    if forcing or (resource.updatable and (changed or owed)):
        disturb(root)
    return Plan(planned_state(root), tuple(dict.fromkeys(field.name for field in forcing)))


def _unchanged(call: Call, root: Aligned, prior: State) -> State:
    """The prior itself, where core takes that and no second plan can follow.

    A first plan with an unknown had to follow the config, and binds the second. Only the plan phase reads.
    """
    planned = planned_state(root)
    if planned == prior or not call.session.refreshed:
        return planned
    from provisor.engine.planning.core_rules import violations

    struct = root.struct
    if any(field.inert and planned[field.name] != prior[field.name] for field in struct.fields):
        return planned
    assert root.config is not None
    return planned if any(violations(struct, root.config, prior, prior, root.request.nested_attributes)) else prior


def _forced(root: Aligned, named: Fields, changed: list[Field]) -> list[Field]:
    """Core ignores a replacement whose path is unchanged, so name a change, or make one."""
    fields = root.struct.fields
    for candidates in ([field for field in fields if field in named], fields):
        if effective := [field for field in candidates if field in changed or (field.write_only and field in named)]:
            return effective
        for field in candidates:
            if field.computed and not is_written(field, root.config):
                root.rewrite(field, UNKNOWN)
                return [field]
    raise ValueError(f"{root.struct.label} asks for replacement, but has no change and no computed field")
