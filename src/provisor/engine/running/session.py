"""What the calls on one connection share."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from provisor.api.errors import Error
from provisor.api.waiting import Stop
from provisor.engine.running.tainted import Unplanned
from provisor.values.unknown import UnknownError


class Task(Protocol):
    """A running `async def` handler."""

    cancelled: bool

    def cancel(self) -> None: ...
    def wait(self, timeout: float | None) -> bool: ...
    def result(self) -> Any: ...


class Session:
    """One provider configuration. `start` runs an awaitable on the process's event loop."""

    def __init__(self, start: Callable[[Awaitable[Any]], Task], nested_attributes: bool = True) -> None:
        self.start, self.nested_attributes = start, nested_attributes
        self.stop = Stop()
        self.configuration: Any = None
        """The provider object, whether or not `configure` got to the end."""
        self.configured = False
        self.refreshed = False
        """Whether core has had a resource read, which it does only in the plan phase."""
        self.secrets: list[Any] = []
        """Those of the call that configured the provider, which every later call may come across."""
        self.unknown: list[str] = []
        """The provider's fields that were unknown when it was configured."""
        self.leases: dict[bytes, Any] = {}
        """The open ephemeral resources."""
        self.unplanned: defaultdict[str, Unplanned] = defaultdict(Unplanned)

    def provider(self) -> Any:
        if self.configured:
            return self.configuration
        if self.unknown:
            raise UnknownError(
                f"This step needs the provider, but its configuration is not known yet: {', '.join(self.unknown)}. "
                "Apply what that depends on first (with -target), or give it a known value."
            )
        raise Error("The provider is not configured", "Validation, upgrades and functions run without it.")

    def interrupt(self) -> None:
        """Cancels the calls that are running. One that was already on its way runs until it would wait."""
        self.stop.fire()
