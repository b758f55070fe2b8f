"""Runs an author's plan hooks: the modifiers, then `modify_plan`.

1. Children run before their parents, and siblings in the order of declaration.
2. An error stops the field's later modifiers, its ancestors' and `modify_plan`, but never its siblings'.
3. What a hook rewrites is aligned again, and the objects that it constructs get their own modifiers.
4. An element without a key is its content. If modifiers decide some of that, it is paired again by what they
   decided, and starts afresh with its new partner.
5. An undecided element replaces if its modifiers would with any partner that it may get, or with none.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from provisor.api.context import Context
from provisor.api.errors import Defer
from provisor.api.modifiers import FieldPlan, Undecided, before_children, outcome
from provisor.engine.compare.changes import path_changed
from provisor.engine.planning.alignment import Aligned, Siblings
from provisor.engine.planning.inheritance import inherit, inherit_field
from provisor.engine.planning.respelling import as_written
from provisor.engine.running.calls import Call
from provisor.schema.defaults import is_written
from provisor.schema.objects import ONLY_READ, dump_field, dump_if_changed
from provisor.schema.traits import has_modifiers, is_supplied
from provisor.schema.tree import Field, map_fields, map_objects
from provisor.values.paths import BadValue
from provisor.values.types import Value
from provisor.values.unknown import AWAITED, UNKNOWN, Unknown, holds_unknown

Pass = Callable[[Call, Aligned], bool]
"""Runs modifiers in one object, and says whether all went well."""


def run_hooks(call: Call, root: Aligned) -> None:
    if _modify(call, root) and hasattr(root.struct.cls, "modify_plan"):
        for field in modify_plan(call, root):
            _children(call, root, field, _modify_built)


def modify_plan(call: Call, root: Aligned) -> list[Field]:
    """Gives the fields that the hook has rewritten."""
    struct, rewritten = root.struct, []
    instance = call.bind(struct, dict(root.value))
    old = None if root.prior is None else call.bind(struct, root.prior)
    call.changed = lambda path: root.prior is None or path_changed(path, root)
    with call.guard(f"{struct.label}.modify_plan", root) as attempt:
        try:
            call.invoke(instance.modify_plan, Context(call, root), old)
        except Defer as deferral:
            call.defer(deferral)
        held = vars(instance)
        for field in struct.fields:
            if field.attr in held and _plan(root, field, lambda: _left_by_hook(root, field, held)):  # noqa: B023
                rewritten.append(field)
    return rewritten if attempt.succeeded else []


def _left_by_hook(root: Aligned, field: Field, held: dict[str, Any]) -> Value:
    was = root.value[field.name]
    if field.attr in held.get(ONLY_READ, ()):
        return dump_if_changed(field, held[field.attr], was)
    return dump_field(field, held[field.attr], was, root.prior and root.prior[field.name])


def _plan(node: Aligned, field: Field, dumped: Callable[[], Value]) -> bool:
    """Plans what a hook has left in a field, and says whether that is anything new."""
    try:
        value = dumped()
    except ValueError as error:
        raise BadValue(f"{field.label} was planned with the wrong type: {error}") from None
    was = node.value[field.name]
    if value is was or (value == was and type(value) is type(was)):
        return False
    if field.nested is not None and node.config is not None and is_written(field, node.config):
        value = as_written(field, value, node.config[field.name])
    if holds_unknown(value) and node.is_final:
        value = _awaited(field, value)
    node.rewrite(field, value)
    inherit_field(node, field)
    return True


def _awaited(field: Field, value: Value) -> Value:
    if value is UNKNOWN and field.supplied:
        return AWAITED
    return map_objects(field, value, lambda struct, _, item: map_fields(struct, item, is_supplied, _awaited))


def _modify(call: Call, node: Aligned) -> bool:
    return all([_modify_field(call, node, field) for field in node.struct.having(has_modifiers)])  # noqa: C419


def _modify_built(call: Call, node: Aligned) -> bool:
    if node.built:
        return _modify(call, node)
    return all([_children(call, node, field, _modify_built) for field in node.struct.having(has_modifiers)])  # noqa: C419


def _modify_field(call: Call, node: Aligned, field: Field) -> bool:
    if node.undecided and field.modifiers and field.supplied and not is_written(field, node.config):
        node.rewrite(field, UNKNOWN)  # What a modifier supplies may depend on what it inherits.
        return True
    downward = [modifier for modifier in field.modifiers if isinstance(modifier, before_children)]
    upward = [modifier for modifier in field.modifiers if modifier not in downward]
    for modifier in downward:
        if _run(call, node, field, modifier) is None:
            return False
    if not _children(call, node, field, _modify):
        return False
    for modifier in upward:
        rewritten = _run(call, node, field, modifier)
        if rewritten is None or (rewritten and not _children(call, node, field, _modify_built)):
            return False
    return True


def _run(call: Call, node: Aligned, field: Field, modifier: Callable[[FieldPlan[Any]], None]) -> bool | None:
    """Whether the modifier rewrote the field, or None if it failed."""
    plan: FieldPlan[Any] = FieldPlan(call, node, field)
    rewritten = False
    with call.guard(f"A modifier of {field.label}", node, (*node.path, field.name)) as attempt, suppress(Undecided):
        call.invoke(modifier, plan)
        rewritten = _plan(node, field, lambda: outcome(plan))
    return rewritten if attempt.succeeded else None


def _decides_content(field: Field) -> bool:
    return bool(field.modifiers) and (field.supplied or field.nested is not None)


def _children(call: Call, node: Aligned, field: Field, visit: Pass) -> bool:
    nested = field.nested
    value = node.value[field.name]
    if nested is None or not nested.having(has_modifiers) or (isinstance(value, Unknown) and value is not UNKNOWN):
        return True
    siblings = node.siblings(field)
    if not all([visit(call, child) for child in list(siblings.objects.values())]):  # noqa: C419
        return False
    _try_possible_partners(call, siblings)
    restarted = siblings.realign() if nested.having(_decides_content) else []
    for child in restarted:
        inherit(child)
    return all([_modify(call, child) for child in restarted])  # noqa: C419


def _try_possible_partners(call: Call, siblings: Siblings) -> None:
    """Of these runs nothing is kept but a request to replace."""
    reported = len(call.diagnostics)
    for node in siblings.unpaired:
        for partner in [*node.possible, None] if node.possible else ():
            if call.replace is None:
                trial = node.restarted(partner)
                inherit(trial)
                _modify(call, trial)
    del call.diagnostics[reported:]
