"""Copies the part of a runtime that a provider can use."""

import re
import shutil
from fnmatch import fnmatchcase
from pathlib import Path

from provisor.tools.packaging import binaries
from provisor.tools.packaging.archives import files_in, write_zip
from provisor.tools.packaging.bytecode import compile_in_place
from provisor.tools.packaging.runtimes import Runtime

# Terminals, windows, Python's own tests and tools for installing and compiling.
_UNUSED_MODULES = (
    *("curses", "_curses*", "readline.*", "idlelib", "tkinter", "_tkinter*", "turtle*"),
    *("test", "tests", "_test*", "_ctypes_test*", "xx*", "_xxtestfuzz*"),
    *("ensurepip", "venv", "lib2to3", "pydoc_data", "config-3*"),
    *("__pycache__", "site-packages", "lib-dynload", "*.dll", "*.pdb", "*.ico", "*.cat"),
)
_CONDA_BUILD_PREFIX = re.compile(rb"/[\w./-]+_placehold\w*")
_LIBRARY_FOLDERS = ("lib", ".", "DLLs", "Library/bin")


def copy_runtime(runtime: Runtime, target: Path) -> None:
    """The interpreter and its extension modules."""
    _copy_modules(runtime.home / runtime.extensions, target / runtime.extensions)
    # A zip holds no empty folder, and without this one Python cannot find its way.
    (target / runtime.extensions / ".keep").touch()
    (target / runtime.executable).parent.mkdir(exist_ok=True)
    shutil.copyfile(runtime.home / runtime.executable, target / runtime.executable)


def zip_stdlib(runtime: Runtime, target: Path, interpreter: Path, scratch: Path) -> None:
    """Bytecode alone, in one file: hashing hundreds of small ones is slow."""
    _copy_modules(runtime.home / runtime.stdlib, scratch)
    for settings in scratch.glob("_sysconfigdata*.py"):  # So that `zoneinfo` finds the system's zones.
        settings.write_bytes(_CONDA_BUILD_PREFIX.sub(b"/usr", settings.read_bytes()))
    compile_in_place(scratch, interpreter, sourceless=True)
    modules = {name: path for name, path in files_in(scratch).items() if name.endswith(".pyc")}
    write_zip(target / runtime.stdlib_zip, modules, compress=False)


def copy_libraries(runtime: Runtime, target: Path) -> set[Path]:
    """Adds each of the runtime's shared libraries that something in `target` links to. Gives their roots."""
    available = {
        path.name.lower(): (root, path)
        for root in runtime.roots
        for folder in _LIBRARY_FOLDERS
        for path in root.glob(f"{folder}/*")
        if path.is_file()
    }
    used, pending = set(), list(files_in(target).values())
    while pending:
        for name in binaries.needed_libraries(pending.pop()):
            if name.lower() in available:
                root, library = available.pop(name.lower())
                copy = target / ("." if runtime.platform.windows else "lib") / library.name
                pending.append(shutil.copyfile(library, copy))
                used.add(root)
    return used


def _copy_modules(source: Path, target: Path) -> None:
    """Unlike `copytree`, this keeps no modes: the runtime may be read-only."""
    target.mkdir(parents=True, exist_ok=True)
    for path in source.glob("*"):
        if not any(fnmatchcase(path.name, pattern) for pattern in _UNUSED_MODULES):
            (_copy_modules if path.is_dir() else shutil.copyfile)(path, target / path.name)
