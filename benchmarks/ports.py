"""Ports kubernetes and aws, serves each result, and compares its schema with the original's.

Run it with `python -m benchmarks.ports`. The Go providers are only asked for their schemas.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from provisor.testing import Workspace
from provisor.tools.executables import go_provider
from provisor.tools.launchers import write_launcher
from provisor.tools.porting import port, schema_differences
from provisor.tools.project import find_project

VERSIONS = {"kubernetes": "3.1.0", "aws": "6.46.0"}
CLI = "terraform@1.15.5"


def schema_of(name: str, executable: Path) -> Any:
    with TemporaryDirectory() as folder, Workspace(executable, Path(folder), CLI, source=f"hashicorp/{name}") as cli:
        return cli.show("providers", "schema", "-json")


def ported_project(folder: Path, name: str = "aws") -> Path:
    """Ports a provider into a new folder inside `folder`, and gives that."""
    original = schema_of(name, go_provider(name, VERSIONS[name]))
    port(json.dumps(original).encode(), folder / name)
    return folder / name


def check(folder: Path, name: str) -> bool:
    """Prints how the port went, and says whether it differs in exactly the places that it lists."""
    original = schema_of(name, go_provider(name, VERSIONS[name]))
    started = time.perf_counter()
    provider, changes = port(json.dumps(original).encode(), folder / name)
    seconds = time.perf_counter() - started
    project = find_project(folder / name)
    lines = sum(path.read_bytes().count(b"\n") for path in project.import_root.rglob("*.py"))
    served = schema_of(name, write_launcher(folder, name, project.entry_point, [project.import_root]))
    found, listed = set(schema_differences(original, served)), {place for change in changes for place in change.places}

    print(f"{name} {VERSIONS[name]}: {provider.counts.total():,} types, {lines:,} lines, ported in {seconds:.1f} s")
    for reason, count in Counter(change.reason.name.lower().replace("_", " ") for change in changes).items():
        print(f"  listed, {reason}: {count}")
    print(f"  differences that are not listed: {sorted(found - listed) or 'none'}")
    print(f"  listed but not different: {sorted(listed - found) or 'none'}")
    return found == listed


def main() -> None:
    with TemporaryDirectory() as folder:
        results = [check(Path(folder), name) for name in VERSIONS]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
