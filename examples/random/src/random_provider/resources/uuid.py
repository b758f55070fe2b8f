import secrets
import time
from uuid import UUID, uuid4

import provisor as pv
from random_provider.provider import Drawn


class _Identifier(Drawn, abstract=True):
    result: str = pv.computed("The UUID, in lower case with hyphens.")
    id: str = pv.computed("The same as `result`.")

    def import_id(self, ctx: pv.Context, id: str) -> None:
        try:
            self.keep(UUID(id))
        except ValueError:
            raise pv.Error("Invalid import id", f'Expected a UUID, got "{id}".') from None

    def keep(self, uuid: UUID) -> None:
        self.id = self.result = str(uuid)


class Uuid(_Identifier):
    """128 random bits in the form of a UUID, of no version. Import it by its value."""

    def create(self, ctx: pv.Context) -> None:
        self.keep(UUID(bytes=secrets.token_bytes(16)))


class Uuid4(_Identifier):
    """A UUID of version 4. Import it by its value."""

    def create(self, ctx: pv.Context) -> None:
        self.keep(uuid4())


class Uuid7(_Identifier):
    """A UUID of version 7, which sorts by the time of its creation. Import it by its value."""

    def create(self, ctx: pv.Context) -> None:
        milliseconds, version, variant = time.time_ns() // 10**6, 7, 0b10
        high = milliseconds << 16 | version << 12 | secrets.randbits(12)
        self.keep(UUID(int=high << 64 | variant << 62 | secrets.randbits(62)))
