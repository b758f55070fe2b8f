"""Go's durations, to the nanosecond, which a `timedelta` cannot hold."""

import re
from fractions import Fraction

MICROSECOND, MILLISECOND, SECOND = 10**3, 10**6, 10**9
MINUTE, HOUR = 60 * SECOND, 3600 * SECOND

_UNITS = {
    "ns": 1,
    **dict.fromkeys(("us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"), MICROSECOND),
    "ms": MILLISECOND,
    "s": SECOND,
    "m": MINUTE,
    "h": HOUR,
}
_PART = rf"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)({'|'.join(_UNITS)})"


def nanoseconds(text: str) -> int:
    """Raises ValueError for what Go would refuse."""
    if not re.fullmatch(rf"[+-]?(0|({_PART})+)", text):
        raise ValueError("must be a duration, such as 1h30m or 250ms")
    size = sum(int(Fraction(amount) * _UNITS[unit]) for amount, unit in re.findall(_PART, text))
    signed = -size if text.startswith("-") else size
    if not -(2**63) <= signed < 2**63:
        raise ValueError("must be a duration of at most 292 years")
    return signed
