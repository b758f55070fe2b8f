"""Lays releases out so that one folder serves as a filesystem mirror and, over HTTPS, as a network mirror."""

import os
import shutil
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

from provisor.tools.executables import addresses
from provisor.tools.files import write_json
from provisor.tools.packaging.platforms import PLATFORMS
from provisor.tools.packaging.release import Release
from provisor.tools.project import SCRIPT_PREFIX


def user_mirror() -> Path:
    """The folder that both CLIs search when no `provider_installation` block says otherwise."""
    if os.name == "nt":
        return Path(os.environ["APPDATA"], "terraform.d", "plugins")
    return Path.home() / ".terraform.d" / "plugins"


def add_to_mirror(release: Release, source: str, mirror: Path) -> list[Path]:
    """Keeps the versions and platforms that are there already. Gives the provider's folders."""
    folders, archives = [mirror / address for address in addresses(source)], release.archives()
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        for archive in archives.values():
            shutil.copyfile(archive, folder / archive.name)
        _write_indexes(Release(folder, release.name, release.version))
    return folders


def _write_indexes(release: Release) -> None:
    archives = {
        platform: {"url": path.name, "hashes": [_content_hash(path)]}
        for platform in PLATFORMS
        if (path := release.archive(platform)).exists()
    }
    versions = sorted(path.name.split("_")[1] for path in release.folder.glob(f"{SCRIPT_PREFIX}{release.name}_*.zip"))
    write_json(release.folder / f"{release.version}.json", {"archives": archives})
    write_json(release.folder / "index.json", {"versions": {version: {} for version in versions}})


def _content_hash(path: Path) -> str:
    """The `h1:` hash of lock files, which is the same for a zip and for the folder that it unpacks to."""
    with ZipFile(path) as archive:
        lines = [f"{sha256(archive.read(name)).hexdigest()}  {name}\n" for name in sorted(archive.namelist())]
    return f"h1:{b64encode(sha256(''.join(lines).encode()).digest()).decode()}"
