"""Actions: they have a configuration and nothing else."""

from provisor.engine.components.definitions import Definition
from provisor.engine.running.calls import Call
from provisor.engine.running.handlers import run_handler
from provisor.schema.defaults import with_defaults
from provisor.schema.expressions import Scope
from provisor.values.types import State
from provisor.values.unknown import UnknownError


def run_action(call: Call, action: Definition, handler: str, config: State) -> None:
    if call.defer_to_provider() or handler not in action.handlers:
        return
    call.holds(action.struct, config)
    scope = Scope(action.struct, with_defaults(action.struct, config), config)
    with call.guard(f"{action.struct.label}.{handler}", scope):
        try:
            run_handler(call, action, handler, scope, call.bind(action.struct, scope.value))
        except UnknownError:
            if handler != "plan":  # A plan has only checks, and those can wait.
                raise
