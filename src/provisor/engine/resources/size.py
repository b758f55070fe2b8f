"""The limit on one object's state. What passes here can always be planned and destroyed later."""

from typing import Any

from provisor.engine.running.calls import Call
from provisor.schema.tree import Struct
from provisor.values.codec import to_json, to_msgpack
from provisor.values.limits import MAX_STATE_BYTES

_MOST_GROWTH = 6
"""No packed byte takes more than this as JSON."""


def _stored_size(value: Any) -> int:
    text = to_json(value)
    return len(text) + 5 * sum(map(text.count, (b"<", b">", b"&")))  # Core writes these as \u003c.


def pack_state(call: Call, struct: Struct, state: dict[str, Any] | None) -> bytes:
    """Over the limit, it reports an error and drops the largest values, so that the rest can be saved."""
    packed = to_msgpack(state)
    if state is None or len(packed) * _MOST_GROWTH <= MAX_STATE_BYTES:
        return packed
    sizes = {field: _stored_size(state[field.name]) for field in struct.fields}
    if sum(sizes.values()) <= MAX_STATE_BYTES:
        return packed
    state = dict(state)
    while sum(sizes.values()) > MAX_STATE_BYTES:
        field = max(sizes, key=sizes.__getitem__)
        size, limit = sizes.pop(field) >> 20, MAX_STATE_BYTES >> 20
        detail = f"{field.name} takes {size} MiB, and one object's state may take {limit} MiB."
        call.error("The value is too large", f"{detail} Store a reference or a hash instead.", (field.name,))
        state[field.name] = field.absent()
    return to_msgpack(state)
