"""Programs from conda-forge, installed once into the user's cache."""

import asyncio
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from provisor.tools.errors import ToolError


def cache_dir() -> Path:
    """Where downloads are kept: `PROVISOR_CACHE`, or the platform's user cache."""
    return Path(os.environ.get("PROVISOR_CACHE") or user_cache_path("provisor")).absolute()


@contextmanager
def _fetching(what: str) -> Iterator[None]:
    print(f"Fetching {what} from conda-forge...", file=sys.stderr)
    try:
        yield
    except Exception as error:  # rattler's exceptions share no base class
        raise ToolError(f"Could not fetch {what} from conda-forge: {error}") from error


async def _install(specs: tuple[str, ...], prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


def environment(*specs: str) -> Path:
    """The prefix of an environment that holds `specs`, such as `"terraform==1.15.5"`."""
    wanted = " ".join(specs)
    label = re.sub(r"[^\w.]+", "-", specs[0])
    prefix = cache_dir() / "conda" / f"{label}-{hashlib.sha256(wanted.encode()).hexdigest()[:8]}"
    complete = prefix / ".complete"
    if not complete.exists():
        prefix.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not complete.exists():
                with _fetching(wanted):
                    asyncio.run(_install(specs, prefix))
                complete.touch()
    return prefix
