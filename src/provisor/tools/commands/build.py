"""`provisor build`."""

from functools import partial
from pathlib import Path

import click

from provisor.tools.options import FOLDER, light_option, project_option, python_option, runtime_option
from provisor.tools.packaging.platforms import PLATFORMS
from provisor.tools.project import find_project

show_progress = partial(click.echo, err=True)


@click.command("build")
@project_option
@click.option(
    "--platform",
    "platforms",
    multiple=True,
    metavar="OS_ARCH",
    help=f"Repeat it for several.  [default: {', '.join(PLATFORMS)}]",
)
@click.option("--out", type=FOLDER, help="Where the release goes.  [default: the project's dist]")
@click.option("--sign", "signing_key", metavar="KEY", help="Sign the checksums with this GnuPG key.")
@python_option
@runtime_option
@light_option
def command(
    folder: Path | None,
    platforms: tuple[str, ...],
    out: Path | None,
    signing_key: str | None,
    python: str | None,
    runtimes: tuple[Path, ...],
    light: bool,
) -> None:
    """Build a release that runs without Python.

    Writes a zip for each platform, with the manifest and checksums that a registry reads. Each zip holds
    a CPython, the project and its dependencies.

    \b
      provisor build
      provisor build --platform linux_amd64 --sign KEY
    """
    from provisor.tools.packaging.build import build  # Too slow an import for `provisor --help`.

    project = find_project(folder)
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
