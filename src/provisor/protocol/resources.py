"""Calls about managed resources."""

from typing import Any

from provisor.api.migrations import Moved
from provisor.engine.components.definitions import Definition
from provisor.engine.planning import plan as planning
from provisor.engine.resources import importing, migrate
from provisor.engine.resources import read as reading
from provisor.engine.resources.size import pack_state
from provisor.protocol.exchange import Exchange, decode
from provisor.values.codec import to_msgpack
from provisor.values.numbers import may_differ_in_core
from provisor.values.private import Private
from provisor.values.unknown import contains


def _begin(exchange: Exchange) -> Definition:
    exchange.call.private = Private(exchange.request.private)
    exchange.accept_meta()
    return exchange.definition


def _answer(exchange: Exchange, response: Any, resource: Definition, state: Any, identified: Any) -> None:
    """Each response replaces all three of state, private data and identity."""
    response.state.msgpack = pack_state(exchange.call, resource.struct, state)
    if private := exchange.call.private_bytes():
        response.private = private
    if resource.identity and (identity := importing.identity_of(resource, identified)):
        response.identity.identity_data.msgpack = to_msgpack(identity)


def plan(exchange: Exchange) -> None:
    resource, request = _begin(exchange), exchange.request
    exchange.accept_deferral()
    exchange.call.operation = "plan"
    config, prior = decode(resource.struct, request.config), decode(resource.struct, request.prior_state)
    planned = planning.plan(exchange.call, resource, config, prior)
    # No spelling of such a number passes both core's check of a plan and its check of the second plan.
    if resource.struct.holds_numbers and contains(config, may_differ_in_core):
        exchange.response.legacy_type_system = True
    # Core wants a known identity in an update's plan, even if the update will change it.
    known = planned.state if importing.identity_of(resource, planned.state) else prior
    _answer(exchange, exchange.response, resource, planned.state, known)
    for name in planned.replace:
        exchange.response.requires_replace.add().steps.add(attribute_name=name)


def apply(exchange: Exchange) -> None:
    from provisor.engine.resources.apply import apply as apply_plan  # The plan phase never needs it.

    resource, request = _begin(exchange), exchange.request
    config, planned, prior = (
        decode(resource.struct, value) for value in (request.config, request.planned_state, request.prior_state)
    )
    state = apply_plan(exchange.call, resource, config, planned, prior)
    _answer(exchange, exchange.response, resource, state, state)


def read(exchange: Exchange) -> None:
    resource = _begin(exchange)
    exchange.accept_deferral()
    prior = decode(resource.struct, exchange.request.current_state)
    state = None if prior is None else reading.read(exchange.call, resource, prior)
    _answer(exchange, exchange.response, resource, state, state)


def import_state(exchange: Exchange) -> None:
    resource, request = exchange.definition, exchange.request
    exchange.accept_deferral()
    identity = decode(resource.identity_struct, request.identity.identity_data)
    state = importing.import_state(exchange.call, resource, request.id, identity)
    if not exchange.call.failed:
        _answer(
            exchange,
            exchange.response.imported_resources.add(type_name=resource.name),
            resource,
            state,
            state,
        )


def upgrade_state(exchange: Exchange) -> None:
    request = exchange.request
    state = migrate.upgrade_state(exchange.call, exchange.definition, request.raw.json, request.version)
    exchange.response.upgraded_state.msgpack = to_msgpack(state)


def upgrade_identity(exchange: Exchange) -> None:
    request = exchange.request
    identity = migrate.upgrade_identity(exchange.call, exchange.definition, request.raw.json, request.version)
    exchange.response.upgraded_identity.identity_data.msgpack = to_msgpack(identity)


def move_state(exchange: Exchange) -> None:
    resource, request = exchange.definition, exchange.request
    source = Moved({}, request.source_schema_version, request.source_provider_address, None, request.private)
    stored, identity = request.source_state.json, request.source_identity.json
    state = migrate.move_state(exchange.call, resource, request.source_type_name, stored, identity, source)
    _answer(exchange, exchange.response, resource, state, state)


def generate_config(exchange: Exchange) -> None:
    struct = exchange.definition.struct
    exchange.response.config.msgpack = to_msgpack(
        importing.generate_config(struct, decode(struct, exchange.request.state))
    )
