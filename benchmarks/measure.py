"""Times one CLI command, and tells the provider's CPU and memory from the CLI's. Linux only."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

POLL_SECONDS = 0.01


class Sample(NamedTuple):
    wall: float
    cpu: float
    """Seconds, over every start of the provider."""
    memory: float
    """The peak resident size of any one start, in MB."""


def children(pid: int) -> list[str]:
    found = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children") as file:
                found += file.read().split()
    return found


def megabytes(pid: str, counter: str = "VmHWM") -> float:
    with suppress(OSError, IndexError), open(f"/proc/{pid}/status") as file:
        status = file.read()
        if not status.startswith(("Name:\tterraform\n", "Name:\ttofu\n")):  # Between fork and exec it is the CLI.
            return int(status.split(f"{counter}:")[1].split()[0]) / 1024
    return 0


def measure(command: list[str], folder: Path, environment: dict[str, str]) -> Sample:
    done, peaks = threading.Event(), [0.0]

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            peaks.extend(map(megabytes, children(process.pid)))

    with (folder / "output").open("wb") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        threading.Thread(target=watch).start()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        wall = time.perf_counter() - started
    done.set()
    own = time.clock_gettime(~process.pid << 3 | 2)  # The CLI's own CPU clock, readable until it is reaped.
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed in {folder}:\n{(folder / 'output').read_text()[-3000:]}")
    return Sample(wall, usage.ru_utime + usage.ru_stime - own, max(peaks))
