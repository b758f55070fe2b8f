import secrets
from base64 import b64decode, b64encode

import provisor as pv
from random_provider.provider import Drawn, Random


class _Encoded(pv.Object):
    length: int = pv.required("How many bytes.", validators=[pv.at_least(1)])
    base64: str = pv.computed("The bytes in base64.", sensitive=True)
    hex: str = pv.computed("The bytes in lower-case hexadecimal.", sensitive=True)

    def keep(self, data: bytes) -> None:
        self.length, self.base64, self.hex = len(data), b64encode(data).decode(), data.hex()


class Bytes(_Encoded, Drawn):
    """Random bytes for a key or another secret. Import them in base64."""

    def create(self, ctx: pv.Context) -> None:
        self.keep(secrets.token_bytes(self.length))

    def import_id(self, ctx: pv.Context, id: str) -> None:
        try:
            self.keep(b64decode(id, validate=True))
        except ValueError:
            raise pv.Error("Invalid import id", "Expected the bytes in base64, with padding.") from None


class EphemeralBytes(_Encoded, pv.Ephemeral[Random], name="bytes"):
    """New bytes in each run, stored nowhere."""

    def open(self, ctx: pv.Context) -> None:
        self.keep(secrets.token_bytes(self.length))
