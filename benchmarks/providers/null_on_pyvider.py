"""null_resource on the `pyvider` framework."""

import os

import attrs
from pyvider import providers, resources, schema
from pyvider.cli.__main__ import main as serve
from pyvider.hub import discovery, hub

FIELDS = schema.s_resource(
    {"id": schema.a_str(computed=True), "triggers": schema.a_map(schema.a_str(), optional=True, requires_replace=True)}
)


@providers.register_provider("null")
class Null(providers.BaseProvider):
    def __init__(self):
        super().__init__(metadata=providers.ProviderMetadata(name="null", version="1.0.0"))


@attrs.frozen
class Arguments:
    triggers: dict[str, str] | None = None


@attrs.frozen
class Stored(Arguments):
    id: str | None = None


@resources.register_resource("null_resource")
class NullResource(resources.BaseResource):
    config_class, state_class = Arguments, Stored
    get_schema = classmethod(lambda cls: FIELDS)

    async def _validate_config(self, config):
        return []

    async def _create_apply(self, ctx):
        return attrs.evolve(ctx.planned_state, id=str(int.from_bytes(os.urandom(8)) >> 1)), None

    async def read(self, ctx):
        return ctx.state

    async def _delete_apply(self, ctx):
        pass


def main():
    # Registered directly, so that it is not charged for loading the components that it installs with.
    discovery.ComponentDiscovery.ENTRY_POINT_GROUP = "unused"
    hub.register("resource", "null_resource", NullResource)
    serve()
