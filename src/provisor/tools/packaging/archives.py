"""Zip files whose bytes depend on nothing but the names and contents of their files."""

from collections.abc import Mapping
from pathlib import Path
from stat import S_IFREG
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from provisor.tools.packaging.binaries import system_of

_UNIX = 3


def files_in(folder: Path) -> dict[str, Path]:
    """Every file at any depth, by its name in an archive."""
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def write_zip(target: Path | IO[bytes], files: Mapping[str, Path], compress: bool = True) -> None:
    with ZipFile(target, "w") as archive:
        for name, path in sorted(files.items()):
            content = path.read_bytes()
            # By content, since a file's own mode depends on the umask, and Windows has none.
            runs = content.startswith(b"#!") or system_of(path) is not None
            entry = ZipInfo(name)
            entry.create_system, entry.external_attr = _UNIX, (S_IFREG | (0o755 if runs else 0o644)) << 16
            archive.writestr(entry, content, ZIP_DEFLATED if compress else ZIP_STORED)
