from pathlib import Path

import click

from provisor.tools.packaging.mirror import add_to_mirror
from provisor.tools.packaging.release import find_releases
from provisor.tools.project import find_project

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option("--from", "built", type=_FOLDER, help="Where the releases are. By default, the project's dist folder.")
def command(folder: Path, built: Path | None) -> None:
    """Add built releases to a filesystem or network mirror."""
    project = find_project()
    for release in find_releases(built or project.root / "dist", project.name):
        for added in add_to_mirror(release, project.source, folder):
            click.echo(f"Added {release.version} to {added}")
