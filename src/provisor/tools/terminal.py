"""The terminal of a provider that is served in the foreground."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from provisor.engine.running.calls import Call
from provisor.engine.running.log_watch import LogWatch

_log = logging.getLogger("provisor")


class _AnnouncingWatch(LogWatch):
    def enter(self, call: Call) -> None:
        super().enter(call)
        _log.debug("called")


class _Formatter(logging.Formatter):
    def __init__(self, watch: LogWatch) -> None:
        super().__init__()
        self._watch = watch

    def format(self, record: logging.LogRecord) -> str:
        origin = " ".join(filter(None, [record.name, *self._watch.describe().values()]))
        message = self._watch.mask(super().format(record))
        return f"{self.formatTime(record, '%H:%M:%S')} {record.levelname:<7} {origin}: {message}"


def log_to_terminal(level: str) -> LogWatch:
    """Sends `logging` to stderr without secrets. The standard streams stay as they are, for a debugger."""
    watch = _AnnouncingWatch()
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(watch))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    return watch


@contextmanager
def restoring_terminal() -> Iterator[None]:
    """A debugger's prompt turns echo off, and one that is abandoned on another thread never turns it on again."""
    if sys.platform == "win32" or not os.isatty(0):
        yield
        return
    import termios

    settings = termios.tcgetattr(0)
    try:
        yield
    finally:
        if termios.tcgetattr(0) != settings:  # A job in the background is stopped for setting them.
            termios.tcsetattr(0, termios.TCSANOW, settings)
