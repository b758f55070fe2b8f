"""Identities, importing by one or by an id, and the configuration that fits an imported object."""

from provisor.api.errors import Defer, Error
from provisor.engine.compare.settling import Settling
from provisor.engine.components.definitions import Definition
from provisor.engine.configuration.text import from_text
from provisor.engine.configuration.validate import broken_rules
from provisor.engine.planning.origins import STARTED, Origins
from provisor.engine.resources.results import collect
from provisor.engine.running.calls import Call
from provisor.engine.running.handlers import run_handler
from provisor.schema.expressions import Scope
from provisor.schema.objects import filled_fields
from provisor.schema.sameness import same
from provisor.schema.tree import Field, Scalar, Struct, map_objects
from provisor.values.types import State, Value
from provisor.values.unknown import Unknown

SEPARATOR = "/"


def identity_of(resource: Definition, state: State | None) -> State | None:
    """An identity is a part of the state, so it cannot be lost or go stale. None while it is unknown."""
    if state is None or not resource.identity:
        return None
    identity = {field.name: state[field.name] for field in resource.identity}
    return None if any(isinstance(value, Unknown) for value in identity.values()) else identity


def id_format(resource: Definition) -> str:
    return SEPARATOR.join(field.name.upper() for field in resource.identity)


def import_state(call: Call, resource: Definition, id: str, identity: State | None) -> State | None:
    """The little state that `read` needs to find the object."""
    struct = resource.struct
    state = struct.empty()
    unread = {f.name for f in struct.fields if f.kind != "computed" and not f.write_only and not f.identity}
    Origins(imported=STARTED, unread=frozenset(unread)).save(call.private)
    if call.defer_to_provider():
        return state
    scope = Scope(struct, state)
    with call.guard(f"Importing {resource.name}", scope):
        try:
            if identity is not None or "import_id" not in resource.handlers:
                return identified(resource, _parse_id(resource, id) if identity is None else identity)
            instance = call.bind(struct, state)
            run_handler(call, resource, "import_id", scope, instance, id)
        except Defer as deferral:
            call.defer(deferral)
            return state
        value = collect(call, struct, instance, "import_id")
        Origins(imported=STARTED, unread=frozenset(unread - filled_fields(struct, instance, value))).save(call.private)
        return Settling().object(struct, value, state)
    return None


def identified(resource: Definition, identity: State) -> State:
    """A state that holds nothing but `identity`."""
    state = resource.struct.empty()
    for field in resource.identity:
        value = identity.get(field.name)
        if value is None and not is_optional_for_import(field):
            raise Error("Incomplete identity", f"The identity of {resource.name} needs {field.name}.")
        if value is not None and isinstance(field.node, Scalar):
            try:
                field.node.check(value)
            except ValueError as error:
                raise Error("Invalid identity", f"{field.name}: {error}.") from None
        state[field.name] = field.default if value is None else value
    return state


def is_optional_for_import(field: Field) -> bool:
    return field.kind == "optional" or (field.kind == "optional_computed" and field.nullable)


def _parse_id(resource: Definition, id: str) -> State:
    fields = resource.identity
    if not fields:
        fix = f"To support it, mark a field of {resource.struct.label} identity=True, or write import_id."
        raise Error(f"{resource.name} cannot be imported", fix)
    texts = id.split(SEPARATOR, len(fields) - 1)
    advice = f'Expected an id of the form {id_format(resource)}, got "{id}".'
    if not all(map(is_optional_for_import, fields[len(texts) :])):
        raise Error("Invalid import id", advice)
    try:
        return {f.name: from_text(f.node, text) for f, text in zip(fields, texts, strict=False) if text}
    except ValueError as error:
        raise Error("Invalid import id", f"{advice[:-1]}: {error}.") from None


def generate_config(struct: Struct, state: State, parent: Scope | None = None) -> State:
    """The least configuration whose plan against `state` is empty."""
    config: State = {}
    scope = Scope(struct, config, config, parent=parent)
    config.update(state)
    for field in struct.fields:
        config[field.name] = _as_configured(scope, field, state[field.name])
    # An API often reports both of two alternatives; leaving out one that it supplies changes nothing.
    for field in reversed(struct.fields):
        if field.kind == "optional_computed" and (broken := len(list(broken_rules(scope)))):
            value, config[field.name] = config[field.name], None
            if len(list(broken_rules(scope))) >= broken:
                config[field.name] = value
    return config


def _as_configured(scope: Scope, field: Field, value: Value) -> Value:
    if field.kind == "computed" or (field.default is not None and same(field, value, field.default)):
        return None
    if field.kind == "optional_computed" and (field.deprecated or field.name == "id" or value in (None, "", [], {})):
        return None
    return map_objects(field, value, lambda struct, _, item: generate_config(struct, item, scope))
