"""The provider's own configuration: its environment variables, its checks and its `configure`."""

import os
from collections.abc import Callable
from inspect import signature

from provisor.api.context import Context
from provisor.engine.components.definitions import Definition
from provisor.engine.configuration.text import from_text
from provisor.engine.configuration.validate import validate_config
from provisor.engine.running.calls import Call
from provisor.schema.defaults import with_defaults
from provisor.schema.expressions import Scope
from provisor.schema.objects import bind
from provisor.schema.tree import Field, Struct, map_objects
from provisor.values.diagnostics import Diagnostic
from provisor.values.types import State, Value, bare
from provisor.values.unknown import UNKNOWN, UnknownError, holds_unknown


def _has_env(field: Field) -> bool:
    return bool(field.env)


def _filled(struct: Struct, config: State, fallback: Callable[[Field], Value]) -> State:
    result = dict(config)
    for field in struct.having(_has_env):
        if field.env and bare(config[field.name]) is None:
            result[field.name] = fallback(field)
        else:
            result[field.name] = map_objects(field, config[field.name], lambda s, _, item: _filled(s, item, fallback))
    return result


def validate_provider(call: Call, provider: Definition, config: State) -> None:
    """`terraform validate` needs no credentials, so what the environment may supply counts as unknown."""
    validate_config(call, provider.struct, _filled(provider.struct, config, lambda field: UNKNOWN))


def configure(call: Call, provider: Definition, written: State) -> None:
    struct, session = provider.struct, call.session
    session.configuration, session.configured, session.secrets = None, False, call.secrets
    session.refreshed = False
    variables: dict[str, str] = {}

    def from_environment(field: Field) -> Value:
        name = next((name for name in field.env if os.environ.get(name)), None)
        if name is None:
            return None
        variables[field.name] = name
        if field.secret:
            call.secrets.append(os.environ[name])
        try:
            return from_text(field.node, os.environ[name])
        except ValueError as error:
            call.error(f"Invalid value in {name}", f"The environment variable {name} sets {field.name}: {error}.")
            return UNKNOWN

    config = _filled(struct, written, from_environment)
    validate_config(call, struct, config)
    # Core has shown the warnings already, when it had the configuration validated.
    call.diagnostics = [_naming(found, variables) for found in call.diagnostics if not found.warning]
    if call.failed:
        return
    session.unknown = [name for name, value in config.items() if holds_unknown(value)]
    instance = session.configuration = bind(struct, with_defaults(struct, config))
    scope = Scope(struct, config, written)
    with call.guard(f"{struct.label}.configure", scope) as attempt:
        try:
            if "configure" in provider.handlers:
                arguments = [Context(call, scope)] if signature(instance.configure).parameters else []
                call.invoke(instance.configure, *arguments)
        except UnknownError:
            return  # Plans that need no client can still be made.
    session.configured = attempt.succeeded


def _naming(found: Diagnostic, variables: dict[str, str]) -> Diagnostic:
    name = next((variables[step] for step in reversed(found.path) if step in variables), None)
    if name is None:
        return found
    return found._replace(detail=f"{found.detail}\n\nThe value comes from the environment variable {name}.")
