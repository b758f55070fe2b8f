"""What a CLI command did."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from provisor.values.paths import Path, format_path


@dataclass(frozen=True)
class Diagnostic:
    summary: str
    detail: str = ""
    line: int | None = None
    """Where in the configuration the CLI points."""
    source: str = ""
    """The text at that place."""

    def __str__(self) -> str:
        place = f" (line {self.line}: {self.source.strip()})" if self.line else ""
        return f"{self.summary}{place}\n{self.detail}".strip()

    def __contains__(self, text: str) -> bool:
        return text in f"{self.summary}\n{self.detail}"


@dataclass(repr=False)
class Result:
    """`result["acme_server.web"]` is that object's attributes in state."""

    ok: bool
    output: str = ""
    """Everything that the CLI printed, as messages."""
    errors: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    init_error: str = ""
    """Why `init` failed before this command, if it did."""
    events: list[dict[str, Any]] = field(default_factory=list)
    """The CLI's machine-readable output."""
    state: dict[str, dict[str, Any]] = field(default_factory=dict)
    tainted: set[str] = field(default_factory=set)
    identities: dict[str, dict[str, Any]] = field(default_factory=dict)
    outputs: dict[str, Any] = field(default_factory=dict)
    show_plan: Callable[[], dict[str, Any]] = dict

    def __getitem__(self, address: str) -> dict[str, Any]:
        if address not in self.state:
            raise KeyError(f"{address} is not in state, which holds: {', '.join(self.state) or 'nothing'}")
        return self.state[address]

    def __repr__(self) -> str:
        return f"<Result ok={self.ok} errors={[error.summary for error in self.errors]} state={list(self.state)}>"

    @property
    def error(self) -> str:
        """All errors as one text, for `assert "..." in result.error`."""
        cause = [f"Before that, init failed:\n\n{self.init_error}"] if self.errors and self.init_error else []
        return "\n\n".join([*map(str, self.errors), *cause])

    @cached_property
    def plan(self) -> dict[str, Any]:
        """The plan as `show -json` gives it."""
        return self.show_plan()

    @property
    def _changes(self) -> dict[str, Any]:
        entries = self.plan.get("resource_changes", ())  # OpenTofu lists opening an ephemeral resource too.
        return {entry["address"]: entry["change"] for entry in entries if entry["mode"] != "ephemeral"}

    @property
    def actions(self) -> dict[str, str]:
        """For each address that changes: create, update, replace, delete, read, forget or import."""
        named = {address: _action(change) for address, change in self._changes.items()}
        return {address: action for address, action in named.items() if action != "no-op"}

    @property
    def empty(self) -> bool:
        return not self.actions

    @property
    def planned(self) -> dict[str, dict[str, Any]]:
        """The planned attributes by address, without those that are unknown."""
        return {address: change["after"] for address, change in self._changes.items() if change["after"]}

    @property
    def unknown(self) -> dict[str, set[str]]:
        """The paths that are "known after apply" by address, such as `{"id", "rules[0].id"}`."""
        return {address: set(_marked(change["after_unknown"])) for address, change in self._changes.items()}

    @property
    def found(self) -> list[dict[str, Any]]:
        """The results of a query, each with `identity`, `display_name` and perhaps `resource_object`."""
        return [event["list_resource_found"] for event in self.events if "list_resource_found" in event]


def _action(change: dict[str, Any]) -> str:
    if change["actions"] == ["no-op"] and "importing" in change:
        return "import"
    return "replace" if len(change["actions"]) > 1 else str(change["actions"][0])


def _marked(marks: Any, path: Path = ()) -> Iterator[str]:
    if marks is True:
        yield format_path(path)
    elif isinstance(marks, list | dict):
        for step, inner in marks.items() if isinstance(marks, dict) else enumerate(marks):
            yield from _marked(inner, (*path, step))


def parse_output(ok: bool, stdout: str, stderr: str, machine_readable: bool) -> Result:
    result = Result(ok)
    if machine_readable:
        result.events = [json.loads(line) for line in stdout.splitlines() if line.startswith("{")]
        stdout = "\n".join(event.get("@message", "") for event in result.events)
    result.output = f"{stdout}\n{stderr}".strip()
    for found in (event["diagnostic"] for event in result.events if "diagnostic" in event):
        add_diagnostic(result, found)
    text = stderr if machine_readable else result.output
    for severity, summary, detail in re.findall(
        r"^(Error|Warning): (.*)\n((?:(?!Error: |Warning: ).*\n?)*)", text, re.M
    ):
        add_diagnostic(result, {"severity": severity.lower(), "summary": summary, "detail": " ".join(detail.split())})
    if not ok and not result.errors:
        result.errors.append(Diagnostic("The CLI failed", result.output))
    return result


def add_diagnostic(result: Result, found: dict[str, Any]) -> None:
    line = found.get("range", {}).get("start", {}).get("line")
    diagnostic = Diagnostic(found["summary"], found.get("detail", ""), line, found.get("snippet", {}).get("code", ""))
    (result.errors if found["severity"] == "error" else result.warnings).append(diagnostic)
