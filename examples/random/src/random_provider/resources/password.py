from typing import Any

import bcrypt

import provisor as pv
from random_provider.characters import Characters, Recipe, completed
from random_provider.provider import Random

_BCRYPT_LIMIT = 72


def _hashed(password: str) -> str:
    return bcrypt.hashpw(password.encode()[:_BCRYPT_LIMIT], bcrypt.gensalt(10, b"2a")).decode()


class _Secret(pv.Object):
    result: str = pv.computed("The password.", sensitive=True)
    bcrypt_hash: str = pv.computed(f"A bcrypt hash of its first {_BCRYPT_LIMIT} bytes.", sensitive=True)

    def keep(self, password: str) -> None:
        self.result, self.bcrypt_hash = password, _hashed(password)


class Password(_Secret, Characters, version=3):
    """Random characters that plans hide, though state holds them. Import it by its value."""

    id: str = pv.computed("Always `none`.")

    def create(self, ctx: pv.Context) -> None:
        self.keep(self.draw())
        self.id = "none"

    def import_id(self, ctx: pv.Context, id: str) -> None:
        self.keep(id)
        self.id, self.length = "none", len(id.encode())

    @pv.upgrade(from_version=0)
    @pv.upgrade(from_version=1)
    @staticmethod
    def add_settings(state: dict[str, Any]) -> dict[str, Any]:
        return completed(state)

    @pv.upgrade(from_version=2)
    @staticmethod
    def mend_hash(state: dict[str, Any]) -> dict[str, Any]:
        """Earlier state may hold no hash, or one of another password."""
        password, stored = state["result"], state.get("bcrypt_hash")
        sound = stored and bcrypt.checkpw(password.encode()[:_BCRYPT_LIMIT], stored.encode())
        return completed(state) | {"bcrypt_hash": stored if sound else _hashed(password)}


class EphemeralPassword(_Secret, Recipe, pv.Ephemeral[Random], name="password"):
    """A new password in each run, stored nowhere."""

    def open(self, ctx: pv.Context) -> None:
        self.keep(self.draw())
