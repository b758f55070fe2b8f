"""Threads for calls that may block. Core limits how many run at once, so there is no limit here."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any


class Workers:
    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[..., object], tuple[Any, ...]] | None] = SimpleQueue()
        self._idle: list[None] = []  # One token for each thread that will take another job.
        self._threads = 0
        self._starting = threading.Lock()

    def run(self, function: Callable[..., object], *arguments: Any) -> None:
        self._jobs.put((function, arguments))
        try:
            self._idle.pop()
        except IndexError:
            with self._starting:
                self._threads += 1
            threading.Thread(target=self._work, name="provisor-worker", daemon=True).start()

    def _work(self) -> None:
        while job := self._jobs.get():
            job[0](*job[1])
            del job
            self._idle.append(None)

    @property
    def busy(self) -> bool:
        return len(self._idle) < self._threads

    def finish(self, patience: float) -> None:
        """Gives running jobs some time to end, then lets the threads go."""
        deadline = time.monotonic() + patience
        while self.busy and time.monotonic() < deadline:
            time.sleep(0.01)
        for _ in range(self._threads):
            self._jobs.put(None)
