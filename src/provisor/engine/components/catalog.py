"""Finds a provider's components by name, importing and building only those that are asked for."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from provisor.api.components import DerivedDataSource
from provisor.api.errors import Error
from provisor.engine.components.definitions import Definition, listed_class
from provisor.schema import checks
from provisor.schema.build import SchemaError

if TYPE_CHECKING:
    from provisor.engine.components.functions import Function

Key = tuple[str, str]
"""A kind, such as "data source", and a full name."""


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?!Pv\d)", "_", name).lower()


def _imported(reference: Any) -> Any:
    if not isinstance(reference, str):
        return reference
    module, _, attribute = reference.partition(":")
    return getattr(import_module(module), attribute) if attribute else import_module(module)


def _is_component(candidate: Any) -> bool:
    if isinstance(candidate, DerivedDataSource):
        return True
    return isinstance(getattr(candidate, "_pv_kind", None), str) and candidate._pv_kind != "provider"


class Catalog:
    """`sources` are components, modules, packages, or import strings for any of those.

    `index` maps "kind name" to the module that holds it, as a build records it.
    """

    def __init__(self, provider: Any, sources: Sequence[Any], protocol: int = 6, index: Any = None) -> None:
        self._provider, self._sources, self.protocol = provider, sources, protocol
        self._index: Mapping[str, str] = index or {}
        self._found: dict[Key, Any] = {}
        self._built: dict[Key, Any] = {}
        self._problems: list[str] = []
        self.modules: dict[Key, str] = {}
        self._lock = threading.RLock()

    @property
    def name(self) -> str:
        cls = self._provider = _imported(self._provider)
        if getattr(cls, "_pv_kind", None) != "provider":
            raise SchemaError([f"pv.Plugin: {cls!r} is not a subclass of pv.Provider."])
        name: str = cls._pv_options.get("name") or cls.__name__.removesuffix("Provider").lower()
        return name

    @property
    def provider(self) -> Definition:
        return self.get("provider", "")

    @property
    def meta(self) -> Definition | None:
        return self.get("provider_meta", "") if "meta" in self.provider.cls._pv_options else None

    def loaded(self, kind: str, name: str) -> Any:
        """The definition if it has been built, without importing anything."""
        return self._built.get((kind, name))

    def get(self, kind: str, name: str) -> Definition:
        definition: Definition = self._built.get((kind, name)) or self._build((kind, name))
        return definition

    def function(self, name: str) -> Function:
        function: Function = self._built.get(("function", name)) or self._build(("function", name))
        return function

    def contents(self) -> list[Key]:
        """Every component. This imports them all."""
        with self._lock:
            for source in self._sources:
                self._add_source(_imported(source), deep=True)
            return sorted(self._found)

    def everything(self) -> list[Any]:
        """Every definition, the provider's first. Raises one SchemaError for all mistakes."""
        definitions, problems = [], []
        has_meta = "meta" in getattr(_imported(self._provider), "_pv_options", ())
        meta = [("provider_meta", "")] if has_meta else []
        for key in [("provider", ""), *meta, *self.contents()]:
            try:
                definitions.append(self._build(key))
            except SchemaError as error:
                problems += error.problems
        if problems or self._problems:
            raise SchemaError([*self._problems, *problems])
        return definitions

    def _build(self, key: Key) -> Any:
        with self._lock:
            if key not in self._built:
                definition = self._define(*key)
                has_schema = self.protocol == 5 and key[0] != "function"
                if has_schema and (problems := list(checks.protocol5_problems(definition.struct))):
                    raise SchemaError(problems)
                self._built[key] = definition
            return self._built[key]

    def _define(self, kind: str, name: str) -> Any:
        if kind in ("provider", "provider_meta"):
            name = self.name
            if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
                raise SchemaError([f'{self._provider.__name__}: "{name}" is not a provider name. Use a-z, 0-9 and -.'])
            return Definition(kind, name, self._provider if kind == "provider" else self._provider._pv_options["meta"])
        target = self._find((kind, name))
        if isinstance(target, DerivedDataSource):
            from provisor.engine.components.derived import derive

            return derive(name, target, Definition("resource", self._full_name(target.resource), target.resource))
        if not checks.is_name(name.replace("-", "_")):
            raise SchemaError(
                [f'{target.__name__}: "{name}" is not a Terraform name. Pass name="..." with a-z, 0-9 and _.']
            )
        if kind == "function":
            from provisor.engine.components.functions import Function

            return Function(name, target)
        definition = Definition(kind, name, target)
        if kind == "list resource":
            if self._locate(("resource", name)) is None or not self.get("resource", name).identity:
                raise SchemaError(
                    [f"{target.__name__}: the resource {name} must be served too, with identity=True fields."]
                )
            definition.resource = self.get("resource", name)
        return definition

    def _find(self, key: Key) -> Any:
        target = self._locate(key)
        if target is None:
            raise Error(f"The provider has no {key[0]} {key[1]}")
        return target

    def _locate(self, key: Key) -> Any:
        for source in self._likely_sources(key):
            if key in self._found:
                break
            self._add_source(_imported(source), deep=False)
        if key not in self._found:
            self.contents()
        return self._found.get(key)

    def _likely_sources(self, key: Key) -> Iterator[Any]:
        """Where to look first: the index, what is given directly, then a submodule named for the type."""
        from importlib.util import find_spec

        if " ".join(key) in self._index:
            yield self._index[" ".join(key)]
        yield from (source for source in self._sources if not isinstance(source, str))
        short = key[1].removeprefix(f"{self.name}_")
        for source in self._sources:
            if isinstance(source, str) and ":" not in source and hasattr(import_module(source), "__path__"):
                modules = (f"{source}.{name}" for name in (short, f"{short}_", key[1]) if name.isidentifier())
                yield from filter(find_spec, modules)

    def _add_source(self, source: Any, deep: bool) -> None:
        if not isinstance(source, ModuleType):
            if _is_component(source):
                self._add(source, None)
            else:
                hint = "Give components, functions marked @pv.function, or modules that hold them."
                self._problems.append(f"pv.Plugin: {source!r} is not a component. {hint}")
            return
        for attr, value in list(vars(source).items()):
            if not attr.startswith("_") and _is_component(value) and _belongs(value, source):
                self._add(value, source.__name__)
        if deep and hasattr(source, "__path__"):
            from pkgutil import iter_modules

            for module in iter_modules(source.__path__):
                if not module.name.startswith("__"):
                    self._add_source(import_module(f"{source.__name__}.{module.name}"), deep=True)

    def _add(self, target: Any, module: str | None) -> None:
        derived = isinstance(target, DerivedDataSource)
        key = ("data source" if derived else target._pv_kind, self._full_name(target))
        first = self._found.setdefault(key, target)
        if first is not target:
            names = " and ".join(getattr(one, "__name__", "pv.data_source(...)") for one in (first, target))
            self._problems.append(f'{names} are both the {key[0]} {key[1]}. Give one another name="...".')
        elif module is not None:
            self.modules[key] = module

    def _full_name(self, target: Any) -> str:
        if isinstance(target, DerivedDataSource):
            given, target = target.name, target.resource
            if given is None:
                return self._full_name(target)
        elif target._pv_kind == "list resource":
            return self._full_name(listed_class(target))
        else:
            given = target._pv_options.get("name")
        if target._pv_kind == "function":
            return str(given or target.__name__.rstrip("_"))
        short = snake_case(target.__name__) if given is None else str(given)
        prefix = self.name
        return f"{prefix}_{short.removeprefix(f'{prefix}_')}" if short else prefix


def _belongs(value: Any, module: ModuleType) -> bool:
    """Whether a scan serves `value`: not an abstract base, nor something that the module only uses."""
    if isinstance(value, DerivedDataSource):
        return True
    package = module.__name__.partition(".")[0]
    return not value._pv_options.get("abstract") and value.__module__.partition(".")[0] == package
