"""What depends on the clock. tests/porting in the repository compares this provider with the Go one."""

import time

import pytest

pytestmark = pytest.mark.provisor(cli=["terraform@1.15.5"])


@pytest.mark.provisor(launch=True)
def test_timestamps_start_now(terraform):
    made = terraform.apply("""
        resource "time_static" "a" {}
        resource "time_offset" "a" { offset_hours = -2 }
        resource "time_rotating" "a" { rotation_days = 1 }
    """)
    distances = [made[f"time_{type}.a"]["unix"] - time.time() for type in ("static", "offset", "rotating")]
    assert distances == pytest.approx([0, -7200, 86400], abs=60)


def test_sleep_waits_in_create_and_destroy_only(terraform):
    def seconds(step, *arguments, **options):
        started = time.monotonic()
        step(*arguments, **options)
        return time.monotonic() - started

    config = 'resource "time_sleep" "a" {{\n create_duration = "{}"\n destroy_duration = "1s"\n}}'
    assert seconds(terraform.apply, config.format("1000ms"), settles=False) >= 1
    assert seconds(terraform.apply, config.format("1m"), settles=False) < 60
    assert seconds(terraform.destroy) >= 1


def test_an_amount_that_is_known_only_at_apply(terraform):
    config = """
        resource "terraform_data" "days" {{ input = {} }}
        resource "time_offset" "a" {{
          base_rfc3339 = "2290-01-01T00:00:00Z"
          offset_days  = terraform_data.days.output
        }}
        resource "time_rotating" "a" {{
          rfc3339       = "2290-01-01T00:00:00Z"
          rotation_days = terraform_data.days.output
        }}
        resource "time_rotating" "b" {{ rotation_rfc3339 = time_offset.a.rfc3339 }}
        resource "time_static" "a" {{ rfc3339 = time_offset.a.rfc3339 }}
    """
    terraform.apply(config.format(1))
    changed = terraform.apply(config.format(4))
    for address in ("time_offset.a", "time_rotating.a", "time_rotating.b", "time_static.a"):
        assert changed.actions[address] == ("replace" if "static" in address else "update")
        assert "day" in changed.unknown[address]
        assert changed[address]["day"] == 5


def test_a_time_out_of_range_is_explained(terraform):
    failed = terraform.apply('resource "time_offset" "a" { offset_years = 9000 }', fails=True)
    assert "is not in years 1 to 9999" in failed.error


@pytest.mark.parametrize(
    ("type", "id", "advice"),
    [
        ("static", "yesterday", "RFC 3339"),
        ("offset", "2030-01-01T00:00:00Z,,,,,,", "BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES,SECONDS"),
        ("rotating", "2030-01-01T00:00:00Z,x,,,,", "BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES"),
        ("sleep", "soon,", "must be a duration"),
    ],
)
def test_a_bad_import_id_is_explained(terraform, type, id, advice):
    terraform.write("""
        resource "time_static" "a" {}
        resource "time_offset" "a" { offset_days = 1 }
        resource "time_rotating" "a" { rotation_days = 1 }
        resource "time_sleep" "a" { create_duration = "1s" }
    """)
    assert advice in terraform.import_(f"time_{type}.a", id, fails=True).error
