"""One request from core: its diagnostics, and the safe way to run an author's code."""

from __future__ import annotations

from collections.abc import Callable
from types import TracebackType
from typing import Any

from provisor.api.components import PROVIDER
from provisor.api.context import CallState
from provisor.api.errors import Cancelled, Defer, Gone
from provisor.engine.running.session import Session
from provisor.schema.expressions import Scope
from provisor.schema.objects import bind
from provisor.schema.tree import Struct
from provisor.values.diagnostics import Diagnostic
from provisor.values.paths import Path
from provisor.values.private import NOT_JSON, Private

PROVIDER_CONFIG_UNKNOWN, ABSENT_PREREQUISITE = 2, 3


class Call(CallState):
    rpc = ""
    type_name = ""
    deferral_allowed = False
    deferred: int | None = None
    """Core's code for why the change waits for a later run."""

    def __init__(self, session: Session, private: bytes = b"") -> None:
        self.session, self.stop = session, session.stop
        self._late = self.stop.event.is_set()
        self.diagnostics = []
        self.secrets = []
        self.private = Private(private)

    @property
    def failed(self) -> bool:
        return any(not diagnostic.warning for diagnostic in self.diagnostics)

    def error(self, summary: str, detail: str = "", path: Path = ()) -> None:
        self.diagnostics.append(Diagnostic(summary, detail, path))

    def warn(self, summary: str, detail: str = "", path: Path = ()) -> None:
        self.diagnostics.append(Diagnostic(summary, detail, path, warning=True))

    def holds(self, struct: Struct, *values: Any) -> None:
        """Notes values whose sensitive parts this call's messages must not show."""
        self.secrets.append((struct, values))

    def bind(self, struct: Struct, value: dict[str, Any], filling: bool = False) -> Any:
        """The object that a handler is called on."""
        instance = bind(struct, value, filling)
        instance.__dict__[PROVIDER] = self.session.provider
        self.secrets.append(instance)
        return instance

    def defer_to_provider(self) -> bool:
        """Defers, and says so, if the provider's configuration is unknown and core can wait for it."""
        if self.deferral_allowed and self.session.unknown:
            self.deferred = PROVIDER_CONFIG_UNKNOWN
        return self.deferred is not None

    def defer(self, deferral: Defer) -> None:
        if not self.deferral_allowed:
            raise deferral
        self.deferred = ABSENT_PREREQUISITE

    def guard(self, what: str, scope: Scope | None = None, path: Path = ()) -> Attempt:
        """A context in which any exception becomes a diagnostic that `what` failed."""
        return Attempt(self, what, scope, path)

    def invoke(self, handler: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a `def` or `async def` handler to its end."""
        try:
            outcome = handler(*arguments)
            return self._await(outcome) if hasattr(outcome, "__await__") else outcome
        except BaseExceptionGroup as group:  # A task group must not hide what a handler meant to say.
            meant, others = group.split((Gone, Defer))
            if others is not None:
                raise
            while isinstance(meant, BaseExceptionGroup):
                meant = meant.exceptions[0]  # type: ignore[assignment]
            raise meant or group from None

    def _await(self, outcome: Any) -> Any:
        self.asynchronous = True
        task = self.session.start(outcome)
        self.stop.listeners.add(task.cancel)
        try:
            if self.stop.event.is_set() and not self._late:
                task.cancel()
            in_time = task.wait(self.remaining())
            if not in_time:
                task.cancel()
                task.wait(None)
        finally:
            self.stop.listeners.discard(task.cancel)
        if task.cancelled and not in_time:
            raise self.timed_out()
        if task.cancelled and self.stop.event.is_set():
            raise Cancelled
        return task.result()

    def private_bytes(self) -> bytes:
        try:
            return self.private.encode()
        except NOT_JSON as error:
            dropped = ", ".join(map(repr, self.private.drop_unencodable()))
            self.error("ctx.private holds something that is not JSON", f"{dropped} could not be saved: {error}.")
        return self.private.encode()

    def secret_sources(self) -> list[Any]:
        return [*self.secrets, *self.session.secrets, self.session.configuration]

    def mask(self) -> Callable[[str], str]:
        from provisor.engine.running.secrets import Mask, secrets_in

        return Mask(secrets_in(self.secret_sources()))

    def report(self) -> list[Diagnostic]:
        """The diagnostics as the user may see them."""
        if not self.diagnostics:
            return []
        try:
            mask = self.mask()
        except Exception:  # Without a mask no text is safe to show, but the state must still go back.
            return [Diagnostic(f"{self.rpc} has a message that cannot be shown", warning=not self.failed)]
        unique = dict.fromkeys(self.diagnostics)
        return [found._replace(summary=mask(found.summary), detail=mask(found.detail)) for found in unique]


class Attempt:
    __slots__ = ("before", "call", "path", "scope", "what")

    def __init__(self, call: Call, what: str, scope: Scope | None, path: Path) -> None:
        self.call, self.what, self.scope, self.path = call, what, scope, path
        self.before = len(call.diagnostics)

    @property
    def succeeded(self) -> bool:
        return all(diagnostic.warning for diagnostic in self.call.diagnostics[self.before :])

    def __enter__(self) -> Attempt:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if error is not None:
            try:
                from provisor.engine.running.failures import diagnose

                self.call.diagnostics += diagnose(error, self.what, self.scope, self.path)
            except BaseException:  # Describing it runs authors' code too, and the state must still go back.
                self.call.error(f"{self.what} failed", type(error).__name__, self.path)
        return True
