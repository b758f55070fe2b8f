"""The smallest useful provider."""

import os

import provisor as pv


class Null(pv.Provider):
    """Resources that do nothing, to hang provisioners and triggers on."""


class NullResource(pv.Resource[Null]):
    """Exists only in state."""

    triggers: dict[str, str | None] | None = pv.optional("Changing any value replaces the resource.")
    id: str = pv.computed("A random number.")

    def create(self, ctx: pv.Context) -> None:
        self.id = str(int.from_bytes(os.urandom(8)) >> 1)


class NullDataSource(pv.DataSource[Null]):
    """Gives back what it is given."""

    inputs: dict[str, str | None] | None = pv.optional()
    outputs: dict[str, str | None] | None = pv.computed("The same as `inputs`.")

    def read(self, ctx: pv.Context) -> None:
        self.outputs = self.inputs


app = pv.Plugin(Null, [NullResource, NullDataSource])
