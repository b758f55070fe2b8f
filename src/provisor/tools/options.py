"""Options that several commands share."""

from pathlib import Path

import click

FOLDER = click.Path(file_okay=False, path_type=Path)
_EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

project_option = click.option(
    "--project",
    "folder",
    type=_EXISTING_FOLDER,
    metavar="FOLDER",
    help="The provider's project.  [default: the nearest at or above the working directory]",
)
python_option = click.option("--python", metavar="VERSION", help="The Python to bundle.  [default: the running one]")
runtime_option = click.option(
    "--runtime",
    "runtimes",
    multiple=True,
    type=_EXISTING_FOLDER,
    help="A relocatable CPython to bundle in place of conda-forge's; one for each platform.",
)
light_option = click.option("--light", is_flag=True, help="Bundle no Python: use the one on the user's PATH.")
