"""Reading and writing text files, the same on every platform."""

import json
from pathlib import Path

from provisor.tools.errors import ToolError


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ToolError(f"{path} is not UTF-8 text (see byte {error.start}). Save it as UTF-8.") from None


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="\n")


def write_json(path: Path, document: object) -> None:
    write_text(path, f"{json.dumps(document, indent=2)}\n")
