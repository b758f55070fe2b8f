"""`provisor run`."""

from pathlib import Path

import click

from provisor.tools.executables import find_cli
from provisor.tools.options import project_option
from provisor.tools.project import find_project
from provisor.tools.running import run

# With -h as an option, click would find it inside -chdir.
_PASS_ON = {"ignore_unknown_options": True, "allow_interspersed_args": False, "help_option_names": ["--help"]}


@click.command("run", context_settings=_PASS_ON)
@project_option
@click.option(
    "--cli",
    metavar="CLI",
    help="terraform, tofu, either with @VERSION (fetched if need be), or a path.  "
    "[default: PROVISOR_CLI, else the one on PATH, else OpenTofu is fetched]",
)
@click.argument("arguments", nargs=-1, required=True, type=click.UNPROCESSED)
@click.pass_context
def command(context: click.Context, folder: Path | None, cli: str | None, arguments: tuple[str, ...]) -> None:
    """Run Terraform or OpenTofu with this provider.

    The CLI gets ARGUMENTS, and launches the provider straight from its source, whatever version the
    configuration asks for. Your CLI configuration still applies. Only other providers, modules and
    backends need `init`.

    \b
      provisor run apply
      provisor run --cli tofu -chdir=examples/full plan
    """
    if arguments == ("-h",):
        click.echo(context.get_help())
        return
    project = find_project(folder)
    run(find_cli(cli), project, arguments)
