"""Runs a CLI with a project's provider, which is never installed and never enters the lock file.

A development override makes the CLI launch the provider from source. Many releases would still look for it
in a registry during `init`, but none looks for a provider that is said to be running already.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from provisor.tools.cli_config import with_override
from provisor.tools.errors import ToolError
from provisor.tools.executables import Cli
from provisor.tools.files import write_text
from provisor.tools.launchers import write_launcher
from provisor.tools.project import Project

_NEED_NO_PROVIDER = {"init", "get", "login", "logout"}
"""These run with the user's own configuration files, so that implied mirrors work and logins are saved."""

_REMOVE_AT_END_OF_INPUT = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1])"


def run(cli: Cli, project: Project, arguments: Sequence[str]) -> NoReturn:
    address = cli.address(project.source)
    subcommand = next((argument for argument in arguments if not argument.startswith("-")), None)
    if subcommand in _NEED_NO_PROVIDER:
        never_called = {"Protocol": "grpc", "Test": True, "Addr": {"Network": "unix", "String": os.devnull}}
        wiring = {"TF_REATTACH_PROVIDERS": json.dumps({address: never_called, **_already_attached()})}
    else:
        project.plugin()  # If it cannot be imported, the CLI would only say that the handshake failed.
        folder = _folder_for_this_process()
        write_launcher(folder, project.name, project.entry_point, [project.import_root])
        write_text(folder / "cli.tfrc", with_override(cli, address, folder))
        wiring = {"TF_CLI_CONFIG_FILE": str(folder / "cli.tfrc")}
    _become([str(cli.path), *arguments], cli.environment(**wiring))


def _already_attached() -> dict[str, Any]:
    try:
        return {**json.loads(os.environ.get("TF_REATTACH_PROVIDERS") or "{}")}
    except (ValueError, TypeError):
        raise ToolError("TF_REATTACH_PROVIDERS is not a JSON object. Unset it, or copy it again.") from None


def _folder_for_this_process() -> Path:
    """A private folder that goes when this process ends, in whatever way: it may hold credentials."""
    folder = tempfile.mkdtemp(prefix="provisor-run-")
    readable, held_open = os.pipe()
    os.set_inheritable(held_open, True)
    subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _REMOVE_AT_END_OF_INPUT, folder],
        stdin=readable,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    return Path(folder)


def _become(command: list[str], environment: dict[str, str]) -> NoReturn:
    """A parent that forwarded signals would double those sent to the group, and a second one abandons work."""
    if sys.platform == "win32":  # It has no exec, but its console gives Ctrl-C to every process.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command, env=environment))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the CLI would inherit that.
    os.execve(command[0], command, environment)
