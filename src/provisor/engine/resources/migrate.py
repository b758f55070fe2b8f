"""Stored state into today's schema: upgrades, and moves from other types."""

from typing import Any

from provisor.api.errors import Error
from provisor.api.migrations import Moved
from provisor.engine.compare.settling import storable_value
from provisor.engine.components.definitions import Definition
from provisor.engine.planning.origins import NO_ORIGINS, load_origins
from provisor.engine.running.calls import Call
from provisor.schema.tree import Field, Struct, map_objects, object_at
from provisor.values.codec import from_json, parse_json
from provisor.values.private import Private
from provisor.values.types import State, Value


def _parse(name: str, stored: bytes) -> State:
    if not stored:
        fix = "Apply once with Terraform 0.12 or later and the provider that wrote it, then upgrade."
        raise Error(f"The state of {name} is in the flatmap form of Terraform 0.11", fix)
    state = parse_json(stored)
    if not isinstance(state, dict):
        raise Error(f"The state of {name} is not a JSON object")
    return state


def _chain(call: Call, resource: Definition, what: str, state: State, version: int, current: int) -> State:
    label = resource.struct.label
    if version > current:
        detail = f"It has version {version}, and this release knows up to {current}. Upgrade the provider."
        raise Error(f"The {what} of {resource.name} was written by a newer release", detail)
    for step in range(version, current):
        upgrader = resource.migrations.get((what, step))
        if upgrader is None:
            decorator = "upgrade" if what == "state" else "upgrade_identity"
            fix = f"{label} needs a static method marked @pv.{decorator}(from_version={step})."
            raise Error(f"The {what} of {resource.name} cannot be upgraded from version {step}", fix)
        state = _returned(upgrader, call.invoke(upgrader, state))
    return state


def _returned(function: Any, state: Any) -> State:
    if not isinstance(state, dict):
        raise Error(f"{function.__qualname__} returned {type(state).__name__}", "Return the new state as a dict.")
    return state


def _in_schema(struct: Struct, stored: State) -> State:
    try:
        state: State = from_json(struct.type, stored)
    except ValueError as error:
        fix = "If the field's type has changed, raise the class's version= and add a @pv.upgrade method."
        fix += " An upgrade or a move returns JSON values: dicts, lists, strings, numbers, bools and None."
        raise Error(f"The stored state does not fit {struct.label}", f"{error}.\n\n{fix}") from None
    return _completed(struct, state, stored)


def _may_be_missing(field: Field) -> bool:
    return field.default is not None or field.write_only or field.kind == "block"


def _completed(struct: Struct, state: State, stored: Value) -> State:
    """A field that is newer than the state gets its default, or it would plan as a change."""
    return state | {field.name: _completed_field(field, state, stored) for field in struct.having(_may_be_missing)}


def _completed_field(field: Field, state: State, stored: Value) -> Value:
    value = state[field.name]
    if field.name not in stored and field.default is not None:
        return storable_value(field, field.default)
    if field.write_only or value is None:
        return field.absent()
    return map_objects(
        field, value, lambda struct, at, item: _completed(struct, item, object_at(stored[field.name], at))
    )


def upgrade_state(call: Call, resource: Definition, stored: bytes, version: int) -> State:
    state = _parse(resource.name, stored)
    call.holds(resource.struct, dict(state) if version != resource.version else state)
    return _in_schema(resource.struct, _chain(call, resource, "state", state, version, resource.version))


def upgrade_identity(call: Call, resource: Definition, stored: bytes, version: int) -> State:
    if not stored:  # The state is older than the identity. Reading the object will fill it in.
        return resource.identity_struct.empty()
    identity = _chain(call, resource, "identity", _parse(resource.name, stored), version, resource.identity_version)
    upgraded: State = from_json(resource.identity_struct.type, identity)
    return upgraded


def move_state(
    call: Call, resource: Definition, type_name: str, stored: bytes, identity: bytes, source: Moved
) -> State:
    """`source` lacks its state and identity, which are still JSON text."""
    for (what, *wanted), mover in resource.migrations.items():
        if what == "move" and wanted[0] == type_name and _is_provider(source.provider, wanted[1]):
            state = _parse(type_name, stored)
            _take_private(call, resource, source.private)
            call.holds(resource.struct, dict(state))
            source = source._replace(state=state, identity=parse_json(identity) if identity else None)
            return _in_schema(resource.struct, _returned(mover, call.invoke(mover, source)))
    fix = f'{resource.struct.label} needs a static method marked @pv.move_from("{type_name}").'
    raise Error(f"{type_name} of {source.provider} cannot be moved to {resource.name}", fix)


def _take_private(call: Call, resource: Definition, stored: bytes) -> None:
    """The author's data moves along. The record of origins is about the other type's fields."""
    call.private = Private(stored)
    if load_origins(call.private, resource.struct) != NO_ORIGINS:
        NO_ORIGINS.save(call.private)


def _is_provider(address: str, wanted: str | None) -> bool:
    if wanted is not None and "/" not in address:  # OpenTofu sends the bare name.
        wanted = wanted.rpartition("/")[2]
    return wanted is None or f"/{address}".lower().endswith(f"/{wanted}".lower())
