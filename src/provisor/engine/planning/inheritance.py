"""What a plan takes from state.

1. A value that the provider supplied comes from the object's own partner, null included. Without a partner it
   stays unset.
2. A value that is the Same as the prior one at its position takes that spelling, where core allows it and the
   second plan is sure to do likewise.
3. The pass can run again on what a hook has rewritten: what was inherited then follows the new partner.
"""

from provisor.engine.planning.alignment import Aligned
from provisor.schema.defaults import is_written
from provisor.schema.sameness import same
from provisor.schema.traits import is_computed, is_supplied, is_unstable
from provisor.schema.tree import Field, Scalar, map_fields, map_objects
from provisor.values.types import State, Value
from provisor.values.unknown import UNKNOWN, UNSET, Held, Inherited, Kept, unmarked


def inherit(node: Aligned) -> None:
    for field in node.struct.fields:
        if node.value[field.name] is not None:
            inherit_field(node, field)


def inherit_field(node: Aligned, field: Field) -> None:
    value = node.value[field.name]
    if value is UNSET and field.default is not None:
        value = node.value[field.name] = field.default
    if value is UNSET or isinstance(value, Inherited):
        value = _from_partner(node, field, value)
        inside = field.nested is not None and isinstance(value, Inherited) and field.nested.having(is_unstable)
    else:
        beside = None if node.beside is None else node.beside[field.name]
        differs = node.beside is not None and value != beside
        if differs and _may_be_respelt(node, field, value, beside) and same(field, value, beside):
            node.value[field.name] = beside
            return
        inside = field.nested is not None and (differs or field.nested.having(is_supplied))
    for child in node.siblings(field).objects.values() if inside else ():
        inherit(child)


def _from_partner(node: Aligned, field: Field, value: Value) -> Value:
    if node.prior is None:
        value = UNSET
    elif value is UNSET or value.source is not node.prior[field.name]:
        value = (Held if field.unstable else Kept)(node.prior[field.name])
        if field.nested is not None and field.nested.having(is_unstable):
            value.value = map_objects(
                field, value.source, lambda struct, _, item: map_fields(struct, item, is_unstable, lambda *_: UNSET)
            )
    node.value[field.name] = value
    return value


def _may_be_respelt(node: Aligned, field: Field, value: Value, beside: Value) -> bool:
    if field.default is not None and not is_written(field, node.config):
        return field.nested is None or not field.nested.having(is_computed)
    # Anything larger than a scalar may have been partly unknown in the first plan, which then binds the second.
    whole = isinstance(field.node, Scalar) and field.node.type.kind != "dynamic"
    return whole and value is not UNKNOWN and beside is not None


def planned_state(root: Aligned) -> State:
    """The plan as core gets it, without the marks on what is inherited."""
    return map_fields(root.struct, root.value, is_computed, lambda _, value: unmarked(value))
