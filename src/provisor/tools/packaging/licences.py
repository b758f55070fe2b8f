"""One file that says what a package bundles, and on what terms."""

import json
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

_TEXTS = ("info/licenses/**/*", "share/licenses/**/*", "licenses/*", "LICENSE*", "lib/python3.*/LICENSE.txt")


def write_licences(package: Path, packages: str, runtime_roots: Iterable[Path], windows: bool) -> None:
    """Wheels keep their own licence files. Those of the runtime and the Windows launcher are copied in."""
    wheels = sorted((package / packages).glob("*.dist-info"), key=lambda path: path.name)
    sections = [f"Python packages, with their licence files in {packages}/*.dist-info:", *map(_wheel_line, wheels)]
    for root in sorted(runtime_roots, key=lambda path: path.name):
        sections += _section(_title(root), {path for pattern in _TEXTS for path in root.glob(pattern)})
    if windows:
        licences = {Path(file.locate()) for file in distribution("distlib").files or [] if "LICENSE" in file.name}
        sections += _section("The launcher, from distlib", licences)
    (package / "LICENSES.txt").write_bytes("\n".join([*sections, ""]).encode())


def _wheel_line(folder: Path) -> str:
    metadata = Distribution.at(folder).metadata
    terms = [*metadata.get_all("License-Expression", []), *metadata.get_all("License", []), "see its files"]
    return f"  {metadata['Name']} {metadata['Version']}: {terms[0].strip().partition(chr(10))[0]}"


def _title(root: Path) -> str:
    index = root / "info" / "index.json"
    if not index.is_file():
        return "CPython"
    record = json.loads(index.read_bytes())
    return f"{record['name']} {record['version']}, from conda-forge: {record.get('license', 'see below')}"


def _section(title: str, paths: set[Path]) -> Iterator[str]:
    yield f"\n{'=' * 79}\n{title}\n"
    yield from sorted({path.read_text("utf-8", "replace") for path in paths if path.is_file()})
