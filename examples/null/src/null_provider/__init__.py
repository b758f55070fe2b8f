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


app = pv.Plugin(Null, [NullResource])
