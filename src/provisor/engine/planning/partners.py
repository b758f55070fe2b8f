"""Which prior element each planned element is.

1. Elements pair by their keys, or else by what the user wrote, unreadable values included. So an edited
   element without a key is a new one.
2. Where the stored values are not known to be the user's, one that satisfies what is written will do, and
   what an import could not read is left out.
3. The record of origins only breaks ties between look-alikes.
4. An element is undecided if its partner depends on an unknown: its own, or that of one that might turn out
   to be its look-alike.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from provisor.engine.compare.matching import Candidates, Pairs
from provisor.engine.compare.pairing import Elements, Likeness, Pairer, Stage, grouped, keyed_stage, without
from provisor.engine.compare.satisfaction import SATISFIES, Satisfies
from provisor.engine.planning import fingerprints
from provisor.engine.planning.origins import Origins
from provisor.schema.sameness import SAME, Same
from provisor.schema.traits import is_hidden, is_read_only, is_write_only
from provisor.schema.tree import NO_FIELDS, Collection, Field, Fields, Node, Struct, find_fields, objects_in
from provisor.values.types import Value
from provisor.values.unknown import UNKNOWN, holds_unknown


class Pairing(NamedTuple):
    found: Pairs
    undecided: Candidates
    """The prior elements that each undecided one may turn out to be."""


def may_be_open(field: Field) -> bool:
    """Whether a field that the user leaves out has no value until its element is paired."""
    return field.computed or (field.default is not None and bool(field.modifiers))


def _is_never_null(field: Field) -> bool:
    return field.needs_value and not field.computed


class _WithTheSameObjects(Satisfies):
    """Only an import stores an object that nobody wrote, or leaves out one that somebody did."""

    def holds(self, field: Field, actual: Value, expected: Value) -> bool:
        came_or_went = isinstance(field.node, Struct) and (actual is None) != (expected is None)
        return not came_or_went and super().holds(field, actual, expected)


_WITH_THE_SAME_OBJECTS = _WithTheSameObjects()


class PlanPairer(Pairer):
    """Pairs all that is inside one outermost field, whose stored value is `prior`."""

    def __init__(self, field: Field, prior: Value, origins: Origins) -> None:
        super().__init__()
        self.origins = origins
        looser = SATISFIES if origins.imported else _WITH_THE_SAME_OBJECTS
        self.relations: list[Same] = [SAME] if field.name in origins.written else [SAME, looser]
        self.unread = _unread(field, prior) if origins.imported else NO_FIELDS
        self._pinned = {pin.partition(":")[0] for pin in origins.pins}

    def make_stages(self, element: Node) -> Sequence[Stage]:
        if not isinstance(element, Struct):
            return [Stage([Likeness(relation) for relation in self.relations])]
        if element.keys:
            return [keyed_stage(element, *self.relations)]
        return [self.content_stage(element, self.unread)]

    def immaterial(self, likeness: Likeness) -> Fields:
        return likeness.ignored  # They may be unknown in the first plan, and must not change the second.

    def content_stage(self, struct: Struct, left_out: Fields) -> Stage:
        ignored = left_out | struct.all_with(is_write_only)
        if not all(map(is_read_only, struct.fields)):  # Otherwise only a hook can have given it any content.
            ignored |= struct.all_with(is_read_only)
        likenesses = [Likeness(relation, ignored) for relation in self.relations]
        if self.origins.pins or self.origins.strangers:
            on_record = [one._replace(admits=lambda *both: self._on_record(struct, *both)) for one in likenesses]
            likenesses = [*on_record, *likenesses]
        return Stage(likenesses, struct.all_with(may_be_open))

    def _on_record(self, struct: Struct, asked: Value, stored: Value) -> bool:
        """Whether, for all that the record says, `stored` was last applied as `asked` is written now."""
        if self.origins.strangers and fingerprints.of_element(struct, stored) in self.origins.strangers:
            return False
        content = fingerprints.of_content(struct, stored)
        pin = f"{content}:{fingerprints.of_open_fields(struct, asked)}"
        return content not in self._pinned or pin in self.origins.pins

    def pairing(self, node: Collection, asked: list[Value], prior: list[Value]) -> Pairing:
        """For two whole lists or sets."""
        assert isinstance(node.element, Struct)
        if not holds_unknown(asked):
            return Pairing(self.pairs(node, asked, prior), {})
        return self.resolve(node.element, dict(enumerate(asked)), dict(enumerate(prior)))

    def resolve(self, struct: Struct, asked: Elements, prior: Elements, stage: Stage | None = None) -> Pairing:
        stage = stage or self.stages(struct)[0]
        by_unknowns = grouped(asked, lambda item: unknown_fields(struct, item, stage))
        known = by_unknowns.pop(NO_FIELDS, {})
        if struct.keys:  # No other element can take a key that is known.
            found = self.match(struct, known, prior, [stage])
            return Pairing(found, _undecided(struct, stage, by_unknowns, {}, without(prior, found.values())))
        undecided = _undecided(struct, stage, by_unknowns, known, prior)
        return Pairing(self.match(struct, without(known, undecided), prior, [stage]), undecided)

    def still_fits(self, struct: Struct, planned: Value, partner: Value) -> bool:
        stage = self.stages(struct)[0]
        return not unknown_fields(struct, planned, stage) and self.fits(struct, planned, partner, stage.likenesses[-1])


def _unread(field: Field, prior: Value) -> Fields:
    """The fields inside that an import leaves without a value: those that are hidden, or None in every element."""
    struct = field.nested
    assert struct is not None
    found = (both for item in objects_in(field, prior) for both in find_fields(struct, item, _is_never_null))
    read = {inner for inner, value in found if value is not None}
    return struct.all_with(is_hidden) | (struct.all_with(_is_never_null) - read - set(struct.keys))


def unknown_fields(struct: Struct, element: Value, stage: Stage) -> Fields:
    """The element's own fields in which something that pairing goes by is unknown."""
    if not holds_unknown(element):
        return NO_FIELDS
    ignored = stage.likenesses[-1].ignored

    def matters(field: Field, value: Value) -> bool:
        if field in ignored or not holds_unknown(value):
            return False
        if field.nested is None or value is UNKNOWN:
            return True
        items = [value] if field.node is field.nested else value.values() if isinstance(value, dict) else value
        return any(unknown_fields(field.nested, item, stage) for item in items)

    if element is UNKNOWN:
        return frozenset(struct.fields)
    return frozenset(field for field in struct.fields if matters(field, element[field.name]))


def _undecided(
    struct: Struct, stage: Stage, by_unknowns: dict[Fields, Elements], known: Elements, prior: Elements
) -> Candidates:
    def groups(unknowns: Fields) -> dict[Hashable, list[int]]:
        present = {at: item for at, item in prior.items() if item is not None}
        alike = grouped(present, lambda item: stage.group_key(struct, item, unknowns))
        return {group: list(members) for group, members in alike.items()}

    def key(item: Value, unknowns: Fields) -> Hashable:
        return () if item is UNKNOWN else stage.group_key(struct, item, unknowns)

    undecided: Candidates = {}
    rivals: set[int] = set()
    for unknowns, elements in by_unknowns.items():
        possible, keys = groups(unknowns), {at: key(item, unknowns) for at, item in elements.items()}
        undecided |= {at: possible[group] for at, group in keys.items() if group in possible}
        contested = possible.keys() & keys.values()
        rivals.update(at for at, item in known.items() if contested and key(item, unknowns) in contested)
    if rivals:
        possible, keys = groups(NO_FIELDS), {at: key(known[at], NO_FIELDS) for at in rivals}
        undecided |= {at: possible[group] for at, group in keys.items() if group in possible}
    return undecided
