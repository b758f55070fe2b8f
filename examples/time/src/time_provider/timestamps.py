"""Timestamps as the Go provider has them: to the second, in the zone that they were written in."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, TypeAlias

import provisor as pv

_FORM = "an RFC 3339 timestamp, such as 2030-01-02T15:04:05Z"


def parse(text: str) -> datetime:
    if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:\d\d)", text, re.ASCII):
        raise ValueError
    return datetime.fromisoformat(text).replace(microsecond=0)


def spell(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def _same(one: datetime, other: datetime) -> bool:
    """Unlike for a plain `datetime` field, the zone counts: `hour` and `day` depend on it."""
    return spell(one) == spell(other)


Timestamp: TypeAlias = Annotated[datetime, pv.StringType(parse, spell, _same, _FORM)]


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def imported(text: str) -> datetime:
    try:
        return parse(text)
    except ValueError:
        raise pv.Error("Invalid import id", f'Expected {_FORM}, got "{text}".') from None


def shifted(moment: datetime, unit: str, amount: int) -> datetime:
    """Days that a month lacks spill into the next: a month after 31 January 2021 is 3 March."""
    try:
        if unit not in ("months", "years"):
            return moment + timedelta(**{unit: amount})
        years, month = divmod(moment.month - 1 + amount * (12 if unit == "years" else 1), 12)
        return moment.replace(year=moment.year + years, month=month + 1, day=1) + timedelta(days=moment.day - 1)
    except (OverflowError, ValueError):
        raise pv.Error(
            "Time out of range", f"{amount} {unit} from {spell(moment)} is not in years 1 to 9999."
        ) from None
