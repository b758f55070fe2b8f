"""A configuration with what the user left out filled in."""

from collections.abc import Callable

from provisor.schema.traits import is_supplied
from provisor.schema.tree import Field, Struct, map_objects
from provisor.values.types import State, Value, bare
from provisor.values.unknown import UNSET


def is_written(field: Field, config: State | None) -> bool:
    """Under ignore_changes, core puts prior computed values into the config. Nobody wrote those."""
    return config is not None and field.kind != "computed" and bare(config[field.name]) is not None


def filled(struct: Struct, config: State, choose: Callable[[Field], Value]) -> State:
    """`config` with `choose(field)` for each value that the provider supplies, at any depth."""
    fields = struct.having(is_supplied)
    if not fields:
        return config
    result = config.copy()
    for field in fields:
        if field.supplied and not is_written(field, config):
            result[field.name] = choose(field)
        elif field.nested is not None:
            result[field.name] = map_objects(field, config[field.name], lambda s, _, item: filled(s, item, choose))
    return result


def with_defaults(struct: Struct, config: State) -> State:
    """`config` with its defaults, and its computed values unset."""
    return filled(struct, config, lambda field: UNSET if field.default is None else field.default)
