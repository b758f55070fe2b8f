from datetime import timedelta
from decimal import Decimal
from typing import Annotated, TypedDict

import pytest
from support.driver import Driver, Stub

import provisor as pv
from provisor import UNKNOWN


def one_field(annotation, *validators):
    body = {"__annotations__": {"v": annotation}, "v": pv.required(validators=validators)}
    return Driver(type("Thing", (Stub,), body))


def even(number):
    """must be even"""
    return number % 2 == 0


def not_root(name):
    if name == "root":
        raise ValueError("root is taken")


@pytest.mark.parametrize(
    ("annotation", "validator", "good", "bad", "message"),
    [
        (str, pv.length(2, 3), "\u00e9\u00e9", "a", 'v must have a length of between 2 and 3, got "a".'),
        (list[str], pv.size(max=1), ["a"], ["a", "b"], "v must have at most 1 element."),
        (dict[str, str], pv.size(1), {"a": "b"}, {}, "v must have at least 1 element."),
        (int, pv.between(1, 5), 5, 6, "v must be between 1 and 5, got 6."),
        (Decimal, pv.between(0.1, 0.3), Decimal("0.3"), 1, "v must be between 0.1 and 0.3, got 1."),
        (tuple[Annotated[int, even], str], bool, [2, "a"], [1, "a"], "v[0] must be even, got 1."),
        (float, pv.at_least(0), 0, -1, "v must be at least 0, got -1.0."),
        (timedelta, pv.at_most(timedelta(hours=1)), "60m", "61m", "v must be at most 1h."),
        (str, pv.matches("[a-z]+"), "abc", "abc\n", 'v must match the pattern [a-z]+, got "abc\\n".'),
        (str, pv.one_of("a", "b", ignore_case=True), "A", "c", 'v must be one of "a", "b", got "c".'),
        (int, pv.none_of(0), 1, 0, "v must not be one of 0, got 0."),
        (list[int], pv.unique(), [1, 2], [1, 2, 1], "v[2] must not repeat an earlier element, got 1."),
        (list[str | None], pv.no_nulls(), ["a"], ["a", None], "v[1] must not be null."),
        (dict[str, int], pv.each(even), {"a": 2}, {"a": 3}, 'v["a"] must be even, got 3.'),
        (set[int], pv.each(even), [2], [3], "v[*] must be even, got 3."),
        (
            dict[str, int],
            pv.each_key(pv.length(2)),
            {"ab": 1},
            {"a": 1},
            'v["a"] key must have a length of at least 2, got "a".',
        ),
        (
            int,
            pv.any_of(pv.one_of(-1), pv.all_of(even, pv.at_least(0))),
            -1,
            -2,
            "v must be one of -1, or must be even and must be at least 0, got -2.",
        ),
        (str, not_root, "me", "root", "v: root is taken."),
    ],
)
def test_validators(annotation, validator, good, bad, message):
    driver = one_field(annotation, validator)
    assert driver.validate(v=good) == driver.validate(v=UNKNOWN) == []
    assert driver.validate(v=bad) == [message]


def test_an_unknown_element_postpones_the_check():
    assert one_field(list[int], pv.unique(), pv.each(even)).validate(v=[UNKNOWN, UNKNOWN]) == []


def test_a_validator_that_crashes_is_reported_with_its_line():
    [message] = one_field(int, lambda value: 1 / value).validate(v=0)
    assert "ZeroDivisionError" in message and "test_validation.py:" in message


@pytest.mark.parametrize(
    ("rule", "passing", "failing"),
    [
        (pv.conflicts_with("b", "c"), ["1--", "-11", "1?-", "?1-"], ["11-", "1?1"]),
        (pv.requires("b", "c"), ["111", "---", "1?1", "?--"], ["11-", "1?-"]),
        (pv.exactly_one_of("b", "c"), ["1--", "--1", "?--", "1??"], ["---", "11-", "?11"]),
        (pv.at_least_one_of("b", "c"), ["111", "-1-", "--?"], ["---"]),
        (pv.at_most_one_of("b", "c"), ["---", "-1-", "1??"], ["1-1"]),
        (pv.together("b", "c"), ["111", "---", "1?1", "?--"], ["1--", "-1?"]),
        (pv.at_least_sum_of("b", "c"), ["312", "11-", "1?9", "-11"], ["212"]),
        (pv.at_most_sum_of("b", "c"), ["312", "112"], ["412"]),
        (pv.equal_to_sum_of("b", "c"), ["312", "?12"], ["212", "412"]),
    ],
)
def test_rules(rule, passing, failing):
    """Each case gives a, b and c: a digit, - for null or ? for unknown."""

    class Thing(Stub):
        a: int | None = pv.optional(validators=[rule])
        b: int | None = pv.optional()
        c: int = pv.optional(default=0)

    def errors(case):
        values = ({"-": None, "?": UNKNOWN}[char] if char in "-?" else int(char) for char in case)
        return len(Driver(Thing).validate(**dict(zip("abc", values, strict=True))))

    assert {case: errors(case) for case in passing + failing} == dict.fromkeys(passing, 0) | dict.fromkeys(failing, 1)


class Disk(pv.Object, validators=[pv.exactly_one_of("size", "image")]):
    name: str = pv.required(key=True, ignore_case=True)
    size: int | None = pv.optional(validators=[pv.conflicts_with("../template")])
    image: str | None = pv.optional(deprecated="Use size.")
    id: str = pv.computed()

    def validate(self, ctx):
        if self.size == 13:
            raise pv.Error("Unlucky", field="size")


class Machine(Stub):
    name: str
    template: str | None = pv.optional()
    quota: int | None = pv.optional(validators=[pv.at_least_sum_of("disks[*].size")])
    zone: str | None = pv.optional_computed()
    disks: list[Disk] = pv.block()

    def validate(self, ctx):
        if self.zone is None and self.name == "zoned":
            ctx.error("No zone", "zoned needs a zone", field="/zone")


def test_every_error_comes_in_one_run_at_its_path():
    driver = Driver(Machine)
    disks = [{"name": "a", "size": 13, "id": "x"}, {"name": "A"}, {"name": None, "image": "i"}]
    driver.validate(name="zoned", template="t", quota=5, disks=disks)
    assert {(found.summary, found.path) for found in driver.call.report()} == {
        ("Duplicate element", ("disks", 1)),
        ("Read-only argument", ("disks", 0, "id")),
        ("Invalid combination of arguments", ("disks", 0, "size")),
        ("Unlucky", ("disks", 0, "size")),
        ("Invalid combination of arguments", ("disks", 1)),
        ("Missing required argument", ("disks", 2, "name")),
        ("disks[2].image is deprecated", ("disks", 2, "image")),
        ("Invalid combination of arguments", ("quota",)),
        ("No zone", ("zone",)),
    }


def test_hooks_and_rules_wait_for_unknowns():
    driver = Driver(Machine)
    assert driver.validate(name=UNKNOWN, quota=1, disks=UNKNOWN) == []
    assert driver.validate(name="a", quota=1, disks=[{"name": UNKNOWN, "size": UNKNOWN}] * 2) == []


def test_an_unknown_is_not_swallowed():
    class Thing(Stub):
        a: str

        def validate(self, ctx):
            try:
                hasattr(self, "a")
            except Exception:
                ctx.error("swallowed")
            ctx.error("went on")

    assert Driver(Thing).validate(a=UNKNOWN) == []
    assert len(Driver(Thing).validate(a="x")) == 1


def test_set_elements_that_differ_only_by_a_default_are_duplicates():
    class Port(pv.Object):
        number: int = pv.optional(default=443)

    class Thing(Stub):
        ports: pv.Set[Port]

    assert "two elements equivalent" in Driver(Thing).validate(ports=[{}, {"number": 443}])[0]


def test_a_sensitive_value_is_not_quoted():
    class Thing(Stub):
        keys: dict[str, timedelta] = pv.required(sensitive=True)
        pin: str = pv.required(sensitive=True, validators=[pv.length(20)])

    messages = Driver(Thing).validate(keys={"hidden": "hunter2"}, pin="hunter3")
    assert len(messages) == 2 and "hunter" not in str(messages) and "hidden" not in str(messages)


def test_validators_in_annotations_apply_at_any_depth():
    class Pair(TypedDict):
        numbers: list[Annotated[int, even]]
        name: Annotated[str, not_root]

    assert one_field(dict[str, Pair]).validate(v={"k": {"numbers": [UNKNOWN, 3], "name": "root"}}) == [
        'v["k"].numbers[1] must be even, got 3.',
        'v["k"].name: root is taken.',
    ]
