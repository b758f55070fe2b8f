"""A provider function's signature. Its parameters are the fields of one object, so they are validated like any."""

from typing import Any

from provisor.api.errors import Error
from provisor.schema import checks
from provisor.schema.annotations import Resolver
from provisor.schema.build import SchemaError, build_struct, clean_doc
from provisor.schema.tree import Collection, Field, Node, Struct
from provisor.values.codec import msgpack_reader
from provisor.values.paths import Path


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
