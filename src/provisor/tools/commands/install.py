"""`provisor install`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from provisor.tools.commands.build import show_progress
from provisor.tools.launchers import host_platform
from provisor.tools.options import light_option, project_option, python_option, runtime_option
from provisor.tools.packaging.mirror import add_to_mirror, user_mirror
from provisor.tools.project import find_project


@click.command("install")
@project_option
@python_option
@runtime_option
@light_option
def command(folder: Path | None, python: str | None, runtimes: tuple[Path, ...], light: bool) -> None:
    """Build for this machine, and put it where `init` finds it.

    Both CLIs look in the user's plugin folder, unless their configuration has a provider_installation block.
    """
    from provisor.tools.packaging.build import build  # Too slow an import for `provisor --help`.

    project = find_project(folder)
    with TemporaryDirectory(prefix="provisor-install-") as out:
        release = build(
            project, Path(out), [host_platform()], python=python, runtimes=runtimes, light=light, progress=show_progress
        )
        add_to_mirror(release, project.source, user_mirror())
    click.echo(f"Installed {project.source} {release.version} in {user_mirror()}.")
    click.echo("Where another build of this version is locked, take it out of .terraform.lock.hcl before `init`.")
