"""What a provider tells the user."""

from typing import NamedTuple

from provisor.values.paths import Path


class Diagnostic(NamedTuple):
    summary: str
    detail: str = ""
    path: Path = ()
    warning: bool = False
