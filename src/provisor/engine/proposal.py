"""The plan before any hook runs: the configuration, its defaults, and what carries over from state."""

from typing import Any

from provisor.engine.equivalence import equivalent
from provisor.engine.pairing import is_supplied, partners
from provisor.schema.checks import is_computed
from provisor.schema.expressions import Scope
from provisor.schema.tree import Field, Scalar, Struct, map_objects, object_at
from provisor.values.types import bare
from provisor.values.unknown import UNKNOWN, UNSET, Held


def _differs_from_config(field: Field) -> bool:
    return is_supplied(field) or field.write_only


def is_unstable(field: Field) -> bool:
    return field.volatile or bool(field.derived_from)


def with_defaults(
    struct: Struct, config: dict[str, Any], unset: Any = UNSET, write_only: bool = False
) -> dict[str, Any]:
    """`config` with its defaults, `unset` for what the provider supplies, and no write-only values."""
    fields = struct.having(_differs_from_config)
    if not fields:
        return config
    result = config.copy()
    for field in fields:
        value = config[field.name]
        if field.write_only and not write_only:
            result[field.name] = None
        # Under ignore_changes, core puts prior computed values into the config.
        elif field.kind == "computed" or bare(value) is None:
            if field.default is not None:
                result[field.name] = field.default
            elif field.computed:
                result[field.name] = unset
        elif field.nested is not None:
            result[field.name] = map_objects(field, value, lambda s, _, item: with_defaults(s, item, unset, write_only))
    return result


def inherit(scope: Scope, beside: dict[str, Any] | None, nested_attributes: bool) -> dict[str, Any]:
    """Fills `scope.value` from its partner `scope.prior`, and respells it like `beside`.

    `beside` is the prior object at the same index or key, which is what core compares with. Without
    `nested_attributes`, core sees a nested attribute as one value that cannot be respelt in part.
    """
    value = scope.value
    result: dict[str, Any] = type(value)(value)
    for field in scope.struct.fields:
        item = value[field.name]
        if item is None:
            continue
        old = None if beside is None else beside[field.name]
        if item is UNSET or field.nested is not None:
            result[field.name] = inherit_field(scope, field, item, old, nested_attributes)
        elif old is not None and item != old and _is_respelt(field, item, old):
            result[field.name] = old
    return result


def _is_respelt(field: Field, value: Any, old: Any) -> bool:
    # Anything larger may have been partly unknown in the first plan, which then binds the second.
    whole = isinstance(field.node, Scalar) and field.node.type.kind != "dynamic" and value is not UNKNOWN
    return whole and equivalent(field, value, old)


def inherit_field(scope: Scope, field: Field, value: Any, beside: Any, nested_attributes: bool) -> Any:
    prior = None if scope.prior is None else scope.prior[field.name]
    if value is UNSET:
        return value if scope.prior is None else _kept(scope, field, prior)
    nested = field.nested
    if nested is None:
        return value
    if field.node.type.kind == "set" or not (nested_attributes or field.kind == "block") or value == beside:
        beside = None
    paired = partners(field, value, prior) if nested.having(is_computed) else {}
    if not paired and beside is None:
        return value

    def each(struct: Struct, at: Any, item: dict[str, Any]) -> dict[str, Any]:
        inner = Scope(struct, item, None, paired.get(at), scope)
        return inherit(inner, object_at(beside, at), nested_attributes)

    return map_objects(field, value, each)


def _kept(scope: Scope, field: Field, prior: Any) -> Any:
    nested = field.nested
    if nested is not None and nested.having(is_unstable):

        def each(struct: Struct, at: Any, item: dict[str, Any]) -> dict[str, Any]:
            inner = Scope(struct, item, None, item, scope)
            return item | {f.name: _kept(inner, f, item[f.name]) for f in struct.having(is_unstable)}

        prior = map_objects(field, prior, each)
    return Held(prior, scope) if is_unstable(field) else prior
