"""Writes a ported project's folder."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from provisor.tools.errors import ToolError
from provisor.tools.files import write_text
from provisor.tools.porting.changes import Change
from provisor.tools.porting.model import Provider
from provisor.tools.porting.modules import Modules
from provisor.tools.porting.report import report
from provisor.tools.programs import run
from provisor.tools.templating import pyproject

_FORMAT = [sys.executable, "-m", "ruff", "format", "--quiet", "--no-cache", "src"]


def write_project(provider: Provider, changes: Sequence[Change], folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(path.name != ".git" for path in folder.iterdir())):
        raise ToolError(f"{folder} exists and is not an empty folder. Choose another --out.")
    modules = Modules(provider)
    files = {f"src/{modules.package}/{path}": text for path, text in modules.files().items()}
    files["PORTING.md"] = report(provider, changes)
    files["pyproject.toml"] = pyproject(provider.source, modules.package, ["src"])
    with TemporaryDirectory() as draft:  # So that a failure leaves no half of a project behind.
        for name, text in files.items():
            write_text(Path(draft, name), text)
        run(_FORMAT, "ruff could not format the project.", Path(draft))
        folder.mkdir(parents=True, exist_ok=True)
        for entry in Path(draft).iterdir():
            shutil.move(entry, folder)
