"""Each handler, failing in each way, in a real process: no object is lost and no secret is shown."""

import json
import os
import signal
import time

import pytest
from support.faulty import HANDLERS, SECRET

pytestmark = pytest.mark.provisor(launch=True)
STYLES = ("sync", "async")


class Run:
    def __init__(self, workspace, handler, faults):
        self.terraform, self.handler = workspace("support.faulty:app"), handler
        self.folder = self.terraform.folder
        self.terraform.env |= {"FAULTY_TOKEN": f"{SECRET}-token", "TF_LOG_PROVIDER": "trace", "TF_LOG_PATH": "log"}
        self.faults = {f"{style}_{fault}": fault for style in STYLES for fault in faults}
        (self.folder / "faults").mkdir()
        if handler != "create":
            self.terraform.apply(self.config(1), settles=False)
        self.terraform.write("" if handler == "delete" else self.config(2))
        for name, fault in self.faults.items():
            (self.folder / "faults" / name).write_text(f"{handler} {fault}")

    def config(self, size):
        blocks = {style: {} for style in STYLES}
        for name, fault in self.faults.items():
            arguments = {"name": name, "size": size, "password": "${var.secret}-pass", "key": "${var.secret}-key"}
            timeouts = {"timeouts": {self.handler: "300ms"}} if fault == "timeout" else {}
            blocks[name.partition("_")[0]][name] = arguments | timeouts
        self.terraform.write(variables={"secret": SECRET})
        return {"variable": {"secret": {}}, "resource": {f"faulty_{style}": found for style, found in blocks.items()}}

    def remote(self):
        return {path.name: json.loads(path.read_text()) for path in (self.folder / "objects").iterdir()}

    def check(self, failed):
        assert not failed.ok
        assert self.remote().keys() <= {attributes["id"] for attributes in failed.state.values()}
        assert f"{SECRET}-pass" not in self.terraform.state_file.read_text()
        for path in (self.folder / "faults").iterdir():
            path.unlink()
        converged = self.terraform.apply()
        wanted = {} if self.handler == "delete" else dict.fromkeys(self.faults, 2)
        assert sorted((o["name"], o["size"]) for o in self.remote().values()) == sorted(wanted.items())
        log = (self.folder / "log").read_text()
        assert all(
            f"{line} (sensitive)" in log for line in (f"{self.handler} logs", "printed", "raw", "UserWarning:", "child")
        )
        for text in (log, failed.output, failed.error, converged.output):
            assert f"{SECRET}-" not in text


@pytest.mark.parametrize("handler", HANDLERS)
def test_failures(workspace, handler):
    run = Run(workspace, handler, ["before", "after", "wrong", "timeout"])
    failed = run.terraform.apply(fails=True)
    assert len(failed.errors) >= (6 if handler == "delete" else 8)
    assert failed.error.count(f"The {handler} timed out after 0.3s") == 2
    assert failed.error.count("Raised at support/faulty.py:") >= 4
    if handler == "create":
        assert len(failed.tainted) == len(failed.state) == len(failed.identities or failed.state) == 6
    if handler == "update":
        assert [failed[f"faulty_sync.sync_{fault}"]["size"] for fault in ("before", "after", "timeout")] == [1, 1, 1]
    run.check(failed)


@pytest.mark.parametrize(("handler", "sent"), [*((handler, "SIGINT") for handler in HANDLERS), ("create", "SIGTERM")])
def test_interrupts(workspace, handler, sent):
    run = Run(workspace, handler, ["interrupt"])
    # Core passes no interrupt on while `apply` is still planning.
    process = run.terraform.start(*(["plan"] if handler == "read" else ["apply", "-auto-approve"]), "-json")
    while len(list(run.folder.glob("waiting-*"))) < 2:
        assert process.poll() is None
        time.sleep(0.02)
    os.killpg(process.pid, getattr(signal, sent))
    process.wait(30)  # The handlers would sleep for a minute.
    failed = run.terraform.finish(process)
    assert len(failed.state) == 2
    run.check(failed)
