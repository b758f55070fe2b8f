"""Calls about data sources, ephemeral resources, list resources, actions and functions."""

from provisor.engine.others import actions, ephemerals, functions, lookups
from provisor.engine.resources.size import pack_state
from provisor.protocol.exchange import Exchange, add_diagnostics
from provisor.protocol.messages import message
from provisor.values.codec import to_msgpack


def read_data(exchange: Exchange) -> None:
    source = exchange.definition
    exchange.accept_deferral()
    exchange.accept_meta()
    state, _ = lookups.supply(exchange.call, source, "read", exchange.config(source))
    exchange.response.state.msgpack = pack_state(exchange.call, source.struct, state)


def _schedule_renewal(exchange: Exchange, token: bytes) -> None:
    exchange.response.private = token
    if exchange.call.renew_at is not None:
        seconds, fraction = divmod(exchange.call.renew_at, 1)
        exchange.response.renew_at.seconds, exchange.response.renew_at.nanos = (
            int(seconds),
            int(fraction * 1e9),
        )


def open_ephemeral(exchange: Exchange) -> None:
    ephemeral = exchange.definition
    exchange.accept_deferral()
    result, token = ephemerals.open_lease(exchange.call, ephemeral, exchange.config(ephemeral))
    exchange.response.result.msgpack = to_msgpack(result)
    _schedule_renewal(exchange, token)


def renew_ephemeral(exchange: Exchange) -> None:
    ephemerals.continue_lease(exchange.call, "renew", exchange.request.private)
    _schedule_renewal(exchange, exchange.request.private)


def close_ephemeral(exchange: Exchange) -> None:
    ephemerals.continue_lease(exchange.call, "close", exchange.request.private)


def list_resource(exchange: Exchange) -> None:
    lister, request, call = exchange.definition, exchange.request, exchange.call
    call.limit = request.limit or None

    def emit(listed: lookups.Listed) -> bool:
        event = message("ListEvent")(display_name=listed.display_name)
        event.identity.identity_data.msgpack = to_msgpack(listed.identity)
        if listed.state is not None:
            event.resource_object.msgpack = to_msgpack(listed.state)
        add_diagnostics(event, call.report())
        call.diagnostics.clear()
        return exchange.send(event.SerializeToString())

    lookups.search(call, lister, exchange.config(lister), request.include_resource_object, emit)


def plan_action(exchange: Exchange) -> None:
    exchange.accept_deferral()
    actions.run_action(exchange.call, exchange.definition, "plan", exchange.config(exchange.definition))


def invoke_action(exchange: Exchange) -> None:
    def progress(text: str) -> None:
        exchange.send(message("ActionEvent")(progress={"message": exchange.call.mask()(text)}).SerializeToString())

    exchange.call.progress = progress
    actions.run_action(exchange.call, exchange.definition, "invoke", exchange.config(exchange.definition))


def call_function(exchange: Exchange) -> None:
    call, response = exchange.call, exchange.response
    function = exchange.catalog.function(call.type_name)
    arguments = [
        function.readers[function.parameter_at(index)](argument.msgpack)
        for index, argument in enumerate(exchange.request.arguments)
    ]
    response.result.msgpack = to_msgpack(functions.call_function(call, function, arguments))
    if call.diagnostics and (argument := function.argument_at(call.diagnostics[0].path)) is not None:
        response.error.function_argument = argument
