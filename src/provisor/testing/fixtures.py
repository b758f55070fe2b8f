"""The pytest plugin: the `terraform` fixture, and the choice of CLIs."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pytest

from provisor.testing.workspace import Workspace
from provisor.tools.errors import ToolError
from provisor.tools.project import find_project

_CLI_HELP = "terraform, tofu, either with @VERSION (fetched if need be), or a path; tests run once for each"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("provisor")
    group.addoption("--cli", action="append", dest="provisor_cli", metavar="CLI", help=_CLI_HELP)
    group.addoption("--launch", action="store_true", dest="provisor_launch", help="run providers as real processes")
    parser.addini("provisor_cli", _CLI_HELP, type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "provisor(cli=[...], launch=False, ...): how a test's workspaces are set up")


def _marked(node: Any) -> dict[str, Any]:
    return {key: value for mark in reversed(list(node.iter_markers("provisor"))) for key, value in mark.kwargs.items()}


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "provisor_cli" in metafunc.fixturenames:
        config = metafunc.config
        wanted = _marked(metafunc.definition).get("cli") or config.option.provisor_cli or config.getini("provisor_cli")
        if names := [name for given in ([wanted] if isinstance(wanted, str) else wanted) for name in given.split(",")]:
            metafunc.parametrize("provisor_cli", names)


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.fixture
def provisor_cli() -> str | None:
    """The CLI that this run of the test uses; None for the one on PATH."""
    return None


@pytest.fixture
def workspace(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, monkeypatch: Any, provisor_cli: str | None
) -> Iterator[Callable[..., Workspace]]:
    """Makes a `Workspace` for any provider. All are destroyed after the test, before `monkeypatch` undoes."""
    defaults = {"launch": request.config.option.provisor_launch, **_marked(request.node), "cli": provisor_cli}
    with ExitStack() as cleanup:

        def make(provider: Any, **options: Any) -> Workspace:
            return cleanup.enter_context(Workspace(provider, tmp_path_factory.mktemp("tf"), **defaults | options))

        yield make


@pytest.fixture
def terraform(request: pytest.FixtureRequest, workspace: Callable[..., Workspace]) -> Workspace:
    """A `Workspace` for the provider of the project that the test is in."""
    with _without_traceback():
        project = find_project(request.path.parent)
        return workspace(project.entry_point, source=project.source, local_name=project.plugin().catalog().name)
