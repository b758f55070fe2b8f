"""The standard `timeouts` block, or the attribute that the Go framework offers in its place."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from provisor.api.objects import Object
from provisor.api.validators import at_least
from provisor.schema.build import SchemaError
from provisor.schema.declarations import Accessor, Declaration, Spec, declarations
from provisor.schema.expressions import suggestion
from provisor.schema.formats import parse_duration

_DEFAULT_TIMEOUT = "20m"
_TIMED = ("create", "read", "update", "delete", "open", "renew", "close", "invoke")


def declare_timeouts(
    cls: Any, handlers: set[str], keywords: Mapping[str, Any]
) -> tuple[dict[str, timedelta], Declaration]:
    """Each handler's default, and the field."""
    wanted, form = keywords["timeouts"], keywords.get("timeouts_as", "block")
    if form not in ("block", "attribute"):
        raise SchemaError([f'{cls.__name__}: timeouts_as= takes "block" or "attribute".'])
    label, timed = cls.__name__, [name for name in _TIMED if name in handlers]
    texts = dict(wanted) if isinstance(wanted, Mapping) else dict.fromkeys(timed, _DEFAULT_TIMEOUT)
    for name in texts.keys() - set(timed):
        raise SchemaError(
            [f'{label}: timeouts= names "{name}", which is not one of its handlers.{suggestion(name, timed)}']
        )
    try:
        defaults = {name: parse_duration(text) for name, text in texts.items()}
    except (ValueError, TypeError):
        raise SchemaError([f'{label}: timeouts= takes True, or durations such as {{"create": "30m"}}.']) from None
    if "timeouts" in declarations(cls):
        raise SchemaError([f"{label}.timeouts: timeouts= adds this block. Remove the field or the keyword."])
    positive = [at_least(timedelta(milliseconds=1))]
    body: dict[str, Any] = {
        "__annotations__": dict.fromkeys(texts, timedelta | None),
        "__module__": __name__,
    }
    for name, text in texts.items():
        options = {
            "description": f"How long `{name}` may take. Defaults to `{text}`.",
            "validators": positive,
        }
        body[name] = Spec("optional", options, options)
    block = {"description": "Time limits, such as `30s` or `1h30m`.", "inert": True}
    spec = Spec("block" if form == "block" else "optional", block, block)
    cls.timeouts = Accessor("timeouts", spec)
    return defaults, Declaration(spec, type("Timeouts", (Object,), body) | None, cls)
