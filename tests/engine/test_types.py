"""Each field type: what it accepts, what it treats as the same, and what handlers see."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from ipaddress import IPv4Address, IPv4Interface, IPv4Network, IPv6Address, IPv6Network
from typing import Annotated, Literal, NewType, NotRequired, TypedDict
from uuid import UUID

import pytest
from support.driver import Driver, Stub

import provisor as pv
from provisor.values.types import NUMBER, STRING, Type, Typed


class Color(Enum):
    RED = "red"
    BLUE = "blue"


class Level(IntEnum):
    LOW = 1


class Point(TypedDict):
    x: int
    at: NotRequired[datetime]


@dataclass
class Arn:
    parts: list[str]

    @classmethod
    def parse(cls, text):
        if not text.lower().startswith("arn:"):
            raise ValueError("an ARN starts with arn:")
        return cls(text.lower().split(":"))

    def __str__(self):
        return ":".join(self.parts)


ArnText = Annotated[Arn, pv.StringType(parse=Arn.parse, format=str)]
Host = Annotated[str, pv.StringType(parse=str, equal=lambda a, b: a.rstrip(".") == b.rstrip("."))]
MOMENT, ID = datetime(2030, 1, 2, 3, 4, 5, tzinfo=UTC), "123e4567-e89b-12d3-a456-426614174000"


def echo(annotation, reply=lambda value: value, **options):
    """A resource whose handlers replace the value by `reply(value)`."""

    class Echo(Stub):
        __annotations__ = {"value": annotation}
        value = pv.required(**options)

        def create(self, ctx):
            seen.append(self.value)
            self.value = reply(self.value)

    seen = []
    driver = Driver(Echo)
    driver.seen = seen
    return driver


@pytest.mark.parametrize(
    ("annotation", "python", "spellings", "other"),
    [
        (
            datetime,
            MOMENT,
            ["2030-01-02t03:04:05z", "2030-01-02T04:04:05.000+01:00", "2030-01-02 03:04:05-00:00"],
            "2030-01-02T03:04:05.000000001Z",
        ),
        (
            datetime,
            MOMENT.replace(microsecond=123456),
            ["2030-01-02T03:04:05.123456789Z"],
            "2030-01-02T03:04:05.123456Z",
        ),
        (datetime, MOMENT.replace(second=59), ["2030-01-02T03:04:60Z"], "2030-01-02T03:04:59Z"),
        (date, date(2030, 1, 2), ["2030-01-02"], "2030-01-03"),
        (timedelta, timedelta(minutes=90), ["1h30m", "1.5h", "+5400s", "5400000ms", "1h30m0s"], "1h30m1ns"),
        (timedelta, timedelta(microseconds=-1500), ["-1.5ms", "-1500us", "-1500\u00b5s"], "0"),
        (UUID, UUID(ID), [ID.upper(), f"{{{ID}}}", f"urn:uuid:{ID}", ID.replace("-", "")], ID[:-1] + "1"),
        (bytes, b"\xfb\xff", ["+/8=", "-_8", "+/\n8=\n"], "AA=="),
        (IPv4Address, IPv4Address("192.0.2.1"), ["192.0.2.1"], "192.0.2.2"),
        (IPv4Network, IPv4Network("192.0.2.0/24"), ["192.0.2.0/255.255.255.0", "192.0.2.0/24"], "192.0.2.0/25"),
        (IPv4Interface, IPv4Interface("192.0.2.1/24"), ["192.0.2.1/24"], "192.0.2.1/25"),
        (IPv6Network, IPv6Network("2001:db8::/32"), ["2001:0DB8:0:0:0:0:0:0/32", "2001:db8::/32"], "2001:db8::/33"),
        (IPv4Address | IPv6Address, IPv6Address("::1"), ["0:0:0:0:0:0:0:1", "::1"], "0.0.0.1"),
        (
            pv.MacAddress,
            "00:00:5e:00:53:0a",
            ["00-00-5E-00-53-0A", "0000.5e00.530a", "00005E00530A", "0:0:5e:0:53:a"],
            "00:00:5e:00:53:0b",
        ),
        (
            pv.Json,
            {"a": [1, "\u00e9"], "b": 0.5},
            ['\ufeff{"a":[1,"\\u00e9"],\r\n"b":0.5}', '{"b": 5e-1, "a": [1.0, "e\\u0301"]}'],
            '{"a":[true,"\u00e9"],"b":0.5}',
        ),
        (pv.Json, 0.1, ["0.10000000000000000000001"], "0.1"),
        (Color, Color.RED, ["red"], "blue"),
        (Level, Level.LOW, [1], None),
        (Literal["a", "b"], "a", ["a"], "b"),
        (ArnText, Arn(["arn", "x"]), ["ARN:X", "arn:x"], "arn:y"),
        (Host, "a.example.", ["a.example.", "a.example"], "b.example"),
        (NewType("Name", str), "x", ["x"], "y"),
        (float, 1 / 3, [Decimal("0." + "3" * 150)], Decimal("0." + "3" * 149)),
        (int, 2**70, [2**70], 2**70 + 1),
        (set[IPv6Address], {IPv6Address(1), IPv6Address(2)}, [["0::2", "::01"], ["::1", "::2"]], ["::1"]),
        (dict[str, timedelta], {"a": timedelta(hours=1)}, [{"a": "60m"}, {"a": "1h"}], {"b": "1h"}),
        (tuple[str, timedelta], ("a", timedelta(hours=1)), [["a", "60m"], ["a", "1h"]], ["", "1h"]),
        (tuple[int, ...], (1, 2), [[1, 2]], [2, 1]),
        (Point, {"x": 1}, [{"x": 1, "at": None}], {"x": 1, "at": "2030-01-02T03:04:05Z"}),
        (list[list[str]], [[]], [[[]]], []),
        (
            pv.Dynamic,
            [1],
            [Typed(Type("list", (NUMBER,)), [1]), Typed(Type("tuple", (NUMBER,)), [1])],
            Typed(Type("tuple", (STRING,)), ["1"]),
        ),
    ],
)
def test_spellings(annotation, python, spellings, other):
    driver = echo(annotation, lambda value: python, replace=True)
    assert all(driver.validate(value=spelling) == [] for spelling in spellings)
    assert driver.apply(value=spellings[0]) == {"value": spellings[0]}
    assert driver.seen == [python]
    for spelling in spellings:
        assert not driver.plan(value=spelling).replace
    assert driver.plan(value=other).replace


@pytest.mark.parametrize(
    ("annotation", "text", "expected"),
    [
        (datetime, "2030-01-02T03:04:05", "such as 2030-01-02T15:04:05Z"),
        (datetime, "2030-02-30T03:04:05Z", "day"),
        (date, "20300102", "such as 2030-01-02"),
        (timedelta, "90", "such as 1h30m"),
        (timedelta, "1d", "such as 1h30m"),
        (UUID, "123", "a UUID"),
        (bytes, "a!", "base64"),
        (IPv4Network, "192.0.2.1/24", "host bits"),
        (pv.MacAddress, "00:00:5e-00:53:01", "a MAC address"),
        (pv.Json, "{a: 1}", "jsonencode"),
        (pv.Json, "NaN", "not JSON"),
        (pv.Json, "[" * 102 + "]" * 102, "100 levels"),
        (Color, "RED", 'one of "red", "blue"'),
        (Literal[1, 2], 3, "one of 1, 2"),
        (int, Decimal("1.5"), "whole number"),
        (ArnText, "x", "starts with arn:"),
        (list[str], ["a", None], "value[1] must not be null"),
        (set[timedelta], ["1h", "60m"], 'two elements equivalent to "60m"'),
    ],
)
def test_bad_values_show_the_expected_form(annotation, text, expected):
    [message] = echo(annotation).validate(value=text)
    assert expected in message


@pytest.mark.parametrize(
    ("annotation", "configured", "reply", "expected"),
    [
        (str, "a", 5, "expected str, got int"),
        (str, "a", "\udc80", "lone surrogate"),
        (int, 1, True, "expected int, got bool"),
        (int, 1, 1.5, "whole number"),
        (float, 1, float("nan"), "NaN"),
        (float, 1, float("inf"), "infinity"),
        (bool, True, 1, "expected bool"),
        (datetime, "2030-01-02T03:04:05Z", datetime(2030, 1, 2), "time zone"),
        (list[str], ["a"], "a", "expected list, got str"),
        (dict[str, list[int]], {}, {"k": [1, "2"]}, 'value["k"][1]: expected int, got str'),
        (pv.Json, "1", {"a": {1}}, "JSON"),
        (pv.Json, "1", float("nan"), "NaN"),
        (Point, {"x": 1, "at": None}, {"x": 1, "y": 2}, "no key 'y'"),
    ],
)
def test_a_wrong_result_is_named_and_the_object_kept(annotation, configured, reply, expected):
    driver = echo(annotation, lambda value: reply)
    assert driver.attempt(value=configured) == {"value": configured}
    assert "Echo.create set a wrong value" in driver.error
    assert expected in driver.error


def test_results_are_composed():
    assert echo(str, lambda value: "e\u0301").apply(value="\u00e9") == {"value": "\u00e9"}
    assert echo(dict[str, int], lambda value: {"e\u0301": 1}).apply(value={"\u00e9": 1}) == {"value": {"\u00e9": 1}}


def test_ignore_case_reaches_choices_and_elements():
    driver = echo(list[Color], ignore_case=True)
    assert driver.apply(value=["RED"]) == {"value": ["RED"]}
    assert driver.seen == [[Color.RED]]


def test_equal_decides_for_the_whole_value():
    driver = echo(str, str.strip, equal=lambda a, b: a.strip() == b.strip())
    driver.apply(value=" a ")
    assert driver.plan(value="a").state == {"value": " a "}
    assert driver.plan(value="b").state == {"value": "b"}


def test_empty_is_null_can_be_turned_off():
    driver = echo(str, lambda value: None, empty_is_null=False)
    driver.attempt(value="")
    assert 'planned as "", but create left null' in driver.error


def test_a_float_result_is_as_good_as_the_decimal_that_it_is_nearest_to():
    third = Decimal("0." + "3" * 150)
    for convert in (float, lambda value: Decimal(float(value)), lambda value: Decimal(str(float(value)))):
        assert echo(Decimal, convert).apply(value=third) == {"value": third}
    assert echo(int, lambda value: value - 1).attempt(value=2**53 + 1) == {"value": 2**53}
    for annotation, numbers in [(set[Decimal], [third, 1 + third]), (set[int], [2**53 + 1, 2**70 + 1])]:
        assert echo(annotation, lambda value: set(map(float, value))).apply(value=numbers) == {"value": numbers}


def test_a_parsed_value_can_be_changed_in_place():
    words = Annotated[list[str], pv.StringType(parse=str.split, format=" ".join)]

    class Thing(Stub):
        value: words

        def create(self, ctx):
            self.value.append("b")

    assert Driver(Thing).attempt(value="a") == {"value": "a b"}
