"""Marks the time in which a resource's `read` runs. Handlers call it directly, so nothing else can know."""

from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from provisor.schema.objects import READING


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


def mark_reads(cls: Any) -> None:
    read = cls.read
    if hasattr(read, "_pv_marks_reads"):
        return

    @wraps(read)
    def marked(*arguments: object, **keywords: object) -> object:
        with _reading():
            outcome = read(*arguments, **keywords)
        return _awaited(outcome) if hasattr(outcome, "__await__") else outcome

    vars(marked)["_pv_marks_reads"] = True
    cls.read = marked
