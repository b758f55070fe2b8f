"""The alignment: one tree for a request, of each planned object with its counterparts.

1. A node owns its planned value, and that is linked into its parent's. A pass assigns in place, and the root
   shows the result.
2. A field's objects get their nodes and their partners when a pass first asks for them, and keep them until
   a hook rewrites that field.
3. An object is at the same position in the plan as in the config. Its partner may be anywhere in the prior.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from provisor.engine.planning.origins import ADOPTING, Origins
from provisor.engine.planning.partners import Pairing, PlanPairer, may_be_open
from provisor.schema.defaults import filled, is_written
from provisor.schema.expressions import Scope
from provisor.schema.objects import Built
from provisor.schema.traits import is_write_only
from provisor.schema.tree import Collection, Field, Position, Struct, Trait, map_fields, object_at, positions
from provisor.values.paths import Path
from provisor.values.types import State, Value
from provisor.values.unknown import UNKNOWN, UNSET, Inherited, holds_unknown, known_part, unmarked


class Request(NamedTuple):
    origins: Origins
    nested_attributes: bool = True
    """Whether core looks inside a nested attribute. In protocol 5 it sees one value."""


def asked_for(struct: Struct, config: State) -> State:
    """The config as a plan starts: with its defaults, open where the provider decides, and nothing write-only."""
    return _storable_part(struct, filled(struct, config, lambda field: UNSET if may_be_open(field) else field.default))


def written_part(struct: Struct, config: State) -> State:
    """The config as any plan of it must be: open wherever a hook may have planned anything."""
    return _storable_part(struct, filled(struct, config, lambda field: UNSET))


def _storable_part(struct: Struct, value: State) -> State:
    return map_fields(struct, value, is_write_only, lambda *_: None)


def align(struct: Struct, asked: State, config: State | None, prior: State | None, request: Request) -> Aligned:
    if request.origins.imported == ADOPTING:
        prior = known_part(prior)  # Adoption writes into a copy.
    root = Aligned(struct, asked, config, prior, request)
    root.beside = prior
    return root


class Aligned(Scope):
    """One planned object. `prior` is its partner, and None if it has none or is `undecided`."""

    parent: Aligned | None
    among: Siblings | None = None
    beside: State | None = None
    """The prior object at the same position, with which core compares it."""
    possible: list[State] = []
    """What its partner may turn out to be."""
    stand_in = False
    """Whether its value or its prior is no real object, but stands for one that comes or goes."""

    def __init__(
        self, struct: Struct, asked: State, config: State | None, prior: State | None, request: Request
    ) -> None:
        super().__init__(struct, dict(asked), config, prior)
        self.asked, self.request = asked, request
        self._siblings: dict[Field, Siblings] = {}

    @property
    def built(self) -> bool:
        """Whether a hook has just constructed it."""
        return type(self.asked) is Built

    @cached_property
    def is_final(self) -> bool:
        """Whether the whole config is known, so that a second plan would get the same."""
        return not holds_unknown(self.config) if self.parent is None else self.parent.is_final

    def siblings(self, field: Field) -> Siblings:
        if field not in self._siblings:
            self._siblings[field] = Siblings(self, field)
        return self._siblings[field]

    def rewrite(self, field: Field, value: Value) -> None:
        self.value[field.name] = value
        self._siblings.pop(field, None)

    def walk(self, trait: Trait) -> Iterator[tuple[Aligned, Field]]:
        """Each field that has `trait`, at any depth and outermost first, with its object."""
        for field in self.struct.having(trait):
            if trait(field):
                yield self, field
            if field.nested is not None and field.nested.having(trait):
                for child in self.siblings(field).objects.values():
                    yield from child.walk(trait)

    def restarted(self, partner: State | None) -> Aligned:
        """A node for this object as it was asked for, apart from the tree."""
        trial = Aligned(self.struct, self.asked, self.config, partner, self.request)
        trial.parent, trial.among, trial.path = self.parent, self.among, self.path
        return trial

    def against(self, old: State | None) -> Aligned:
        """A node that compares this object with one that is not its partner, or with none."""
        trial = self.restarted(self.struct.empty() if old is None else old)
        trial.value, trial.stand_in = dict(self.value), old is None
        return trial


_Placed: TypeAlias = tuple[dict[Position, Position], dict[Position, Sequence[Position]]]
"""The position of each object's partner, and those of each undecided one's possible partners."""


def _placed(pairing: Pairing) -> _Placed:
    return {at: to for at, to in pairing.found.items()}, {at: to for at, to in pairing.undecided.items()}  # noqa: C416


class Siblings:
    """The objects in one nested field of `owner`."""

    def __init__(self, owner: Aligned, field: Field) -> None:
        assert field.nested is not None
        self.owner, self.field, self.struct = owner, field, field.nested
        prior = None if owner.prior is None else owner.prior[field.name]
        self.pairer: PlanPairer = owner.among.pairer if owner.among else PlanPairer(field, prior, owner.request.origins)
        given = owner.value[field.name]
        asked = unmarked(given)
        self._prior, self._asked = self._by_position(prior), self._by_position(asked)
        self._config = owner.config[field.name] if owner.config and is_written(field, owner.config) else None
        self._beside = self._comparable(given)
        self._found, undecided = self._pairing(asked, prior)

        self.objects: dict[Position, Aligned] = {}
        self.unknown: list[Aligned] = []
        """Stand-ins for what is wholly unknown: an element, or the field's whole value."""
        self.adopted: dict[Path, State] = {}
        """What adoption has made up for objects that an import did not get."""
        self._lists: dict[int, list[State]] = {}
        self._container: Value = None if self.alone or not isinstance(asked, list | dict) else asked.copy()
        if self._container is not None:
            self._link(self._container)
        for at, item in self._asked.items():
            if item is not None:
                self._add(at, item, undecided.get(at))

    @property
    def alone(self) -> bool:
        return self.field.node is self.struct

    def _by_position(self, value: Value) -> dict[Position, Value]:
        if value is None or value is UNSET:
            return {}
        return {None: value} if self.alone or value is UNKNOWN else dict(positions(value))

    def _comparable(self, given: Value) -> Value:
        """The prior value, where core compares the objects inside with those at the same positions."""
        owner, field = self.owner, self.field
        opaque = field.node.type.kind == "set" or not (owner.request.nested_attributes or field.kind == "block")
        return None if opaque or owner.beside is None or isinstance(given, Inherited) else owner.beside[field.name]

    def _pairing(self, asked: Value, prior: Value) -> _Placed:
        present = [at for at, item in self._prior.items() if item is not None]
        if not self._asked or not self._prior:
            return {}, {}
        if asked is UNKNOWN:
            return {}, {None: present}
        if isinstance(asked, list):
            assert isinstance(self.field.node, Collection)
            return _placed(self.pairer.pairing(self.field.node, asked, prior))
        if self.alone and self.struct.keys:
            found, undecided = self.pairer.resolve(self.struct, {0: asked}, {0: prior})
            return {None: None} if found else {}, {None: [None]} if undecided else {}
        both = [at for at in present if self._asked.get(at) is not None]
        unknown: dict[Position, Sequence[Position]] = {at: [at] for at in both if self._asked[at] is UNKNOWN}
        return {at: at for at in both if at not in unknown}, unknown

    def _link(self, value: Value) -> None:
        given = self.owner.value[self.field.name]
        if isinstance(given, Inherited):
            given.value = value
        else:
            self.owner.value[self.field.name] = value

    def _node(self, at: Position, asked: State, config: State | None, prior: State | None) -> Aligned:
        node = Aligned(self.struct, asked, config, prior, self.owner.request)
        node.parent, node.among, node.path = self.owner, self, self.owner.path_to(self.field, at)
        return node

    def _add(self, at: Position, item: Value, possible: Sequence[Position] | None) -> None:
        asked = dict.fromkeys(self.struct.by_name, UNKNOWN) if item is UNKNOWN else item
        partner = self._prior[self._found[at]] if at in self._found else None
        config = asked if item is UNKNOWN else object_at(self._config, at)
        node = self._node(at, asked, config, partner)
        node.undecided = self.owner.undecided or bool(possible)
        if possible:
            if id(possible) not in self._lists:  # Many elements may have the same ones.
                self._lists[id(possible)] = [self._prior[old] for old in possible]
            node.possible = self._lists[id(possible)]
        if item is UNKNOWN:
            self.unknown.append(node)
            return
        self.objects[at], node.beside = node, object_at(self._beside, at)
        if self._container is None:
            self._link(node.value)
        else:
            self._container[at] = node.value

    @property
    def priors(self) -> list[State]:
        return [item for item in self._prior.values() if item is not None]

    @property
    def nodes(self) -> list[Aligned]:
        return [*self.objects.values(), *self.unknown]

    @property
    def unpaired(self) -> list[Aligned]:
        return [node for node in self.objects.values() if node.prior is None] + self.unknown

    @property
    def left_over(self) -> list[State]:
        """The prior objects that are nobody's partner."""
        taken = set(self._found.values())
        return [item for at, item in self._prior.items() if at not in taken and item is not None]

    @property
    def reshaped(self) -> bool:
        """Whether the value differs other than inside its objects: by one that came, went or moved."""
        ordered = isinstance(self.field.node, Collection) and self.field.node.ordered
        moved = ordered and any(at != old for at, old in self._found.items())
        same_places = self._asked.keys() == self._prior.keys()
        return moved or not same_places or bool(self.unpaired or self.left_over)

    def gone(self, struct: Struct, old: State) -> Aligned:
        """A stand-in for `old`, an object in or below this field, that the plan no longer has."""
        node = self._node(None, {}, None, old)
        node.struct, node.stand_in = struct, True
        node.value = {field.name: UNSET if field.computed else field.absent() for field in struct.fields}
        return node

    def realign(self) -> list[Aligned]:
        """Pairs again the elements whose content modifiers have decided. Gives those that start afresh."""
        if not isinstance(self._container, list) or not self._prior:
            return []
        loose = {at: item for at, item in enumerate(self._container) if at in self.objects and self._is_loose(at)}
        before = {at: self._found.pop(at, None) for at in loose}
        taken = set(self._found.values())
        free = {at: item for at, item in enumerate(self._prior.values()) if at not in taken}
        found, undecided = _placed(self.pairer.resolve(self.struct, loose, free))
        self._found |= found
        self._lists = {}
        moved = [at for at in loose if at in undecided or found.get(at) != before[at]]
        for at in moved:
            self._add(at, self.objects[at].asked, undecided.get(at))
        return [self.objects[at] for at in moved]

    def _is_loose(self, at: Position) -> bool:
        node = self.objects[at]
        fits = node.prior is not None and self.pairer.still_fits(self.struct, node.value, node.prior)
        return not fits and not node.undecided
