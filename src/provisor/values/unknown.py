"""Values that are not known yet, and values that a plan takes from state.

Core sees one kind of unknown, and no mark on what came from state. The planner marks why a value is
missing or where it came from, and takes the marks off before it answers. Refinements are dropped on
arrival: a refinement that is sent back would bind the final value.
"""

from collections.abc import Callable

from provisor.values.types import Typed, Value


class Unknown:
    __slots__ = ()

    def __repr__(self) -> str:
        return "(known after apply)"


UNKNOWN: Value = Unknown()
"""A value that core, or a plan hook, says is not known until apply."""

UNSET: Value = Unknown()
"""A value that the provider has yet to supply."""

AWAITED: Value = Unknown()
"""A value that a hook leaves to the apply although the whole config is known, so the second plan will too."""


class Inherited:
    """What the provider supplied to an object's partner. `source` is that value as state holds it."""

    __slots__ = ("source", "value")

    def __init__(self, source: Value) -> None:
        self.source = self.value = source


class Kept(Inherited):
    """An inherited value that stays."""

    __slots__ = ()


class Held(Inherited, Unknown):
    """An inherited value that a change may disturb. To an author's code it is unknown."""

    __slots__ = ()


def is_open(value: Value) -> bool:
    """Whether `value` says nothing about which element holds it."""
    return isinstance(value, Unknown | Inherited)


def readable(value: Value) -> Value:
    """`value` as an author's code sees it."""
    return value.value if type(value) is Kept else value


def unmarked(value: Value) -> Value:
    """`value` as it will be if nothing disturbs it."""
    return value.value if isinstance(value, Inherited) else value


def contains(value: Value, test: Callable[[Value], bool]) -> bool:
    """Whether `test` holds for anything in `value` that is neither text nor a container."""
    kind = type(value)
    if kind is str:
        return False
    if kind is list or isinstance(value, dict):
        return any(
            contains(item, test) for item in (value if kind is list else value.values()) if type(item) is not str
        )
    return contains(value.value, test) if kind is Typed else test(value)


def holds_unknown(value: Value) -> bool:
    """Whether `UNKNOWN` is in `value` at any depth. Values that await the provider do not count."""
    return contains(value, lambda item: item is UNKNOWN)


def known_part(value: Value) -> Value:
    """`value` without marks, and with null for each unknown."""
    value = unmarked(value)
    if isinstance(value, dict):
        return {key: known_part(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(known_part, value))
    if isinstance(value, Typed):
        return Typed(value.type, known_part(value.value))
    return None if isinstance(value, Unknown) else value


class UnknownError(BaseException):
    """Raised on reading a value that is not known yet.

    It is no `Exception`, so `except Exception` and `hasattr` cannot mistake unknown for unset.
    """
