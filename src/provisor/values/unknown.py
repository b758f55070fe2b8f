"""Values that are not known yet.

Core sees one kind of unknown. The planner tells three apart, by why the value is missing.
Refinements are dropped on arrival: a refinement that is sent back would bind the final value.
"""

from typing import Any

from provisor.values.types import Typed


class Unknown:
    __slots__ = ()

    def __repr__(self) -> str:
        return "(known after apply)"


class Held(Unknown):
    """A volatile or derived value: it goes back to `prior` unless a real change disturbs it."""

    __slots__ = ("origin", "prior")

    def __init__(self, prior: Any, origin: Any) -> None:
        self.prior, self.origin = prior, origin


UNKNOWN: Any = Unknown()
"""A value that core, or a plan hook, says is not known until apply."""

UNSET: Any = Unknown()
"""A computed value that nobody has supplied yet."""


def holds_unknown(value: Any) -> bool:
    """Whether `UNKNOWN` is in `value` at any depth. Values that await the provider do not count."""
    kind = type(value)
    if kind is str:
        return False
    if kind is list:
        return any(map(holds_unknown, value))
    if isinstance(value, dict):
        return any(map(holds_unknown, value.values()))
    return holds_unknown(value.value) if kind is Typed else value is UNKNOWN


class UnknownError(BaseException):
    """Raised on reading a value that is not known yet.

    It is no `Exception`, so `except Exception` and `hasattr` cannot mistake unknown for unset.
    """
