"""What a walk can ask of a field. `Struct.having` remembers its answers by these functions."""

from provisor.schema.tree import Field


def is_computed(field: Field) -> bool:
    return field.computed


def is_read_only(field: Field) -> bool:
    return field.kind == "computed"


def is_supplied(field: Field) -> bool:
    return field.supplied


def is_unstable(field: Field) -> bool:
    return field.unstable


def is_write_only(field: Field) -> bool:
    return field.write_only


def is_hidden(field: Field) -> bool:
    """Whether the API never reports the value."""
    return not field.read_back or field.write_only


def has_modifiers(field: Field) -> bool:
    return bool(field.modifiers)


def has_replace(field: Field) -> bool:
    return bool(field.replace)
