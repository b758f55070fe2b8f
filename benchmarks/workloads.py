"""What is timed. Each workload names the text that proves the CLI did the work."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

PLAN, APPLY, DESTROY = ("plan",), ("apply", "-auto-approve"), ("destroy", "-auto-approve")
VERSUS_GO, ALONE = ("go", "provisor"), ("provisor",)
COUNTS = (1, 300, 3000)


@dataclass(frozen=True)
class Workload:
    name: str
    provider: str
    config: str
    command: tuple[str, ...]
    expect: str
    contenders: tuple[str, ...] = VERSUS_GO
    """The first is the baseline."""
    applied: str | None = None
    """A configuration whose state each run starts from."""
    copies: int = 0
    files: dict[str, str] = field(default_factory=dict)
    series: str = ""
    """Workloads of one series grow tenfold from each to the next."""


def nulls(count: int) -> str:
    return f'resource "null_resource" "it" {{\ncount = {count}\ntriggers = {{ purpose = "benchmark" }}\n}}\n'


def headline() -> Iterator[Workload]:
    yield Workload("plan, 1", "null", nulls(1), PLAN, "1 to add", ("tf", "provisor", "built", "pyvider", "go"))
    for count in COUNTS[1:]:
        everyone = ("go", "provisor", "protocol 5", "built", "tf", "pyvider")
        yield Workload(f"plan, {count}", "null", nulls(count), PLAN, f"{count} to add", everyone, series="plan")
    yield blocks_versus_go(1000)


def blocks_versus_go(count: int) -> Workload:
    blocks = "".join(f'mx {{\npreference = {n}\nexchange = "mx{n}.example.com."\n}}\n' for n in range(count))
    config = f'resource "dns_mx_record_set" "it" {{\nzone = "example.com."\n{blocks}}}\n'
    return Workload(f"plan, a set of {count} blocks", "dns", config, PLAN, "1 to add")


def lifecycle() -> Iterator[Workload]:
    everyone = ("go", "provisor", "protocol 5", "built")
    for count in COUNTS:
        config = nulls(count)
        separate = "".join(nulls(1).replace('"it"', f'"r{n}"') for n in range(count))
        imports = f'resource "random_id" "it" {{\ncount = {count}\nbyte_length = 3\n}}\n' + "".join(
            f'import {{\nto = random_id.it[{n}]\nid = "AAAA"\n}}\n' for n in range(count)
        )
        for step, provider, text, command, expect, applied in [
            ("validate", "null", separate, ("validate",), "is valid", None),
            ("apply", "null", config, APPLY, f"{count} added", None),
            ("no-op plan", "null", config, PLAN, "No changes", config),
            ("import", "random", imports, PLAN, f"{count} to import, 0 to add, 0 to change", None),
            ("destroy", "null", config, DESTROY, f"{count} destroyed", config),
        ]:
            series = step if count > 1 else ""
            yield Workload(f"{step}, {count}", provider, text, command, expect, everyone, applied, count, series=series)


def values() -> Iterator[Workload]:
    yield blocks_versus_go(100)
    for size in (100, 1000, 10_000):
        config = f'resource "null_resource" "it" {{ triggers = {json.dumps({f"k{n}": f"v{n}" for n in range(size)})} }}'
        yield Workload(f"apply, a map of {size}", "null", config, APPLY, "1 added", series="map")
    for size in (1, 10):
        config, files = (
            'resource "null_resource" "it" { triggers = { a = sensitive(file("a")) } }',
            {"a": "x" * size * 10**6},
        )
        yield Workload(f"apply, a string of {size} MB", "null", config, APPLY, "1 added", files=files, series="string")
    wide = "".join(f'f{n} = "v${{count.index}}"\n' for n in range(200))
    for count in (30, 300):
        config = f'resource "shapes_wide" "it" {{\ncount = {count}\n{wide}}}'
        yield Workload(f"apply, {count} of 200 fields", "shapes", config, APPLY, f"{count} added", ALONE, series="wide")


def _rules(size: int, edit: int) -> list[dict[str, object]]:
    return [{"name": f"r{n}", "cidr": f"2001:DB8:{n:X}::/48", "port": 1 + edit * (n == size // 2)} for n in range(size)]


def _tree(size: int, edit: int) -> list[dict[str, object]]:
    """Three levels of sets, with `size` leaves."""
    return [
        {
            "name": f"t{top}",
            "branches": [{"name": f"b{n}", "leaves": _rules(5, edit * (top == n == 0))} for n in range(2)],
        }
        for top in range(size // 10)
    ]


def collections() -> Iterator[Workload]:
    for attribute, elements in [
        ("keyed_list", _rules),
        ("keyed_set", _rules),
        ("unkeyed_set", _rules),
        ("tree", _tree),
    ]:
        for step, expect in [("create", "1 to add"), ("no-op", "No changes"), ("update", "1 to change")]:
            for size in (100, 1000, 10_000) if attribute == "keyed_list" else (100, 1000):
                before, after = (
                    f'resource "shapes_nested" "it" {{ {attribute} = {json.dumps(elements(size, edit))} }}'
                    for edit in (0, step == "update")
                )
                series = f"{step} plan, {attribute.replace('_', ' ')}"
                applied = None if step == "create" else before
                yield Workload(f"{series} of {size}", "shapes", after, PLAN, expect, ALONE, applied, series=series)


def _counted(mode: str, type_name: str, count: int, body: str = "") -> str:
    return f'{mode} "{type_name}" "it" {{\ncount = {count}\n{body}\n}}\n'


def others() -> Iterator[Workload]:
    for count in COUNTS[1:]:
        moments = f"[for a in range({count // 100}) : [for b in range(100) : a * 100 + b]]"
        seconds = f"[for n in flatten({moments}) : provider::time::unix_timestamp_parse(n).second]"
        calls = f'output "it" {{ value = sum({seconds}) }}'
        yield Workload(f"{count} function calls", "time", calls, PLAN, "+ it = ", series="functions")
        sources = _counted("data", "null_data_source", count, 'inputs = { a = "b" }')
        yield Workload(f"{count} data sources", "null", sources, PLAN, "Read complete", series="data")
        leases = _counted("ephemeral", "random_bytes", count, "length = 8")
        yield Workload(f"{count} ephemeral resources", "random", leases, PLAN, "Closing complete", series="ephemeral")
    for size in (1000, 10_000):
        query = {"all.tfquery.hcl": f'list "shapes_sync" "all" {{\nprovider = shapes\nlimit = {size}\n}}'}
        yield Workload(
            f"a list of {size}", "shapes", "", ("query",), f"id={size - 1} ", ALONE, files=query, series="list"
        )
    for style in ("sync", "async"):
        config = _counted("resource", f"shapes_{style}", 3000)
        yield Workload(f"no-op plan, 3000 {style} reads", "shapes", config, PLAN, "No changes", ALONE, config, 3000)
        sleepers = _counted("resource", f"shapes_{style}", 10, "seconds = 1")
        yield Workload(f"apply, 10 {style} creates of 1 s", "shapes", sleepers, APPLY, "10 added", ALONE)


def packages() -> Iterator[Workload]:
    note = 'resource "quickstart_note" "it" { title = "a" }'
    yield Workload("plan, the quickstart", "quickstart", note, PLAN, "1 to add", ("provisor", "built"))


def aws() -> Iterator[Workload]:
    bucket = 'resource "aws_s3_bucket" "it" { bucket = "example" }'
    yield Workload("validate, one aws resource", "aws", bucket, ("validate",), "is valid", ("go", "built"))


SUITES = {suite.__name__: suite for suite in (headline, lifecycle, values, collections, others, packages, aws)}
