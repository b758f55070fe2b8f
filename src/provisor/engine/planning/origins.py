"""The record of origins: where stored values came from, wherever state alone cannot say.

It is the entry "origins" of the private data, and a part that is empty is left out. Each part says what
the planner assumes without it.
"""

from typing import NamedTuple

from provisor.schema.traits import is_computed
from provisor.schema.tree import Struct
from provisor.values.private import Private

_ENTRY = "origins"
_NONE: frozenset[str] = frozenset()

STARTED, ADOPTING, PAST = "started", "adopting", "past"
"""The stages of an import: before its `read`, from there to the next `read`, and after that."""


class Origins(NamedTuple):
    written: frozenset[str] = _NONE
    """The outermost fields that hold what the user wrote. Without it, null against empty never replaces."""

    imported: str = ""
    """The stage of an import that no apply has followed. Without it, nothing is adopted."""

    unread: frozenset[str] = _NONE
    """The outermost fields that no `read` has filled since the import."""

    unconfirmed: frozenset[str] = _NONE
    """The paths of computed fields that kept their last value in a failed update. Without it, they count as current."""

    unfilled: frozenset[str] = _NONE
    """The paths of those that it left null, in new elements. Without it, a null that the type admits stays."""

    pins: frozenset[str] = _NONE
    """For look-alikes, which of their values the user left open. Without it, a choice among them is no match."""

    strangers: frozenset[str] = _NONE
    """Fingerprints of the elements that `read` found and nobody had applied. Without it, look-alikes are equal."""

    unsure: frozenset[str] = _NONE
    """Fingerprints of hidden values that went, or came as defaults, with drift, and of the addresses of objects
    that came with it. Without it, they count as edits."""

    def save(self, private: Private) -> None:
        parts = zip(self._fields, self, strict=True)
        private.entries[_ENTRY] = {
            name: part if isinstance(part, str) else sorted(part) for name, part in parts if part
        }


NO_ORIGINS = Origins()


def load_origins(private: Private, struct: Struct) -> Origins:
    entries = private.entries
    if not entries:
        return NO_ORIGINS
    if entries.keys() & {"imported", "unfilled", "stale"}:
        _from_format_1(private, struct).save(private)
    parts = entries.get(_ENTRY, {})
    return Origins(**{name: part if isinstance(part, str) else frozenset(part) for name, part in parts.items()})  # type: ignore[arg-type]


def _from_format_1(private: Private, struct: Struct) -> Origins:
    """Format 1 had three flags in place of the record."""
    started, unfilled, stale = (private.entries.pop(flag, None) for flag in ("imported", "unfilled", "stale"))
    origins = Origins(unconfirmed=frozenset(_unstable_paths(struct)) if stale else _NONE)
    if started:
        unread = (field.name for field in struct.fields if field.attr not in started["filled"])
        return origins._replace(imported=STARTED, unread=frozenset(unread))
    return origins._replace(imported=PAST, unread=frozenset(unfilled["fields"])) if unfilled else origins


def _unstable_paths(struct: Struct) -> list[str]:
    paths = []
    for field in struct.having(is_computed):
        if field.unstable:
            paths.append(field.name)
        if field.nested is not None:
            paths += [f"{field.name}.{inner}" for inner in _unstable_paths(field.nested)]
    return paths
