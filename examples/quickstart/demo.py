"""Runs main.tf through apply, a second plan and destroy, in a temporary folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

from provisor.testing import Workspace
from provisor.tools.project import find_project

project = find_project(Path(__file__).parent)
with (
    TemporaryDirectory() as folder,
    Workspace(project.entry_point, Path(folder), source=project.source, launch=True) as workspace,
):
    workspace.write((project.root / "main.tf").read_text())
    for command in (["apply", "-auto-approve"], ["plan", "-detailed-exitcode"], ["destroy", "-auto-approve"]):
        print(f"\n$ {workspace.cli.name} {' '.join(command)}\n")
        print(workspace.run(*command, "-no-color").output)
