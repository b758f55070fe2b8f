"""Options that several commands share."""

from pathlib import Path

import click

project_option = click.option(
    "--project",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="The provider's project.  [default: the nearest at or above the working directory]",
)
