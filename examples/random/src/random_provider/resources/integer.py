import re

import provisor as pv
from random_provider.provider import Drawn
from random_provider.seeding import drawer

_INT64 = [pv.between(-(2**63), 2**63 - 1)]


class Integer(Drawn):
    """A random whole number. Import it as `RESULT,MIN,MAX` or `RESULT,MIN,MAX,SEED`."""

    min: int = pv.required("The lowest result.", validators=_INT64)
    max: int = pv.required("The highest result.", validators=_INT64)
    seed: str | None = pv.optional("The same seed gives the same result.", empty_is_null=True)
    result: int = pv.computed("The number.")
    id: str = pv.computed("The number as a string.")

    def validate(self, ctx: pv.Context) -> None:
        if self.max < self.min:
            raise pv.Error("The range is empty", "max must be at least min.", field="max")
        if self.seed and self.max - self.min >= 2**63:
            raise pv.Error("The range is too wide for a seed", "max - min must be below 2^63.", field="seed")

    def create(self, ctx: pv.Context) -> None:
        self.result = self.min + drawer(self.seed)(self.max - self.min + 1)
        self.id = str(self.result)

    def import_id(self, ctx: pv.Context, id: str) -> None:
        parts = re.fullmatch(r"([+-]?\d+),([+-]?\d+),([+-]?\d+)(?:,(.*))?", id, re.ASCII)
        if parts is None:
            raise pv.Error("Invalid import id", f'Expected RESULT,MIN,MAX or RESULT,MIN,MAX,SEED, got "{id}".')
        self.result, self.min, self.max = map(int, parts.groups()[:3])
        self.id, self.seed = parts[1], parts[4]
