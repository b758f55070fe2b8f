"""`provisor new`."""

import shlex
from pathlib import Path

import click

from provisor.tools.options import FOLDER
from provisor.tools.origin import provisor_requirement
from provisor.tools.project import SCRIPT_PREFIX
from provisor.tools.scaffold import create_project


@click.command("new")
@click.argument("name")
@click.argument("folder", required=False, type=FOLDER)
@click.option(
    "--source",
    metavar="ADDRESS",
    help="What configurations will call it: [HOST/]NAMESPACE/NAME.  [default: example.com/NAME/NAME]",
)
def command(name: str, folder: Path | None, source: str | None) -> None:
    """Start a provider project that works at once.

    It has a resource, an example, tests, documentation and CI workflows. NAME is the provider's, and
    starts each of its types, as in NAME_file. FOLDER is ./NAME by default. No file is overwritten.

    \b
      provisor new acme
      provisor new acme . --source acme-corp/acme
    """
    folder = folder or Path(name)
    name = name.removeprefix(SCRIPT_PREFIX)
    source = (source or f"example.com/{name}/{name}").lower()
    create_project(folder, name, source)
    click.echo(f"Created {source} in {folder}. Try it:\n")
    click.echo(f"  cd {shlex.quote(str(folder))}\n  provisor run apply\n  pytest")
    if "file://" in (requirement := provisor_requirement()):
        click.echo(
            f"\nThe project depends on {requirement}, which only this machine has.\n"
            "Before you share it, put a URL in its place in pyproject.toml."
        )
