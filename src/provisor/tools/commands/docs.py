"""`provisor docs`."""

from os.path import relpath
from pathlib import Path

import click

from provisor.tools.documentation.folder import changes
from provisor.tools.documentation.pages import render, unused_examples
from provisor.tools.errors import ToolError
from provisor.tools.options import project_option
from provisor.tools.project import find_project


@click.command("docs")
@project_option
@click.option("--check", is_flag=True, help="Change nothing, and fail if a page is out of date. For CI.")
def command(folder: Path | None, check: bool) -> None:
    """Write the Registry's documentation to docs/.

    Pages come from the classes, their docstrings and the files under examples/, such as
    examples/resources/TYPE/resource.tf. Generated pages of components that are gone are removed.
    Your own pages, such as docs/guides/, stay.

    \b
      provisor docs
      provisor docs --check
    """
    project = find_project(folder)
    needed = changes(project.root / "docs", render(project))
    for path in unused_examples(project):
        click.echo(f"Warning: no page shows {relpath(path)}, because no component has that name.", err=True)
    for path in needed.keep:
        click.echo(f"Kept your own {relpath(path)}. Delete it to have it generated.")
    if check and (outdated := [*needed.write, *needed.remove]):
        raise ToolError("\n- ".join(["these pages are out of date. Run `provisor docs`.", *map(relpath, outdated)]))
    needed.apply()
    for verb, paths in (("Wrote", list(needed.write)), ("Removed", needed.remove)):
        for path in paths:
            click.echo(f"{verb} {relpath(path)}")
    click.echo("The documentation is up to date.")
