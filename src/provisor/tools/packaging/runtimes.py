"""Where a package's CPython comes from: conda-forge, or a folder with a relocatable build."""

import re
from dataclasses import dataclass
from pathlib import Path

from provisor.tools import conda
from provisor.tools.errors import ToolError
from provisor.tools.packaging.binaries import platform_of
from provisor.tools.packaging.platforms import PLATFORMS, Platform

# Python's package depends on these, but no provider does. Windows has had its own ucrt since version 10.
_UNUSED = {
    "ca-certificates",
    "ld_impl_linux-64",
    "ld_impl_linux-aarch64",
    "ncurses",
    "readline",
    "tk",
    "tzdata",
    "ucrt",
}
_WITHOUT_ICU = "icu<0a0"  # One build of SQLite links to it, which would double the size.


@dataclass(frozen=True)
class Runtime:
    platform: Platform
    version: str
    """Such as `3.13`."""
    roots: tuple[Path, ...]
    """Folders that together make up the installation."""

    @property
    def executable(self) -> str:
        return "python.exe" if self.platform.windows else f"bin/python{self.version}"

    @property
    def stdlib(self) -> str:
        return "Lib" if self.platform.windows else f"lib/python{self.version}"

    @property
    def stdlib_zip(self) -> str:
        return f"{'' if self.platform.windows else 'lib/'}python{self.version.replace('.', '')}.zip"

    @property
    def extensions(self) -> str:
        return "DLLs" if self.platform.windows else f"{self.stdlib}/lib-dynload"

    @property
    def site_packages(self) -> str:
        return f"{self.stdlib}/site-packages"

    @property
    def home(self) -> Path:
        """The root that holds the interpreter and its standard library."""
        return next(root for root in self.roots if (root / self.executable).is_file())


def fetch_runtime(platform: Platform, version: str) -> Runtime:
    """`version` is such as `3.13` or `3.13.5`."""
    # Wheels expect the system to have the C++ library, and protobuf's uses it. Small images lack it.
    specs = [f"python={version}", *["libstdcxx"] * (platform.system == "linux")]
    constraints = [_WITHOUT_ICU, f"python_abi * *_cp{minor_version(version).replace('.', '')}"]  # Not free-threaded.
    roots = conda.packages(specs, platform.conda_subdir, platform.virtual_packages, constraints, _UNUSED)
    return Runtime(platform, minor_version(version), tuple(roots))


def read_runtime(folder: Path) -> Runtime:
    for path in sorted([*folder.glob("bin/python3.*"), *folder.glob("python3*.dll")]):
        if named := re.fullmatch(r"python3\.?(\d+)(\.dll)?", path.name):
            platform = platform_of(path)
            if platform not in PLATFORMS:
                raise ToolError(f"{path} is for {platform or 'no platform'}. The platforms are {', '.join(PLATFORMS)}.")
            runtime = Runtime(PLATFORMS[platform], f"3.{named[1]}", (folder.absolute(),))
            if (folder / runtime.executable).is_file() and (folder / runtime.stdlib / "os.py").is_file():
                return runtime
    raise ToolError(
        f"{folder} is not a whole CPython. A runtime is a folder with bin/python3.X and lib/python3.X/os.py, "
        "or with python.exe and Lib/os.py."
    )


def local_interpreter(version: str) -> Path:
    """A Python for this machine whose bytecode the bundled one can read."""
    prefix = conda.environment(f"python={minor_version(version)}")
    return next(path for path in (prefix / "bin" / "python", prefix / "python.exe") if path.exists())


def minor_version(version: str) -> str:
    return ".".join(version.split(".")[:2])
