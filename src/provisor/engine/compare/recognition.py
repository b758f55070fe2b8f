"""Which of the elements that a handler reports is which of those that were expected.

The first stage finds the elements that satisfy what was expected. The later ones follow an element that has
drifted, as far as something still shows which one it is: its `id`, what the user wrote in it, or its `name`.
"""

from collections.abc import Iterator, Sequence

from provisor.engine.compare.matching import Pairs
from provisor.engine.compare.pairing import Likeness, Pairer, Stage, keyed_stage
from provisor.engine.compare.satisfaction import SATISFIES
from provisor.schema.objects import Revised
from provisor.schema.traits import is_hidden
from provisor.schema.tree import NO_FIELDS, Collection, Field, Fields, Node, Position, Struct
from provisor.values.types import State, Value
from provisor.values.unknown import Unknown


def _is_reported(field: Field) -> bool:
    return field.declared == "computed"


def _is_passing(field: Field) -> bool:
    return _is_reported(field) and field.unstable


def _may_be_reported(field: Field) -> bool:
    return field.declared in ("computed", "optional_computed")


def _ignoring(fields: Fields) -> Stage:
    return Stage([Likeness(SATISFIES, fields)])


class Recognizer(Pairer):
    """For `read`, where anything may have happened to a collection."""

    def make_stages(self, element: Node) -> Sequence[Stage]:
        if not isinstance(element, Struct) or element.cls is None:
            return [_ignoring(NO_FIELDS)]
        if element.keys:
            return [keyed_stage(element, SATISFIES)]
        # Hidden and unstable values tell look-alikes apart where they are unchanged, and mean nothing where not.
        hidden = element.all_with(is_hidden)
        passing = hidden | element.all_with(_is_passing)
        masked = frozenset(field for field in hidden if field.nested is None)
        likenesses = [Likeness(SATISFIES, ignored) for ignored in dict.fromkeys([NO_FIELDS, masked, hidden, passing])]
        return [Stage(likenesses), *_after_drift(element, hidden)]

    def partners(self, node: Collection, expected: list[Value], actual: list[Value]) -> Pairs:
        """An element that nothing else identifies is still the one that the handler changed in place."""
        pairs = self.pairs(node, expected, actual)
        if len(pairs) == len(expected) or (isinstance(node.element, Struct) and node.element.keys):
            return pairs
        taken = set(pairs.values())
        revised = {id(item.source): at for at, item in enumerate(actual) if type(item) is Revised and at not in taken}
        left = {id(item): at for at, item in enumerate(expected) if at not in pairs}
        return pairs | {left[source]: at for source, at in revised.items() if source in left}

    def counterparts(self, field: Field, expected: Value, actual: Value) -> dict[Position, State]:
        """The expected object for each position in the actual value of a nested field that has one."""
        if not isinstance(expected, list | dict) or not isinstance(actual, list | dict):
            return {}
        if not isinstance(field.node, Collection):
            found = {None: expected}
        elif isinstance(expected, list) and isinstance(actual, list):
            found = {to: expected[at] for at, to in self.partners(field.node, expected, actual).items()}  # type: ignore[misc]
        else:
            found = expected  # type: ignore[assignment]
        return {at: item for at, item in found.items() if isinstance(item, dict)}


def _after_drift(struct: Struct, hidden: Fields) -> Iterator[Stage]:
    def leaves_something(ignored: Fields) -> bool:
        return not ignored.issuperset(struct.fields)

    lasting = [f for f in struct.fields if _is_reported(f) and f not in hidden and not f.unstable and not f.nested]
    ids = frozenset(f for f in struct.fields if f.name == "id" and f not in hidden and not f.unstable and not f.nested)
    if ids:
        others = frozenset(struct.fields) - ids
        yield Stage([Likeness(SATISFIES, others, lambda expected, _: expected["id"] is not None)])
    reported, supplied = hidden | struct.all_with(_is_reported), hidden | struct.all_with(_may_be_reported)
    if leaves_something(supplied):
        # Look-alikes are told apart by a value that has lasted. One named like an id is the likeliest to.
        for field in sorted(lasting, key=lambda field: not field.name.endswith("id")):
            yield _ignoring(supplied - ids - {field})
    naming = {f for f in struct.fields if (f.name == "name" or f.name.endswith("_id")) and not f.unstable} - hidden
    names = [frozenset(struct.fields) - naming] if struct.by_name.get("name") in naming else []
    for ignored in filter(leaves_something, dict.fromkeys([reported, supplied, *names])):
        yield Stage([Likeness(SATISFIES, ignored, lambda expected, _: not ids or expected["id"] is None)])


class AppliedRecognizer(Recognizer):
    """For `create` and `update`, which were given the expected elements, and so report none but those."""

    def partners(self, node: Collection, expected: list[Value], actual: list[Value]) -> Pairs:
        pairs = super().partners(node, expected, actual)
        if len(pairs) == len(expected):
            return pairs
        taken = set(pairs.values())
        left = [at for at in range(len(expected)) if at not in pairs]
        free = [at for at in range(len(actual)) if at not in taken]
        keyed = isinstance(node.element, Struct) and bool(node.element.keys)
        if len(left) != len(free) or keyed:
            return pairs
        if node.ordered:
            return pairs | {at: at for at in set(left).intersection(free)}
        certain = len(left) == 1 or all(isinstance(expected[at], Unknown) for at in left)
        return pairs | dict(zip(left, free, strict=True)) if certain else pairs


def satisfies(field: Field, actual: Value, expected: Value, ignored: Fields = NO_FIELDS) -> bool:
    """Satisfies, for a whole value of any shape."""
    return Recognizer().field_fits(field, expected, actual, Likeness(SATISFIES, ignored))
