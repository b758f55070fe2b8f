"""Programs and packages from conda-forge, fetched once into the user's cache."""

import asyncio
import hashlib
import os
import re
import sys
from collections.abc import Callable, Container, Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from provisor.tools.errors import ToolError


def cache_dir() -> Path:
    """Where downloads are kept: `PROVISOR_CACHE`, or the platform's user cache."""
    return Path(os.environ.get("PROVISOR_CACHE") or user_cache_path("provisor")).absolute()


@contextmanager
def _fetching(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # rattler's exceptions share no base class
        raise ToolError(f"Could not fetch {what} from conda-forge: {error}") from error


def _once(folder: Path, what: str, fill: Callable[[Path], Coroutine[Any, Any, object]]) -> Path:
    complete = folder / ".complete"
    if not complete.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not complete.exists():
                print(f"Fetching {what} from conda-forge...", file=sys.stderr)
                with _fetching(what):
                    asyncio.run(fill(folder))
                complete.touch()
    return folder


async def _install(specs: tuple[str, ...], prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


def environment(*specs: str) -> Path:
    """The prefix of an environment that holds `specs`, such as `"terraform==1.15.5"`."""
    wanted = " ".join(specs)
    label = re.sub(r"[^\w.]+", "-", specs[0])
    prefix = cache_dir() / "conda" / f"{label}-{hashlib.sha256(wanted.encode()).hexdigest()[:8]}"
    return _once(prefix, wanted, partial(_install, specs))


def packages(
    specs: Sequence[str], subdir: str, system: Mapping[str, str], constraints: Sequence[str], leave_out: Container[str]
) -> list[Path]:
    """The packages that `specs` need on any platform, each unpacked as published: no path of this machine is in them.

    `system` gives the versions of conda's virtual packages, such as `{"__glibc": "2.28"}`.
    """
    import rattler
    from rattler.package_streaming import download_and_extract

    virtual = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in system.items()
    ]
    platforms = [rattler.Subdir(subdir), rattler.Subdir("noarch")]
    with _fetching(f"{' '.join(specs)} for {subdir}"):
        records = asyncio.run(
            rattler.solve(
                ["conda-forge"], specs, platforms=platforms, virtual_packages=virtual, constraints=constraints
            )
        )
    client = rattler.Client()
    return [
        _once(
            cache_dir() / "packages" / record.subdir / record.file_name,
            f"{record.name.normalized} {record.version} for {subdir}",
            partial(download_and_extract, client, record.url, expected_sha=record.sha256),
        )
        for record in sorted(records, key=lambda record: record.name.normalized)
        if record.name.normalized not in leave_out
    ]
