"""Masks log entries, which may hold the secrets of any call."""

import threading
from collections import deque
from contextvars import ContextVar

from provisor.engine.running.calls import Call
from provisor.engine.running.secrets import Mask, blank, secrets_in

_REMEMBERED_CALLS = 256


class LogWatch:
    """Follows the calls while logging is on, since any thread or subprocess may print any call's secret."""

    def __init__(self) -> None:
        self._current: ContextVar[Call | None] = ContextVar("call", default=None)
        self._running: dict[Call, tuple[set[str], Mask]] = {}
        self._finished: deque[Mask] = deque(maxlen=_REMEMBERED_CALLS)
        self._masking = threading.local()

    def enter(self, call: Call) -> None:
        self._current.set(call)
        self._running[call] = (set(), Mask(()))

    def leave(self, call: Call) -> None:
        mask = self._mask_of(call)
        if mask.spellings and mask.spellings not in [recent.spellings for recent in list(self._finished)[-8:]]:
            self._finished.append(mask)
        del self._running[call]
        self._current.set(None)

    def _mask_of(self, call: Call) -> Mask:
        known, mask = self._running.get(call) or (set(), Mask(()))
        # Finding secrets runs authors' parse and format functions, which may log in turn.
        if not getattr(self._masking, "busy", False):
            self._masking.busy = True
            try:
                new = secrets_in(call.secret_sources()) - known
            finally:
                self._masking.busy = False
            mask.spellings = mask.spellings | Mask(new).spellings
            known |= new
        return mask

    def mask(self, text: str) -> str:
        return blank(text, [*map(self._mask_of, list(self._running)), *list(self._finished)])

    def describe(self) -> dict[str, str]:
        call = self._current.get()
        return {} if call is None else {"tf_rpc": call.rpc, "tf_resource_type": call.type_name}
