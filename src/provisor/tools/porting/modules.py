"""The Python modules of a ported project: one for each type, so that a process imports only what it needs."""

import keyword
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from provisor.api import components
from provisor.tools.porting.literals import docstring, string
from provisor.tools.porting.model import Component, Field, Function, Identity, Provider
from provisor.tools.porting.names import Names, class_name, python_name
from provisor.tools.porting.source import Source, call, indented


class _Kind(NamedTuple):
    package: str
    base: type[components.Component]  # type: ignore[type-arg]
    handlers: tuple[str, ...]


_KINDS = {
    "resource": _Kind("resources", components.Resource, ("create", "read", "update", "delete")),
    "data source": _Kind("data_sources", components.DataSource, ("read",)),
    "ephemeral resource": _Kind("ephemerals", components.Ephemeral, ("open",)),
    "list resource": _Kind("lists", components.ListResource, ("search",)),
    "action": _Kind("actions", components.Action, ("invoke",)),
}


class Modules:
    def __init__(self, provider: Provider) -> None:
        self.provider, self.prefix = provider, provider.configuration.name
        self.package = python_name(f"{provider.name}_provider")
        self.provider_class = Source().names.claim(class_name(self.prefix), class_name(f"{self.prefix}_provider"))
        self._modules: defaultdict[str, Names] = defaultdict(Names)
        self._resources: dict[str, tuple[str, str]] = {}
        """The module and class of each resource, for its list resource."""

    def files(self) -> dict[str, str]:
        """The text of each module, by its path within the package."""
        files = dict(map(self._component, self.provider.components))
        files |= dict(map(self._function, self.provider.functions))
        packages = ", ".join(repr(f"{self.package}.{package}") for package in self._modules)
        plugin = f"app = pv.Plugin('{self.package}.provider:{self.provider_class}', [{packages}])"
        files |= {f"{package}/__init__.py": "" for package in self._modules}
        return files | {"__init__.py": f"import provisor as pv\n\n{plugin}\n", "provider.py": self._configuration()}

    def _module(self, package: str, name: str) -> str:
        """A name under which the catalog finds `name` without a search, if there is one."""
        short = name.removeprefix(f"{self.prefix}_")
        likely = (f"{short}_" if keyword.iskeyword(short) else short, name)
        usable = [one for one in likely if one.isidentifier() and not one.startswith("_")]
        return self._modules[package].claim(*usable, python_name(short))

    def _configuration(self) -> str:
        source, configuration = Source([self.provider_class]), self.provider.configuration
        fields = list(source.fields(configuration.fields, components.Provider._pv_reserved, self.prefix))
        header = call(self.provider_class, "pv.Provider", name=self.prefix)
        source.define(_class(header, configuration.description, fields))
        return str(source)

    def _component(self, component: Component) -> tuple[str, str]:
        kind = _KINDS[component.kind]
        module = self._module(kind.package, component.name)
        source = Source([self.provider_class])
        source.imports(f"{self.package}.provider", self.provider_class)
        short = component.name.removeprefix(f"{self.prefix}_")
        parameters, listed = [self.provider_class], None
        if component.kind == "list resource":
            home, listed = self._resources[component.name]
            source.imports(home, source.names.claim(listed))
            parameters.append(listed)
            short += "_list"
        own = source.names.claim(class_name(short), class_name(f"{short}_{component.kind}"))
        if component.kind == "resource":
            self._resources[component.name] = f"{self.package}.{kind.package}.{module}", own
        identity = component.identity or Identity(0, {})
        header = call(
            own,
            f"pv.{kind.base.__name__}[{', '.join(parameters)}]",
            name=None if listed else "" if component.name == self.prefix else component.name,
            version=component.version or None,
            identity_version=identity.version or None,
            deprecated=component.deprecated or None,
        )
        body = list(source.fields(component.fields, kind.base._pv_reserved, short, identity.attributes))
        for handler in kind.handlers:
            old = f", old: {source.standard('Self')}" if handler == "update" else ""
            returns = f"{source.standard('Iterator')}[{listed}]" if listed else "None"
            body += ["", f"def {handler}(self, ctx: pv.Context{old}) -> {returns}:", _unwritten(f"{own}.{handler}")]
        if identity.narrowed:
            body += _identity_upgrader(source, identity)
        source.define(_class(header, component.description, body))
        return f"{kind.package}/{module}.py", str(source)

    def _function(self, function: Function) -> tuple[str, str]:
        source, own = Source(), python_name(function.name)
        parameters = [_parameter(source, parameter) for parameter in function.parameters]
        if function.variadic:
            parameters[-1] = f"*{parameters[-1]}"
        name = None if own.rstrip("_") == function.name else function.name
        decorator = call("@pv.function", name=name, deprecated=function.deprecated or None).removesuffix("()")
        signature = f"def {own}({', '.join(parameters)}) -> {source.type(function.returns, 'result', nulls=False)}:"
        source.define([decorator, signature, *docstring(function.description), _unwritten(own)])
        return f"functions/{self._module('functions', function.name)}.py", str(source)


def _class(header: str, description: str, body: list[str]) -> list[str]:
    return [f"class {header}:", *(docstring(description) + indented(body) or ["    pass"])]


def _unwritten(handler: str) -> str:
    return f"    raise pv.Error({string(f'{handler} is not written yet')})"


def _identity_upgrader(source: Source, identity: Identity) -> Iterator[str]:
    stored = f"dict[str, {source.standard('Any')}]"
    kept = ", ".join(f"{name!r}: identity.get({name!r})" for name in identity.attributes)
    yield ""
    yield from (f"@pv.upgrade_identity(from_version={version})" for version in range(identity.version))
    yield "@staticmethod"
    yield f"def _narrow_identity(identity: {stored}) -> {stored}:"
    yield '    """The original\'s identity had other attributes. The next read fills in any that is missing."""'
    yield f"    return {{{kept}}}"


def _parameter(source: Source, parameter: Field) -> str:
    annotation = source.type(parameter.type, parameter.name)
    if parameter.kind == "optional":
        annotation += " | None"
    if parameter.description:
        annotation = f"{source.standard('Annotated')}[{annotation}, {string(parameter.description)}]"
    name = parameter.name
    return f"{name}{'_' * (keyword.iskeyword(name) or name in ('pv', 'l'))}: {annotation}"
