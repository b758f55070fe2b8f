"""One request and its response, with the conversions that most calls share."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from provisor.engine.components.catalog import Catalog
from provisor.engine.components.definitions import Definition
from provisor.engine.running.calls import Call
from provisor.schema.objects import bind
from provisor.schema.tree import Struct
from provisor.values.codec import from_json, parse_json
from provisor.values.diagnostics import Diagnostic
from provisor.values.paths import Key, Member, Path


class Exchange:
    __slots__ = ("call", "catalog", "kind", "request", "response", "send")

    def __init__(
        self,
        call: Call,
        catalog: Catalog,
        kind: str,
        request: Any,
        response: Any,
        send: Callable[[bytes], bool],
    ) -> None:
        self.call, self.catalog, self.kind, self.request, self.response = (
            call,
            catalog,
            kind,
            request,
            response,
        )
        self.send = send
        """Streams a message ahead of the response, and says whether core is still listening."""

    @property
    def definition(self) -> Definition:
        return self.catalog.get(self.kind, self.call.type_name)

    def config(self, definition: Definition) -> Any:
        """Core sends null for a block that the user left out."""
        config = decode(definition.struct, self.request.config)
        return definition.struct.empty() if config is None else config

    def accept_deferral(self) -> None:
        self.call.deferral_allowed = self.request.client_capabilities.deferral_allowed

    def accept_meta(self) -> None:
        self.call.meta = partial(_meta, self.catalog, self.request)


def _meta(catalog: Catalog, request: Any) -> Any:
    from provisor.schema.defaults import with_defaults

    meta = catalog.meta
    value = decode(meta.struct, request.provider_meta) if meta else None
    return None if meta is None or value is None else bind(meta.struct, with_defaults(meta.struct, value))


def decode(struct: Struct, value: Any) -> Any:
    packed = value.msgpack
    if not packed and value.json:
        return from_json(struct.type, parse_json(value.json))
    return struct.decode(packed)


def attribute_path(path: Path) -> dict[str, Any]:
    """Core cannot address a set's element, so a path ends at the set."""
    steps: list[dict[str, Any]] = []
    for step in path:
        if isinstance(step, Member):
            break
        selector = "element_key_int" if isinstance(step, int) else "attribute_name"
        steps.append({"element_key_string" if isinstance(step, Key) else selector: step})
    return {"steps": steps}


def add_diagnostics(response: Any, diagnostics: Iterable[Diagnostic]) -> None:
    for found in diagnostics:
        response.diagnostics.add(
            severity="WARNING" if found.warning else "ERROR",
            summary=found.summary,
            detail=found.detail,
            attribute=attribute_path(found.path) if found.path else None,
        )
