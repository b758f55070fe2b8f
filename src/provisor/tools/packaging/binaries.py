"""Reads executables and shared libraries of any platform."""

from pathlib import Path, PurePosixPath

import lief

lief.logging.disable()

_MAGIC = {b"\x7fELF": "linux", b"\xcf\xfa\xed\xfe": "darwin", b"\xca\xfe\xba\xbe": "darwin", b"MZ": "windows"}
_ARCHITECTURES = {lief.Header.ARCHITECTURES.X86_64: "amd64", lief.Header.ARCHITECTURES.ARM64: "arm64"}
_SECTION_TABLE_FIELDS = (slice(0x28, 0x30), slice(0x3C, 0x40))  # In a 64-bit ELF header.


def system_of(path: Path) -> str | None:
    """The operating system whose format the file has, or None if it is no binary."""
    with path.open("rb") as file:
        start = file.read(4)
    return next((system for magic, system in _MAGIC.items() if start.startswith(magic)), None)


def platform_of(path: Path) -> str | None:
    """Such as `linux_amd64`, or None if the file is no binary."""
    binary = _parse(path)
    if binary is None:
        return None
    architecture = binary.abstract.header.architecture
    musl = isinstance(binary, lief.ELF.Binary) and "musl" in binary.interpreter
    return f"{system_of(path)}_{_ARCHITECTURES.get(architecture, architecture.name.lower())}{'_musl' * musl}"


def needed_libraries(path: Path) -> list[str]:
    """The file names of the libraries that it links to, apart from those that it names by an absolute path."""
    binary = _parse(path)
    names = [PurePosixPath(str(name)) for name in binary.abstract.libraries] if binary else []
    return [name.name for name in names if not name.is_absolute()]


def strip(path: Path) -> None:
    """Cuts an ELF file after the last byte that the loader maps. What follows is symbols and debug data.

    `strip` itself is not on every build machine, and knows only its own architecture.
    """
    binary = _parse(path)
    if not isinstance(binary, lief.ELF.Binary) or binary.header.identity_class != lief.ELF.Header.CLASS.ELF64:
        return
    if ends := [segment.file_offset + segment.physical_size for segment in binary.segments]:
        content = bytearray(path.read_bytes()[: max(ends)])
        for field in _SECTION_TABLE_FIELDS:
            content[field] = bytes(field.stop - field.start)
        path.write_bytes(content)


def _parse(path: Path) -> lief.Binary | None:
    parsed = lief.parse(path) if system_of(path) else None
    return parsed if isinstance(parsed, lief.Binary) else None
