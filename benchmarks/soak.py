"""5,000 resources at -parallelism=100 with random faults: nothing may be lost, and memory must stay flat."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.contenders import executable
from benchmarks.measure import children, megabytes
from provisor.testing import Workspace
from provisor.tools.executables import Cli

COUNT = 5000
STEPS = [("create", 1, 0.1), ("update", 2, 0.1), ("converge", 2, 0), ("destroy", 2, 0.1), ("destroy", 2, 0)]
CONFIG = """
resource "shapes_flaky" "it" {
  count    = %d
  size     = %d
  password = "secret-${count.index}"
}
"""


def main(cli: Cli) -> None:
    print("| Step | Fault rate | Errors | Remote | In state | Lost | Memory at 25%, 50%, 100% |\n" + "|---" * 7 + "|")
    with TemporaryDirectory() as temporary:
        objects = Path(temporary, "objects")
        objects.mkdir()
        workspace = Workspace(executable("provisor", "shapes"), objects.parent, cli, source="example.com/bench/shapes")
        for step, size, rate in STEPS:
            workspace.write("" if step == "destroy" else CONFIG % (COUNT, size))
            workspace.env["FAULT_RATE"] = str(rate)
            workspace.run("plan", "-parallelism=100", "-out=plan")
            process = workspace.start("apply", "-parallelism=100", "-no-color", "-json", "plan")
            sizes, output = [], []
            for line in process.stdout:
                output.append(line)
                if '"apply_start"' in line and (not sizes or time.monotonic() > sizes[-1][0] + 0.1):
                    sizes.append(
                        (time.monotonic(), max([0, *(megabytes(pid, "VmRSS") for pid in children(process.pid))]))
                    )
            state = workspace.finish(process).state
            remote, known = set(os.listdir(objects)), {attributes["id"] for attributes in state.values()}
            resident = [size for _, size in sizes if size]
            memory = ", ".join(f"{resident[(len(resident) - 1) * share // 4]:.0f}" for share in (1, 2, 4))
            errors = sum('"apply_errored"' in line for line in output)
            row = [step, f"{rate:.0%}", errors, len(remote), len(known), len(remote - known), f"{memory} MB"]
            print(f"| {' | '.join(map(str, row))} |", flush=True)
            if remote - known or (not rate and (errors or len(remote) != (step != "destroy") * COUNT)):
                raise SystemExit("The soak lost an object, or did not converge.")
