"""Whether the edits that call for a replacement get one. These do not:

1. A value that a hook supplies where state has none. The field is newer than the object.
2. A difference that an API does not show, such as null against empty, from a stored value that is not known to
   be the user's. It goes to `update`, if there is one.
3. A hidden value that only differs because drift has taken its element away, or added one.
4. A value that the import in this plan could not read. It is *adopted*: taken as already stored, so that no
   handler sees it change.
"""

from typing import NamedTuple

from provisor.engine.compare.recognition import satisfies
from provisor.engine.compare.satisfaction import SATISFIES
from provisor.engine.planning import fingerprints
from provisor.engine.planning.alignment import Aligned
from provisor.engine.planning.origins import ADOPTING
from provisor.engine.planning.replacement import Edit, causes, edits
from provisor.schema.defaults import is_written
from provisor.schema.sameness import same
from provisor.schema.traits import has_replace, is_hidden
from provisor.schema.tree import Field, Struct, map_fields
from provisor.values.types import Value
from provisor.values.unknown import AWAITED, UNKNOWN, holds_unknown, known_part


class Verdict(NamedTuple):
    forcing: list[Field]
    """The outermost fields that replace the object."""
    adopted: list[Edit]
    tolerated: list[Edit]
    """The edits of rule 2."""
    unread: list[Edit]
    """Edits that replace, of values that an earlier import could not read."""


def judge(root: Aligned, updatable: bool) -> Verdict:
    """Writes what it adopts into `root.prior`."""
    verdict, origins = Verdict([], [], [], []), root.request.origins
    for field in root.struct.having(has_replace) if updatable else root.struct.fields:
        for edit in causes(root, field) if updatable else edits(root, field):
            if _is_newly_supplied(edit) or _undoes_drift(edit):
                continue
            unread = _is_imported(edit) and _is_unread(edit.node, edit.field)
            if unread and origins.imported == ADOPTING:
                _adopt(edit.node, edit.field, known_part(edit.new))
                verdict.adopted.append(edit)
            elif _is_tolerated(edit):
                verdict.tolerated.append(edit)
            else:
                verdict.forcing.append(field)
                if unread:
                    verdict.unread.append(edit)
                break
    return verdict


def _is_newly_supplied(edit: Edit) -> bool:
    return edit.field.computed and edit.old is None and not is_written(edit.field, edit.node.config)


def _undoes_drift(edit: Edit) -> bool:
    unsure = edit.node.request.origins.unsure
    if not unsure or (edit.old is not None and not same(edit.field, edit.old, edit.field.default)):
        return False
    if fingerprints.of_value(edit.field, edit.old if edit.new is None else edit.new) not in unsure:
        return False
    address = _address(edit.node)
    return address is None or address in unsure


def _address(node: Aligned) -> str | None:
    if node.parent is None or node.among is None:
        return ""
    outer = _address(node.parent)
    if outer is None or node.prior is None or node.stand_in:
        return None
    return fingerprints.of_address(outer, node.among.field, node.path[-1], node.prior)


def _is_users(node: Aligned, field: Field) -> bool:
    if node.parent is None or node.among is None:
        return field.name in node.request.origins.written
    return not field.computed and _is_users(node.parent, node.among.field)


def _is_tolerated(edit: Edit) -> bool:
    parent, among = edit.node.parent, edit.node.among
    comes_or_goes = edit.node.stand_in and among is not None and among.alone
    if comes_or_goes and parent and among and parent.prior is not None and _is_tolerated(Edit(parent, among.field)):
        return True
    if _is_users(edit.node, edit.field) or edit.new is AWAITED or holds_unknown(edit.new):
        return False
    # Only an import stores an empty object that nobody wrote.
    if isinstance(edit.field.node, Struct) and (edit.old is None or (edit.new is None and not _is_imported(edit))):
        return False
    return satisfies(edit.field, edit.old, edit.new)


def _is_imported(edit: Edit) -> bool:
    return bool(edit.node.request.origins.imported)


def _is_unread(node: Aligned, field: Field) -> bool:
    if node.prior is not None and not node.stand_in:
        stored, planned = node.prior[field.name], node.value[field.name]
        missing = stored is None and (field.needs_value or _would_not_show(field, planned))
        if missing or not field.read_back:
            return True
    if node.parent is None or node.among is None:
        return field.name in node.request.origins.unread
    return _is_unread(node.parent, node.among.field)


def _would_not_show(field: Field, planned: Value) -> bool:
    """Whether an API that had this object would report none."""
    struct = field.nested
    if struct is None or field.node is not struct:
        return False
    value = planned if isinstance(planned, dict) else dict.fromkeys(struct.by_name, UNKNOWN)
    shown = map_fields(struct, value, is_hidden, lambda *_: None)
    return not holds_unknown(shown) and SATISFIES.holds(field, None, known_part(shown))


def _adopt(node: Aligned, field: Field, value: Value) -> None:
    """An object that the import did not get at all is made up of what is adopted in it."""
    assert node.prior is not None
    node.prior[field.name] = value
    parent, among = node.parent, node.among
    if not node.stand_in or parent is None or parent.prior is None or among is None or among.priors:
        return
    made_up = among.adopted.setdefault(node.path, node.prior)
    made_up[field.name] = value
    if among.alone:
        _adopt(parent, among.field, made_up)
    elif not parent.prior[among.field.name]:
        _adopt(parent, among.field, [made_up])
    elif made_up is node.prior:
        parent.prior[among.field.name].append(made_up)
