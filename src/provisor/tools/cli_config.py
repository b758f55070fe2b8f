"""The user's CLI configuration, with one development override added.

Naming a file in TF_CLI_CONFIG_FILE makes a CLI ignore all its others, and it allows one
`provider_installation` block. So the user's files are joined, and the override goes into their block.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from provisor.tools.errors import ToolError
from provisor.tools.executables import Cli
from provisor.tools.files import read_text

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|#.*|//.*|/\*[\s\S]*?\*/")
_UP_TO_METHODS = re.compile(
    rf'(?<!\w)"?provider_installation"?\s*\{{(?:\s*"?dev_overrides"?\s*\{{(?:{_STRING}|[^"}}])*\}})*'
)


def with_override(cli: Cli, address: str, folder: Path) -> str:
    """One configuration file's text, which has `cli` launch the provider at `address` from `folder`."""
    text = "\n".join(_as_hcl(path) for path in _files(cli) if path.is_file())
    override = settings_text({"dev_overrides": {address: str(folder)}})
    # Overrides must come before the installation methods, and the last one for an address wins.
    if found := _UP_TO_METHODS.search(text):
        return f"{text[: found.end()]}\n{override}{text[found.end() :]}"
    return f"{text}\nprovider_installation {{\n{override}direct {{}}\n}}\n"


def _files(cli: Cli) -> list[Path]:
    """Where `cli` looks for its configuration."""
    if named := os.environ.get("TF_CLI_CONFIG_FILE") or os.environ.get("TERRAFORM_CONFIG"):
        return [Path(named)]
    windows = os.name == "nt"
    home = Path(os.environ["APPDATA"]) if windows else Path.home()
    mains = [home / ("terraform.rc" if windows else ".terraformrc")]
    folders = [home / ("terraform.d" if windows else ".terraform.d")]
    if cli.name == "tofu":
        mains.insert(0, home / ("tofu.rc" if windows else ".tofurc"))
        if xdg := os.environ.get("XDG_CONFIG_HOME"):
            mains.append(Path(xdg, "opentofu", "tofurc"))
            folders.append(Path(xdg, "opentofu"))
    main, folder = (next(filter(Path.exists, paths), paths[0]) for paths in (mains, folders))
    return [main, *sorted([*folder.glob("*.tfrc"), *folder.glob("*.tfrc.json")])]


def _as_hcl(path: Path) -> str:
    text = read_text(path)
    if not text.lstrip().startswith("{"):
        return _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    try:
        return settings_text(json.loads(text))
    except ValueError as error:
        raise ToolError(f"The CLI configuration {path} is not valid JSON: {error}") from None


def settings_text(body: dict[str, Any]) -> str:
    """`body` in the syntax of a CLI configuration file."""
    return "".join(_blocks(body))


def _blocks(body: dict[str, Any]) -> Iterator[str]:
    for key, value in body.items():
        items = value if isinstance(value, list) else [value]
        if items and all(isinstance(item, dict) for item in items):
            yield from (f"{_literal(key)} {{\n{settings_text(item)}}}\n" for item in items)
        elif value is not None:
            yield f"{_literal(key)} = {_literal(value)}\n"


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).replace("${", "\\u0024{")  # HCL would look for a closing brace.
