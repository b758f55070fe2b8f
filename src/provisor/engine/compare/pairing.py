"""Which element of one collection is which element of another.

An element *fits* another when they agree wherever neither is open. A `Pairer` tries its stages in turn,
each on what the ones before have left. Within a stage:

1. Elements are split into *groups* of look-alikes, by a key that leaves out all that may be open. No group
   affects another, so an unknown in one cannot change the outcome in the next.
2. In the first stage, a group in which everything can be paired has not changed, and is paired, in order if
   that fits.
3. Otherwise the most fully given elements choose first, and only where there is no real choice: elements that
   are alike in everything are interchangeable, and any other doubt is no match.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from provisor.engine.compare.matching import Candidates, Pairs, maximum_matching
from provisor.schema.sameness import Same
from provisor.schema.tree import NO_FIELDS, Collection, Field, Fields, Node, Scalar, Struct, objects_in
from provisor.values.types import Value
from provisor.values.unknown import UNSET, Unknown, is_open

K = TypeVar("K", bound=Hashable)
Elements: TypeAlias = dict[int, Value]
"""Some of a collection's elements, by their indexes."""


class Likeness(NamedTuple):
    """One way in which two elements may fit. `admits` can rule out a wanted and an available one that do."""

    relation: Same
    ignored: Fields = NO_FIELDS
    admits: Callable[[Value, Value], bool] | None = None


class Stage(NamedTuple):
    likenesses: Sequence[Likeness]
    """The strictest first. Whatever fits by one must fit by the last."""
    may_be_open: Fields = NO_FIELDS
    """Left out of the groups' key even where every element gives them."""

    def group_key(self, element: Node, value: Value, open_: Fields = NO_FIELDS) -> Hashable:
        loosest = self.likenesses[-1]
        return loosest.relation.key(element, value, loosest.ignored | self.may_be_open | open_)


def keyed_stage(struct: Struct, *relations: Same) -> Stage:
    others = frozenset(struct.fields).difference(struct.keys)
    return Stage([Likeness(relation, others) for relation in relations])


def open_fields(element: Node, value: Value) -> Fields:
    """The fields, at any depth, that are open somewhere in `value`."""
    if not isinstance(element, Struct) or not isinstance(value, dict):
        return NO_FIELDS
    found = NO_FIELDS
    for field in element.fields:
        item = value[field.name]
        if is_open(item):
            found |= {field}
        elif field.nested is not None:
            found = found.union(*[open_fields(field.nested, inner) for inner in objects_in(field, item)])
    return found


class _AsGiven(Same):
    """Tells apart elements by what is given in them, whatever they have inherited so far."""

    def field_key(self, field: Field, value: Value, ignored: Fields = NO_FIELDS) -> Hashable:
        return UNSET if is_open(value) else super().field_key(field, value, ignored)


_AS_GIVEN = _AsGiven()


def grouped(elements: Elements, key: Callable[[Value], K]) -> dict[K, Elements]:
    groups: dict[K, Elements] = {}
    for at, item in elements.items():
        groups.setdefault(key(item), {})[at] = item
    return groups


def without(elements: Elements, indexes: Iterable[int]) -> Elements:
    gone = set(indexes)
    return {at: item for at, item in elements.items() if at not in gone}


class Pairer:
    """Pairs the collections of one request, each once. A subclass says by which stages."""

    def __init__(self) -> None:
        self._stages: dict[Node, Sequence[Stage]] = {}
        self._paired: dict[tuple[int, int], tuple[Pairs, Value, Value]] = {}

    def make_stages(self, element: Node) -> Sequence[Stage]:
        raise NotImplementedError

    def immaterial(self, likeness: Likeness) -> Fields:
        """The fields in which two wanted elements may differ and still be interchangeable."""
        return NO_FIELDS

    def stages(self, element: Node) -> Sequence[Stage]:
        if element not in self._stages:
            self._stages[element] = self.make_stages(element)
        return self._stages[element]

    def pairs(self, node: Collection, wanted: list[Value], available: list[Value]) -> Pairs:
        """The pairs of two whole lists or sets."""
        question = id(wanted), id(available)
        if question not in self._paired:
            # The lists are kept with the answer, so that no other list can get their ids.
            self._paired[question] = self._pair(node, wanted, available), wanted, available
        return self._paired[question][0]

    def _pair(self, node: Collection, wanted: list[Value], available: list[Value]) -> Pairs:
        stages = self.stages(node.element)
        strictest = stages[0].likenesses[0]
        if wanted is available or (
            node.kind == "list"
            and len(wanted) == len(available)
            and all(self._admitted(node.element, *both, strictest) for both in zip(wanted, available, strict=True))
        ):
            return {at: at for at in range(len(wanted))}
        return self.match(node.element, dict(enumerate(wanted)), dict(enumerate(available)), stages)

    def match(self, element: Node, wanted: Elements, available: Elements, stages: Sequence[Stage]) -> Pairs:
        pairs: Pairs = {}
        for stage in stages:
            wanted, available = without(wanted, pairs), without(available, pairs.values())
            for seeking, free in self._groups(element, wanted, available, stage):
                unchanged = stage is stages[0] and self._whole(element, seeking, free, stage)
                pairs |= unchanged or self._certain(element, seeking, free, stage)
        return pairs

    def _groups(
        self, element: Node, wanted: Elements, available: Elements, stage: Stage
    ) -> Iterator[tuple[Elements, Elements]]:
        if not wanted or not available:
            return
        open_ = NO_FIELDS.union(*[open_fields(element, item) for item in (*wanted.values(), *available.values())])
        seeking, free = (
            grouped(side, lambda item: stage.group_key(element, item, open_)) for side in (wanted, available)
        )
        yield from ((group, free[key]) for key, group in seeking.items() if key in free)

    def _whole(self, element: Node, wanted: Elements, available: Elements, stage: Stage) -> Pairs:
        """Pairs for every element on both sides, or none."""
        for likeness in stage.likenesses if len(wanted) == len(available) else ():
            in_order = dict(zip(wanted, available, strict=True))
            if all(self._admitted(element, wanted[at], available[to], likeness) for at, to in in_order.items()):
                return in_order
            if len(wanted) > 1:
                cohorts = sorted(self._cohorts(element, wanted, available, likeness), key=lambda both: len(both[1]))
                candidates: Candidates = {at: options for members, options in cohorts for at in members}
                if len(pairs := maximum_matching(candidates)) == len(wanted):
                    return pairs
        return {}

    def _certain(self, element: Node, wanted: Elements, available: Elements, stage: Stage) -> Pairs:
        pairs: Pairs = {}
        tiers = grouped(wanted, lambda item: _breadth(open_fields(element, item) - stage.likenesses[-1].ignored))
        for breadth in sorted(tiers):
            seeking = tiers[breadth]
            for likeness in stage.likenesses:
                while seeking and (found := self._uncontested(element, seeking, available, likeness)):
                    pairs |= found
                    seeking, available = without(seeking, found), without(available, found.values())
        return pairs

    def _uncontested(self, element: Node, wanted: Elements, available: Elements, likeness: Likeness) -> Pairs:
        def alike(items: Iterable[Value], ignored: Fields) -> bool:
            return len({_AS_GIVEN.key(element, item, ignored) for item in items}) == 1

        claims = [
            (members, options)
            for members, options in self._cohorts(element, wanted, available, likeness)
            if len(options) <= len(members) or alike(map(available.get, options), likeness.ignored)
        ]
        claimants = Counter(option for _, options in claims for option in options)
        return {
            at: option
            for members, options in claims
            if all(claimants[option] == 1 for option in options) and alike(members.values(), self.immaterial(likeness))
            for at, option in zip(members, options, strict=False)
        }

    def _cohorts(
        self, element: Node, wanted: Elements, available: Elements, likeness: Likeness
    ) -> Iterator[tuple[Elements, list[int]]]:
        """The wanted elements that `likeness` cannot tell apart, with the indexes of those that fit them."""
        relation, ignored = likeness.relation, likeness.ignored
        gaps = ignored.union(*[open_fields(element, item) for item in available.values()])
        indexes: dict[Fields, dict[Hashable, Elements]] = {}
        for members in grouped(wanted, lambda item: _AS_GIVEN.key(element, item, ignored)).values():
            first = next(iter(members.values()))
            mask = gaps | open_fields(element, first)
            if mask not in indexes:
                indexes[mask] = grouped(available, lambda item, mask=mask: relation.key(element, item, mask))  # type: ignore[misc]
            near = indexes[mask].get(relation.key(element, first, mask), {})
            yield members, [at for at, item in near.items() if self._admitted(element, first, item, likeness)]

    def _admitted(self, element: Node, wanted: Value, other: Value, likeness: Likeness) -> bool:
        fits = self.fits(element, wanted, other, likeness)
        return fits and (likeness.admits is None or wanted is None or likeness.admits(wanted, other))

    def fits(self, node: Node, wanted: Value, other: Value, likeness: Likeness) -> bool:
        if wanted is other or isinstance(wanted, Unknown) or isinstance(other, Unknown):
            return True
        if wanted is None or other is None:
            return False
        if isinstance(node, Scalar):
            return likeness.relation.scalar_holds(node, other, wanted)
        if isinstance(node, Struct):
            return all(self.field_fits(f, wanted[f.name], other[f.name], likeness) for f in node.fields)
        if len(wanted) != len(other):
            return False
        if not isinstance(node, Collection):
            return all(self.fits(*parts, likeness) for parts in zip(node.items, wanted, other, strict=True))
        if node.kind == "map":
            return all(key in other and self.fits(node.element, wanted[key], other[key], likeness) for key in wanted)
        if node.literal and Unknown not in map(type, wanted):
            return likeness.relation.key(node, wanted) == likeness.relation.key(node, other)
        pairs = {at: at for at in range(len(wanted))} if node.ordered else self.pairs(node, wanted, other)
        return len(pairs) == len(wanted) and all(
            self.fits(node.element, wanted[at], other[to], likeness) for at, to in pairs.items()
        )

    def field_fits(self, field: Field, wanted: Value, other: Value, likeness: Likeness) -> bool:
        if wanted is other or field in likeness.ignored or field.inert or is_open(wanted) or is_open(other):
            return True
        if wanted is None or other is None or field.equal is not None or isinstance(field.node, Scalar):
            return likeness.relation.holds(field, other, wanted)
        return self.fits(field.node, wanted, other, likeness)


def _breadth(fields: Fields) -> int:
    return sum(1 + len(field.nested.descendants if field.nested else ()) for field in fields)
