"""Ephemeral resources. Core opens, renews and closes one in the same process, so its object stays here."""

import os
from typing import Any, NamedTuple

from provisor.api.errors import Gone
from provisor.api.waiting import Stop
from provisor.engine.components.definitions import Definition
from provisor.engine.others.lookups import supply
from provisor.engine.running.calls import Call
from provisor.engine.running.handlers import run_handler
from provisor.schema.expressions import Scope
from provisor.schema.objects import BINDING
from provisor.values.private import Private
from provisor.values.types import State


class _Lease(NamedTuple):
    ephemeral: Definition
    instance: Any
    scope: Scope
    private: Private


def open_lease(call: Call, ephemeral: Definition, config: State) -> tuple[State | None, bytes]:
    """The result, and the token by which core will renew and close it."""
    value, instance = supply(call, ephemeral, "open", config)
    if value is None or instance is None or not {"renew", "close"} & ephemeral.handlers:
        return value, b""
    vars(instance)[BINDING] = (ephemeral.struct, value, False)
    token = os.urandom(16)
    call.session.leases[token] = _Lease(ephemeral, instance, Scope(ephemeral.struct, value, config), call.private)
    if call.failed or call.stop.event.is_set():  # Core may never get it, and then will not close it.
        continue_lease(call, "close", token)
    return value, token


def continue_lease(call: Call, handler: str, token: bytes) -> None:
    leases = call.session.leases
    lease = leases.pop(token, None) if handler == "close" else leases.get(token)
    if lease is None or handler not in lease.ephemeral.handlers:
        return
    ephemeral, call.private = lease.ephemeral, lease.private
    call.stop = Stop()  # An interrupt is a reason to clean up, not to stop cleaning up.
    call.secrets.append(lease.instance)
    with call.guard(f"{ephemeral.struct.label}.{handler}", lease.scope):
        try:
            run_handler(call, ephemeral, handler, lease.scope, lease.instance)
        except Gone:
            if handler != "close":
                raise
