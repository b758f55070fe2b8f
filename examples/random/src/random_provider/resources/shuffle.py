from collections.abc import Callable

import provisor as pv
from random_provider.provider import Drawn
from random_provider.seeding import drawer


class Shuffle(Drawn):
    """A list of strings in random order."""

    input: list[str | None] = pv.required("The strings.")
    result_count: int | None = pv.optional(
        "How many to give, if not all. None repeats until all are used.", validators=[pv.at_least(0)]
    )
    seed: str | None = pv.optional("The same seed gives the same order.", empty_is_null=True)
    result: list[str | None] = pv.computed("The strings, shuffled.")
    id: str = pv.computed("Always `-`.")

    def create(self, ctx: pv.Context) -> None:
        count = len(self.input) if self.result_count is None else self.result_count
        below = drawer(self.seed)
        result: list[str | None] = []
        while self.input and len(result) < count:
            result += _shuffled(self.input, below)
        self.id, self.result = "-", result[:count]


def _shuffled(items: list[str | None], below: Callable[[int], int]) -> list[str | None]:
    """Fisher-Yates from the front, which is the order in which Go draws."""
    result = list(items)
    for at in range(len(result)):
        other = below(at + 1)
        result[at], result[other] = result[other], result[at]
    return result
