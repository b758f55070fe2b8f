"""A served provider's log, for a person at a terminal."""

import logging

from provisor.engine.calls import Call
from provisor.engine.secrets import LogWatch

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
