"""What values mean, how users edit them, and when a remote object is what was asked for."""

import itertools
from typing import NamedTuple

from model.schemas import altered, chance


class View(NamedTuple):
    """How closely to compare."""

    strict: bool = True
    """Whether null differs from empty."""
    hidden: bool = True
    """Whether what the API hides counts."""


EXACT, LOOSE, VISIBLE = View(), View(strict=False), View(strict=False, hidden=False)


def contain(part, items):
    if part.shape == "map":
        return dict(zip("abcde", items, strict=False))
    return items[0] if part.shape == "one" else items


def each(part, value, change):
    """`value` with `change` applied to it, or to each of its elements."""
    if value is None or part.shape == "one":
        return value if value is None else change(value)
    return {k: change(v) for k, v in value.items()} if part.shape == "map" else [change(v) for v in value]


def elements(part, value):
    if value is None:
        return []
    return [value] if part.shape == "one" else list(value.values()) if part.shape == "map" else value


def random_object(rng, parts):
    return {part.name: random_value(rng, part) for part in parts if part.mode != "computed"}


def random_scalar(rng, part):
    if part.scalar == "bool":
        return rng.randint(0, 1)
    may_be_empty = part.scalar in ("text", "caseless") and not part.key
    return 0 if may_be_empty and chance(rng, 15) else rng.randint(1, 3)


def random_value(rng, part):
    if part.mode != "required" and not chance(rng, 45 if part.mode == "optional_computed" else 70):
        return [] if part.mode == "block" and part.shape != "one" else None
    items = []
    for _ in range(1 if part.shape == "one" else rng.choice([0, 1, 2, 2, 3])):
        if part.parts and items and chance(rng, 40):
            items.append(edited(rng, part.parts, items[-1]))  # Look-alikes are where pairing goes wrong.
        else:
            items.append(random_object(rng, part.parts) if part.parts else random_scalar(rng, part))
    return distinct(part, contain(part, items))


def distinct(part, value):
    """Without the duplicates that validation rejects, nor elements in no order that the API cannot tell apart."""
    if not isinstance(value, list) or not (part.keys or part.unordered):
        return value
    if not part.parts:
        return list(dict.fromkeys(value)) if part.shape == "set" else value
    shown = part.keys or part.parts
    if any(inner.anywhere(lambda one: one.hidden and one.stored) for inner in shown):
        shown = altered(shown, mode=lambda mode: "computed" if mode == "optional_computed" else mode)

    def as_shown(item):
        return gist(shown, effective(part.parts, item), VISIBLE)

    alike = {as_shown(item): item for item in value}
    if part.shape == "unordered" and not part.keys:
        return [alike[as_shown(item)] for item in value]
    unhooked = altered(part.keys or part.parts, hook=lambda _: "")
    return list({gist(unhooked, item, VISIBLE): item for item in alike.values()}.values())


def edited(rng, parts, meaning):
    part = rng.choice([part for part in parts if part.mode != "computed"])
    value, kind = meaning[part.name], rng.randint(0, 9)
    if value and part.parts and kind < 5:
        target = rng.choice(elements(part, value))
        value = each(part, value, lambda item: edited(rng, part.parts, item) if item is target else item)
    elif value and isinstance(value, list) and kind < 9:
        value = list(value)
        item = value.pop(rng.randint(0, len(value) - 1))
        if chance(rng, 60):
            value.insert(rng.randint(0, len(value)), item)
        if chance(rng, 40) and len(value) < 4:
            value.insert(
                rng.randint(0, len(value)), edited(rng, part.parts, item) if part.parts else random_scalar(rng, part)
            )
    elif not value and part.mode == "optional" and kind < 5 and empty_form(part) is not None:
        value = empty_form(part) if value is None else None
    else:
        value = random_value(rng, part)
    return {**meaning, part.name: distinct(part, value)}


def empty_form(part):
    if part.shape != "one":
        return contain(part, [])
    return 0 if part.scalar in ("text", "caseless") and not part.parts else None


def supplied_by_hook(source):
    return 2 if source is None else source % 3 + 1


def effective(parts, meaning):
    """With what hooks supply. A value that is left to the server stays None."""
    result = {}
    for part in (part for part in parts if part.mode != "computed"):
        value = meaning[part.name]
        if value is None and part.supplied_by_hook:
            value = supplied_by_hook(meaning.get(part.source))
        result[part.name] = each(part, value, lambda item, p=part: effective(p.parts, item)) if part.parts else value
    return result


def with_default(part, value):
    return (
        contain(part, [part.default])
        if value is None and part.mode == "default" and not part.supplied_by_hook
        else value
    )


def _counts(part, view):
    return part.stored and (view.hidden or not part.hidden)


def _is_nothing(part, value, view):
    never_null = part.mode in ("required", "block", "default") and part.shape != "one"
    return value is None or (value == empty_form(part) and (never_null or not view.strict))


def gist(parts, meaning, view=EXACT):
    """Equal for two objects that have the same content."""
    return tuple(value_gist(part, meaning[part.name], view) for part in parts if _counts(part, view))


def value_gist(part, value, view=EXACT):
    value = with_default(part, value)
    if _is_nothing(part, value, view):
        return None
    value = each(part, value, lambda item: gist(part.parts, item, view) if part.parts else item)
    if part.shape == "one":
        return value
    items = list(value.items()) if part.shape == "map" else value
    return tuple(items if part.shape == "list" else sorted(items, key=repr))


def matches(parts, remote, wanted, view=EXACT):
    """Whether `remote` is what `wanted` asks for."""
    return all(value_matches(part, remote[part.name], wanted[part.name], view) for part in parts if part.stored)


def value_matches(part, remote, wanted, view=EXACT):
    if not _counts(part, view) or (wanted is None and part.mode == "optional_computed"):
        return True
    if not part.parts:
        return value_gist(part, remote, view) == value_gist(part, wanted, view)
    if _is_nothing(part, remote, view) or _is_nothing(part, wanted, view):
        return _is_nothing(part, remote, view) and _is_nothing(part, wanted, view)
    if part.shape == "map":
        return remote.keys() == wanted.keys() and all(matches(part.parts, remote[k], wanted[k], view) for k in wanted)
    return bool(list(assignments(part, elements(part, remote), elements(part, wanted), view)))


def assignments(part, remote, wanted, view=EXACT):
    """Each order of `remote` in which every element is what the wanted one at that place asks for."""
    if len(remote) == len(wanted):
        for order in itertools.permutations(remote) if part.unordered else [remote]:
            if all(matches(part.parts, have, want, view) for have, want in zip(order, wanted, strict=True)):
                yield order
