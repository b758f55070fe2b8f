"""provisor, installed without its extras outside the checkout, serves the quickstart."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
QUICKSTART = ROOT / "examples" / "quickstart"


def run(*command, cwd=None):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True)


@pytest.mark.provisor(cli="terraform@1.15.5")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_provisor_serves_the_quickstart(workspace, tmp_path, origin):
    source, venv = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(ROOT / "src", source / "src")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if origin == "wheel":
        run(sys.executable, "-m", "uv", "build", "--quiet", "--wheel", cwd=source)
        [requirement] = (source / "dist").glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            run(*git, *arguments, cwd=source)
        requirement = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv, "install", "--quiet", "--no-compile", requirement, QUICKSTART)
    terraform = workspace(venv / "bin" / "terraform-provider-quickstart", source="example.com/provisor/quickstart")
    assert terraform.apply((QUICKSTART / "main.tf").read_text()).outputs["note"].startswith("#1 Hello")
