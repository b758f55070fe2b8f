"""Changes a schema, as little as it can, into one that provisor can serve."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from provisor.engine.components.definitions import TAKEN_NAMES, WITH_RESULT
from provisor.schema.checks import is_name
from provisor.tools.porting.changes import Change, Place, Reason
from provisor.tools.porting.identities import adapt_identity
from provisor.tools.porting.model import Component, Field, Function, Nested, Provider
from provisor.tools.porting.names import Names, terraform_name
from provisor.values.types import DYNAMIC, STRING, Type, holds_dynamic


class _Setting(NamedTuple):
    """Where a field is, and what the fields around it demand."""

    place: Place
    repeated: bool = False
    in_attribute: bool = False
    computed: bool = False
    write_only: bool = False


def adapt(provider: Provider) -> tuple[Provider, list[Change]]:
    adapter = _Adapter(_prefix(provider))
    adapter.changes += [Change(Reason.LEFT_OUT, (section,)) for section in provider.unsupported]
    configuration = replace(adapter.component(provider.configuration), name=adapter.prefix)
    components = tuple(adapter.components(provider.components))
    taken = Names(function.name for function in provider.functions)
    functions = tuple(adapter.function(function, taken) for function in provider.functions)
    return Provider(provider.source, configuration, components, functions), adapter.changes


def _prefix(provider: Provider) -> str:
    """What the types' names start with. It need not be the provider's name: google-beta has `google_` types."""
    words = Counter(component.name.partition("_")[0] for component in provider.components)
    usable = (word for word, _ in words.most_common() if word == provider.name or (word.isalnum() and is_name(word)))
    return next(usable, provider.name)


class _Adapter:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.changes: list[Change] = []

    def _note(self, reason: Reason, place: Place) -> None:
        self.changes.append(Change(reason, place))

    def _rename(self, place: Place, wanted: str, taken: Names) -> str:
        name = taken.claim(wanted)
        self.changes.append(Change(Reason.RENAMED, place, name))
        return name

    def components(self, components: Collection[Component]) -> Iterator[Component]:
        taken = {kind: Names(c.name for c in components if c.kind == kind) for kind in {c.kind for c in components}}
        identified: dict[str, str] = {}
        for original in components:
            place, component = (original.kind, original.name), self.component(original)
            if component.kind == "list resource":
                if original.name in identified:
                    yield replace(component, name=identified[original.name])
                else:
                    self._note(Reason.LEFT_OUT, place)
                continue
            name = component.name
            if not f"{name}_".startswith(f"{self.prefix}_") or not is_name(name.replace("-", "_")):
                short = terraform_name(name.lower().removeprefix(f"{self.prefix}_"))
                name = self._rename(place, f"{self.prefix}_{short}", taken[component.kind])
            if component.identity is not None:
                identified[original.name] = name
            yield replace(component, name=name)

    def component(self, component: Component) -> Component:
        kind, place = component.kind, (component.kind, component.name)
        if kind != "resource" and (component.version or (kind == "provider" and component.deprecated)):
            self._note(Reason.METADATA, place)
            component = replace(component, version=0, deprecated=kind != "provider" and component.deprecated)
        fields = self._fields(component.fields, _Setting(place), TAKEN_NAMES.get(kind, ()))
        identity, changes = adapt_identity(component.name, component.identity, fields)
        self.changes += changes
        return replace(component, fields=fields, identity=identity)

    def _fields(self, fields: Collection[Field], setting: _Setting, reserved: Iterable[str] = ()) -> tuple[Field, ...]:
        taken = Names(field.name for field in fields)
        adapted = []
        for original in fields:
            place = (*setting.place, original.name)
            field = self._field(original, setting._replace(place=place))
            if field.name in reserved or (field.name, field.kind) == ("dynamic", "block"):
                field = replace(field, name=self._rename(place, f"{field.name}_", taken))
            elif not is_name(field.name):
                field = replace(field, name=self._rename(place, terraform_name(field.name), taken))
            adapted.append(field)
        return tuple(adapted)

    def _field(self, field: Field, setting: _Setting) -> Field:
        if field.kind == "block":
            field = self._block(field, setting)
        if field.kind != "block":
            field = self._flags(field, setting)
        if isinstance(field.shape, Type):
            return self._plain(field, setting)
        inside = _Setting(
            setting.place,
            setting.repeated or field.shape.repeats,
            field.kind != "block",
            field.kind == "computed",
            field.write_only,
        )
        return replace(field, shape=replace(field.shape, fields=self._fields(field.children, inside)))

    def _block(self, field: Field, setting: _Setting) -> Field:
        assert isinstance(field.shape, Nested)
        if _is_output(field) and setting.place[0] in WITH_RESULT:
            self._note(Reason.COMPUTED_BLOCK, setting.place)
            # A nested attribute would stop core from accepting block syntax for the object lists beside it.
            return replace(field, kind="computed", shape=field.type, sensitive=_is_secret(field))
        shape = replace(field.shape, mode="single") if field.shape.mode == "group" else field.shape
        if shape.mode == "map" or setting.in_attribute:
            self._note(Reason.MAP_BLOCK, setting.place)
            return replace(field, kind="required" if shape.min_items else "optional", shape=shape)
        if shape is not field.shape:
            self._note(Reason.GROUP_BLOCK, setting.place)
        return replace(field, shape=shape)

    def _flags(self, field: Field, setting: _Setting) -> Field:
        component, kind = setting.place[0], field.kind
        if setting.computed:
            kind = "computed"
        elif kind.endswith("computed") and (setting.write_only or component not in WITH_RESULT):
            kind = "optional"
        storable = component not in ("resource", "action") or kind.endswith("computed")
        write_only = (field.write_only or setting.write_only) and not storable
        if (kind, write_only) == (field.kind, field.write_only):
            return field
        self._note(Reason.FLAGS, setting.place)
        return replace(field, kind=kind, write_only=write_only)

    def _plain(self, field: Field, setting: _Setting) -> Field:
        if setting.repeated and holds_dynamic(field.type):
            self._note(Reason.DYNAMIC, setting.place)
            return replace(field, shape=STRING)
        if field.has_optional_keys:
            self._note(Reason.OPTIONAL_KEYS, setting.place)
        return replace(field, shape=self._type(field.type, setting.place))

    def _type(self, type_: Type, place: Place) -> Type:
        if not _repeats_dynamic(type_):
            return type_
        self._note(Reason.DYNAMIC, place)
        return DYNAMIC

    def function(self, function: Function, taken: Names) -> Function:
        place, name = ("function", function.name), function.name
        if not is_name(name.replace("-", "_")):
            name = self._rename(place, terraform_name(name), taken)
        parameters, used = [], Names()
        for parameter in function.parameters:
            # A parameter's name is the Python one, less the underscore that keeps it from being a keyword.
            own = used.claim(terraform_name(parameter.name).rstrip("_") or "value")
            if own != parameter.name:
                self.changes.append(Change(Reason.RENAMED, (*place, parameter.name), own))
            parameters.append(replace(parameter, name=own, shape=self._type(parameter.type, (*place, parameter.name))))
        return replace(function, name=name, parameters=tuple(parameters), returns=self._type(function.returns, place))


def _is_output(field: Field) -> bool:
    if field.kind == "block":
        return bool(field.children) and all(map(_is_output, field.children))
    return field.kind == "computed"


def _is_secret(field: Field) -> bool:
    return field.sensitive or any(map(_is_secret, field.children))


def _repeats_dynamic(type_: Type) -> bool:
    return holds_dynamic(type_) if type_.kind in ("list", "set", "map") else any(map(_repeats_dynamic, type_.children))
