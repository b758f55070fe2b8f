import sys

import petname  # type: ignore[import-untyped]

import provisor as pv
from random_provider.provider import Drawn


class Pet(Drawn):
    """A name that is easy to remember, such as `brave-otter`."""

    length: int = pv.optional("How many words.", default=2)
    prefix: str | None = pv.optional("A word to put first.", empty_is_null=True)
    separator: str = pv.optional("What goes between the words.", default="-")
    id: str = pv.computed("The name.")

    def create(self, ctx: pv.Context) -> None:
        name = petname.generate(self.length, self.separator, letters=sys.maxsize)
        self.id = f"{self.prefix}{self.separator}{name}" if self.prefix else name
