"""Which volatile and derived values a real change makes unknown."""

from collections.abc import Iterator
from typing import Any

from provisor.engine.equivalence import path_changed
from provisor.engine.proposal import is_unstable
from provisor.schema.expressions import Expression, Scope
from provisor.schema.tree import Field, Struct, map_objects, objects_in
from provisor.values.unknown import UNKNOWN, Held


def release(struct: Struct, planned: dict[str, Any], real_change: bool, stale: bool) -> None:
    """Turns each held value in `planned` into an unknown, or back into its prior value."""
    held = list(_held(Scope(struct, planned)))
    for scope, field in held if stale else ():
        scope.value[field.name] = UNKNOWN
    while real_change and (disturbed := _disturbed(held)):
        for scope, field in disturbed:
            scope.value[field.name] = UNKNOWN
    for scope, field in held:
        value = scope.value[field.name]
        if type(value) is Held:
            scope.value[field.name] = value.prior


def reopen(struct: Struct, planned: dict[str, Any]) -> dict[str, Any]:
    """Makes unknown again what a partly saved update never got to set."""

    def value(field: Field) -> Any:
        if planned[field.name] is None and field.computed and not field.nullable:
            return UNKNOWN
        return map_objects(field, planned[field.name], lambda inner, _, item: reopen(inner, item))

    return {field.name: value(field) for field in struct.fields}


def _held(scope: Scope) -> Iterator[tuple[Scope, Field]]:
    for field in scope.struct.having(is_unstable):
        value = scope.value[field.name]
        if type(value) is Held:
            yield scope, field
            value = value.prior
        if field.nested is not None:
            for item in objects_in(field, value):
                yield from _held(Scope(field.nested, item, parent=scope))


def _disturbed(held: list[tuple[Scope, Field]]) -> list[tuple[Scope, Field]]:
    answers: dict[tuple[int, Expression], bool] = {}  # Many elements may depend on one large value.

    def changed(source: Expression, scope: Scope, origin: Scope) -> bool:
        question = (id(source.start(scope)), source)
        if question not in answers:
            answers[question] = path_changed(source, scope, origin)
        return answers[question]

    return [
        (scope, field)
        for scope, field in held
        if type(value := scope.value[field.name]) is Held
        and (field.volatile or any(changed(source, scope, value.origin) for source in field.derived_from))
    ]
