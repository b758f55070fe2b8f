import calendar
from datetime import UTC, datetime, timedelta
from typing import Annotated, TypedDict

import provisor as pv
from time_provider import durations
from time_provider.timestamps import Timestamp, spell

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEARS_1_TO_9999 = pv.between(-62_135_596_800, 253_402_300_799)


class Parts(TypedDict):
    year: int
    year_day: int
    month: int
    month_name: str
    day: int
    weekday: int
    weekday_name: str
    hour: int
    minute: int
    second: int
    iso_year: int
    iso_week: int


class PartsAndUnix(Parts):
    unix: int


class PartsAndText(Parts):
    rfc3339: str


class Lengths(TypedDict):
    hours: float
    minutes: float
    seconds: float
    milliseconds: int
    microseconds: int
    nanoseconds: int


@pv.function
def rfc3339_parse(timestamp: Annotated[Timestamp, "An RFC 3339 timestamp."]) -> PartsAndUnix:
    """Splits a timestamp into its parts, in its own zone. Weekdays count from 0 for Sunday."""
    return {**_parts(timestamp), "unix": int(timestamp.timestamp())}


@pv.function
def unix_timestamp_parse(unix_timestamp: Annotated[int, "Seconds since 1970.", _YEARS_1_TO_9999]) -> PartsAndText:
    """Splits a Unix time into its parts, in UTC. Weekdays count from 0 for Sunday."""
    moment = _EPOCH + timedelta(seconds=unix_timestamp)
    return {**_parts(moment), "rfc3339": spell(moment)}


@pv.function
def duration_parse(duration: Annotated[str, "Such as `1h30m`.", durations.nanoseconds]) -> Lengths:
    """Gives a duration's whole length in each unit. Units below a second have no fraction."""
    length = durations.nanoseconds(duration)
    sign, size = -1 if length < 0 else 1, abs(length)

    def fractional(unit: int) -> float:
        return sign * (size // unit + size % unit / unit)  # In two steps, to round as Go does.

    return {
        "hours": fractional(durations.HOUR),
        "minutes": fractional(durations.MINUTE),
        "seconds": fractional(durations.SECOND),
        "milliseconds": sign * (size // durations.MILLISECOND),
        "microseconds": sign * (size // durations.MICROSECOND),
        "nanoseconds": length,
    }


def _parts(moment: datetime) -> Parts:
    iso = moment.isocalendar()
    return {
        "year": moment.year,
        "year_day": moment.timetuple().tm_yday,
        "month": moment.month,
        "month_name": calendar.month_name[moment.month],
        "day": moment.day,
        "weekday": iso.weekday % 7,
        "weekday_name": calendar.day_name[moment.weekday()],
        "hour": moment.hour,
        "minute": moment.minute,
        "second": moment.second,
        "iso_year": iso.year,
        "iso_week": iso.week,
    }
