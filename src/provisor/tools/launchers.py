"""Lets a CLI launch a provider straight from its source, with the Python that is running."""

import os
import platform
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import list2cmdline

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def host_platform() -> str:
    """This machine as Terraform names it, such as `linux_amd64`."""
    machine = platform.machine().lower()
    return f"{platform.system().lower()}_{_ARCHITECTURES.get(machine, machine)}"


def write_launcher(folder: Path, name: str, entry_point: str, import_path: Sequence[str | Path] = ()) -> Path:
    """Writes `terraform-provider-NAME`, which serves the `pv.Plugin` at `entry_point`."""
    module, _, attribute = entry_point.partition(":")
    program = (
        f"import sys; sys.path[:0] = {list(map(str, import_path))!r}; "
        f"__import__({module!r}); sys.modules[{module!r}].{attribute}()"
    )
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"terraform-provider-{name}"
    command = [sys.executable, "-P", "-c", program]
    if os.name == "nt":
        path = path.with_name(f"{path.name}.cmd")
        path.write_text(f"@{list2cmdline(command).replace('%', '%%')}\n", "utf-8")
    else:
        path.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n", "utf-8")
        path.chmod(0o755)
    return path
