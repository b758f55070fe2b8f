"""The one event loop on which every `async def` handler runs. It starts when the first one does."""

import asyncio
import threading
from collections.abc import Awaitable
from typing import Any

_starting = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_run, args=_loops, name="provisor-async", daemon=True).start()
        return _loops[0]


def _run(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        try:
            loop.run_forever()
        except (SystemExit, KeyboardInterrupt):
            continue  # asyncio lets these out of any task; whoever awaits that task gets them too.


class Task:
    """An awaitable that is running on the loop, seen from another thread."""

    cancelled = False

    def __init__(self, awaitable: Awaitable[Any]) -> None:
        self._loop = _loop()
        self._done = threading.Event()
        self._loop.call_soon_threadsafe(self._start, awaitable)

    def _start(self, awaitable: Awaitable[Any]) -> None:
        self._task = asyncio.ensure_future(awaitable)
        self._task.add_done_callback(self._finish)

    def _finish(self, task: asyncio.Future[Any]) -> None:
        self.cancelled = task.cancelled()
        self._done.set()

    def cancel(self) -> None:
        self._loop.call_soon_threadsafe(lambda: self._task.cancel())

    def wait(self, timeout: float | None) -> bool:
        return self._done.wait(timeout)

    def result(self) -> Any:
        return self._task.result()
