"""Builds the project's wheel, and installs it with its dependencies for any platform."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import parse_wheel_filename
from packaging.version import Version
from uv import find_uv_bin

from provisor.tools.errors import ToolError
from provisor.tools.files import write_text
from provisor.tools.packaging.framework import copy_framework, framework_requirements
from provisor.tools.packaging.platforms import Platform
from provisor.tools.programs import run
from provisor.tools.project import Project

# These hold times and paths of the build machine, and serve only to upgrade or remove an installation.
_INSTALLER_FILES = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json")


@dataclass(frozen=True)
class Wheel:
    project: Project
    path: Path
    interpreter: Path
    source_dependencies: list[str]

    @classmethod
    def build(cls, project: Project, interpreter: Path, folder: Path) -> Self:
        source_dependencies = _source_dependencies(project)
        command = [find_uv_bin(), "build", "--wheel", "--python", str(interpreter), "--out-dir", str(folder)]
        # setuptools would work in the project's build folder, and ship modules that were deleted since.
        settings = folder / "setuptools.cfg"
        write_text(settings, f"[build]\nbuild_base = {str(folder / 'build').replace('%', '%%')}\n")
        run(command, f"Could not build a wheel of {project.root}.", project.root, DIST_EXTRA_CONFIG=str(settings))
        return cls(project, next(folder.glob("*.whl")), interpreter, source_dependencies)

    @property
    def version(self) -> Version:
        return parse_wheel_filename(self.path.name)[1]

    def install(self, target: Path, platform: Platform | None) -> None:
        """For `platform`, or for this machine. A requirement on provisor is met by the one that is running."""
        excluded = self.path.with_name("excluded.txt")
        excluded.write_text("provisor\n")
        command: list[str | Path] = [
            *(find_uv_bin(), "pip", "install", "--quiet", "--python", self.interpreter, "--target", target),
            *(("--python-platform", platform.uv_target) if platform else ()),
            *("--only-binary", ":all:", "--no-editable", "--link-mode", "copy", "--excludes", excluded),
            self.path,
            *framework_requirements(),
        ]
        if "dependencies" in self.project.metadata:  # A wheel does not say where [tool.uv.sources] gets them.
            command += ["--requirements", "pyproject.toml"]
        for name in self.source_dependencies:
            command += ["--no-binary", name, "--refresh-package", name]  # uv's cache misses edits to a folder.
        run(command, f"Could not get a wheel of every dependency for {platform or 'this machine'}.", self.project.root)
        for scripts in ("bin", "Scripts"):
            shutil.rmtree(target / scripts, ignore_errors=True)
        for pattern in (".lock", *(f"*.dist-info/{name}" for name in _INSTALLER_FILES)):
            for path in target.glob(pattern):
                path.unlink()
        copy_framework(target)


def _source_dependencies(project: Project) -> list[str]:
    """Those that the project takes from a folder, a repository or an archive. Their wheels are built here."""
    try:
        places = [(each.name, each.url) for each in map(Requirement, project.metadata.get("dependencies", []))]
    except (InvalidRequirement, TypeError) as error:
        raise ToolError(f"{project.root / 'pyproject.toml'} has a dependency that is not valid: {error}") from None
    for name, given in project.uv_sources.items():
        for source in given if isinstance(given, list) else [given]:
            places += [(name, str(source[key])) for key in ("path", "git", "url", "workspace") if key in source]
    return [name for name, place in places if place and ".whl" not in place]
