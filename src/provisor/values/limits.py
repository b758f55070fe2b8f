"""How large and how deep a value may be."""

MAX_DEPTH = 100
"""Levels of nesting in a dynamic value or a JSON document."""

MAX_STATE_BYTES = 80 << 20
"""One object's state, as stored. A plan request carries it three times and must fit a message."""

MAX_INTEGER_DIGITS = 4000
"""Longer whole numbers stay decimals, since expanding `1e999999999` would take minutes."""


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the value is nested more than {MAX_DEPTH} levels deep")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise TooDeep
