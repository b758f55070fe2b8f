"""Whether a change must replace the object, and whether it may, as the manual says."""

from collections import Counter
from typing import NamedTuple

from model.meanings import View, elements, gist, value_gist, value_matches, with_default


class Bound(NamedTuple):
    """With `doubt`, whatever the manual leaves open counts as a reason to replace."""

    view: View
    doubt: bool

    def inside(self, part):
        """Nobody knows whether the server chose null or empty."""
        return self._replace(view=self.view._replace(strict=False)) if _is_open(part) and not self.doubt else self


def _is_open(part):
    return part.mode == "optional_computed"


def replaces(schema, remote, wanted, bound):
    parts = [part for part in schema.whole.parts if part.stored]
    if not schema.updatable:
        return any(_differs(part, remote[part.name], wanted[part.name], bound) for part in parts)
    return _object(parts, remote, wanted, bound)


def _differs(part, old, new, bound):
    view = bound.view
    if part.anywhere(_is_open) and not bound.doubt:
        view = view._replace(strict=False)
    return not value_matches(part, old, new, view)


def _object(parts, old, new, bound):
    def value_of(part, holder):
        return None if holder is None else with_default(part, holder[part.name])

    for part in (part for part in parts if part.stored and (bound.view.hidden or not part.hidden)):
        before, after = value_of(part, old), value_of(part, new)
        if None in (old, new) and not part.parts and part.mode == "default":
            value = after if old is None else before
            if part.replace == "always" and (
                value or (value == 0 and part.scalar != "bool" and (bound.doubt or bound.view.strict))
            ):
                return True
        elif _field(part, before, after, bound.inside(part)):
            return True
    return False


def _field(part, old, new, bound):
    if not _differs(part, old, new, bound._replace(doubt=True)):
        return False
    if part.replace == "always" and _differs(part, old, new, bound):
        return not _is_newly_supplied(part, old, new, bound)
    if part.replace == "shrink":
        return None not in (old, new) and new < old
    if not part.parts:
        return False
    if part.shape == "one":
        return _object(part.parts, old, new, bound)
    if part.by_content:
        return _by_content(part, elements(part, old), elements(part, new), bound)
    olds, news = (
        (side or {}) if part.shape == "map" else {gist(part.keys, item): item for item in side or ()}
        for side in (old, new)
    )
    if any(_object(part.parts, olds[key], news[key], bound) for key in olds.keys() & news.keys()):
        return True
    if any(_pooled(key, list(olds.values()), list(news.values()), bound) for key in part.keys):
        return True
    fixed = [key for key in part.keys if key.replace == "always"]
    before, after = ({gist(fixed, item, bound.view) for item in side.values()} for side in (olds, news))
    return bound.doubt and len(fixed) > 1 and (before != after or olds.keys() != news.keys())


def _is_newly_supplied(part, old, new, bound):
    return _is_open(part) and part.supplied_by_hook and old is None and not bound.doubt


def _by_content(part, olds, news, bound):
    if any(_pooled(inner, olds, news, bound) for inner in part.parts if inner.stored):
        return True
    if part.anywhere(lambda inner: _is_open(inner) or inner.hidden):
        return False
    for size in (inner for inner in part.parts if inner.replace == "shrink"):
        others = [inner for inner in part.parts if inner is not size]
        for old, new in ((old, new) for old in olds for new in news):
            rest = gist(others, old, View(strict=False))
            alike = [item for item in (*olds, *news) if gist(others, item, View(strict=False)) == rest]
            followed = len(alike) == 2 and gist(others, old) == gist(others, new) and not _has_other_conditions(others)
            if followed and _object([size], old, new, bound):
                return True
    return False


def _has_other_conditions(parts):
    return any(part.anywhere(lambda inner: inner.replace == "shrink") for part in parts)


def _pooled(part, olds, news, bound):
    """Compares the values that one field has in elements that nothing identifies."""
    if part.hidden and not bound.view.hidden:
        return False
    old, new = ([with_default(part, item[part.name]) for item in side] for side in (olds, news))
    if part.replace == "shrink":
        return bound.doubt and any(None not in (one, other) and other < one for one in old for other in new)
    if part.replace == "always" and _values_differ(part, old, new, bound.inside(part)):
        return True
    if part.parts and _is_open(part) and not bound.doubt:
        return False
    old, new = ([item for value in side for item in elements(part, value)] for side in (old, new))
    return any(_pooled(inner, old, new, bound) for inner in part.parts if inner.stored)


def _values_differ(part, old, new, bound):
    view = bound.view._replace(strict=True) if _is_open(part) and bound.doubt else bound.view
    old, new = (Counter(value_gist(part, value, view) for value in side) for side in (old, new))
    for nothing in (None, 0) if (part.scalar, part.mode, part.shape) == ("bool", "default", "one") else (None,):
        del old[nothing], new[nothing]
    if any(inner.anywhere(_is_open) for inner in part.parts):
        return bound.doubt and old != new
    if _is_open(part):
        return bool(new - old) and (bound.doubt or not part.supplied_by_hook)
    return old != new
