"""Notes what a resource's `read` changes when another handler calls it, as nothing else can know."""

from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from provisor.schema.objects import AFTER_READ, BINDING, FORMER, READS, Dumped, dump_object


@contextmanager
def _watched(instance: object) -> Iterator[None]:
    held = vars(instance)
    struct = held[BINDING][0]
    before = dump_object(struct, instance, [])
    former = held.get(FORMER, {})
    # `read` may change these in place.
    copies = {f.attr: Dumped(before[f.name]) for f in struct.fields if f.hidden_within and f.attr in held}
    held[FORMER] = former | {attr: [*former.get(attr, ()), held[attr], copy] for attr, copy in copies.items()}
    own, held[AFTER_READ] = held.get(AFTER_READ), None
    try:
        yield
    finally:
        held[AFTER_READ] = list(own or ())
        held[READS] = [*held.get(READS, ()), (before, dump_object(struct, instance, []))]


async def _awaited(instance: object, outcome: Awaitable[object]) -> object:
    with _watched(instance):
        return await outcome


def watch_reads(cls: Any) -> None:
    read = cls.read
    if hasattr(read, "_pv_watched"):
        return

    @wraps(read)
    def watched(self: object, *arguments: object, **keywords: object) -> object:
        _, _, filling = vars(self).get(BINDING, (None, None, False))
        if not filling:
            return read(self, *arguments, **keywords)
        with _watched(self):
            outcome = read(self, *arguments, **keywords)
        return _awaited(self, outcome) if hasattr(outcome, "__await__") else outcome

    vars(watched)["_pv_watched"] = True
    cls.read = watched
