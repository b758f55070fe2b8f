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
from provisor.values.unknown import UNKNOWN, Held, Inherited, unmarked


def is_never_filled(field: Field, stored: Value) -> bool:
    return stored is None and not field.nullable and field.read_back


def is_left_by_a_failure(node: Aligned, field: Field, stored: Value) -> bool:
    origins = node.request.origins
    paths = origins.unconfirmed | origins.unfilled if stored is None else origins.unconfirmed
    return bool(paths) and field_path((*node.path, field.name)) in paths


def may_change(root: Aligned) -> list[tuple[Aligned, Field]]:
    """What the update that is planned may change."""
    found, held = [], []
    for node, field in list(root.walk(is_computed)):
        value = node.value[field.name]
        stored, is_held = unmarked(value), type(value) is Held
        from_state = isinstance(value, Inherited) or stored is None
        owed = is_never_filled(field, stored) or (from_state and is_left_by_a_failure(node, field, stored))
        if owed or (is_held and field.volatile):
            found.append((node, field))
        elif is_held:
            held.append((node, field))
    # One derived value may be the source of another, so each counts as unknown while the rest are looked at.
    values = [(node, field, node.value[field.name]) for node, field in found + held]
    latest = found
    while held:
        _make_unknown(latest)
        if not (latest := _with_changed_source([(n, f) for n, f in held if n.value[f.name] is not UNKNOWN])):
            break
        found = found + latest
    for node, field, value in values:
        node.value[field.name] = value
    return found


def disturb(root: Aligned) -> None:
    _make_unknown(may_change(root))


def _make_unknown(places: list[tuple[Aligned, Field]]) -> None:
    for node, field in places:
        node.value[field.name] = UNKNOWN


def _with_changed_source(held: list[tuple[Aligned, Field]]) -> list[tuple[Aligned, Field]]:
    answers: dict[tuple[int, str], bool] = {}  # Many elements may depend on one large value.

    def changed(node: Aligned, source: str) -> bool:
        expression = parsed(source)
        question = (id(expression.start(node)), source)
        if question not in answers:
            answers[question] = path_changed(expression, node)
        return answers[question]

    return [(node, field) for node, field in held if any(changed(node, source) for source in field.derived_from)]
