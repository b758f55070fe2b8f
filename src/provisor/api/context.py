"""`pv.Context`: what a handler knows about its call, and what it can say besides returning."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, NoReturn

from provisor.api.waiting import AsyncWaits, Clock, Duration, Waits, seconds
from provisor.schema.expressions import Expression, Scope, parsed, suggestion
from provisor.schema.objects import bind, load
from provisor.schema.tree import Collection, Field, Struct, map_objects
from provisor.values.diagnostics import Diagnostic
from provisor.values.paths import Path
from provisor.values.private import Private
from provisor.values.types import bare
from provisor.values.unknown import UnknownError, holds_unknown


class CallState(Clock):
    """What passes between the engine and a handler's context. The engine's `Call` extends it."""

    diagnostics: list[Diagnostic]
    secrets: list[Any]
    private: Private
    meta: Callable[[], Any] | None = None
    changed: Callable[[Expression], bool] | None = None
    progress: Callable[[str], object] | None = None
    created = False
    destroying = False
    applied: frozenset[Field] = frozenset()
    replace: frozenset[Field] | None = None
    renew_at: float | None = None
    limit: int | None = None


class Config:
    """What the user wrote, read-only. `config.expires` is a Python value, `config["expires"]` its text."""

    __slots__ = ("_pv_struct", "_pv_value")
    _pv_struct: Struct
    _pv_value: dict[str, Any]

    def __init__(self, struct: Struct, value: dict[str, Any]) -> None:
        object.__setattr__(self, "_pv_struct", struct)
        object.__setattr__(self, "_pv_value", value)

    def __getattr__(self, attr: str) -> Any:
        field = _field(self._pv_struct, attr)
        return _configured(field, self._pv_value[field.name], typed=True)

    def __getitem__(self, attr: str) -> Any:
        field = _field(self._pv_struct, attr)
        return _configured(field, self._pv_value[field.name], typed=False)

    def __setattr__(self, attr: str, value: Any) -> NoReturn:
        raise AttributeError(f"ctx.config is read-only. Assign self.{attr} instead.")

    def __repr__(self) -> str:
        return repr(bind(self._pv_struct, self._pv_value))


def _field(struct: Struct, attr: str) -> Field:
    if attr not in struct.by_attr:
        raise AttributeError(f'{struct.label} has no field "{attr}".{suggestion(attr, struct.by_attr)}')
    return struct.by_attr[attr]


def _configured(field: Field, value: Any, typed: bool) -> Any:
    nested = field.nested
    if nested is not None:
        value = map_objects(field, value, lambda struct, _, item: Config(struct, item))
    if holds_unknown(value):
        raise UnknownError(f"The configuration of {field.label} is not known until apply.")
    if nested is not None:
        return value
    if typed:
        return load(field.node, value)
    from copy import deepcopy

    return deepcopy(bare(value)) if isinstance(field.node, Collection) else bare(value)


class Reporter:
    """Reports without ending the handler. `field` is a path to point at."""

    def __init__(self, call: CallState, scope: Scope, path: Path) -> None:
        self._call, self._scope, self._path = call, scope, path

    def warn(self, summary: str, detail: str = "", *, field: str | None = None) -> None:
        """Shows the user a warning."""
        self._report(summary, detail, field, warning=True)

    def error(self, summary: str, detail: str = "", *, field: str | None = None) -> None:
        """Fails the call once the handler returns, so that several errors can come in one run."""
        self._report(summary, detail, field, warning=False)

    def _report(self, summary: str, detail: str, field: str | None, warning: bool) -> None:
        path = self._path if field is None else Expression(field).locate(self._scope)
        self._call.diagnostics.append(Diagnostic(str(summary), str(detail), path, warning))


class Context(Reporter, Waits):
    """Passed to every handler."""

    def __init__(self, call: CallState, scope: Scope) -> None:
        self._call = self._clock = call
        self._scope, self._path = scope, scope.path

    @property
    def config(self) -> Config:
        """What the user wrote, without defaults. Core sends none to `read`, `delete` or an import."""
        if self._scope.config is None:
            raise RuntimeError(f"Terraform sends no configuration to {self._call.operation}. Use self.")
        return Config(self._scope.struct, self._scope.config)

    @property
    def private(self) -> dict[str, Any]:
        """JSON data that stays with the object in state. It is hidden from plans, but not secret."""
        data: dict[str, Any] = self._call.private.entries.setdefault("data", {})
        return data

    @property
    def meta(self) -> Any:
        """The module's `provider_meta` block as the provider's `meta=` class, or None."""
        return self._call.meta() if self._call.meta else None

    @property
    def aio(self) -> AsyncWaits:
        """`sleep`, `wait_until`, `retry` and `lock` for `async def` handlers."""
        return AsyncWaits(self._call)

    @property
    def cancelled(self) -> bool:
        """Whether the user has interrupted the run."""
        return self._call.stop.event.is_set()

    @property
    def remaining(self) -> float | None:
        """Seconds until the operation times out, to pass on to a client; None without `timeouts`."""
        return self._call.remaining()

    @property
    def destroying(self) -> bool:
        """In `modify_plan`: whether the plan is to destroy the object."""
        return self._call.destroying

    @property
    def limit(self) -> int | None:
        """In a list resource: how many results core wants."""
        return self._call.limit

    def changed(self, *fields: str) -> bool:
        """In `update` and `modify_plan`: whether any of these paths really changed."""
        expressions = list(map(parsed, fields))
        for expression in expressions:
            expression.target([self._scope.struct])
        if self._call.changed is None:
            raise RuntimeError("ctx.changed() is for create, update and modify_plan.")
        return any(map(self._call.changed, expressions))

    def created(self) -> None:
        """In `create`: the remote object now exists, so keep it in state whatever happens next."""
        self._call.created = True

    def applied(self, *fields: str) -> None:
        """In `update`: these fields are now changed remotely, so save them whatever happens next."""
        self._call.applied |= {_field(self._scope.struct, attr) for attr in fields}

    def replace(self, *fields: str) -> None:
        """In `modify_plan`: replace the object, because of these fields."""
        named = frozenset(_field(self._scope.struct, attr) for attr in fields)
        self._call.replace = (self._call.replace or frozenset()) | named

    def mask(self, secret: str | bytes) -> None:
        """Hides a secret that is in no sensitive field from this call's logs and diagnostics."""
        self._call.secrets.append(secret)

    def progress(self, message: str) -> None:
        """In an action's `invoke`: shows the user a line at once."""
        if self._call.progress is None:
            raise RuntimeError("ctx.progress() is for an action's invoke.")
        self._call.progress(str(message))

    def renew_in(self, duration: Duration) -> None:
        """In an ephemeral resource's `open` or `renew`: have `renew` called after this long."""
        self._call.renew_at = time.time() + seconds(duration)
