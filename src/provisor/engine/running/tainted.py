"""Carries a tainted object's private data to its delete.

To replace a tainted object, core reads it, plans a create as if there were no object, and hands the
delete the private data of that plan. Nothing says which read belongs to which plan. So objects that
have been read but not planned wait here, each create's plan takes their data along, and the delete
picks its own by a fingerprint of its state.
"""

from typing import Any

from provisor.values.codec import to_msgpack
from provisor.values.private import Private

_CARRIED = "tainted"
_PATIENCE = 256
"""How many other objects core might read or plan between one object's read and its plan."""


def _fingerprint(state: dict[str, Any]) -> str:
    from hashlib import sha256

    # Core may reorder sets and respell fractions, but leaves these as they are.
    plain = sorted((name, value) for name, value in state.items() if isinstance(value, str | int))
    return sha256(to_msgpack(plain)).hexdigest()[:32]


class Unplanned:
    """The objects of one type that have private data, and were read but not yet planned."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[int, Any]] = {}
        self._clock = 0

    def read(self, state: dict[str, Any], private: Private) -> None:
        if data := private.entries.get("data"):
            self._tick()
            fingerprint = _fingerprint(state)
            alike = self._waiting.get(fingerprint, (0, data))[1]
            self._waiting[fingerprint] = self._clock, data if alike == data else None

    def planned(self, prior: dict[str, Any] | None, private: Private) -> None:
        if not self._waiting:
            return
        if prior is not None:
            self._waiting.pop(_fingerprint(prior), None)
        elif not private.stored:
            self._tick()
            private.entries[_CARRIED] = {key: data for key, (_, data) in self._waiting.copy().items()}

    def _tick(self) -> None:
        self._clock += 1
        for key, (since, _) in self._waiting.copy().items():
            if self._clock - since > _PATIENCE:
                self._waiting.pop(key, None)


def unpack(private: Private, prior: dict[str, Any] | None) -> None:
    """At apply: takes what a plan carried, if it belongs to `prior`."""
    carried = private.entries.pop(_CARRIED, None)
    if carried and prior is not None and (data := carried.get(_fingerprint(prior))):
        private.entries["data"] = data
