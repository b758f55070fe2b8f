"""`provisor mirror`."""

from pathlib import Path

import click

from provisor.tools.options import FOLDER, project_option
from provisor.tools.packaging.mirror import add_to_mirror
from provisor.tools.packaging.release import find_releases
from provisor.tools.project import find_project


@click.command("mirror")
@project_option
@click.argument("mirror", type=FOLDER)
@click.option("--from", "built", type=FOLDER, help="Where the releases are.  [default: the project's dist]")
def command(folder: Path | None, mirror: Path, built: Path | None) -> None:
    """Add built releases to a filesystem or network mirror.

    The folder MIRROR keeps what it has. It serves as a filesystem mirror, and behind any static HTTPS
    server as a network mirror.

    \b
      provisor build && provisor mirror /srv/providers
    """
    project = find_project(folder)
    for release in find_releases(built or project.root / "dist", project.name):
        for added in add_to_mirror(release, project.source, mirror):
            click.echo(f"Added {release.version} to {added}")
