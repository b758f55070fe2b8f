"""Marks the time in which a resource's `read` runs. Handlers call it directly, so nothing else can know."""

from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import wraps
from typing import Any

from provisor.schema.objects import ASSIGNMENTS, BINDING, READING, Assignment


@contextmanager
def _reading() -> Iterator[None]:
    token = READING.set(True)
    try:
        yield
    finally:
        READING.reset(token)


async def _awaited(outcome: Awaitable[object]) -> object:
    with _reading():
        return await outcome


def _keep_copies(instance: object) -> None:
    """`read` may change in place what the handler that calls it has assigned."""
    held = vars(instance)
    struct, _, filling = held.get(BINDING, (None, None, False))
    for field in struct.fields if filling else ():
        if field.hidden_within and field.attr in held:
            noted = held.get(ASSIGNMENTS, {})
            *earlier, last = noted.get(field.attr) or [Assignment(held[field.attr], by_read=False)]
            if not last.by_read and (copied := deepcopy(last.value)) is not last.value:
                held[ASSIGNMENTS] = noted | {field.attr: [*earlier, last._replace(value=copied), last]}


def mark_reads(cls: Any) -> None:
    read = cls.read
    if hasattr(read, "_pv_marks_reads"):
        return

    @wraps(read)
    def marked(self: object, *arguments: object, **keywords: object) -> object:
        _keep_copies(self)
        with _reading():
            outcome = read(self, *arguments, **keywords)
        return _awaited(outcome) if hasattr(outcome, "__await__") else outcome

    vars(marked)["_pv_marks_reads"] = True
    cls.read = marked
