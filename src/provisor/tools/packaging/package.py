"""Lays out the package for one platform."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from provisor.tools.packaging import binaries, pruning
from provisor.tools.packaging.archives import files_in
from provisor.tools.packaging.bytecode import compile_in_place
from provisor.tools.packaging.launcher import write_launcher, write_start_script
from provisor.tools.packaging.licences import write_licences
from provisor.tools.packaging.platforms import Platform
from provisor.tools.packaging.runtimes import Runtime
from provisor.tools.packaging.wheels import Wheel


@dataclass(frozen=True)
class Contents:
    """What the packages of all platforms share."""

    wheel: Wheel
    prepared: Path
    launcher_name: str
    python_version: str

    def lay_out(self, platform: Platform, runtime: Runtime | None, scratch: Path) -> Path:
        """Gives the package's folder. With no `runtime`, the package is a light one."""
        package, interpreter = scratch / "package", self.wheel.interpreter
        packages = f"python/{runtime.site_packages}" if runtime else "packages"
        self.wheel.install(package / packages, platform)
        compile_in_place(package / packages, interpreter)
        bundled: set[Path] = set()
        if runtime:
            pruning.copy_runtime(runtime, package / "python")
            pruning.zip_stdlib(runtime, package / "python", interpreter, scratch / "stdlib")
            bundled = {runtime.home, *pruning.copy_libraries(runtime, package / "python")}
        for name, path in files_in(package).items():
            # A program in a wheel may carry data at its end, so of theirs only libraries are cut.
            if ".so" in path.suffixes or not name.startswith(packages):
                binaries.strip(path)
        shutil.copytree(self.prepared, package / "prepared")
        write_launcher(package / self.launcher_name, platform, self.python_version, runtime)
        write_start_script(package / "start.py", self.wheel.project.entry_point, packages, self.python_version, runtime)
        write_licences(package, packages, bundled, platform.windows)
        return package
