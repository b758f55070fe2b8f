"""Fills the templates from which `new` and `port` start a project."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from provisor.tools.files import read_text
from provisor.tools.origin import provisor_requirement

TEMPLATES = Path(__file__).parent / "templates"
LINE_LENGTH = 120


def fill(template: str, **variables: Any) -> str:
    return Environment(undefined=StrictUndefined, keep_trailing_newline=True).from_string(template).render(variables)


def pyproject(source: str, package: str, code_folders: list[str]) -> str:
    return fill(
        read_text(TEMPLATES / "pyproject.toml.jinja"),
        name=source.rpartition("/")[2],
        source=source,
        package=package,
        code_folders=code_folders,
        line_length=LINE_LENGTH,
        provisor_requirement=provisor_requirement,
    )
