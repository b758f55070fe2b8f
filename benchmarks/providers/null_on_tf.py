"""null_resource on the `tf` framework."""

import os
import sys

from tf import iface, runner, schema, types

ATTRIBUTES = [
    schema.Attribute("id", types.String(), computed=True),
    schema.Attribute("triggers", types.Map(types.String()), optional=True, requires_replace=True),
]


class NullResource(iface.Resource):
    get_name = classmethod(lambda cls: "resource")
    get_schema = classmethod(lambda cls: schema.Schema(attributes=ATTRIBUTES, version=0))

    def __init__(self, provider):
        self.provider = provider

    def create(self, ctx, planned_state):
        return planned_state | {"id": str(int.from_bytes(os.urandom(8)) >> 1)}

    def read(self, ctx, current_state):
        return current_state

    def update(self, ctx, current_state, planned_state):
        return planned_state

    def delete(self, ctx, current_state):
        pass


class Null(iface.Provider):
    def full_name(self):
        return "example.com/bench/null"

    def get_model_prefix(self):
        return "null_"

    def get_resources(self):
        return [NullResource]

    def get_data_sources(self):
        return []

    def get_provider_schema(self, diags):
        return schema.Schema(attributes=[])

    def validate_config(self, diags, config):
        pass

    configure_provider = validate_config


def main():
    runner.run_provider(Null(), sys.argv)
