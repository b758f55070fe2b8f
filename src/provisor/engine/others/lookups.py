"""Data sources and list resources."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import aclosing
from typing import Any, NamedTuple

from provisor.api.components import Found
from provisor.api.context import Context
from provisor.api.errors import Defer, Error, Gone
from provisor.engine.compare.settling import Refreshing
from provisor.engine.components.definitions import Definition
from provisor.engine.resources.importing import identified, identity_of
from provisor.engine.resources.read import run_read, with_unread_defaults
from provisor.engine.resources.results import collect, result
from provisor.engine.running.calls import Call
from provisor.engine.running.display import show
from provisor.engine.running.handlers import run_handler
from provisor.schema.defaults import with_defaults
from provisor.schema.expressions import Scope, suggestion
from provisor.schema.objects import dump
from provisor.schema.tree import Field, map_fields
from provisor.values.types import State
from provisor.values.unknown import UNSET


def supply(call: Call, definition: Definition, handler: str, config: State) -> tuple[State | None, Any]:
    """Has a handler fill in the computed fields of `config`. Gives the result, and the handler's object."""
    struct = definition.struct
    call.holds(struct, config)
    expected = with_defaults(struct, config)
    if call.defer_to_provider():
        return expected, None
    scope = Scope(struct, expected, config)
    with call.guard(f"{struct.label}.{handler}", scope) as attempt:
        try:
            if definition.resource is not None:
                return _read_derived(call, definition, definition.resource, expected), None
            instance = call.bind(struct, expected, filling=True)
            run_handler(call, definition, handler, scope, instance)
        except Defer as deferral:
            call.defer(deferral)
            return expected, None
        if attempt.succeeded:
            return result(call, struct, instance, handler, expected), instance
    return None, None


def _read_whole(call: Call, resource: Definition, state: State) -> State:
    value = with_unread_defaults(resource.struct, state, *run_read(call, resource, state))
    return map_fields(resource.struct, value, _has_default, lambda f, item: f.null_reads_as if item is None else item)


def _has_default(field: Field) -> bool:
    return field.default is not None


def _read_derived(call: Call, source: Definition, resource: Definition, expected: State) -> State:
    given = {name: value for name, value in expected.items() if value is not UNSET}
    try:
        found = _read_whole(call, resource, resource.struct.empty() | given)
    except Gone:
        raise Error(f"No {resource.name} was found", "Nothing matches " + show(given) + ".") from None
    return Refreshing().object(source.struct, {name: found[name] for name in expected}, expected)


class Listed(NamedTuple):
    identity: State
    display_name: str
    state: State | None


def search(call: Call, lister: Definition, config: State, whole: bool, emit: Callable[[Listed], bool]) -> None:
    """Passes each result to `emit`, until there are `call.limit` or `emit` says that core has left."""
    struct, resource = lister.struct, lister.resource
    assert resource is not None
    call.operation = "search"
    call.holds(struct, config)
    scope = Scope(struct, with_defaults(struct, config), config)
    with call.guard(f"{struct.label}.search", scope):
        results = _results(call, call.invoke(call.bind(struct, scope.value).search, Context(call, scope)))
        held, sent = len(call.secrets), 0
        for item in results:
            call.check()
            listed = _listed(call, resource, item if isinstance(item, Found) else Found(item), whole)
            sent += listed is not None
            if call.failed or (listed is not None and not emit(listed)) or sent == call.limit:
                break
            del call.secrets[held:]
        if isinstance(results, Generator):
            results.close()


def _results(call: Call, results: Any) -> Iterator[Any]:
    if not hasattr(results, "__aiter__"):
        iterator: Iterator[Any] = iter(results)
        return iterator
    gathered: list[Any] = []

    async def gather() -> None:  # One task for all: an async client may not survive a change of task.
        async with aclosing(results):
            async for item in results:
                gathered.append(item)
                if len(gathered) == call.limit:
                    return

    call.invoke(gather)
    return iter(gathered)


def _listed(call: Call, resource: Definition, found: Found, whole: bool) -> Listed | None:
    struct = resource.struct
    if isinstance(found.resource, Mapping):
        value = identified(resource, _dumped_identity(resource, found.resource))
        try:
            value = _read_whole(call, resource, value) if whole else value
        except Gone:
            return None
    else:
        value = collect(call, struct, found.resource, "search")
    call.holds(struct, value)
    state = Refreshing().object(struct, value, UNSET) if whole else None
    identity = identity_of(resource, state or value)
    if identity is None or all(part is None for part in identity.values()):
        raise Error(f"A listed {struct.label} has no identity", "Give each result its identity fields.")
    return Listed(identity, found.display_name or "/".join(map(str, identity.values())), state)


def _dumped_identity(resource: Definition, given: Mapping[str, Any]) -> State:
    fields, identity = resource.identity_struct.by_attr, {}
    for attr, value in given.items():
        if attr not in fields:
            raise Error(
                f'"{attr}" is not an identity field of {resource.struct.label}', suggestion(attr, fields).strip()
            )
        try:
            identity[fields[attr].name] = dump(fields[attr].node, value)
        except ValueError as error:
            raise Error("A listed identity has a wrong value", f"{fields[attr].label}: {error}.") from None
    return identity
