import re
import secrets
from base64 import b64encode, urlsafe_b64decode, urlsafe_b64encode
from decimal import Decimal

import provisor as pv
from random_provider.provider import Drawn


class Id(Drawn):
    """Random bytes that make a name unique. Import it as `ID` or `PREFIX,ID`."""

    byte_length: int = pv.required("How many bytes.", validators=[pv.at_least(0)])
    prefix: str | None = pv.optional("Goes, as it is, before each encoding but `id`.", empty_is_null=True)
    id: str = pv.computed("The bytes in URL-safe base64, without padding.")
    b64_url: str = pv.computed("The prefix and `id`.")
    b64_std: str = pv.computed("The prefix and the bytes in standard base64.")
    hex: str = pv.computed("The prefix and the bytes in hexadecimal.")
    dec: str = pv.computed("The prefix and the bytes as a decimal number.")

    def create(self, ctx: pv.Context) -> None:
        self.keep(secrets.token_bytes(self.byte_length))

    def import_id(self, ctx: pv.Context, id: str) -> None:
        prefix, _, encoded = id.rpartition(",")
        if not re.fullmatch(r"[\w-]+", encoded, re.ASCII) or len(encoded) % 4 == 1:
            raise pv.Error("Invalid import id", "Expected ID or PREFIX,ID, with ID in URL-safe base64 without padding.")
        self.prefix = prefix or None
        self.keep(urlsafe_b64decode(f"{encoded}=="))

    def keep(self, data: bytes) -> None:
        prefix = self.prefix or ""
        self.byte_length = len(data)
        self.id = urlsafe_b64encode(data).decode().rstrip("=")
        self.b64_url = prefix + self.id
        self.b64_std = prefix + b64encode(data).decode()
        self.hex = prefix + data.hex()
        self.dec = f"{prefix}{Decimal(int.from_bytes(data))}"  # An int refuses to print more than 4,300 digits.
