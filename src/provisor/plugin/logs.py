"""Sends `logging`, `print`, warnings and raw output to core's log. Imported only when TF_LOG is set."""

import io
import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from provisor.plugin.output import Output

_NAMES = (
    (logging.ERROR, "error"),
    (logging.WARNING, "warn"),
    (logging.INFO, "info"),
    (logging.DEBUG, "debug"),
)
_PIECE = 5000
"""Characters in one entry. Core does not parse a line of 64 KiB, and JSON may take 12 bytes for one."""
_END = "\0provisor: end of output\0"


class _Handler(logging.Handler):
    def __init__(self, descriptor: int, mask: Callable[[str], str], describe: Callable[[], dict[str, str]]) -> None:
        super().__init__()
        self._file, self._mask, self._describe = open(descriptor, "w", closefd=False), mask, describe  # noqa: SIM115

    def relay(self, name: str, level: int, text: str) -> None:
        """Not through a logger: an author's own handler may be what wrote `text`."""
        if level >= self.level:
            self.handle(logging.LogRecord(name, level, "", 0, text, None, None))

    def emit(self, record: logging.LogRecord) -> None:
        try:
            text = self.format(record)
        except Exception:
            text = f"{record.msg} (the arguments of this log message do not fit it)"
        text = self._mask(text)
        entry = {
            "@level": next((name for level, name in _NAMES if record.levelno >= level), "trace"),
            "@module": self._mask(record.name),
            "@timestamp": datetime.fromtimestamp(record.created, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            **self._describe(),
        }
        with suppress(OSError):
            for start in range(0, len(text), _PIECE):
                self._file.write(json.dumps({**entry, "@message": text[start : start + _PIECE]}) + "\n")
            self._file.flush()


class _Lines(io.TextIOWrapper):
    """A standard stream whose lines are logged from the thread that prints them, with its call."""

    def __init__(self, descriptor: int, log: Callable[[str], None]) -> None:
        super().__init__(open(descriptor, "wb", 0, closefd=False), "utf-8", "replace")  # noqa: SIM115
        self._log, self._partial = log, threading.local()

    def write(self, text: str) -> int:
        whole, newline, self._partial.text = (getattr(self._partial, "text", "") + text).rpartition("\n")
        if newline:
            self._log(whole)
        return len(text)

    def flush(self) -> None:
        if getattr(self._partial, "text", ""):
            self.write("\n")


def install(output: Output, level: int, mask: Callable[[str], str], describe: Callable[[], dict[str, str]]) -> None:
    handler = _Handler(output.stderr, mask, describe)
    handler.setLevel(level)
    logging.basicConfig(level=level, format="%(message)s", handlers=[handler], force=True)
    logging.captureWarnings(True)
    readable, writable = os.pipe()
    os.dup2(writable, 1)
    os.dup2(writable, 2)
    earlier = sys.stdout
    sys.stdout = _Lines(1, partial(handler.relay, "stdout", logging.INFO))
    sys.stderr = _Lines(2, partial(handler.relay, "stderr", logging.WARNING))
    pump = threading.Thread(target=_pump, args=[readable, handler], name="provisor-output", daemon=True)
    pump.start()
    earlier.flush()

    def close() -> None:
        os.write(writable, f"\n{_END}\n".encode())  # A subprocess may hold the pipe open for good.
        pump.join(0.5)

    output.close = close


def _pump(descriptor: int, handler: _Handler) -> None:
    with open(descriptor, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if line.startswith(_END):
                return
            if line.strip():
                handler.relay("output", logging.INFO, line.rstrip("\n"))
