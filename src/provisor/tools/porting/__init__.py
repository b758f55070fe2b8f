"""Writes a provisor project from another provider's schema.

`reading` turns the JSON into the `model`. `adapting` changes what provisor cannot express, and notes each
change. `scaffold` then writes what is left, which needs no further decision. `comparing` checks the outcome.
"""

from pathlib import Path

from provisor.tools.porting.adapting import adapt
from provisor.tools.porting.changes import Change
from provisor.tools.porting.comparing import schema_differences
from provisor.tools.porting.model import Provider
from provisor.tools.porting.reading import read_provider
from provisor.tools.porting.scaffold import write_project

__all__ = ["port", "schema_differences"]


def port(schema: bytes, folder: Path, wanted: str | None = None) -> tuple[Provider, list[Change]]:
    """Ports the output of `providers schema -json` into `folder`. `wanted` picks one of several providers."""
    provider, changes = adapt(read_provider(schema, wanted))
    write_project(provider, changes, folder)
    return provider, changes
