"""A new provider project, from the templates in `templates/new`."""

import re
from pathlib import Path

from provisor.tools.documentation.folder import changes
from provisor.tools.documentation.pages import render
from provisor.tools.errors import ToolError
from provisor.tools.files import read_text, write_text
from provisor.tools.project import SOURCE_PATTERN, find_project
from provisor.tools.templating import TEMPLATES, fill, pyproject

_TEMPLATES = TEMPLATES / "new"


def create_project(folder: Path, name: str, source: str) -> None:
    """`folder` may hold other files, such as a virtual environment, but none is overwritten."""
    _check(name, source)
    files = {folder / path: text for path, text in _files(name, source).items()}
    if taken := [str(path) for path in files if path.exists() or path.is_symlink()]:
        raise ToolError("\n- ".join(["nothing was written, because these files exist already:", *taken]))
    for path, text in files.items():
        write_text(path, text)
    changes(folder / "docs", render(find_project(folder))).apply()  # The project's CI checks them.


def _check(name: str, source: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise ToolError(f"{name!r} is not a provider name. Start with a-z, then use a-z, 0-9 and single dashes.")
    if name.partition("-")[0] in ("terraform", "opentofu"):
        raise ToolError(f"The CLIs reserve the name {name!r}. Name the provider after what it manages.")
    if not re.fullmatch(SOURCE_PATTERN, source) or not source.endswith(f"/{name}"):
        raise ToolError(f"The source must be NAMESPACE/{name} or HOST/NAMESPACE/{name}, not {source!r}.")


def _files(name: str, source: str) -> dict[str, str]:
    identifier = name.replace("-", "_")
    variables = {
        "name": name,
        "source": source,
        "package": f"{identifier}_provider",  # The bare name often belongs to the API's own library.
        "provider_class": f"{name.title().replace('-', '')}Provider",
        "env_prefix": identifier.upper(),
    }
    files = {"pyproject.toml": pyproject(source, variables["package"], ["src", "tests"])}
    for template in sorted(_TEMPLATES.rglob("*.jinja")):
        path = template.relative_to(_TEMPLATES).with_suffix("").as_posix()
        files[fill(path, **variables)] = fill(read_text(template), **variables)
    return files
