"""The provider's gRPC service: answers each call, in place or on a worker thread."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from provisor.engine.components.catalog import Catalog
from provisor.engine.running.calls import Call
from provisor.engine.running.session import Session
from provisor.protocol.exchange import Exchange, add_diagnostics
from provisor.protocol.messages import message
from provisor.protocol.rpcs import RPCS, SCHEMA_RPCS, Rpc, method_path

if TYPE_CHECKING:
    from provisor.engine.running.log_watch import LogWatch

Send = Callable[[bytes], bool]
Job = Callable[[Send], bytes | None]
"""Work that may block. It can stream messages, and returns the last one."""

_LARGE_REQUEST = 1 << 20


class Service:
    """Serves one connection. `stored` gives a schema call's answer if a build has recorded it."""

    def __init__(
        self,
        catalog: Catalog,
        session: Session,
        watch: LogWatch | None = None,
        stored: Callable[[str], bytes] | None = None,
    ) -> None:
        self.catalog, self.session, self.watch, self.stored = catalog, session, watch, stored
        self._names = {method_path(name, catalog.protocol).encode(): name for name in RPCS}
        self._functions: dict[str, Any] = {}

    def interrupt(self) -> None:
        self.session.interrupt()

    def abandoned(self) -> list[Job]:
        """The work left when core has gone: closing what it opened."""
        request = message("LeaseRequest")
        jobs = (self._handle("CloseEphemeralResource", request(private=token)) for token in list(self.session.leases))
        return [job for job in jobs if callable(job)]

    def handle(self, method: bytes, payload: bytes | memoryview) -> bytes | Job | None:
        """The answer, the work that will give it, or None for an unknown method."""
        name = self._names.get(method)
        if name is None:
            return None
        if self.stored is not None and name in SCHEMA_RPCS:
            return self.stored(name)
        return self._handle(name, message(RPCS[name].request).FromString(payload), len(payload) > _LARGE_REQUEST)

    def _handle(self, name: str, request: Any, large: bool = False) -> bytes | Job | None:
        rpc, call = RPCS[name], Call(self.session)
        call.rpc = name
        if rpc.kind:
            call.type_name = request.type_name
            definition = self.catalog.loaded(rpc.kind, call.type_name)
            blocks = definition is None or rpc.blocks(definition) or large
        else:
            blocks = name != "StopProvider"
        if blocks:
            return lambda send: self._answer(rpc, call, request, send)
        return self._answer(rpc, call, request, bool)

    def _answer(self, rpc: Rpc, call: Call, request: Any, send: Send) -> bytes | None:
        response = message(rpc.response)()
        if self.watch is not None:
            self.watch.enter(call)
        try:
            with call.guard(f"{call.rpc} of {call.type_name}" if call.type_name else "Loading the provider"):
                function = self._functions.get(rpc.function) or self._function(rpc.function)
                function(Exchange(call, self.catalog, rpc.kind, request, response, send))
            return _finished(call, response)
        finally:
            if self.watch is not None:
                self.watch.leave(call)

    def _function(self, path: str) -> Any:
        module, _, name = path.partition(".")
        self._functions[path] = getattr(import_module(f"provisor.protocol.{module}"), name)
        return self._functions[path]


def _finished(call: Call, response: Any) -> bytes | None:
    diagnostics = call.report()
    if call.deferred is not None:
        response.deferred.reason = call.deferred
    if call.rpc == "InvokeAction":
        response.completed.SetInParent()
        add_diagnostics(response.completed, diagnostics)
    elif not diagnostics:
        if call.rpc == "ListResource":
            return None
    elif call.rpc == "CallFunction":
        if errors := [f"{d.summary}: {d.detail}" if d.detail else d.summary for d in diagnostics if not d.warning]:
            response.error.text = "\n\n".join(errors).removesuffix(".")  # Core adds the full stop.
            response.ClearField("result")
    else:
        add_diagnostics(response, diagnostics)
    encoded: bytes = response.SerializeToString(deterministic=call.rpc in SCHEMA_RPCS)
    return encoded
