from typing import TypeAlias

import provisor as pv

Keepers: TypeAlias = dict[str, str | None]


class Random(pv.Provider):
    """Draws a random value once, and keeps it in state until its arguments change."""


def _same_keepers(one: Keepers, other: Keepers) -> bool:
    """A null entry counts as none, as the SDKv2 releases did not store it."""
    return all(one.get(key) == other.get(key) for key in one.keys() | other.keys())


class Drawn(pv.Resource[Random], abstract=True):
    """There is no `update`, so any real change draws a new value."""

    keepers: Keepers | None = pv.optional(
        "Values whose change draws a new result.", equal=_same_keepers, empty_is_null=True
    )
