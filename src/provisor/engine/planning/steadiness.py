"""A second chance for hooks that planned an unknown only because a held value reads as one.

Otherwise a modifier that goes by a derived value would plan a change for ever. So the hooks run again, and can
read each held value that the update leaves alone. If they then disturb one of those, they run without it.
"""

from typing import TypeAlias

from provisor.engine.planning.alignment import Aligned, align
from provisor.engine.planning.hooks import run_hooks
from provisor.engine.planning.inheritance import inherit
from provisor.engine.planning.volatility import may_change
from provisor.engine.running.calls import Call
from provisor.schema.defaults import is_written
from provisor.schema.sameness import changed_fields
from provisor.schema.traits import is_supplied, is_unstable
from provisor.values.paths import Path
from provisor.values.unknown import AWAITED, UNKNOWN, Held, Inherited, Kept

Places: TypeAlias = set[Path]


def steadied(call: Call, first: Aligned) -> Aligned:
    """The alignment to go on with, after the hooks have run on `first`."""
    planned = (node.value[f.name] for node, f in first.walk(is_supplied) if not is_written(f, node.config))
    if call.failed or not any(value is AWAITED or value is UNKNOWN for value in planned):
        return first
    before = call.diagnostics, call.replace
    unsteady: Places = set()
    while True:
        root = align(first.struct, first.asked, first.config, first.prior, first.request)
        inherit(root)
        unsteady |= _disturbed(root)
        readable = _remark(root, Held, Kept, apart_from=unsteady)
        if not readable:
            break
        call.diagnostics, call.replace = [], None
        run_hooks(call, root)
        if call.failed:
            break
        _remark(root, Kept, Held, apart_from=set())
        if not (misread := readable & _disturbed(root)):
            return root
        unsteady |= misread
    call.diagnostics, call.replace = before
    return first


def _disturbed(root: Aligned) -> Places:
    assert root.prior is not None
    changed = changed_fields(root.struct, root.value, root.prior)
    return {(*node.path, field.name) for node, field in (may_change(root) if changed else ())}


def _remark(root: Aligned, old: type[Inherited], new: type[Inherited], apart_from: Places) -> Places:
    """Changes the mark on unstable values, and says on which."""
    marked = set()
    for node, field in list(root.walk(is_unstable)):
        value, place = node.value[field.name], (*node.path, field.name)
        if type(value) is old and place not in apart_from:
            node.value[field.name] = remarked = new(value.source)
            remarked.value = value.value
            marked.add(place)
    return marked
