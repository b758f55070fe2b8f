"""The platforms that a release covers, and what conda and uv call them."""

from dataclasses import dataclass

from provisor.tools.errors import ToolError

GLIBC, MACOS = "2.28", "13.0"
"""The oldest systems that a package runs on."""

_VIRTUAL_PACKAGES = {
    "linux": {"__unix": "0", "__linux": "4.18", "__glibc": GLIBC},
    "darwin": {"__unix": "0", "__osx": MACOS},
    "windows": {"__win": "10"},
}
_MANYLINUX = f"manylinux_{GLIBC.replace('.', '_')}"


@dataclass(frozen=True)
class Platform:
    system: str
    architecture: str
    conda_subdir: str
    uv_target: str
    glibc_loader: str | None = None

    def __str__(self) -> str:
        return f"{self.system}_{self.architecture}"

    @property
    def windows(self) -> bool:
        return self.system == "windows"

    @property
    def virtual_packages(self) -> dict[str, str]:
        return _VIRTUAL_PACKAGES[self.system]


PLATFORMS = {
    str(platform): platform
    for platform in (
        Platform("linux", "amd64", "linux-64", f"x86_64-{_MANYLINUX}", "/lib64/ld-linux-x86-64.so.2"),
        Platform("linux", "arm64", "linux-aarch64", f"aarch64-{_MANYLINUX}", "/lib/ld-linux-aarch64.so.1"),
        Platform("darwin", "amd64", "osx-64", "x86_64-apple-darwin"),
        Platform("darwin", "arm64", "osx-arm64", "aarch64-apple-darwin"),
        Platform("windows", "amd64", "win-64", "x86_64-pc-windows-msvc"),
    )
}


def find_platform(name: str) -> Platform:
    if name not in PLATFORMS:
        raise ToolError(f"Cannot build for {name!r}. The platforms are {', '.join(PLATFORMS)}.")
    return PLATFORMS[name]
