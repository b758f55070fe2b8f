"""`provisor debug`."""

import json
import os
import shlex
import signal
import time
from contextlib import suppress
from pathlib import Path

import click

from provisor.tools.errors import ToolError
from provisor.tools.executables import addresses
from provisor.tools.options import project_option
from provisor.tools.project import find_project
from provisor.tools.terminal import log_to_terminal, restoring_terminal


@click.command("debug")
@project_option
@click.option("--protocol", type=click.Choice([5, 6]), help="Terraform before 1.0 needs 5.  [default: the highest]")
@click.option(
    "--log-level",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="debug",
    show_default=True,
    help="The least severe messages to show. At debug, every call is listed.",
)
def command(folder: Path | None, protocol: int | None, log_level: str) -> None:
    """Serve in the foreground, for a debugger.

    Prints a line that sets TF_REATTACH_PROVIDERS. Paste it into another terminal and run Terraform or
    OpenTofu there. Logs, prints and breakpoint() prompts appear here. Ctrl-C stops it.

    \b
      provisor debug
      python -m provisor.tools debug    # what an IDE should launch
    """
    project = find_project(folder)
    plugin = project.plugin()
    if protocol not in (None, *plugin.protocols):
        raise ToolError(f"{project.entry_point} has protocol={plugin.protocols[0]}, so it cannot serve {protocol}.")
    watch = log_to_terminal(log_level)
    project.definitions(protocol)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with restoring_terminal(), suppress(KeyboardInterrupt), plugin.attached(protocol, watch) as entry:
        click.echo(f"Serving {project.source} until Ctrl-C. Paste this where you run the CLI:\n", err=True)
        click.echo(_assignment("TF_REATTACH_PROVIDERS", json.dumps(dict.fromkeys(addresses(project.source), entry))))
        while True:
            time.sleep(1)  # A signal that lands on another thread is only noticed when this one wakes.


def _assignment(variable: str, value: str) -> str:
    return f"$env:{variable}='{value}'" if os.name == "nt" else f"export {variable}={shlex.quote(value)}"
