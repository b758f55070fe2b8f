"""Gives objects that a hook built again from Python values the order, the spelling and the gaps of the config."""

from provisor.engine.compare.recognition import AppliedRecognizer
from provisor.engine.planning.alignment import written_part
from provisor.engine.planning.partners import may_be_open
from provisor.schema.objects import Built, spelt_like
from provisor.schema.tree import Collection, Field, Position, Struct, map_objects, object_at
from provisor.values.types import State, Value
from provisor.values.unknown import UNSET


def as_written(field: Field, value: Value, wrote: Value) -> Value:
    if field.nested is None:
        return spelt_like(field, value, wrote)
    if field.node.type.kind == "set" and isinstance(value, list) and isinstance(wrote, list):
        value = _in_written_order(field, value, wrote)

    def each(struct: Struct, at: Position, item: State) -> State:
        config, result = object_at(wrote, at), item.copy()
        if config is None:
            return item
        for inner in struct.fields:
            mine, theirs = item[inner.name], config[inner.name]
            if theirs is not None and mine is not theirs:
                result[inner.name] = as_written(inner, mine, theirs)
            elif theirs is None and type(item) is Built and may_be_open(inner) and mine == inner.default is not None:
                result[inner.name] = UNSET  # Its modifiers have yet to decide it.
        return result

    return map_objects(field, value, each)


def _in_written_order(field: Field, value: list[Value], wrote: list[Value]) -> list[Value]:
    """A set's element has no position but the one that its config has."""
    assert isinstance(field.node, Collection)
    asked = map_objects(field, wrote, lambda struct, _, item: written_part(struct, item))
    pairs = AppliedRecognizer().partners(field.node, asked, value)
    taken = set(pairs.values())
    free = (item for at, item in enumerate(value) if at not in taken)
    placed = [value[pairs[at]] if at in pairs else next(free, None) for at in range(len(wrote))]
    return [item for at, item in enumerate(placed) if at in pairs or item is not None] + list(free)
