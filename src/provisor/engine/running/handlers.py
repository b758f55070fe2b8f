"""Calling a component's handler."""

from typing import Any

from provisor.api.context import Context
from provisor.engine.components.definitions import Definition
from provisor.engine.running.calls import Call
from provisor.schema.expressions import Scope


def run_handler(call: Call, definition: Definition, name: str, scope: Scope, instance: Any, *more: Any) -> None:
    """Calls a handler under its timeout, and raises what it raises."""
    call.operation = name
    if definition.timeouts:
        definition.start_clock(call, scope.value)
    call.invoke(getattr(instance, name), Context(call, scope), *more)
