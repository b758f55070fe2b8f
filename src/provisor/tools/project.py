"""A provider project, as its pyproject.toml describes it.

[project.scripts]
terraform-provider-acme = "acme:app"

[tool.provisor]
source = "example.com/acme/acme"
"""

import re
import sys
import tomllib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from provisor.schema.build import SchemaError
from provisor.serve import Plugin
from provisor.tools.errors import ToolError

SCRIPT_PREFIX = "terraform-provider-"
_PART = r"[a-z0-9]+(-[a-z0-9]+)*"
SOURCE_PATTERN = rf"([a-z0-9.:-]+/)?{_PART}/{_PART}"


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
    uv_sources: dict[str, Any]
    """The `[tool.uv.sources]` table."""

    @property
    def import_root(self) -> Path:
        return self.root / "src" if (self.root / "src").is_dir() else self.root

    def plugin(self) -> Plugin:
        """Imports the project, from its folder if it is not installed."""
        if str(self.import_root) not in sys.path:
            sys.path.insert(0, str(self.import_root))
        with self._importing(self.entry_point):
            found = resolve_name(self.entry_point)
        if not isinstance(found, Plugin):
            raise ToolError(f"{self.entry_point} is not a pv.Plugin. Point {SCRIPT_PREFIX}{self.name} at one.")
        return found

    def definitions(self, protocol: int | None = None) -> list[Any]:
        """Every `Definition` and `Function`, the provider's first. Raises one SchemaError for all mistakes."""
        catalog = self.plugin().catalog(protocol)
        with self._importing(f"the components of {self.entry_point}"):
            return catalog.everything()

    @contextmanager
    def _importing(self, what: str) -> Iterator[None]:
        try:
            with redirect_stdout(sys.stderr):  # A command's output may be read by a program.
                yield
        except SchemaError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if self._holds(Path(frame.filename))]
            place = f"\nRaised at {own[-1].filename}:{own[-1].lineno}." if own else ""
            cause = "".join(traceback.format_exception_only(error)).rstrip()
            raise ToolError(f"Cannot import {what}:\n{cause}{place}") from error

    def _holds(self, file: Path) -> bool:
        return file.is_relative_to(self.import_root) and "site-packages" not in file.parts


def find_project(start: Path | None = None) -> Project:
    """The nearest project at or above `start`, the working directory by default."""
    start = (start or Path.cwd()).resolve()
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
    scripts = _table(path, document, "project", "scripts")
    if not any(script.startswith(SCRIPT_PREFIX) for script in scripts):
        return None
    source = str(_table(path, document, "tool", "provisor").get("source", "")).strip().lower()
    if not re.fullmatch(SOURCE_PATTERN, source):
        raise ToolError(f'{path} needs source = "NAMESPACE/NAME" or "HOST/NAMESPACE/NAME" under [tool.provisor].')
    name = source.rpartition("/")[2]
    script = SCRIPT_PREFIX + name
    if script not in scripts:
        raise ToolError(f"{path}: the source ends in {name}, but [project.scripts] has no {script}.")
    entry_point = "".join(str(scripts[script]).split())
    if not re.fullmatch(r"[\w.]+:[\w.]+", entry_point):
        raise ToolError(f'{path}: {script} must name a pv.Plugin as "MODULE:VARIABLE", not {scripts[script]!r}.')
    return Project(
        path.parent, name, entry_point, source, document["project"], _table(path, document, "tool", "uv", "sources")
    )


def _table(path: Path, document: dict[str, Any], *keys: str) -> dict[str, Any]:
    for depth, key in enumerate(keys, 1):
        document = document.get(key, {})
        if not isinstance(document, dict):
            raise ToolError(f"{path}: [{'.'.join(keys[:depth])}] must be a table.")
    return document
