"""Runs plan modifiers: children before parents, and siblings in the order of declaration."""

from typing import Any

from provisor.api.modifiers import FieldPlan, before_children, outcome
from provisor.engine.calls import Call
from provisor.engine.equivalence import NOTHING, equivalent
from provisor.engine.pairing import is_supplied, pair, pairing_is_unknown, partners
from provisor.engine.proposal import inherit_field, with_defaults
from provisor.schema.expressions import Scope
from provisor.schema.objects import Built, dump_field
from provisor.schema.tree import Field, Struct, map_objects, object_at
from provisor.values.paths import BadValue
from provisor.values.unknown import UNSET, Unknown


def has_modifiers(field: Field) -> bool:
    return bool(field.modifiers)


def modify(call: Call, scope: Scope, added_only: bool = False, blind: bool = False) -> bool:
    """Gives `scope` a modified value, and says whether all went well.

    With `added_only`, only objects that a hook has just constructed get their modifiers. With `blind`,
    the object's partner is not known yet, so nor is what a modifier would supply.
    """
    added_only = added_only and type(scope.value) is not Built
    scope.value = dict(scope.value)
    return all([_field(call, scope, field, added_only, blind) for field in scope.struct.having(has_modifiers)])  # noqa: C419


def assign(call: Call, scope: Scope, field: Field, value: Any) -> None:
    """Plans the Python `value` that a hook chose. Objects that it constructed pair with prior ones."""
    prior = None if scope.prior is None else scope.prior[field.name]
    try:
        wire = dump_field(field, value, scope.value[field.name], prior)
    except ValueError as error:
        raise BadValue(f"{field.label} was planned with the wrong type: {error}") from None
    if field.nested is not None:
        wire = _respelt(field, wire, scope.value[field.name])
    scope.value[field.name] = inherit_field(scope, field, wire, None, call.session.nested_attributes)


def _respelt(field: Field, value: Any, before: Any) -> Any:
    """Objects that a hook built again from Python values get back the spelling that they had."""

    def each(struct: Struct, at: Any, item: dict[str, Any]) -> Any:
        old = object_at(before, at)
        if old is None:
            return item
        return type(item)({inner.name: _respelt(inner, item[inner.name], old[inner.name]) for inner in struct.fields})

    if field.nested is not None:
        return map_objects(field, value, each)
    return before if not isinstance(before, Unknown) and equivalent(field, value, before, loose=True) else value


def _field(call: Call, scope: Scope, field: Field, added_only: bool, blind: bool) -> bool:
    modifiers = () if added_only else field.modifiers
    if blind and modifiers and is_supplied(field) and (scope.config is None or scope.config[field.name] is None):
        scope.value[field.name] = UNSET
        return True
    downward = [modifier for modifier in modifiers if isinstance(modifier, before_children)]
    if not all(_run(call, scope, field, modifier) for modifier in downward):
        return False
    if not _children(call, scope, field, added_only, blind):
        return False
    return all(
        _run(call, scope, field, modifier) and _children(call, scope, field, True, blind)
        for modifier in modifiers
        if modifier not in downward
    )


def _run(call: Call, scope: Scope, field: Field, modifier: Any) -> bool:
    plan: FieldPlan[Any] = FieldPlan(call, scope, field)
    with call.guard(f"A modifier of {field.label}", scope, (*scope.path, field.name)) as attempt:
        call.invoke(modifier, plan)
        touched, value, replace = outcome(plan)
        if touched:
            assign(call, scope, field, value)
        if replace:
            outermost = scope.lineage()[0].by_name[str((*scope.path, field.name)[0])]
            call.replace = (call.replace or frozenset()) | {outermost}
    return attempt.succeeded


def _children(call: Call, scope: Scope, field: Field, added_only: bool, blind: bool) -> bool:
    nested = field.nested
    if nested is None or not nested.having(has_modifiers):
        return True
    value = scope.value[field.name]
    prior = None if scope.prior is None else scope.prior[field.name]
    priors, blind = partners(field, value, prior, by_known_keys=True), blind or pairing_is_unknown(field, value, prior)
    by_content = isinstance(value, list) and not nested.keys
    configs = _configs(field, value, None if scope.config is None else scope.config[field.name])
    results = []

    def each(struct: Struct, at: Any, item: dict[str, Any]) -> Any:
        inner = Scope(struct, item, configs(at), priors.get(at), scope, scope.path_to(field, at))
        results.append(modify(call, inner, added_only, blind))
        if by_content and inner.prior is not None and _is_another_element(inner):
            orphans.append(at)
            return inner.value | {f.name: UNSET for f in struct.fields if _is_inherited(inner, f)}
        return inner.value

    orphans: list[Any] = []
    value = map_objects(field, value, each)
    if orphans:
        value = inherit_field(scope, field, value, None, call.session.nested_attributes)
    scope.value[field.name] = value
    return all(results)


def _is_another_element(scope: Scope) -> bool:
    """Without a key an element is its content, and a modifier may have supplied some of that."""
    decided = (field for field in scope.struct.fields if field.modifiers and field.kind != "computed")
    return not all(equivalent(field, scope.value[field.name], scope.prior[field.name]) for field in decided)


def _is_inherited(scope: Scope, field: Field) -> bool:
    written = field.kind != "computed" and (scope.config is None or scope.config[field.name] is not None)
    return field.computed and not written and not field.modifiers


def _configs(field: Field, value: Any, config: Any) -> Any:
    """A function from a planned position to what the user wrote there."""
    nested = field.nested
    if nested is None or field.kind == "computed":
        return lambda at: None
    # Core holds a plan to the config's positions, except in a set.
    if field.node.type.kind != "set" or not isinstance(value, list) or not isinstance(config, list):
        return lambda at: object_at(config, at)
    wanted = map_objects(field, config, lambda struct, _, item: with_defaults(struct, item))
    written = {at: index for index, at in pair(nested, wanted, value, [NOTHING]).items()}
    return lambda at: object_at(config, written[at]) if at in written else None
