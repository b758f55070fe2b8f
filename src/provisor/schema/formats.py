"""The standard library's types that are strings to core. Imported when a schema first uses one."""

import re
from collections.abc import Callable, Hashable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

from provisor.schema.scalars import Parsed, StringType

_TIMESTAMP = r"(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d):(\d\d)(?:[.,](\d+))?([Zz]|[+-]\d\d:[0-5]\d)"
_DURATION_PART = r"(\d+(?:\.\d*)?|\.\d+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h)"
_NANOSECONDS = {"h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9, "ms": 10**6, "ns": 1}
_MICROSECOND = timedelta(microseconds=1)
_IP_EXAMPLES = {
    "IPv4Address": "an IPv4 address, such as 192.0.2.1",
    "IPv6Address": "an IPv6 address, such as 2001:db8::1",
    "IPv4Network": "an IPv4 network, such as 192.0.2.0/24",
    "IPv6Network": "an IPv6 network, such as 2001:db8::/32",
    "IPv4Interface": "an IPv4 address with a prefix, such as 192.0.2.1/24",
    "IPv6Interface": "an IPv6 address with a prefix, such as 2001:db8::1/64",
}


def _matched(pattern: str, text: str) -> re.Match[str]:
    found = re.fullmatch(pattern, text, re.ASCII)
    if found is None:
        raise ValueError
    return found


def _parse_timestamp(text: str) -> datetime:
    day, minute, second, fraction, zone = _matched(_TIMESTAMP, text).groups()
    second = "59" if second == "60" else second  # Python has no leap seconds.
    return datetime.fromisoformat(f"{day}T{minute}:{second}.{fraction or 0}{zone.upper()}")


def _timestamp_key(text: str) -> Hashable:
    _, _, second, fraction, _ = _matched(_TIMESTAMP, text).groups()
    return _parse_timestamp(text), second, (fraction or "").rstrip("0")


def _format_timestamp(moment: datetime) -> str:
    offset = moment.utcoffset()
    if offset is None:
        raise ValueError("expected a datetime with a time zone, such as moment.replace(tzinfo=UTC)")
    if offset % timedelta(minutes=1):
        moment = moment.astimezone(UTC)
    return moment.isoformat().replace("+00:00", "Z")


def _parse_date(text: str) -> date:
    return date.fromisoformat(_matched(r"\d{4}-\d\d-\d\d", text)[0])


def _format_date(day: date) -> str:
    if isinstance(day, datetime):
        raise ValueError("expected date, got datetime")
    return day.isoformat()


def _nanoseconds(text: str) -> Decimal:
    _matched(rf"[+-]?(0|({_DURATION_PART})+)", text)
    spans = (Decimal(amount) * _NANOSECONDS.get(unit, 1000) for amount, unit in re.findall(_DURATION_PART, text))
    return sum(spans, Decimal()) * (-1 if text.startswith("-") else 1)


def parse_duration(text: str) -> timedelta:
    return int(_nanoseconds(text) / 1000) * _MICROSECOND


def format_duration(span: timedelta) -> str:
    minutes, microseconds = divmod(abs(span) // _MICROSECOND, 60 * 10**6)
    amounts = (*divmod(minutes, 60), Decimal(microseconds) / 10**6)
    text = "".join(f"{amount}{unit}" for amount, unit in zip(amounts, "hms", strict=True) if amount)
    return ("-" if span < timedelta() else "") + (text or "0s")


def _parse_base64(text: str) -> bytes:
    from base64 import b64decode

    data = "".join(text.split()).rstrip("=")
    return b64decode(data + "=" * (-len(data) % 4), altchars=b"-_", validate=True)


def _format_base64(data: bytes) -> str:
    from base64 import b64encode

    return b64encode(data).decode()


def _uuid_parser(cls: type) -> Callable[[str], Any]:
    return lambda text: cls(_matched(r"(?:urn:uuid:)?\{?([0-9a-f-]{32,36})\}?", text.lower())[1])


def normal_mac(text: str) -> str:
    groups = re.split("[:-]", text.lower())
    digits = "".join(group.zfill(2) for group in groups if group).replace(".", "")
    _matched(r"[0-9a-f]{12}|[0-9a-f]{16}", digits)
    _matched(r"\w\w?([:-])\w\w?(\1\w\w?)+|\w{4}([.-]\w{4})+|\w+", text)
    return bytes.fromhex(digits).hex(":")


def ip_scalar(*classes: type) -> Parsed:
    """One `ipaddress` class, or a union of several."""

    def parse(text: str) -> Any:
        for cls in classes[:-1]:
            try:
                return cls(text)
            except ValueError:
                pass
        return classes[-1](text)

    expected = ", or ".join(_IP_EXAMPLES[cls.__name__] for cls in classes)
    return Parsed(StringType(parse, expected=expected), *classes)


def standard_scalar(cls: Any) -> Parsed | None:
    """Told apart by name, so that using one type does not import the modules of all."""
    match cls.__module__, cls.__name__:
        case "datetime", "datetime":
            expected = "an RFC 3339 timestamp, such as 2030-01-02T15:04:05Z"
            form = StringType(_parse_timestamp, _format_timestamp, expected=expected)
            return Parsed(form, cls, exact_key=_timestamp_key)
        case "datetime", "date":
            return Parsed(StringType(_parse_date, _format_date, expected="a date, such as 2030-01-02"), cls)
        case "datetime", "timedelta":
            form = StringType(parse_duration, format_duration, expected="a duration, such as 1h30m or 45s")
            return Parsed(form, cls, exact_key=_nanoseconds)
        case "builtins", "bytes":
            return Parsed(StringType(_parse_base64, _format_base64, expected="base64, such as aGVsbG8="), cls)
        case "uuid", "UUID":
            expected = "a UUID, such as 123e4567-e89b-12d3-a456-426614174000"
            return Parsed(StringType(_uuid_parser(cls), expected=expected), cls)
        case "ipaddress", name if name in _IP_EXAMPLES:
            return ip_scalar(cls)
    return None
