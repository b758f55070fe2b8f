"""Which of the values that a plan has inherited an update may change.

1. A volatile value may change in every update, and a derived one when a source changes or may change.
2. A value that is still owed may be set: one that was never filled, though its type has no None, and one that
   a failed update left unconfirmed.
3. Every other value stays known. What a hook has set stays as the hook left it.
"""

from provisor.engine.compare.changes import path_changed
from provisor.engine.planning.alignment import Aligned
from provisor.schema.expressions import parsed
from provisor.schema.traits import is_computed
from provisor.schema.tree import Field
from provisor.values.paths import field_path
from provisor.values.types import Value
from provisor.values.unknown import UNKNOWN, Held, unmarked


def is_never_filled(field: Field, stored: Value) -> bool:
    return stored is None and not field.nullable and field.read_back


def is_unconfirmed(node: Aligned, field: Field) -> bool:
    unconfirmed = node.request.origins.unconfirmed
    return bool(unconfirmed) and field_path((*node.path, field.name)) in unconfirmed


def disturb(root: Aligned) -> None:
    """Makes unknown what the update that is planned may change."""
    held = []
    for node, field in list(root.walk(is_computed)):
        value = node.value[field.name]
        stored, is_held = unmarked(value), type(value) is Held
        owed = is_never_filled(field, stored) or ((is_held or stored is None) and is_unconfirmed(node, field))
        if owed or (is_held and field.volatile):
            node.value[field.name] = UNKNOWN
        elif is_held:
            held.append((node, field))
    while disturbed := _with_changed_source(held):
        for node, field in disturbed:
            node.value[field.name] = UNKNOWN
        held = [(node, field) for node, field in held if node.value[field.name] is not UNKNOWN]


def _with_changed_source(held: list[tuple[Aligned, Field]]) -> list[tuple[Aligned, Field]]:
    answers: dict[tuple[int, str], bool] = {}  # Many elements may depend on one large value.

    def changed(node: Aligned, source: str) -> bool:
        expression = parsed(source)
        question = (id(expression.start(node)), source)
        if question not in answers:
            answers[question] = path_changed(expression, node)
        return answers[question]

    return [(node, field) for node, field in held if any(changed(node, source) for source in field.derived_from)]
