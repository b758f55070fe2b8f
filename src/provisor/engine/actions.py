"""Actions: they have a configuration and nothing else."""

from provisor.engine.calls import Call
from provisor.engine.definitions import Definition
from provisor.engine.handlers import run_handler
from provisor.engine.proposal import with_defaults
from provisor.engine.settling import State
from provisor.schema.expressions import Scope
from provisor.values.unknown import UnknownError


def run_action(call: Call, action: Definition, handler: str, config: State) -> None:
    if call.defer_to_provider() or handler not in action.handlers:
        return
    call.holds(action.struct, config)
    scope = Scope(action.struct, with_defaults(action.struct, config, write_only=True), config)
    with call.guard(f"{action.struct.label}.{handler}", scope):
        try:
            run_handler(call, action, handler, scope, call.bind(action.struct, scope.value))
        except UnknownError:
            if handler != "plan":  # A plan has only checks, and those can wait.
                raise
