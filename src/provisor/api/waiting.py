"""Waiting that ends when the user interrupts or the operation runs out of time."""

from __future__ import annotations

import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeVar, Unpack
from weakref import WeakValueDictionary

from provisor.api.errors import Cancelled, Timeout

if TYPE_CHECKING:
    from datetime import timedelta

T = TypeVar("T")
Duration: TypeAlias = "float | timedelta"
Retriable: TypeAlias = type[Exception] | tuple[type[Exception], ...] | Callable[[Exception], bool]

DEFAULT_PATIENCE = 20 * 60.0
_LOCK_POLL = 0.02
_locks: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_locks_guard = threading.Lock()


def seconds(duration: Duration) -> float:
    return float(duration) if isinstance(duration, int | float) else duration.total_seconds()


class Stop:
    """Core's request to stop, shared by the calls of one connection."""

    def __init__(self) -> None:
        self.event = threading.Event()
        self.listeners: set[Callable[[], None]] = set()

    def fire(self) -> None:
        self.event.set()
        for listener in self.listeners.copy():
            listener()


class Clock:
    """The limits on one call's time."""

    operation = ""
    stop: Stop
    allowed: float | None = None
    deadline = float("inf")
    asynchronous = False

    def allow(self, limit: float) -> None:
        self.allowed, self.deadline = limit, time.monotonic() + limit

    def remaining(self) -> float | None:
        return None if self.allowed is None else max(0.0, self.deadline - time.monotonic())

    def timed_out(self) -> Timeout:
        advice = f'To allow longer, set timeouts {{ {self.operation} = "..." }}.'
        return Timeout(f"The {self.operation} timed out after {self.allowed:g}s", advice)

    def check(self) -> None:
        if self.stop.event.is_set():
            raise Cancelled
        if time.monotonic() >= self.deadline:
            raise self.timed_out()


class Backoff(TypedDict, total=False):
    """How long to go on, and the first and the longest pause: by default 0.2 and 10 seconds."""

    timeout: Duration | None
    delay: Duration
    max_delay: Duration


class _Attempts:
    """The logic of polling and retrying, shared by their blocking and their async form."""

    def __init__(
        self, clock: Clock, timeout: Duration | None = None, delay: Duration = 0.2, max_delay: Duration = 10
    ) -> None:
        self.patience = DEFAULT_PATIENCE if clock.allowed is None else float("inf")
        if timeout is not None:
            self.patience = seconds(timeout)
        self.ends = time.monotonic() + self.patience
        self.delay, self.max_delay, self.made = seconds(delay), seconds(max_delay), 0

    def _pause(self, failure: Exception) -> float:
        from random import uniform

        left = self.ends - time.monotonic()
        if left <= 0:
            raise failure
        pause, self.delay = self.delay * uniform(0.5, 1.0), min(self.delay * 2, self.max_delay)
        return min(pause, left)

    def after_waiting(self, what: str) -> float:
        return self._pause(Timeout(f"Timed out after {self.patience:g}s waiting for {what}"))

    def after_error(self, error: Exception, on: Retriable, attempts: int | None) -> float:
        self.made += 1
        retriable = isinstance(error, on) if isinstance(on, type | tuple) else on(error)
        if not retriable or self.made == attempts:
            raise error
        return self._pause(error)


def _lock_for(key: Hashable) -> Any:
    with _locks_guard:
        return _locks.setdefault(key, threading.Lock())


class Waits:
    """The blocking waits of `pv.Context`. Each raises `pv.Cancelled` or `pv.Timeout` when it must end."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    def _refuse_to_block_the_loop(self, name: str) -> None:
        if self._clock.asynchronous and threading.current_thread().name == "provisor-async":
            raise RuntimeError(f"ctx.{name}() would block every async handler. Use ctx.aio.{name}().")

    def sleep(self, duration: Duration) -> None:
        """Sleeps for seconds or a `timedelta`."""
        self._refuse_to_block_the_loop("sleep")
        self._clock.stop.event.wait(min(seconds(duration), self._clock.deadline - time.monotonic()))
        self._clock.check()

    def wait_until(
        self, check: Callable[[], T | None], what: str = "the remote object", **backoff: Unpack[Backoff]
    ) -> T:
        """Polls `check`, with backoff and jitter, and returns its first true result."""
        self._refuse_to_block_the_loop("wait_until")
        tries = _Attempts(self._clock, **backoff)
        while not (result := check()):
            self.sleep(tries.after_waiting(what))
        return result

    def retry(
        self, action: Callable[[], T], on: Retriable, *, attempts: int | None = None, **backoff: Unpack[Backoff]
    ) -> T:
        """Repeats `action` while it raises what `on` names or accepts; in the end the error is raised."""
        self._refuse_to_block_the_loop("retry")
        tries = _Attempts(self._clock, **backoff)
        while True:
            try:
                return action()
            except Exception as error:
                self.sleep(tries.after_error(error, on, attempts))

    @contextmanager
    def lock(self, key: Hashable) -> Iterator[None]:
        """Excludes the other handlers in this process that lock the same key. It is not reentrant."""
        self._refuse_to_block_the_loop("lock")
        lock = _lock_for(key)
        while not lock.acquire(timeout=_LOCK_POLL):
            self._clock.check()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def on_cancel(self, cancel: Callable[[], object]) -> Iterator[None]:
        """While inside, an interrupt or the timeout calls `cancel` on another thread, to end a blocking call."""
        clock, limit = self._clock, self._clock.remaining()
        timer = threading.Timer(limit or 0, cancel)

        def at_once() -> None:
            threading.Thread(target=cancel, daemon=True).start()

        clock.stop.listeners.add(at_once)
        try:
            clock.check()
            if limit is not None:
                timer.start()
            yield
        except Exception:
            clock.check()  # Report the cause, not how the client took it.
            raise
        finally:
            timer.cancel()
            clock.stop.listeners.discard(at_once)


class AsyncWaits:
    """The same waits for `async def` handlers, which are cancelled the way asyncio does it."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    async def sleep(self, duration: Duration) -> None:
        import asyncio

        self._clock.check()
        await asyncio.sleep(seconds(duration))

    async def wait_until(
        self, check: Callable[[], Awaitable[T | None]], what: str = "the remote object", **backoff: Unpack[Backoff]
    ) -> T:
        tries = _Attempts(self._clock, **backoff)
        while not (result := await check()):
            await self.sleep(tries.after_waiting(what))
        return result

    async def retry(
        self,
        action: Callable[[], Awaitable[T]],
        on: Retriable,
        *,
        attempts: int | None = None,
        **backoff: Unpack[Backoff],
    ) -> T:
        tries = _Attempts(self._clock, **backoff)
        while True:
            try:
                return await action()
            except Exception as error:
                await self.sleep(tries.after_error(error, on, attempts))

    @asynccontextmanager
    async def lock(self, key: Hashable) -> AsyncIterator[None]:
        lock = _lock_for(key)
        while not lock.acquire(blocking=False):
            await self.sleep(_LOCK_POLL)
        try:
            yield
        finally:
            lock.release()
