"""Which edits call for a new remote object.

1. Any edit in a field with `replace` does, if its condition holds. An unknown meets every condition, since the
   second plan may not turn an update into a replacement.
2. A value that the user leaves to the provider is no edit, even when it goes with its object.
3. An object that stands alone is compared with the one that was there, or with nulls.
4. In a map or with keys, an element is compared with its partner, so adding or removing one replaces only if
   its key says so.
5. Without keys, an edited element has no partner. A field's values are then compared as one collection.
6. An undecided element is compared with all that it may turn out to be.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from provisor.engine.compare.matching import maximum_matching
from provisor.engine.compare.pairing import without
from provisor.engine.planning.alignment import Aligned, Siblings
from provisor.schema.defaults import is_written
from provisor.schema.equality import raising_on_unknowns
from provisor.schema.objects import load_field
from provisor.schema.sameness import SAME, same
from provisor.schema.traits import has_replace, is_computed, is_hidden, is_read_only
from provisor.schema.tree import NO_FIELDS, Field, Struct, map_fields, map_objects, objects_in
from provisor.values.types import State, Value, bare
from provisor.values.unknown import UNSET, UnknownError, holds_unknown, unmarked

T = TypeVar("T", Aligned, State)


class Edit(NamedTuple):
    """A difference that has no smaller ones inside it."""

    node: Aligned
    field: Field

    @property
    def new(self) -> Value:
        return unmarked(self.node.value[self.field.name])

    @property
    def old(self) -> Value:
        assert self.node.prior is not None
        return self.node.prior[self.field.name]

    @property
    def is_real(self) -> bool:
        return self.new is not UNSET and not same(self.field, self.new, self.old)


def edits(node: Aligned, field: Field) -> Iterator[Edit]:
    """Every edit in a field."""
    edit = Edit(node, field)
    if not edit.is_real:
        return
    if field.nested is None or None in (edit.new, edit.old) or node.siblings(field).reshaped:
        yield edit
        return
    for child in node.siblings(field).objects.values():
        # Only `equal` can judge such an object, but it needs the hidden values that an import may adopt.
        for inner in child.struct.fields if field.equal is None else child.struct.having(is_hidden):
            yield from edits(child, inner)
    if field.equal is not None and edit.is_real:
        yield edit


def causes(node: Aligned, field: Field) -> Iterator[Edit]:
    """The edits in a field that call for a replacement."""
    if not Edit(node, field).is_real:
        return
    yield from _own_causes(node, field)
    if field.nested is not None and field.nested.having(has_replace):
        yield from _among(node.siblings(field))


def _own_causes(node: Aligned, field: Field) -> Iterator[Edit]:
    if field.replace and _meets_condition(Edit(node, field)):
        yield from edits(node, field)


def _meets_condition(edit: Edit) -> bool:
    field = edit.field
    if not callable(field.replace):
        return True
    # The condition is promised values of the annotated type.
    if not edit.is_real or (edit.node.stand_in and not field.nullable):
        return False
    if field.node.type.kind == "set" and holds_unknown(edit.new):  # Not even its size is known.
        return True
    new = map_objects(field, edit.new, lambda s, _, item: map_fields(s, item, is_computed, lambda _, v: unmarked(v)))
    try:
        before, after = load_field(field, edit.old), load_field(field, new)
        with raising_on_unknowns():
            return (field.nullable or None not in (before, after)) and bool(field.replace(before, after))
    except UnknownError:
        return True


def _within(node: Aligned) -> Iterator[Edit]:
    for field in node.struct.having(has_replace):
        yield from causes(node, field)


def _among(siblings: Siblings) -> Iterator[Edit]:
    for node in siblings.objects.values():
        if node.prior is not None:
            yield from _within(node)
    pool = _Pool(siblings, siblings.struct, siblings.unpaired, siblings.left_over, siblings.nodes, siblings.priors)
    if siblings.alone:
        for node, old in zip_longest(pool.new, pool.old):
            yield from _within(pool.compare(node, old))
    elif siblings.field.node.type.kind == "map":
        yield from _if_undecided(pool)
    elif siblings.struct.keys:
        parts = (part for key in siblings.struct.keys for part in pool.in_field(key))
        yield from [edit for inner, field in parts for edit in _in_values(inner, field)] or _in_whole_keys(pool)
        yield from _if_undecided(pool)
    elif pool.new or pool.old:
        yield from _without_keys(pool)


class _Pool(NamedTuple):
    """Objects of one class, in or below `siblings`, that have no partner."""

    siblings: Siblings
    struct: Struct
    new: list[Aligned]
    old: list[State]
    every_new: list[Aligned]
    every_old: list[State]
    """With those that have a partner. What is judged by these does not depend on how an unknown pairs them."""
    supplied: bool = False
    """Whether some old objects may be left to the provider, or go with an outer one."""

    def compare(self, node: Aligned | None, old: State | None) -> Aligned:
        if node is not None:
            return node.against(old)
        assert old is not None
        return self.siblings.gone(self.struct, old)

    def by_field(self) -> Iterator[tuple["_Pool", Field]]:
        """Each field with `replace` at any depth, with the pool of the objects that hold it."""
        for field in self.struct.having(has_replace):
            yield from self.in_field(field)

    def in_field(self, field: Field) -> Iterator[tuple["_Pool", Field]]:
        if field.replace:
            yield self, field
        if field.nested is not None and field.nested.having(has_replace):
            new = [child for node in self.new for child in node.siblings(field).unpaired]
            every_new = [child for node in self.every_new for child in node.siblings(field).nodes]
            old, every_old = (
                [inner for item in side for inner in objects_in(field, item[field.name])]
                for side in (self.old, self.every_old)
            )
            supplied = self.supplied or (field.computed and not self.is_written_throughout(field))
            yield from _Pool(self.siblings, field.nested, new, old, every_new, every_old, supplied).by_field()

    def is_written_throughout(self, field: Field) -> bool:
        return len(self.every_new) >= len(self.every_old) and all(is_written(field, n.config) for n in self.every_new)


def _key(fields: Iterable[Field], item: Aligned | State) -> Hashable:
    value = item.value if isinstance(item, Aligned) else item
    return tuple(
        SAME.field_key(f, value[f.name], f.nested.all_with(is_read_only) if f.nested else NO_FIELDS) for f in fields
    )


def _distinct(fields: Iterable[Field], items: Iterable[T]) -> list[T]:
    return list({_key(fields, item): item for item in items}.values())


def _in_whole_keys(pool: _Pool) -> Iterator[Edit]:
    """The parts of keys can be combined anew, though each part has the values that it had."""
    parts = [key for key in pool.struct.keys if key.replace is True and not key.computed]
    new, old = ({_key(parts, item) for item in side} for side in (pool.new, pool.old))
    added = (node for node in pool.new if _key(parts, node) not in old)
    removed = (item for item in pool.old if _key(parts, item) not in new)
    for node, item in zip(added, removed, strict=False):
        for part in parts:
            yield from edits(node.against(item), part)


def _if_undecided(pool: _Pool) -> Iterator[Edit]:
    fields = pool.struct.having(has_replace)
    rivals: dict[int, list[Aligned]] = {}
    for node in pool.new:
        rivals.setdefault(id(node.possible), []).append(node)
    for nodes in rivals.values():
        for old in _distinct(fields, nodes[0].possible):
            for node in _distinct(fields, nodes):
                yield from _within(node.against(old))


def _has_condition(field: Field) -> bool:
    return callable(field.replace)


def _without_keys(pool: _Pool) -> Iterator[Edit]:
    """A condition is about one element, so it first follows each that is alone in all that has not changed."""
    struct, pairer, may_shift = pool.struct, pool.siblings.pairer, False
    if conditional := struct.all_with(_has_condition):
        new, old = dict(enumerate(pool.new)), dict(enumerate(pool.old))
        stage = pairer.content_stage(struct, conditional | pairer.unread)
        found, undecided = pairer.resolve(struct, {at: node.value for at, node in new.items()}, old, stage)
        groups = Counter(stage.group_key(struct, item) for item in (*(node.value for node in pool.new), *pool.old))
        found = {at: to for at, to in found.items() if groups[stage.group_key(struct, old[to])] == 2}
        for at, to in found.items():
            yield from _within(new[at].against(old[to]))
        fields = struct.having(_has_condition)
        values = {id(possible): possible for possible in undecided.values()}
        keys = {name: {_key(fields, old[to]) for to in possible} for name, possible in values.items()}
        may_shift = any(keys[id(possible)] != {_key(fields, new[at])} for at, possible in undecided.items())
        pool = pool._replace(new=[*without(new, found).values()], old=[*without(old, found.values()).values()])
    for inner, field in pool.by_field():
        yield from _in_any_pair(inner, field) if may_shift and _has_condition(field) else _in_values(inner, field)


def _in_any_pair(pool: _Pool, field: Field) -> Iterator[Edit]:
    for old in _distinct([field], pool.old):
        for node in _distinct([field], pool.new):
            yield from _own_causes(node.against(old), field)


def _in_values(pool: _Pool, field: Field) -> Iterator[Edit]:
    present = pool._replace(new=[node for node in pool.new if bare(node.value[field.name]) is not None])
    if _has_condition(field):
        yield from _by_condition(present._replace(old=[old for old in pool.old if old[field.name] is not None]), field)
        if field.nullable:  # A null may meet the condition, but is no way around it for the other values.
            yield from _by_condition(pool, field)
        return
    added, removed = _differing(present, field)
    removed.sort(key=lambda old: old[field.name] is None)
    if pool.supplied:
        del removed[len(added) :]
    for node, old in zip_longest(added, removed):
        yield from edits(pool.compare(node, old), field)


def _by_condition(pool: _Pool, field: Field) -> Iterator[Edit]:
    added, removed = _differing(pool, field)
    if not _can_avoid_condition(field, added, removed):
        yield from _in_any_pair(pool._replace(new=added, old=removed), field)


@cache
def _holder_of(field: Field) -> Struct:
    return Struct(field.label, None, [field])


def _differing(pool: _Pool, field: Field) -> tuple[list[Aligned], list[State]]:
    """The objects with a value of `field` that the other side does not have as often."""
    name, holder, pairer = field.name, _holder_of(field), pool.siblings.pairer
    given = [node for node in pool.new if node.value[name] is not UNSET]
    if field.computed or pool.supplied:
        stored = Counter(_key([field], old) for old in pool.every_old)
        written = Counter(_key([field], node) for node in pool.every_new if is_written(field, node.config))
        enough = stored.keys() - (written - stored).keys()
        given = [node for node in given if _key([field], node) not in enough]
    new = {at: {name: node.value[name]} for at, node in enumerate(given) if not holds_unknown(node.value[name])}
    old = {at: {name: item[name]} for at, item in enumerate(pool.old)}
    pairs = pairer.match(holder, new, old, [pairer.content_stage(holder, NO_FIELDS)])
    added, removed = without(dict(enumerate(given)), pairs), without(dict(enumerate(pool.old)), pairs.values())
    return list(added.values()), list(removed.values())


def _can_avoid_condition(field: Field, added: list[Aligned], removed: list[State]) -> bool:
    """Whether the new values can be taken for edits of the old ones of which none meets the condition."""

    def is_safe(node: Aligned, old: State) -> bool:
        return not _meets_condition(Edit(node.against(old), field))

    if all(map(is_safe, added, removed)):
        return True
    safe = {
        _key([field], node): [to for to, old in enumerate(removed) if is_safe(node, old)]
        for node in _distinct([field], added)
    }
    pairs = maximum_matching({at: safe[_key([field], node)] for at, node in enumerate(added)})
    return len(pairs) == min(len(added), len(removed))
