"""A provider project, as its pyproject.toml describes it.

[project.scripts]
terraform-provider-acme = "acme:app"

[tool.provisor]
source = "example.com/acme/acme"
"""

import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from provisor.serve import Plugin
from provisor.tools.errors import ToolError

SCRIPT_PREFIX = "terraform-provider-"


@dataclass(frozen=True)
class Project:
    root: Path
    name: str
    """The provider's name, such as `acme`."""
    entry_point: str
    """The import string of its `pv.Plugin`."""
    source: str
    """`NAMESPACE/NAME` or `HOST/NAMESPACE/NAME`."""
    metadata: dict[str, Any]
    """The `[project]` table."""

    @property
    def import_root(self) -> Path:
        return self.root / "src" if (self.root / "src").is_dir() else self.root

    def plugin(self) -> Plugin:
        """Imports the project, from its folder if it is not installed."""
        if str(self.import_root) not in sys.path:
            sys.path.insert(0, str(self.import_root))
        try:
            found = resolve_name(self.entry_point)
        except Exception as error:
            raise ToolError(f"Cannot import {self.entry_point}: {type(error).__name__}: {error}") from error
        if not isinstance(found, Plugin):
            raise ToolError(f"{self.entry_point} is not a pv.Plugin. Point {SCRIPT_PREFIX}{self.name} at one.")
        return found


def find_project(start: Path | None = None) -> Project:
    """The nearest project at or above `start`, the working directory by default."""
    start = (start or Path.cwd()).absolute()
    for folder in (start, *start.parents):
        path = folder / "pyproject.toml"
        if path.is_file() and (project := _read(path)) is not None:
            return project
    raise ToolError(
        f"No provider project at or above {start}: no pyproject.toml has a {SCRIPT_PREFIX}NAME entry "
        "in [project.scripts]. `provisor new NAME` makes one."
    )


def _read(path: Path) -> Project | None:
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise ToolError(f"{path} is not valid TOML: {error}") from None
    metadata = document.get("project", {})
    scripts = {name: target for name, target in metadata.get("scripts", {}).items() if name.startswith(SCRIPT_PREFIX)}
    if not scripts:
        return None
    source = str(document.get("tool", {}).get("provisor", {}).get("source", "")).strip().lower()
    if not re.fullmatch(r"([a-z0-9.:-]+/)?[a-z0-9-]+/[a-z0-9-]+", source):
        raise ToolError(f'{path} needs source = "NAMESPACE/NAME" or "HOST/NAMESPACE/NAME" under [tool.provisor].')
    name = source.rpartition("/")[2]
    if SCRIPT_PREFIX + name not in scripts:
        raise ToolError(f"{path}: the source ends in {name}, but [project.scripts] has no {SCRIPT_PREFIX}{name}.")
    return Project(path.parent, name, scripts[SCRIPT_PREFIX + name], source, metadata)
