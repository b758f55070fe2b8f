"""From a project to a release."""

import re
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from provisor.tools.errors import ToolError
from provisor.tools.launchers import host_platform
from provisor.tools.packaging import signing
from provisor.tools.packaging.archives import files_in, write_zip
from provisor.tools.packaging.package import Contents
from provisor.tools.packaging.platforms import PLATFORMS, find_platform
from provisor.tools.packaging.release import Release, semantic_version
from provisor.tools.packaging.runtimes import Runtime, fetch_runtime, local_interpreter, minor_version, read_runtime
from provisor.tools.packaging.schemas import prepare_schemas
from provisor.tools.packaging.wheels import Wheel
from provisor.tools.project import Project


def build(
    project: Project,
    out: Path,
    platforms: Sequence[str] = (),
    *,
    python: str | None = None,
    runtimes: Sequence[Path] = (),
    light: bool = False,
    signing_key: str | None = None,
    progress: Callable[[str], object] = lambda message: None,
) -> Release:
    """Writes a release to `out`: for `platforms`, or else for those of `runtimes`, or else for all.

    `python` is the version to bundle, by default that of the runtimes or of this process.
    """
    if light and runtimes:
        raise ToolError("A light package bundles no Python, so it takes no runtime.")
    given = _by_platform(runtimes)
    targets = [find_platform(name) for name in dict.fromkeys(platforms or given or PLATFORMS)]
    if unused := sorted(given.keys() - map(str, targets)):
        raise ToolError(f"{given[unused[0]].home} is for {unused[0]}, which is not being built.")
    python = _python_version(python, list(given.values()))
    if signing_key is not None:
        signing.require_key(signing_key)

    with TemporaryDirectory(prefix="provisor-build-") as temporary:
        scratch = Path(temporary)
        progress(f"Building {project.name} for Python {python}")
        native = given.get(host_platform())
        interpreter = native.home / native.executable if native else local_interpreter(python)
        wheel = Wheel.build(project, interpreter, scratch / "wheel")
        staged = Release(scratch / "release", project.name, semantic_version(wheel.version))
        contents = Contents(wheel, scratch / "prepared", staged.launcher_name, minor_version(python))
        protocols = prepare_schemas(wheel, contents.prepared, scratch / "trial")
        staged.folder.mkdir()
        for number, platform in enumerate(targets, 1):
            progress(f"Packing {platform} ({number} of {len(targets)})")
            runtime = None if light else given.get(str(platform)) or fetch_runtime(platform, python)
            package = contents.lay_out(platform, runtime, scratch / str(platform))
            write_zip(staged.archive(str(platform)), files_in(package))
        staged.write_index(map(str, targets), protocols)
        if signing_key is not None and not signing.sign(staged.checksums, staged.signature, signing_key):
            progress("Warning: the Terraform Registry will refuse this signature. It takes only RSA and DSA keys.")
        return _publish(staged, out)


def _by_platform(folders: Sequence[Path]) -> dict[str, Runtime]:
    runtimes = {str(runtime.platform): runtime for runtime in map(read_runtime, folders)}
    if len(runtimes) < len(folders):
        raise ToolError("Two of the runtimes are for the same platform.")
    return runtimes


def _python_version(wanted: str | None, runtimes: Sequence[Runtime]) -> str:
    version = wanted or (runtimes[0].version if runtimes else "{}.{}".format(*sys.version_info))
    if not re.fullmatch(r"3\.(1[1-9]|[2-9]\d)(\.\d+)?", version):
        raise ToolError(f"Cannot bundle Python {version!r}. Give a version from 3.11 on, such as 3.13 or 3.13.5.")
    for runtime in runtimes:
        if runtime.version != minor_version(version):
            raise ToolError(f"{runtime.home} is Python {runtime.version}, but this release is for Python {version}.")
    return version


def _publish(staged: Release, out: Path) -> Release:
    """Last, so that a build that fails leaves no half of a release."""
    release = Release(out.absolute(), staged.name, staged.version)
    for stale in (release.signature, *map(release.archive, PLATFORMS)):  # The new checksums do not cover them.
        stale.unlink(missing_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    for path in staged.folder.iterdir():
        shutil.copyfile(path, out / path.name)
    return release
