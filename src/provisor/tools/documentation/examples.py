"""The example files under `examples/`, in the folders where HashiCorp's generator expects them."""

from pathlib import Path

from provisor.tools.documentation.markdown import code_block
from provisor.tools.files import read_text

_LANGUAGES = {".tf": "terraform", ".tofu": "terraform", ".hcl": "terraform", ".sh": "shell"}


def usage_examples(folder: Path) -> list[str]:
    return [_shown(path) for path in _files(folder) if not path.name.startswith("import") and path.suffix != ".sh"]


def import_examples(folder: Path) -> list[str]:
    return [_shown(path) for path in _files(folder) if path.name.startswith("import")]


def _files(folder: Path) -> list[Path]:
    # Hidden files include the lock file that trying an example leaves behind.
    found = (path for path in folder.glob("[!.]*") if path.suffix in _LANGUAGES and read_text(path).strip())
    return sorted(found, key=lambda path: (path.stem, path.suffix))


def _shown(path: Path) -> str:
    return code_block(read_text(path), _LANGUAGES[path.suffix])
