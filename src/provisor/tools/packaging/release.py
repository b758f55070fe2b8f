"""The files of one version, named as the registries expect."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from provisor.tools.errors import ToolError
from provisor.tools.files import write_json, write_text
from provisor.tools.packaging.platforms import PLATFORMS
from provisor.tools.project import SCRIPT_PREFIX


@dataclass(frozen=True)
class Release:
    folder: Path
    name: str
    version: str

    @property
    def launcher_name(self) -> str:
        return f"{SCRIPT_PREFIX}{self.name}_v{self.version}"

    def archive(self, platform: str) -> Path:
        return self._file(f"{platform}.zip")

    @property
    def manifest(self) -> Path:
        return self._file("manifest.json")

    @property
    def checksums(self) -> Path:
        return self._file("SHA256SUMS")

    @property
    def signature(self) -> Path:
        return self._file("SHA256SUMS.sig")

    def _file(self, ending: str) -> Path:
        return self.folder / f"{SCRIPT_PREFIX}{self.name}_{self.version}_{ending}"

    def write_index(self, platforms: Iterable[str], protocols: Iterable[int]) -> None:
        """The manifest, and the checksums of it and of the archives."""
        manifest = {"version": 1, "metadata": {"protocol_versions": [f"{major}.0" for major in protocols]}}
        write_json(self.manifest, manifest)
        lines = map(_checksum_line, sorted([*map(self.archive, platforms), self.manifest]))
        write_text(self.checksums, "".join(f"{line}\n" for line in lines))

    def archives(self) -> dict[str, Path]:
        """By platform, those that the checksums list. Raises if one has changed."""
        listed = {line.rpartition(" ")[2]: line for line in self.checksums.read_text("utf-8", "replace").splitlines()}
        found = {platform: self.archive(platform) for platform in PLATFORMS if self.archive(platform).name in listed}
        for path in found.values():
            if _checksum_line(path) != listed[path.name]:
                raise ToolError(f"{path} does not match {self.checksums.name}. Build it again.")
        return found


def find_releases(folder: Path, name: str) -> list[Release]:
    checksums = sorted(folder.glob(f"{SCRIPT_PREFIX}{name}_*_SHA256SUMS"))
    if not checksums:
        raise ToolError(f"{folder} holds no release of {name}. `provisor build` makes one.")
    return [Release(folder, name, path.name.split("_")[1]) for path in checksums]


def semantic_version(version: Version) -> str:
    """A Python version as Terraform spells it: 1.2 is 1.2.0, and 1.2.0rc1 is 1.2.0-rc.1."""
    if version.epoch or version.local or version.is_postrelease or len(version.release) > 3:
        raise ToolError(
            f"Terraform cannot express the version {version}. Use X.Y.Z, or a pre-release such as X.Y.Zrc1."
        )
    labels = [*(version.pre or ()), *(() if version.dev is None else ("dev", version.dev))]
    return f"{version.major}.{version.minor}.{version.micro}{'-' * bool(labels)}{'.'.join(map(str, labels))}"


def _checksum_line(path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}"
