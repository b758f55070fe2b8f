"""Writes a ported project's folder."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from provisor.tools.errors import ToolError
from provisor.tools.files import write_text
from provisor.tools.origin import provisor_requirement
from provisor.tools.porting.changes import Change
from provisor.tools.porting.literals import LINE_LENGTH
from provisor.tools.porting.model import Provider
from provisor.tools.porting.modules import Modules
from provisor.tools.porting.report import report

_PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "terraform-provider-{provider.name}"
version = "0.1.0"
requires-python = ">=3.11"
dependencies = [{runtime}]

[project.optional-dependencies]
dev = [{development}, "mypy"]

[project.scripts]
terraform-provider-{provider.name} = "{package}:app"

[tool.provisor]
source = "{provider.source}"

[tool.hatch.metadata]
allow-direct-references = true

[tool.hatch.build.targets.wheel]
packages = ["src/{package}"]

[tool.ruff]
line-length = {line_length}

[tool.mypy]
strict = true
files = ["src"]
"""


def write_project(provider: Provider, changes: Sequence[Change], folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(path.name != ".git" for path in folder.iterdir())):
        raise ToolError(f"{folder} exists and is not an empty folder. Choose another --out.")
    modules = Modules(provider)
    files = {f"src/{modules.package}/{path}": text for path, text in modules.files().items()}
    files["PORTING.md"] = report(provider, changes)
    files["pyproject.toml"] = _PYPROJECT.format(
        provider=provider,
        package=modules.package,
        runtime=json.dumps(provisor_requirement()),
        development=json.dumps(provisor_requirement("dev")),
        line_length=LINE_LENGTH,
    )
    with TemporaryDirectory() as draft:  # So that a failure leaves no half of a project behind.
        for name, text in files.items():
            write_text(Path(draft, name), text)
        _format(Path(draft))
        folder.mkdir(parents=True, exist_ok=True)
        for entry in Path(draft).iterdir():
            shutil.move(entry, folder)


def _format(project: Path) -> None:
    command = [sys.executable, "-m", "ruff", "format", "--quiet", "--no-cache", "src"]
    formatted = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8", errors="replace")
    if formatted.returncode:
        raise ToolError(f"ruff could not format the project: {formatted.stderr.strip()}")
