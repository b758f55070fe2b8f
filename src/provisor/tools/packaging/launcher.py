"""The executable that the CLI starts, and the script that it hands to Python."""

from importlib.resources import files
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from provisor.tools.packaging.platforms import GLIBC, Platform
from provisor.tools.packaging.runtimes import Runtime

# Deaf to PYTHON* variables, the working folder and the machine's packages, and writing no bytecode.
_FLAGS = "-I -S -B"

# Only builtins run, and no variable is set: it might be one that the user exports. A complaint goes to
# stdout, where the CLI expects the handshake and shows whatever else it finds.
_FIND_PACKAGE = """\
#!/bin/sh
set -- "$0"
if [ -L "$1" ]; then set -- "$(command -p readlink -f "$1")"; fi
"""
_REQUIRE_GLIBC = """\
if [ ! -e {loader} ]; then
    echo "This provider needs glibc {glibc} or later, and this system has no {loader}." \\
        "On Alpine or another musl system, switch to an image such as Debian's."
    exit 1
fi
"""
_RUN_BUNDLED = """\
exec "${{1%/*}}/python/{executable}" {flags} "${{1%/*}}/start.py"
"""
_RUN_INSTALLED = """\
if command -v python{version} >/dev/null; then exec python{version} {flags} "${{1%/*}}/start.py"; fi
if command -v python3 >/dev/null; then exec python3 {flags} "${{1%/*}}/start.py"; fi
echo "This provider needs Python {version}, and neither python{version} nor python3 is on PATH."
exit 1
"""
_WINDOWS_MAIN = """\
import os, runpy, sys
runpy.run_path(os.path.join(os.path.dirname(os.path.abspath(sys.argv[0])), "start.py"), run_name="__main__")
"""


def write_launcher(path: Path, platform: Platform, version: str, runtime: Runtime | None) -> None:
    """Without a `runtime`, it looks for Python `version` on the machine."""
    if platform.windows:
        path.with_name(f"{path.name}.exe").write_bytes(_windows_launcher(runtime))
        return
    script = _FIND_PACKAGE
    if platform.glibc_loader:
        script += _REQUIRE_GLIBC.format(loader=platform.glibc_loader, glibc=GLIBC)
    if runtime:
        script += _RUN_BUNDLED.format(executable=runtime.executable, flags=_FLAGS)
    else:
        script += _RUN_INSTALLED.format(version=version, flags=_FLAGS)
    path.write_bytes(script.encode())


def _windows_launcher(runtime: Runtime | None) -> bytes:
    """The one that pip makes for scripts: a stub, a command line and a zip. Its Python dies with it."""
    python = f"<launcher_dir>\\python\\{runtime.executable}" if runtime else "/usr/bin/env python"
    main = BytesIO()
    with ZipFile(main, "w") as archive:
        entry = ZipInfo("__main__.py")
        entry.create_system = 0
        archive.writestr(entry, _WINDOWS_MAIN)
    return files("distlib").joinpath("t64.exe").read_bytes() + f"#!{python} {_FLAGS}\n".encode() + main.getvalue()


def write_start_script(path: Path, entry_point: str, packages: str, version: str, runtime: Runtime | None) -> None:
    script = Path(__file__).with_name("start.py").read_text("utf-8") + "\n\n"
    if runtime and not runtime.platform.windows:  # There, `ssl` reads the system's store by itself.
        script += "trust_system_certificates()\n"
    # `multiprocessing` runs this file again in each child, under another name.
    script += f'if __name__ == "__main__":\n    serve({entry_point!r}, {packages!r}, {version!r})\n'
    path.write_bytes(script.encode())
