"""The provisor that is running, as a package needs it."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

_SOURCE = Path(__file__).parents[2]
_TOOLING = ("tools", "testing")


def framework_requirements() -> list[str]:
    """Those of no extra."""
    requirements = distribution("provisor").requires or []
    return [text for text in requirements if "extra" not in str(Requirement(text).marker)]


def copy_framework(target: Path) -> None:
    for path in _SOURCE.rglob("*"):
        relative = path.relative_to(_SOURCE)
        if path.suffix in (".py", ".desc") and relative.parts[0] not in _TOOLING:
            _copy(path, target / "provisor" / relative)
    for file in distribution("provisor").files or []:
        if file.parts[0].endswith(".dist-info") and file.parts[1] in ("METADATA", "licenses"):
            _copy(Path(file.locate()), target / file)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
