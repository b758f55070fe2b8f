"""Times the command line and the pytest kit, on a small project and on a large one."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.contenders import ROOT
from benchmarks.ports import VERSIONS, schema_of
from provisor.testing import Workspace
from provisor.tools.executables import Cli, go_provider
from provisor.tools.launchers import host_platform

CONFIG = 'resource "null_resource" "it" { triggers = { at = "%s" } }'


def report(name: str, work: Callable[[], object], rounds: int = 3) -> None:
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    print(f"| {name} | {statistics.median(times):.2f} s |", flush=True)


def provisor(folder: Path, *arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "provisor.tools", *arguments], cwd=folder, check=True, capture_output=True)


def main(cli: Cli) -> None:
    print("| Work | Wall |\n|---|---|")
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copytree(ROOT / "examples" / "quickstart", folder / "quickstart")
        (folder / "schema.json").write_text(
            json.dumps(schema_of("kubernetes", go_provider("kubernetes", VERSIONS["kubernetes"])))
        )
        report("`port`, kubernetes", lambda: provisor(folder, "port", "schema.json", "--out", "kubernetes"), 1)
        for name in ("quickstart", "kubernetes"):
            for command in (["check"], ["docs"], ["build", "--platform", host_platform()]):
                report(f"`{command[0]}`, {name}", lambda: provisor(folder / name, *command))  # noqa: B023
        for launch in (False, True):
            (place := folder / f"kit-{launch}").mkdir()
            with Workspace("null_provider:app", place, cli, launch=launch) as workspace:
                mode = "launched" if launch else "in process"
                report(f"the kit's `apply`, {mode}", lambda: workspace.apply(CONFIG % time.time()), 7)
