"""A component as the engine sees it: its schema, its handlers and its options, all checked."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any, get_args

from provisor.api.waiting import Clock
from provisor.schema import checks
from provisor.schema.build import SchemaError, build_struct
from provisor.schema.objects import load
from provisor.schema.traits import has_modifiers
from provisor.schema.tree import Field, Struct

_NEEDS = {
    "resource": "create",
    "data source": "read",
    "ephemeral resource": "open",
    "action": "invoke",
    "list resource": "search",
}
_PARAMETERS = {
    "update": ("self", "ctx", "old"),
    "modify_plan": ("self", "ctx", "old"),
    "import_id": ("self", "ctx", "id"),
}
_META_ARGUMENTS = {"count", "for_each", "depends_on", "lifecycle", "locals", "_"}
TAKEN_NAMES = {
    "provider": _META_ARGUMENTS | {"alias", "version", "source"},
    "resource": _META_ARGUMENTS | {"provider", "connection", "provisioner"},
    "data source": _META_ARGUMENTS | {"provider"},
    "ephemeral resource": _META_ARGUMENTS | {"provider"},
}
WITH_RESULT = ("resource", "data source", "ephemeral resource")
"""The kinds that can have computed fields."""


class Definition:
    """Building one raises SchemaError."""

    resource: Definition | None = None
    """The resource that a list resource lists, or that a data source is derived from."""

    def __init__(self, kind: str, name: str, cls: Any, struct: Struct | None = None) -> None:
        self.kind, self.name, self.cls = kind, name, cls
        options = cls._pv_options
        self.deprecated: str | bool = options.get("deprecated", False)
        self.version: int = 0 if struct else options.get("version", 0)
        self.identity_version: int = options.get("identity_version", 0)
        self.handlers = {name for name in cls._pv_reserved if callable(getattr(cls, name, None))}
        self.timeouts: dict[str, Any] = {}
        added = {}
        if struct is None and options.get("timeouts"):
            from provisor.engine.components.timeouts import declare_timeouts

            self.timeouts, added["timeouts"] = declare_timeouts(cls, self.handlers, options)
        try:
            self.struct = struct or build_struct(cls, added=added)
        except SchemaError as error:
            raise SchemaError([*error.problems, *self._class_problems()]) from None
        self.identity = tuple(field for field in self.struct.fields if field.identity and kind == "resource")
        if struct is None:
            problems = [*self._class_problems(), *self._field_problems(), *checks.path_problems([self.struct])]
            if problems:
                raise SchemaError(problems)
        if kind == "resource" and "read" in self.handlers and any(f.hidden_within for f in self.struct.fields):
            from provisor.engine.components.reading import watch_reads

            watch_reads(cls)

    @cached_property
    def updatable(self) -> bool:
        return "update" in self.handlers

    @cached_property
    def has_hooks(self) -> bool:
        """Whether a plan runs an author's modifiers or `modify_plan`."""
        return "modify_plan" in self.handlers or bool(self.struct.having(has_modifiers))

    @cached_property
    def identity_struct(self) -> Struct:
        return Struct(self.struct.label, None, self.identity)

    @cached_property
    def migrations(self) -> dict[tuple[Any, ...], Any]:
        """Each upgrader and mover, by its mark."""
        methods = (v for base in reversed(self.cls.__mro__) for v in vars(base).values())
        functions = (
            inspect.unwrap(method, stop=inspect.isfunction) for method in methods if type(method) is staticmethod
        )
        return {mark: function for function in functions for mark in getattr(function, "_pv_migrations", ())}

    def start_clock(self, clock: Clock, value: dict[str, Any]) -> None:
        if clock.operation in self.timeouts:
            block = load(self.struct.by_name["timeouts"].node, value["timeouts"])
            clock.allow((getattr(block, clock.operation, None) or self.timeouts[clock.operation]).total_seconds())

    def _class_problems(self) -> Iterator[str]:
        label, needed = self.cls.__name__, _NEEDS.get(self.kind)
        if needed is not None and needed not in self.handlers:
            yield f"{label}: every {self.kind} needs a {needed} method. Add: def {needed}(self, ctx): ..."
        if self.kind == "resource" and "read" in self.handlers and "delete" not in self.handlers:
            yield f"{label}: without a delete method, destroy would abandon the remote object. Add one, if only `pass`."
        for name in sorted(self.handlers):
            if not _has_handler_shape(getattr(self.cls, name), name):
                parameters = ", ".join(_PARAMETERS.get(name, ("self", "ctx")))
                yield f"{label}.{name}: write it as def {name}({parameters}), without yield."
        if not all(isinstance(version, int) and version >= 0 for version in (self.version, self.identity_version)):
            yield f"{label}: a version is a whole number from 0 up."
        for what, version, *_ in self.migrations:
            keyword = "version" if what == "state" else "identity_version"
            if what != "move" and version >= getattr(self, keyword):
                yield f"{label}: the upgrade from {version} would never run. Give the class {keyword}={version + 1}."

    def _field_problems(self) -> Iterator[str]:
        for field in self.struct.fields:
            if field.name in TAKEN_NAMES.get(self.kind, ()):
                yield f'{field.label}: Terraform reserves "{field.name}" in a {self.kind} block. Choose another name.'
            if self.kind != "resource" and (field.replace or field.modifiers or field.volatile or field.derived_from):
                yield f"{field.label}: only resources have plans. Remove replace, modifiers, volatile or derived_from."
        for field in sorted(self.struct.descendants, key=lambda field: field.label):
            yield from (f"{field.label}: {problem}" for problem in self._misplaced(field))

    def _misplaced(self, field: Field) -> Iterator[str]:
        if field.computed and self.kind not in WITH_RESULT:
            yield f"a {self.kind} has no computed fields. Use pv.optional(), or pv.internal() for your own use."
        if field.write_only and self.kind not in ("resource", "action"):
            yield f"write-only fields are for resources and actions. In a {self.kind}, use sensitive=True."
        if field.env and self.kind != "provider":
            yield "env= is for the provider's configuration. Move the field there, or remove env=."
        if field.identity and field not in self.struct.fields and self.kind == "resource":
            yield "an identity is made of the resource's own fields. In a nested object, use key=True."


def _has_handler_shape(handler: Any, name: str) -> bool:
    """A generator would seem to succeed without running."""
    if not inspect.isfunction(handler) or name == "configure":
        return True
    code, wanted = handler.__code__, len(_PARAMETERS.get(name, ("self", "ctx")))
    takes_enough = code.co_argcount >= wanted or code.co_flags & inspect.CO_VARARGS
    yields = code.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR) and name != "search"
    return bool(takes_enough and code.co_argcount - len(handler.__defaults__ or ()) <= wanted and not yields)


def listed_class(cls: Any) -> Any:
    """The `R` of a `pv.ListResource[P, R]`."""
    for base in cls.__mro__:
        for argument in (a for generic in vars(base).get("__orig_bases__", ()) for a in get_args(generic)):
            if getattr(argument, "_pv_kind", None) == "resource":
                return argument
    raise SchemaError([f"{cls.__name__}: say what it lists, as in pv.ListResource[MyProvider, MyResource]."])
