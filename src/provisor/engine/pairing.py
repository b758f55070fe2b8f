"""Which element of one collection is which element of another.

Objects pair by their `key=` fields, or else by equivalent content. A value that is still to be supplied
matches anything, so the candidates are indexed once for each set of such open fields.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from provisor.engine.equivalence import NOTHING, Ignored, field_key, node_key
from provisor.schema.tree import Collection, Field, Node, Struct, objects_in, positions
from provisor.values.unknown import UNKNOWN, Unknown, holds_unknown

Pairs = dict[int, int]


def is_supplied(field: Field) -> bool:
    """Whether the planned value can come from the provider. Core knows such a field as computed."""
    return field.computed or field.default is not None


def is_unreadable(field: Field) -> bool:
    return not field.read_back


def unreadable_in(struct: Struct) -> Ignored:
    return frozenset(filter(is_unreadable, struct.descendants)) if struct.having(is_unreadable) else NOTHING


def pair(
    node: Node,
    wanted: Sequence[Any],
    available: Sequence[Any],
    passes: Sequence[Ignored],
    loose: bool = False,
) -> Pairs:
    """Maps indexes of `wanted` to indexes of `available`. Each pass tries what is left, ignoring more."""
    if isinstance(node, Struct) and node.keys:
        passes = [frozenset(node.fields).difference(node.keys)]
    elif isinstance(node, Struct) and _fit_in_order(node, wanted, available, passes[0], loose):
        # Where several pairings would do, an unchanged list must get the one that changes nothing.
        return {at: at for at in range(len(wanted))}
    pairs: Pairs = {}
    for ignored in dict.fromkeys(passes):
        taken = set(pairs.values())
        left = {at: item for at, item in enumerate(wanted) if at not in pairs}
        free = {at: item for at, item in enumerate(available) if at not in taken}
        if left and free:
            pairs |= _assign(_candidates(node, left, free, ignored, loose))
    return pairs


def partners(field: Field, value: Any, prior: Any, by_known_keys: bool = False) -> dict[Any, dict[str, Any]]:
    """The prior object for each position in the planned value of a nested field that has one.

    While any key is unknown there are none, unless `by_known_keys`.
    """
    struct = field.nested
    if struct is None or not isinstance(value, list | dict) or not isinstance(prior, list | dict):
        return {}
    if field.node is struct:
        return {None: prior} if not struct.keys or pair(struct, [value], [prior], []) else {}  # type: ignore[dict-item]
    if isinstance(prior, dict):
        return {key: prior[key] for key in value if prior.get(key) is not None}
    if not (by_known_keys and struct.keys) and pairing_is_unknown(field, value, prior):
        return {}
    pairs = pair(struct, list(value), prior, [NOTHING, unreadable_in(struct)])
    return {at: prior[old] for at, old in pairs.items() if prior[old] is not None}


def pairing_is_unknown(field: Field, value: Any, prior: Any) -> bool:
    """Whether the second plan may find partners that this one cannot."""
    struct = field.nested
    if struct is None or not prior or not holds_unknown(value):
        return False
    if not isinstance(value, list):
        return field.node is struct and value is not UNKNOWN and any(value[k.name] is UNKNOWN for k in struct.keys)
    if UNKNOWN in value:
        return True
    needed = struct.keys or [field for field in struct.fields if field.read_back]
    if any(holds_unknown(item[field.name]) for item in value if item is not None for field in needed):
        return True
    if struct.keys:
        return False
    # Only unreadable values are unknown. They matter if nothing else tells two elements apart.
    ignored = unreadable_in(struct).union(field for field in struct.descendants if field.computed)
    return any(len({node_key(struct, item, False, ignored) for item in side}) < len(side) for side in (value, prior))


def _candidates(
    node: Node, wanted: dict[int, Any], available: dict[int, Any], ignored: Ignored, loose: bool
) -> dict[int, list[int]]:
    """For each wanted index, the available ones that fit; the most fully given elements come first."""
    by_open_fields: dict[Ignored, list[tuple[int, bool]]] = {}
    for at, item in wanted.items():
        open_: set[Field] = set()
        given: set[Field] = set()
        if isinstance(node, Struct) and isinstance(item, dict):
            _sort_fields(node, item, ignored, open_, given)
        by_open_fields.setdefault(frozenset(open_), []).append((at, not open_.isdisjoint(given)))
    # With many sets of open fields, each need only index what agrees in the fields that are never open.
    widest = ignored.union(*by_open_fields) if len(by_open_fields) > 2 else None
    coarse = {} if widest is None else _index(node, available, available, widest, loose)
    candidates = {}
    for open_fields in sorted(by_open_fields, key=_breadth):
        mask, group = ignored | open_fields, by_open_fields[open_fields]
        near: Iterable[int] = available
        if widest is not None:
            near = [
                at
                for key in {node_key(node, wanted[at], loose, widest) for at, _ in group}
                for at in coarse.get(key, ())
            ]
        index = _index(node, available, near, mask, loose)
        for at, overmasked in group:
            found = index.get(node_key(node, wanted[at], loose, mask), [])
            if overmasked:  # A field is open in one inner element and given in another.
                found = [other for other in found if _fits(node, wanted[at], available[other], ignored, loose)]
            candidates[at] = found
    return candidates


def _index(
    node: Node, items: dict[int, Any], among: Iterable[int], mask: Ignored, loose: bool
) -> dict[Hashable, list[int]]:
    index: dict[Hashable, list[int]] = {}
    for at in among:
        index.setdefault(node_key(node, items[at], loose, mask), []).append(at)
    return index


def _breadth(fields: Ignored) -> int:
    return sum(1 + len(field.nested.descendants if field.nested else ()) for field in fields)


def _sort_fields(struct: Struct, value: dict[str, Any], ignored: Ignored, open_: set[Field], given: set[Field]) -> None:
    for field in struct.having(is_supplied):
        if field in ignored:
            continue
        item = value[field.name]
        if type(item) is Unknown and is_supplied(field) and not field.key:
            open_.add(field)
            continue
        given.add(field)
        if field.nested is not None:
            for inner in objects_in(field, item):
                _sort_fields(field.nested, inner, ignored, open_, given)


def _fit_in_order(node: Node, wanted: Sequence[Any], others: Sequence[Any], ignored: Ignored, loose: bool) -> bool:
    if len(wanted) != len(others):
        return False
    return all(_fits(node, item, other, ignored, loose) for item, other in zip(wanted, others, strict=True))


def _fits(node: Node, wanted: Any, other: Any, ignored: Ignored, loose: bool) -> bool:
    if not isinstance(wanted, list | dict) or not isinstance(other, list | dict):
        return bool(wanted == other)
    if isinstance(node, Struct):
        return all(_field_fits(f, wanted[f.name], other[f.name], ignored, loose) for f in node.fields)  # type: ignore[call-overload]
    assert isinstance(node, Collection)
    if not node.ordered:
        candidates = _candidates(node.element, dict(enumerate(wanted)), dict(enumerate(other)), ignored, loose)
        return len(_assign(candidates)) == len(wanted) == len(other)
    others = dict(positions(other))
    return len(wanted) == len(other) and all(
        at in others and _fits(node.element, item, others[at], ignored, loose) for at, item in positions(wanted)
    )


def _field_fits(field: Field, wanted: Any, other: Any, ignored: Ignored, loose: bool) -> bool:
    if field in ignored or type(wanted) is Unknown:
        return True
    if field.nested is not None and field.nested.having(is_supplied) and wanted and other:
        return _fits(field.node, wanted, other, ignored, loose)
    return field_key(field, wanted, loose, ignored) == field_key(field, other, loose, ignored)


def _assign(candidates: dict[int, list[int]]) -> Pairs:
    """A maximum matching: first come, first served, then earlier choices give way where they can."""
    owners: dict[int, int] = {}
    unseen = {id(options): iter(options) for options in candidates.values()}
    stranded = []
    for at, options in candidates.items():
        for option in unseen[id(options)]:
            if option not in owners:
                owners[option] = at
                break
        else:
            stranded.append(at)
    pairs = {at: option for option, at in owners.items()}
    searched: set[int] = set()
    for at in stranded:
        if candidates[at] and _make_room(at, candidates, pairs, owners, searched):
            searched.clear()
    return pairs


def _make_room(start: int, candidates: dict[int, list[int]], pairs: Pairs, owners: Pairs, searched: set[int]) -> bool:
    wanted_by: dict[int, int] = {}
    queue = deque([start])
    while queue:
        at = queue.popleft()
        if id(candidates[at]) in searched:
            continue
        searched.add(id(candidates[at]))
        for option in candidates[at]:
            if option in wanted_by:
                continue
            wanted_by[option] = at
            if option in owners:
                queue.append(owners[option])
                continue
            freed: int | None = option
            while freed is not None:
                taker = owners[freed] = wanted_by[freed]
                pairs[taker], freed = freed, pairs.get(taker)
            return True
    return False
