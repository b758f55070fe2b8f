"""Bringing stored state forward: from older versions, and from other resource types."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F")


class Moved(NamedTuple):
    """The source of a `moved` block, as it was stored."""

    state: dict[str, Any]
    version: int
    provider: str
    identity: dict[str, Any] | None
    private: bytes


def _marker(*mark: Any) -> Callable[[F], F]:
    def decorate(method: Any) -> Any:
        function = getattr(method, "__func__", method)
        function._pv_migrations = [*getattr(function, "_pv_migrations", ()), mark]
        return staticmethod(function)

    return decorate


def upgrade(from_version: int) -> Callable[[F], F]:
    """Marks a static method that turns a state dict of `from_version` into one of the next version.

    @pv.upgrade(from_version=0)
    @staticmethod
    def rename_size(state: dict[str, Any]) -> dict[str, Any]:
        return {**state, "size_gb": state["size"]}
    """
    return _marker("state", from_version)


def upgrade_identity(from_version: int) -> Callable[[F], F]:
    """Like `upgrade`, for the identity and the class's `identity_version`."""
    return _marker("identity", from_version)


def move_from(type_name: str, provider: str | None = None) -> Callable[[F], F]:
    """Marks a static method that turns a `pv.Moved` into a state dict of the current version.

    `provider` is a source address such as "hashicorp/null"; without it, any provider matches.
    """
    return _marker("move", type_name, provider)
