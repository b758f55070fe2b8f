"""Provider functions. Their parameters are the fields of one object, so they are validated like any."""

from time import perf_counter
from typing import Any

from provisor.api.errors import Error
from provisor.engine.calls import Call
from provisor.engine.proposal import with_defaults
from provisor.engine.settling import storable_value
from provisor.engine.validate import validate_config
from provisor.schema import checks
from provisor.schema.annotations import Resolver
from provisor.schema.build import SchemaError, build_struct, clean_doc
from provisor.schema.expressions import Scope
from provisor.schema.objects import dump, load
from provisor.schema.tree import Collection, Field, Node, Struct
from provisor.values.codec import msgpack_reader
from provisor.values.paths import Path

_QUICK_SECONDS = 0.0005


class Function:
    kind = "function"
    quick = False
    """Whether the last call took so little that handing the next to another thread would double its cost."""

    def __init__(self, name: str, target: Any) -> None:
        from inspect import signature

        self.name, self.target = name, target
        self.deprecated: str = target._pv_options.get("deprecated", "")
        self.doc = clean_doc(target.__doc__)
        self.summary = self.doc.partition("\n")[0]
        label, declared = target.__name__, signature(target)
        resolver = Resolver(target, build_struct)
        problems = [
            f"{label}: @pv.function does not take {k}=." for k in target._pv_options.keys() - {"name", "deprecated"}
        ]
        self.parameters: list[Field] = []
        self.variadic: Field | None = None
        for attr, parameter in [*declared.parameters.items(), ("return", None)]:
            try:
                if parameter is None:
                    self.returns = _parameter(label, attr, declared.return_annotation, resolver, declared.empty)
                    continue
                if parameter.default is not parameter.empty or parameter.kind > parameter.VAR_POSITIONAL:
                    raise ValueError("Terraform passes every argument by position. Remove the default or the keyword.")
                field = _parameter(label, attr, parameter.annotation, resolver, parameter.empty)
            except SchemaError as error:
                problems += error.problems
            except ValueError as error:
                problems.append(f"{label}.{attr}: {error}")
            else:
                problems += [f"{field.label}: {p}" for p in checks.validator_problems(field.validators, field.node)]
                if parameter.kind is parameter.VAR_POSITIONAL:
                    self.variadic = field
                else:
                    self.parameters.append(field)
        if problems:
            raise SchemaError(problems)
        self.struct = Struct(label, None, [*self.parameters, *self._rest()])
        self.readers = {field: msgpack_reader(field.node.type) for field in [*self.parameters, self.variadic] if field}

    def _rest(self) -> list[Field]:
        if self.variadic is None:
            return []
        one = self.variadic
        node = Collection("list", one.node, one.nullable, list, True, one.validators)
        return [Field(self.name, one.attr, one.name, "required", node, False)]

    def parameter_at(self, index: int) -> Field:
        field = self.parameters[index] if index < len(self.parameters) else self.variadic
        if field is None:
            raise Error(f"{self.name} takes {len(self.parameters)} arguments")
        return field

    def argument_at(self, path: Path) -> int | None:
        """The position of the argument that a diagnostic points at."""
        if not path:
            return None
        index = list(self.struct.by_name).index(str(path[0]))
        return index + int(path[1]) if index == len(self.parameters) and len(path) > 1 else index


def _parameter(label: str, attr: str, annotation: Any, resolver: Resolver, missing: Any) -> Field:
    if annotation is missing or annotation in (None, "None"):
        raise ValueError("it needs a type annotation, which becomes its Terraform type.")
    node: Node
    node, nullable, extras = resolver.resolve(annotation)
    field = Field(label, attr, attr.rstrip("_"), "optional" if nullable else "required", node, nullable)
    field.description = " ".join(extra for extra in extras if isinstance(extra, str))
    field.validators = tuple(filter(callable, extras))
    return field


def call_function(call: Call, function: Function, arguments: list[Any]) -> Any:
    struct, count = function.struct, len(function.parameters)
    values = arguments if function.variadic is None else [*arguments[:count], arguments[count:]]
    config = dict(zip(struct.by_name, values, strict=True))
    validate_config(call, struct, config)
    if call.failed:
        return None
    scope = Scope(struct, with_defaults(struct, config, unset=None))
    with call.guard(struct.label, scope):
        loaded = [load(field.node, scope.value[field.name]) for field in struct.fields]
        if function.variadic is not None:
            loaded += loaded.pop()
        function.quick, started = False, perf_counter()
        value = call.invoke(function.target, *loaded)
        function.quick = perf_counter() - started < _QUICK_SECONDS and not call.asynchronous
        return _returned(function.returns, value)
    return None


def _returned(returns: Field, value: Any) -> Any:
    try:
        wire = dump(returns.node, value, returns.nullable or getattr(returns.node, "admits_none", False))
    except ValueError as error:
        raise Error(f"{returns.label.partition('.')[0]} returned a wrong value", f"{error}.") from None
    return storable_value(returns, wire)
