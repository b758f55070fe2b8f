"""examples/time, judged by hashicorp/time."""

import pytest
from porting.twins import TERRAFORM, Edit, Twins, addresses, imported, resources

pytestmark = pytest.mark.provisor(cli=TERRAFORM)
on_both_clis = pytest.mark.provisor(cli=[*TERRAFORM, "tofu@1.11.5"])

# At the end of a month, where the order of the units shows, and far enough ahead not to expire.
BASE, LATER = '"2290-01-31T06:36:13Z"', '"2292-02-29T23:59:59Z"'
ZONED, SAME_INSTANT = '"2290-01-31T06:36:13.5+02:00"', '"2290-01-31T07:36:13+01:00"'
RESPELT = '"2290-01-31T06:36:13+00:00"'

LEAST = {
    "time_offset": "offset_days = 1",
    "time_rotating": "rotation_days = 1",
    "time_sleep": 'create_duration = "1ms"',
    "time_static": "",
}
OFFSETS = [
    "offset_days = 0",
    "offset_months = 1",
    "offset_months = -11; offset_days = -1",
    "offset_years = 1; offset_months = 1",
    "offset_years = 2; offset_months = 1; offset_days = 1; offset_hours = -7; offset_minutes = 1; offset_seconds = 9",
]
PERIODS = [f"rotation_{unit} = 1" for unit in ("days", "hours", "minutes", "months", "years")]
FIXED = [
    *(("time_static", f"rfc3339 = {base}") for base in (BASE, ZONED, RESPELT, '"1969-12-31T23:59:59.5Z"')),
    *(("time_offset", f"base_rfc3339 = {base}; {offset}") for base in (BASE, LATER, ZONED) for offset in OFFSETS),
    *(("time_rotating", f"rfc3339 = {base}; {'; '.join(PERIODS[:n])}") for base in (BASE, ZONED) for n in range(1, 6)),
    ("time_rotating", f"rfc3339 = {BASE}; rotation_rfc3339 = {ZONED}; rotation_days = 1"),
]


@pytest.fixture
def twins(workspace):
    twins = Twins(workspace, "time", "0.14.0")
    yield twins
    twins.forget()


@on_both_clis
def test_either_takes_over_the_others_state(twins):
    cases = [*FIXED, *LEAST.items(), ("time_rotating", f"rotation_rfc3339 = {ZONED}; triggers = {{ a = null }}")]
    theirs, ours = twins.apply(resources(cases))
    assert ours.planned == theirs.planned
    assert ours.unknown == theirs.unknown
    for case, address in zip(FIXED, addresses(FIXED), strict=True):
        assert ours[address] == theirs[address], case


def test_edits_plan_alike(twins):
    edits = []
    for type, least in LEAST.items():
        edits += [
            Edit(type, least, f'{least}; triggers = {{ a = "1" }}'),
            Edit(type, least, f"{least}; triggers = {{ a = null }}"),
            Edit(type, f'{least}; triggers = {{ a = "1" }}', least),
            Edit(type, least, f"{least}; triggers = {{}}", ("replace", "update")),
            Edit(type, f"{least}; triggers = {{}}", least, ("replace", "update")),
        ]
    for type, field, quieter in [
        ("time_static", "rfc3339", ("replace", None)),
        ("time_offset", "base_rfc3339", ("update", None)),
        ("time_rotating", "rfc3339", None),
    ]:
        before = f"{LEAST[type]}; {field} = {BASE}"
        edits += [Edit(type, before, LEAST[type])]
        edits += [Edit(type, before, before.replace(BASE, other)) for other in (LATER, SAME_INSTANT)]
        edits += [Edit(type, before, before.replace("13Z", end), quieter) for end in ("13+00:00", "13.5Z")]
    edits += [Edit("time_offset", f"base_rfc3339 = {BASE}; offset_days = 1", after) for after in OFFSETS]
    edits += [Edit("time_rotating", f"rfc3339 = {BASE}; rotation_days = 2", after) for after in PERIODS]
    edits += [
        Edit("time_offset", "offset_days = 1", "offset_hours = 24"),
        Edit("time_offset", "offset_days = 1", "offset_days = 1; offset_hours = 0"),
        Edit("time_rotating", "rotation_days = 1", "rotation_days = 2"),
        Edit("time_rotating", "rotation_days = 1", f"rotation_rfc3339 = {LATER}"),
        Edit("time_rotating", f"rotation_rfc3339 = {BASE}", f"rotation_rfc3339 = {LATER}"),
        Edit("time_rotating", f"rotation_rfc3339 = {BASE}", f"rotation_rfc3339 = {SAME_INSTANT}"),
        Edit("time_rotating", f"rotation_rfc3339 = {BASE}", f"rotation_rfc3339 = {RESPELT}"),
        Edit("time_rotating", f"rotation_rfc3339 = {BASE}", "rotation_days = 1"),
        Edit("time_rotating", f"rotation_rfc3339 = {BASE}; rotation_days = 1", "rotation_days = 1"),
        Edit("time_sleep", 'create_duration = "1ms"', 'create_duration = "0.001s"'),
        Edit("time_sleep", 'create_duration = "1ms"', 'destroy_duration = "2ms"'),
    ]
    twins.edit(edits)


def test_an_expired_rotation_is_created_again(twins):
    config = resources([("time_rotating", 'rfc3339 = "2020-01-01T00:00:00Z"; rotation_days = 1')])
    for side in (twins.go, twins.ours):
        side.apply(config, settles=False)
        assert side.plan().actions == {"time_rotating.r0": "create"}


def test_imports_give_the_same_state(twins):
    base, zoned = BASE.strip('"'), ZONED.strip('"')
    cases = [
        ("time_offset", "offset_days = 1", f"{base},,,1,,,"),
        ("time_offset", "offset_days = 1", f"{zoned},0,0,1,0,0,0"),
        ("time_offset", "offset_days = 1", f"{base},1,1,1,-1,1,1"),
        ("time_rotating", "rotation_days = 1", f"{base},,,1,,"),
        ("time_rotating", "rotation_days = 1", f"{zoned},0,0,1,0,0"),
        ("time_rotating", "rotation_days = 1", f"{base},1,1,1,1,1"),
        ("time_rotating", f"rotation_rfc3339 = {LATER}", f"{zoned},{LATER[1:-1]}"),
        ("time_sleep", 'create_duration = "1s"', "1s,"),
        ("time_sleep", 'destroy_duration = "90m"', ",1h30m"),
        ("time_static", "", zoned),
    ]
    theirs, ours = twins.import_(cases)
    for address, state in imported(ours).items():
        # The Go provider imports empty triggers, and so replaces whatever is configured without any.
        expected = imported(theirs)[address] | {"triggers": None}
        assert state == expected | ({"id": state["id"]} if "sleep" in address else {})
    assert set(theirs.actions.values()) == {"replace"}
    assert set(ours.actions.values()) == {"import", "update"}


def test_the_same_mistakes_are_refused(twins):
    stamps = ["2020-01-31 06:36:13Z", "2020-01-31t06:36:13z", "2020-01-31T06:36:60Z", "2020-02-30T00:00:00Z", ""]
    mistakes = [
        *((type, "") for type in ("time_offset", "time_rotating", "time_sleep")),
        *(("time_static", f'rfc3339 = "{text}"') for text in stamps),
        *(("time_sleep", f'create_duration = "{text}"') for text in ("1h30m", "1us", "-1s", "0", ".5s", "")),
        ("time_rotating", "rotation_days = 0"),
        ("time_offset", "offset_days = 0.5"),
    ]
    assert twins.rejected([*mistakes, *FIXED, *LEAST.items()]) == [set(mistakes)] * 2


@on_both_clis
def test_functions_agree(twins):
    arguments = {
        "rfc3339_parse": [
            ZONED,
            LATER,
            '"2021-01-03T23:00:00-11:30"',
            '"1969-12-31T23:59:59.5Z"',
            '"0001-01-01T00:00:00Z"',
        ],
        "unix_timestamp_parse": [0, -1, 1_609_648_573, -62_135_596_800, 253_402_300_799],
        "duration_parse": [
            f'"{d}"' for d in ("0", "100ms", "-1.5us", "1h30m0.0000015s", "+.5h1.µs", "2562047h", "7ns")
        ],
    }
    calls = [f"provider::time::{name}({argument})" for name, listed in arguments.items() for argument in listed]
    config = "\n".join(f'output "o{index}" {{ value = {call} }}' for index, call in enumerate(calls))
    theirs, ours = (side.apply(config, settles=False).outputs for side in (twins.go, twins.ours))
    assert len(ours) == len(calls)
    assert ours == theirs

    wrong = [
        'duration_parse("1d")',
        'duration_parse("3000000h")',
        'rfc3339_parse("today")',
        "unix_timestamp_parse(0.5)",
    ]
    config = "\n".join(f'output "o{index}" {{ value = provider::time::{call} }}' for index, call in enumerate(wrong))
    for side in (twins.go, twins.ours):
        assert {error.line for error in side.plan(config, fails=True).errors} == {1, 2, 3, 4}


@on_both_clis
def test_sdk_state_upgrades(twins):
    cases = [*LEAST.items(), *FIXED[:-1], ("time_rotating", f'rotation_rfc3339 = {BASE}; triggers = {{ a = "1" }}')]
    old, _, ours = twins.upgrade("0.7.2", resources(cases))
    assert ours.actions == {}
    assert ours.planned == old.state
