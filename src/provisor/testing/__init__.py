"""Tests for providers, through the real CLIs. See docs/testing.md."""

from provisor.testing.conformance import check_resource
from provisor.testing.results import Diagnostic, Result
from provisor.testing.workspace import Workspace

__all__ = ["Diagnostic", "Result", "Workspace", "check_resource"]
