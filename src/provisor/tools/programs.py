"""Runs the programs that the tools need."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from provisor.tools.errors import ToolError


def run(command: Sequence[str | Path], failure: str, cwd: Path | None = None, **variables: str) -> str:
    """Gives what the program prints. If it fails, the error is `failure` and the program's own words."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise ToolError(f"{failure}\n{(done.stderr or done.stdout).rstrip()}")
    return done.stdout
