"""Calls about the provider itself, and validation."""

from provisor.engine.configuration import configure, validate
from provisor.protocol.exchange import Exchange


def validate_provider(exchange: Exchange) -> None:
    provider = exchange.catalog.provider
    configure.validate_provider(exchange.call, provider, exchange.config(provider))


def configure_provider(exchange: Exchange) -> None:
    provider = exchange.catalog.provider
    exchange.call.operation = "configure"
    configure.configure(exchange.call, provider, exchange.config(provider))


def stop(exchange: Exchange) -> None:
    exchange.call.session.interrupt()


def validate_component(exchange: Exchange) -> None:
    definition = exchange.definition
    write_only = exchange.kind != "resource" or exchange.request.client_capabilities.write_only_attributes_allowed
    validate.validate(exchange.call, definition, exchange.config(definition), write_only)
