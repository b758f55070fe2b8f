"""A second chance for hooks that planned an unknown only because a held value reads as one.

Otherwise a modifier that goes by a derived value would plan a change for ever. So the hooks run again, and can
read each held value that the user's edits leave alone. That outcome stands unless it disturbs one of those.
"""

from provisor.engine.planning.alignment import Aligned, align
from provisor.engine.planning.hooks import run_hooks
from provisor.engine.planning.inheritance import inherit
from provisor.engine.planning.volatility import may_change
from provisor.engine.running.calls import Call
from provisor.schema.sameness import changed_fields
from provisor.schema.traits import is_supplied, is_unstable
from provisor.values.unknown import AWAITED, Held, Inherited, Kept


def steadied(call: Call, first: Aligned) -> Aligned:
    """The alignment to go on with, after the hooks have run on `first`."""
    if call.failed or not any(node.value[field.name] is AWAITED for node, field in first.walk(is_supplied)):
        return first
    root = align(first.struct, first.asked, first.config, first.prior, first.request)
    inherit(root)
    disturbed = _disturbed(root)
    if not _remark(root, Held, Kept, apart_from=disturbed):
        return first
    before = call.diagnostics, call.replace
    call.diagnostics, call.replace = [], None
    run_hooks(call, root)
    read = _remark(root, Kept, Held, apart_from=set())
    if call.failed or read & _disturbed(root):
        call.diagnostics, call.replace = before
        return first
    return root


def _disturbed(root: Aligned) -> set[tuple[int, str]]:
    assert root.prior is not None
    changed = changed_fields(root.struct, root.value, root.prior)
    return {(id(node), field.name) for node, field in (may_change(root) if changed else ())}


def _remark(
    root: Aligned, old: type[Inherited], new: type[Inherited], apart_from: set[tuple[int, str]]
) -> set[tuple[int, str]]:
    """Changes the mark on unstable values, and says on which."""
    marked = set()
    for node, field in list(root.walk(is_unstable)):
        value = node.value[field.name]
        if type(value) is old and (id(node), field.name) not in apart_from:
            node.value[field.name] = remarked = new(value.source)
            remarked.value = value.value
            marked.add((id(node), field.name))
    return marked
