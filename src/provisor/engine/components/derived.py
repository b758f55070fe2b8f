"""A data source made from a resource class."""

from copy import copy
from typing import Any

from provisor.api.components import DerivedDataSource
from provisor.engine.components.definitions import Definition
from provisor.schema.build import SchemaError
from provisor.schema.expressions import suggestion
from provisor.schema.tree import Field, Struct


def derive(name: str, derived: DerivedDataSource, resource: Definition) -> Definition:
    """A data source whose `by` fields are the resource's own, and whose others are their computed twins."""
    struct = resource.struct
    label = f"pv.data_source({struct.label})"
    by = list(derived.by or (field.attr for field in resource.identity))
    problems = [f'{label}: "{a}" is not a field.{suggestion(a, struct.by_attr)}' for a in by if a not in struct.by_attr]
    if not by or "read" not in resource.handlers:
        problems.append(f"{label}: the resource needs a read method, and identity fields or by=[...].")
    if problems:
        raise SchemaError(problems)
    shown = [field for field in struct.fields if field.read_back and not field.write_only and not field.inert]
    fields = [_lookup_field(field) if field.attr in by else _output_field(field) for field in shown]
    doc = f"Reads an existing `{resource.name}`."
    definition = Definition("data source", name, resource.cls, Struct(struct.label, resource.cls, fields, doc=doc))
    definition.resource = resource
    return definition


def _twin(field: Field, kind: Any, node: Any, *kept: str) -> Field:
    twin = Field(field.label.partition(".")[0], field.attr, field.name, kind, node, field.nullable)
    vars(twin).update(
        {name: getattr(field, name) for name in ("description", "sensitive", "equal", "empty_is_null", *kept)}
    )
    twin.declared = field.declared
    return twin


def _lookup_field(field: Field) -> Field:
    twin = _twin(
        field, "optional" if field.kind == "optional" else "required", field.node, "default", "default_is_function"
    )
    twin.validators = tuple(filter(callable, field.validators))
    return twin


def _output_field(field: Field) -> Field:
    node: Any = field.node
    if field.nested is not None:
        inner = Struct(field.nested.label, field.nested.cls, list(map(_output_field, field.nested.fields)))
        if node is field.nested:
            node = inner
        else:
            node = copy(node)
            node.element = inner
    twin = _twin(field, "computed", node, "read_back")
    twin.read_back = field.read_back and not field.write_only
    return twin
