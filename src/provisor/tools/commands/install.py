from pathlib import Path
from tempfile import TemporaryDirectory

import click

from provisor.tools.commands.build import light_option, python_option, runtime_option, show_progress
from provisor.tools.launchers import host_platform
from provisor.tools.packaging.mirror import add_to_mirror, user_mirror
from provisor.tools.project import find_project


@click.command()
@python_option
@runtime_option
@light_option
def command(python: str | None, runtimes: tuple[Path, ...], light: bool) -> None:
    """Build for this machine, and put it where `init` finds it."""
    from provisor.tools.packaging.build import build

    project = find_project()
    with TemporaryDirectory(prefix="provisor-install-") as out:
        release = build(
            project, Path(out), [host_platform()], python=python, runtimes=runtimes, light=light, progress=show_progress
        )
        add_to_mirror(release, project.source, user_mirror())
    click.echo(f"Installed {project.source} {release.version} in {user_mirror()}.")
    click.echo("Where another build of this version is locked, take it out of .terraform.lock.hcl before `init`.")
