"""Prepares the schemas from what will be shipped, which also shows that it imports."""

import json
from pathlib import Path

from provisor.schema.build import SchemaError
from provisor.tools.packaging.wheels import Wheel
from provisor.tools.programs import run

_PREPARE = """
import json, pathlib, pkgutil, site, sys
packages, entry_point, folder, report = sys.argv[1:]
site.addsitedir(packages)
from provisor import Plugin
from provisor.schema.build import SchemaError
try:
    plugin = pkgutil.resolve_name(entry_point)
    if not isinstance(plugin, Plugin):
        sys.exit(f"{entry_point} is not a pv.Plugin.")
    outcome = {"protocols": plugin.prepare(folder)}
except SchemaError as error:
    outcome = {"problems": error.problems}
except Exception as error:
    sys.exit(f"{type(error).__name__}: {error}")
pathlib.Path(report).write_text(json.dumps(outcome))
"""


def prepare_schemas(wheel: Wheel, folder: Path, scratch: Path) -> list[int]:
    """Fills `folder`, and gives the protocol versions that the provider serves."""
    packages, report, entry_point = scratch / "packages", scratch / "report.json", wheel.project.entry_point
    wheel.install(packages, None)
    run(
        [wheel.interpreter, "-I", "-S", "-B", "-c", _PREPARE, packages, entry_point, folder, report],
        f"Cannot load {entry_point} from the project's wheel and the dependencies that pyproject.toml declares.",
        scratch,
    )
    outcome = json.loads(report.read_text())
    if "problems" in outcome:
        raise SchemaError(outcome["problems"])
    return list(outcome["protocols"])
