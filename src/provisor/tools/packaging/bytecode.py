"""Compiles modules ahead, since an installed package may not be written to."""

from pathlib import Path

from provisor.tools.programs import run

# Unlike `python -m compileall`, this does not fail on a wheel's templates and samples that end in .py.
_COMPILE = """
import compileall, py_compile, sys
compileall.compile_dir(
    sys.argv[1], ddir="", quiet=2, force=True, legacy=sys.argv[2] == "True",
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
)
"""


def compile_in_place(folder: Path, interpreter: Path, sourceless: bool = False) -> None:
    """The bytecode is never checked against its source, because `init` drops timestamps."""
    run([interpreter, "-I", "-S", "-B", "-c", _COMPILE, folder, str(sourceless)], "Could not compile the modules.")
