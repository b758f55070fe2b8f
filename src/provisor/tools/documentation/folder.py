"""Brings a folder of pages up to date. A page without the generator's mark is the author's, and stays."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from provisor.tools.documentation.pages import FOLDERS, MARK
from provisor.tools.files import read_text, write_text


@dataclass(frozen=True)
class Changes:
    write: dict[Path, str]
    remove: list[Path]
    keep: list[Path]
    """The author's own pages that stand where a generated one would."""

    def apply(self) -> None:
        for path, text in self.write.items():
            write_text(path, text)
        for path in self.remove:
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()


def changes(folder: Path, pages: Mapping[str, str]) -> Changes:
    wanted = {folder / name: text for name, text in pages.items()}
    keep = [path for path in wanted if path.exists() and not _is_generated(path)]
    write = {
        path: text
        for path, text in wanted.items()
        if path not in keep and not (path.exists() and read_text(path) == text)
    }
    present = sorted(path for name in FOLDERS.values() for path in (folder / name).glob("*.md"))
    return Changes(write, [path for path in present if path not in wanted and _is_generated(path)], keep)


def _is_generated(path: Path) -> bool:
    return MARK.encode() in path.read_bytes().splitlines()[:2]
