"""Brings the record of origins up to date. It notes only what some later plan could need."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import starmap

from provisor.engine.compare.pairing import Likeness
from provisor.engine.compare.settling import Omission, Settling
from provisor.engine.components.definitions import Definition
from provisor.engine.planning import fingerprints
from provisor.engine.planning.alignment import Aligned, Request, Siblings, align, asked_for, written_part
from provisor.engine.planning.origins import ADOPTING, NO_ORIGINS, PAST, STARTED, Origins, load_origins
from provisor.engine.planning.partners import may_be_open
from provisor.engine.running.calls import Call
from provisor.schema.defaults import is_written
from provisor.schema.sameness import SAME, same
from provisor.schema.traits import has_modifiers, has_replace, is_computed, is_hidden, is_read_only
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct, Tuple, find_fields, objects_in, positions
from provisor.values.paths import field_path
from provisor.values.types import State, Value
from provisor.values.unknown import UNSET, Held


def after_apply(call: Call, resource: Definition, config: State, state: State) -> None:
    load_origins(call.private, resource.struct)  # Takes away the flags of format 1.
    _applied(call, resource, config, state).save(call.private)


def after_failure(
    call: Call, resource: Definition, config: State, state: State, applied: set[Field], owed: list[Omission]
) -> None:
    before, now = load_origins(call.private, resource.struct), _applied(call, resource, config, state)
    names = {field.name for field in applied}
    before._replace(
        written=(before.written - names) | (now.written & names),
        unread=before.unread - names,
        unconfirmed=before.unconfirmed | {field_path(one.path) for one in owed if type(one.expected) is Held},
        unfilled=before.unfilled | {field_path(one.path) for one in owed if type(one.expected) is not Held},
        pins=before.pins | now.pins,
    ).save(call.private)


def after_read(
    origins: Origins, struct: Struct, prior: State, state: State, walk: Settling, filled: set[str]
) -> Origins:
    """`filled` names the fields that `read` has assigned or changed."""
    drifted = {found.path[0] for found in walk.differences if not is_read_only(found.field)}
    reported = {name for name in filled if struct.by_name[name].read_back}
    confirmed = {path for path in origins.unconfirmed | origins.unfilled if _is_reported(struct, path, reported)}
    return origins._replace(
        written=origins.written - drifted,
        imported=ADOPTING if origins.imported == STARTED else origins.imported and PAST,
        unread=origins.unread - reported,
        unconfirmed=origins.unconfirmed - confirmed,
        unfilled=origins.unfilled - confirmed,
        strangers=_strangers(origins, struct, state, walk),
        unsure=_unsure(origins, struct, prior, state) if drifted else origins.unsure,
    )


def _applied(call: Call, resource: Definition, config: State, state: State) -> Origins:
    struct = resource.struct
    mistakable = [f for f in struct.fields if _origin_matters(resource, f, config, state[f.name])]
    if not mistakable:
        return NO_ORIGINS
    strict = Origins(written=frozenset(field.name for field in mistakable))
    root = align(struct, written_part(struct, config), config, state, Request(strict))
    with call.guard(f"Recording what was applied to {struct.label}"):  # It can run an author's `equal`.
        written = frozenset(field.name for field in mistakable if _is_as_written(root, field))
        return Origins(written=written, pins=frozenset(_pins(root)))
    return NO_ORIGINS


def _is_paired(field: Field) -> bool:
    """Whether something depends on which of its elements is which."""
    struct = field.nested
    if struct is None or field.node.type.kind not in ("list", "set") or is_read_only(field):
        return False
    by_content = not struct.keys or any(key.nullable for key in struct.keys)
    return by_content and bool(struct.having(is_computed) or struct.having(has_modifiers))


def _rounds(node: Node) -> bool:
    if isinstance(node, Scalar):
        return node.rounds
    if isinstance(node, Collection):
        return _rounds(node.element)
    return any(map(_rounds, node.items if isinstance(node, Tuple) else [field.node for field in node.fields]))


def _origin_matters(resource: Definition, field: Field, config: State, stored: Value) -> bool:
    """Whether an edit could be taken for an API's respelling of `stored`, and so fail to replace or to pair."""
    if field.write_only or field.inert or (field.computed and not is_written(field, config)):
        return False
    replaces = bool(field.replace) or not resource.updatable
    if field.nested is not None:
        return (
            replaces or _is_paired(field) or bool(field.nested.having(has_replace) or field.nested.having(_is_paired))
        )
    empty = stored in (None, "", [], {}) and field.node.type.kind not in ("number", "bool")
    return replaces and (_rounds(field.node) or (empty and field.empty_is_null is None))


def _is_as_written(root: Aligned, field: Field) -> bool:
    """It may not be: under ignore_changes, or after a failure."""
    assert root.prior is not None
    asked, stored = root.asked[field.name], root.prior[field.name]
    if field.nested is None:
        return asked is UNSET or same(field, asked, stored)
    return root.siblings(field).pairer.field_fits(field, asked, stored, Likeness(SAME))


def _can_be_pinned(field: Field) -> bool:
    return may_be_open(field) and not is_read_only(field)


def _has_pins(field: Field) -> bool:
    return _is_paired(field) and field.nested is not None and bool(field.nested.having(_can_be_pinned))


def _pins(root: Aligned) -> Iterator[str]:
    for node, field in root.walk(_has_pins):
        for group in _look_alikes(node.siblings(field)):
            struct = group[0].struct
            patterns = [fingerprints.of_open_fields(struct, asked_for(struct, child.config or {})) for child in group]
            if len(set(patterns)) > 1:
                for child, pattern in zip(group, patterns, strict=True):
                    yield f"{fingerprints.of_content(struct, child.prior or {})}:{pattern}"


def _look_alikes(siblings: Siblings) -> list[list[Aligned]]:
    groups: dict[Hashable, list[Aligned]] = defaultdict(list)
    stage = siblings.pairer.stages(siblings.struct)[0]
    for child in siblings.objects.values():
        if child.prior is not None and child.config is not None:
            groups[stage.group_key(child.struct, child.prior)].append(child)
    return [group for group in groups.values() if len(group) > 1]


def _is_reported(struct: Struct, path: str, reported: set[str]) -> bool:
    holder: Struct | None = struct
    for name in path.split("."):
        field = None if holder is None else holder.by_name.get(name)
        if field is None:
            return True  # The provider no longer has it.
        if not field.read_back:
            return False
        holder = field.nested
    return path.partition(".")[0] in reported


def _strangers(origins: Origins, struct: Struct, state: State, walk: Settling) -> frozenset[str]:
    found = {fingerprints.of_element(f.nested, item) for f, item in walk.strangers if f.nested and _is_paired(f)}
    if origins.strangers:
        for field, value in find_fields(struct, state, _is_paired):
            assert field.nested is not None
            found |= origins.strangers & {fingerprints.of_element(field.nested, o) for o in objects_in(field, value)}
    return frozenset(found)


def _hidden_values(struct: Struct, state: State) -> Iterator[tuple[Field, Value]]:
    """Those whose change replaces."""
    for field, value in find_fields(struct, state, is_hidden):
        if field.replace:
            yield field, value
        if field.nested is not None:
            for item in objects_in(field, value):
                yield from find_fields(field.nested, item, has_replace)


def _addresses(struct: Struct, state: State, outer: str = "") -> Iterator[str]:
    for field in struct.having(is_hidden):
        value = state[field.name]
        if field.nested is not None and value is not None:
            for at, item in [(None, value)] if field.node is field.nested else positions(value):
                if item is not None and (address := fingerprints.of_address(outer, field, at, item)):
                    yield address
                    yield from _addresses(field.nested, item, address)


def _unsure(origins: Origins, struct: Struct, prior: State, state: State) -> frozenset[str]:
    before, after = (Counter(starmap(fingerprints.of_value, _hidden_values(struct, side))) for side in (prior, state))
    moved = origins.unsure.union(before - after, after - before)
    return moved and moved | (set(_addresses(struct, state)) - set(_addresses(struct, prior)))
