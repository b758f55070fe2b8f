"""Builds the project's wheel, and installs it with its dependencies for any platform."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from packaging.utils import parse_wheel_filename
from packaging.version import Version
from uv import find_uv_bin

from provisor.tools.packaging.framework import copy_framework, framework_requirements
from provisor.tools.packaging.platforms import Platform
from provisor.tools.packaging.programs import run
from provisor.tools.project import Project

# These hold times and paths of the build machine, and serve only to upgrade or remove an installation.
_INSTALLER_FILES = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json")


@dataclass(frozen=True)
class Wheel:
    project: Project
    path: Path
    interpreter: Path

    @classmethod
    def build(cls, project: Project, interpreter: Path, folder: Path) -> Self:
        command = [find_uv_bin(), "build", "--quiet", "--wheel", "--python", str(interpreter), "--out-dir", str(folder)]
        run(command, f"Could not build a wheel of {project.root}.", project.root)
        return cls(project, next(folder.glob("*.whl")), interpreter)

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
            # The file is named too, because a wheel does not say where [tool.uv.sources] gets a dependency.
            *("--requirements", "pyproject.toml", self.path),
            *framework_requirements(),
        ]
        run(command, f"Could not get a wheel of every dependency for {platform or 'this machine'}.", self.project.root)
        for scripts in ("bin", "Scripts"):
            shutil.rmtree(target / scripts, ignore_errors=True)
        for pattern in (".lock", *(f"*.dist-info/{name}" for name in _INSTALLER_FILES)):
            for path in target.glob(pattern):
                path.unlink()
        copy_framework(target)
