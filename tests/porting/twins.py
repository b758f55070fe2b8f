"""Runs a port beside the Go provider that it replaces."""

import json
import shutil
from typing import NamedTuple

from provisor.tools.executables import go_provider

TERRAFORM = ["terraform@1.15.5"]
_LOUDNESS = [None, "update", "replace"]


class Edit(NamedTuple):
    type: str
    before: str
    after: str
    quieter: tuple[str, str | None] | None = None
    """The Go provider's action and the port's, where docs/porting.md lists that they differ."""


def resources(cases):
    """HCL for pairs of type and body, where `;` separates arguments. The resources are named r0, r1..."""
    return "\n".join(
        f'resource "{type}" "r{index}" {{\n{body.replace(";", chr(10))}\n}}'
        for index, (type, body, *_) in enumerate(cases)
    )


def addresses(cases):
    return [f"{type}.r{index}" for index, (type, *_) in enumerate(cases)]


class Twins:
    def __init__(self, workspace, name, version):
        self.name, self.original, self.port = name, go_provider(name, version), f"{name}_provider:app"
        self.go = workspace(self.original, source=f"hashicorp/{name}")
        self.ours = workspace(self.port, source=f"hashicorp/{name}")

    def forget(self):
        """Nothing exists outside state, so a destroy would only cost time."""
        for side in (self.go, self.ours):
            side.state_file.unlink(missing_ok=True)

    def apply(self, config):
        """Applies on each side, and checks that either plans nothing for the other's state."""
        theirs, ours = self.go.apply(config, settles=False), self.ours.apply(config)
        self._swap_states()
        for plan in (self.ours.plan(), self.go.plan()):
            assert plan.empty, plan.actions
        return theirs, ours

    def _swap_states(self):
        theirs = self.go.state_file.read_bytes()
        shutil.copy(self.ours.state_file, self.go.state_file)
        self.ours.state_file.write_bytes(theirs)

    def edit(self, edits):
        """Makes the edits on each side from one state, and checks the actions and whatever is not replaced."""
        self.go.apply(resources((edit.type, edit.before) for edit in edits), settles=False)
        shutil.copy(self.go.state_file, self.ours.state_file)
        config = resources((edit.type, edit.after) for edit in edits)
        theirs, ours = self.go.apply(config, settles=False), self.ours.apply(config)
        differing = {}
        for edit, address in zip(edits, addresses(edits), strict=True):
            actions = theirs.actions.get(address), ours.actions.get(address)
            if actions[0] != actions[1]:
                assert _LOUDNESS.index(actions[1]) < _LOUDNESS.index(actions[0]), edit
                differing[edit] = actions
            elif actions[0] != "replace":
                assert ours[address] == theirs[address], edit
                assert ours.unknown[address] <= theirs.unknown[address], edit
        listed = {edit: edit.quieter for edit in edits if edit.quieter}
        assert differing == listed, differing.items() ^ listed.items()
        self._swap_states()
        ignored = {address: action for address, action in theirs.actions.items() if address not in ours.actions}
        assert self.go.plan().actions == ignored, "going back plans only the edits that the port ignored"

    def import_(self, cases):
        """Imports each (type, body, id), and gives the plan of each side."""
        blocks = [
            f"import {{\nto = {address}\nid = {json.dumps(id, ensure_ascii=False)}\n}}"
            for address, (_, _, id) in zip(addresses(cases), cases, strict=True)
        ]
        config = "\n".join([resources(cases), *blocks])
        theirs, ours = self.go.plan(config), self.ours.apply(config)
        shutil.copy(self.ours.state_file, self.go.state_file)
        assert self.go.plan().empty, "the Go provider takes over what the port imported"
        return theirs, ours

    def rejected(self, cases):
        """The resources that each side's validation finds fault with."""
        config = resources(cases)
        starts = [number for number, line in enumerate(config.splitlines(), 1) if line.startswith("resource")]
        reports = [side.validate(config, fails=True) for side in (self.go, self.ours)]
        return [{cases[sum(at <= error.line for at in starts) - 1] for error in report.errors} for report in reports]

    def upgrade(self, version, config):
        """Applies with an old release, and gives its result and the plans of both successors."""
        self.go.use(go_provider(self.name, version))
        old = self.go.apply(config, settles=False)
        shutil.copy(self.go.state_file, self.ours.state_file)
        self.go.use(self.original)
        return old, self.go.plan(), self.ours.plan(config)


def imported(plan):
    """The state that each import read, before any change."""
    return {entry["address"]: entry["change"]["before"] for entry in plan.plan["resource_changes"]}
