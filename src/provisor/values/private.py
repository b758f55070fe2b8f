"""Private state: bytes that core keeps beside an object and hands back.

The bytes are a JSON object. Ours is the key "provisor", whose value is base64 of
`{"version": 2, "data": {...}, ...}`. That is the shape in which the Go framework keeps its keys, so
either framework can take over the other's state. Other keys pass through untouched. Version 1 has the same
"data"; engine/planning/origins.py reads its other entries.
"""

from functools import cached_property
from typing import Any

FORMAT_VERSION = 2
NOT_JSON = (TypeError, ValueError, RecursionError)
_KEY = "provisor"


class Private:
    def __init__(self, stored: bytes = b"") -> None:
        self.stored = stored

    @cached_property
    def _document(self) -> dict[str, Any]:
        import json

        try:
            document = json.loads(self.stored)
        except (ValueError, RecursionError):
            return {}  # Another framework's format.
        return document if isinstance(document, dict) else {}

    @cached_property
    def entries(self) -> dict[str, Any]:
        """The author's "data", and the engine's own notes."""
        if _KEY.encode() not in self.stored or _KEY not in self._document:
            return {}
        import json
        from base64 import b64decode

        entries: dict[str, Any] = json.loads(b64decode(self._document[_KEY]))
        if entries.pop("version") > FORMAT_VERSION:
            raise ValueError("the private state was written by a newer release. Upgrade the provider.")
        return entries

    def drop_unencodable(self) -> list[Any]:
        """Removes the author's keys that JSON cannot hold, so that the others can be saved."""
        import json

        data, dropped = self.entries["data"], []
        for key in list(data):
            try:
                json.dumps({key: data[key]}, allow_nan=False)
            except NOT_JSON:
                dropped.append(key)
                del data[key]
        return dropped

    def encode(self) -> bytes:
        """Raises one of NOT_JSON if the entries are not."""
        entries = {name: entry for name, entry in self.__dict__.get("entries", {}).items() if entry}
        if "entries" not in self.__dict__ or not (entries or _KEY.encode() in self.stored):
            return self.stored
        import json
        from base64 import b64encode

        document = {key: value for key, value in self._document.items() if key != _KEY}
        if entries:
            ours = json.dumps({"version": FORMAT_VERSION, **entries}, allow_nan=False)
            document[_KEY] = b64encode(ours.encode()).decode()
        return json.dumps(document).encode() if document else b""
