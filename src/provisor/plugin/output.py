"""Takes the standard streams away from everything but the framework.

Core reads the handshake from stdout and logs from stderr, and at the end waits for both to close. So
stray output could break the launch, and a subprocess that inherited them could hang the CLI. Here they
move to descriptors that no child inherits, and 0, 1 and 2 lead nowhere, or to the log when it is on.
"""

import os
from collections.abc import Callable
from contextlib import suppress

_LEVELS = {"TRACE": 1, "JSON": 1, "DEBUG": 10, "INFO": 20, "WARN": 30, "ERROR": 40, "OFF": None}


def log_level() -> int | None:
    """The `logging` level that TF_LOG asks for, or None when logging is off."""
    name = os.environ.get("TF_LOG_PROVIDER") or os.environ.get("TF_LOG") or "OFF"
    return _LEVELS.get(name.strip().upper(), 1)


class Output:
    def __init__(self) -> None:
        self._stdout, self.stderr = os.dup(1), os.dup(2)
        self.close: Callable[[], None] = lambda: None
        """Writes out what is still on its way to the log."""
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        os.close(nowhere)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._let_go)

    def handshake(self, line: str) -> None:
        os.write(self._stdout, os.fsencode(line))

    def _let_go(self) -> None:
        with suppress(OSError):
            os.dup2(0, self._stdout, inheritable=False)
            os.dup2(0, self.stderr, inheritable=False)
