from typing import Any

import provisor as pv
from random_provider.characters import Characters, completed


class String(Characters, version=2):
    """Random characters that plans show. For a secret, use `random_password`. Import it by its value."""

    result: str = pv.computed("The characters.")
    id: str = pv.computed("The same as `result`.")

    def create(self, ctx: pv.Context) -> None:
        self.id = self.result = self.draw()

    def import_id(self, ctx: pv.Context, id: str) -> None:
        self.id = self.result = id
        self.length = len(id.encode())

    @pv.upgrade(from_version=0)
    @pv.upgrade(from_version=1)
    @staticmethod
    def add_settings(state: dict[str, Any]) -> dict[str, Any]:
        return completed(state)
