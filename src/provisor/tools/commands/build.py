from functools import partial
from pathlib import Path

import click

from provisor.tools.packaging.platforms import PLATFORMS
from provisor.tools.project import find_project

_FOLDER = click.Path(file_okay=False, path_type=Path)

python_option = click.option("--python", metavar="VERSION", help="The Python to bundle. By default, the running one.")
runtime_option = click.option(
    "--runtime",
    "runtimes",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A relocatable CPython to bundle in place of conda-forge's; one for each platform.",
)
light_option = click.option("--light", is_flag=True, help="Bundle no Python: use the one on the user's PATH.")
show_progress = partial(click.echo, err=True)


@click.command()
@click.option(
    "--platform",
    "platforms",
    multiple=True,
    metavar="OS_ARCH",
    help=f"Repeat it for several. By default, all: {', '.join(PLATFORMS)}.",
)
@click.option("--out", type=_FOLDER, help="Where the release goes. By default, the project's dist folder.")
@click.option("--sign", "signing_key", metavar="KEY", help="Sign the checksums with this GnuPG key.")
@python_option
@runtime_option
@light_option
def command(
    platforms: tuple[str, ...],
    out: Path | None,
    signing_key: str | None,
    python: str | None,
    runtimes: tuple[Path, ...],
    light: bool,
) -> None:
    """Build a release that runs without Python."""
    from provisor.tools.packaging.build import build

    project = find_project()
    release = build(
        project,
        out or project.root / "dist",
        platforms,
        python=python,
        runtimes=runtimes,
        light=light,
        signing_key=signing_key,
        progress=show_progress,
    )
    for path in release.archives().values():
        click.echo(f"{path} ({path.stat().st_size / 1e6:.1f} MB)")
    for path in filter(Path.exists, (release.manifest, release.checksums, release.signature)):
        click.echo(path)
    if signing_key is None:
        show_progress("Not signed. A mirror takes it as it is; a registry needs --sign KEY.")
