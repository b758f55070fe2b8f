"""The schema as a CLI receives it, with a note wherever that differs from what the author declared."""

from collections.abc import Iterator
from typing import NamedTuple

from provisor.engine.components.definitions import Definition
from provisor.engine.components.functions import Function
from provisor.engine.resources.importing import is_optional_for_import
from provisor.protocol.schemas import flags
from provisor.schema.checks import protocol5_problems
from provisor.schema.tree import Field, Node, Struct, fields_of
from provisor.tools.hcl import type_expression


class _Row(NamedTuple):
    indent: str
    name: str
    type: str
    flags: str
    notes: list[str]


def describe(definition: Definition | Function, protocols: tuple[int, ...]) -> Iterator[str]:
    """The lines for the highest of `protocols`, with notes on how protocol 5 differs if it is the other."""
    deprecated = " (deprecated)" * bool(definition.deprecated)
    if isinstance(definition, Function):
        yield f"function {signature(definition)}{deprecated}"
        return
    version = f" (version {definition.version})" * bool(definition.version)
    yield f"{definition.kind} {definition.name}{version}{deprecated}"
    rows = list(_rows(definition.struct, definition.kind, protocols, "  "))
    name_width = max((len(row.indent + row.name) for row in rows), default=0)
    type_width = min(30, max((len(row.type) for row in rows), default=0))
    for row in rows:
        yield f"{row.indent + row.name:<{name_width}}  {row.type:<{type_width}}  {row.flags}".rstrip()
        yield from (f"{row.indent}  # {note}" for note in row.notes)
    if definition.identity:
        parts = (field.name + " (optional for import)" * is_optional_for_import(field) for field in definition.identity)
        yield f"  identity (version {definition.identity_version}): {', '.join(parts)}"


def signature(function: Function) -> str:
    def parameter(field: Field) -> str:
        return f"{field.name} {'...' * (field is function.variadic)}{type_expression(field.node.type)}"

    parameters = map(parameter, filter(None, [*function.parameters, function.variadic]))
    return f"{function.name}({', '.join(parameters)}) {type_expression(function.returns.node.type)}"


def _rows(struct: Struct, kind: str, protocols: tuple[int, ...], indent: str) -> Iterator[_Row]:
    protocol = max(protocols)
    for field in struct.fields:
        if field.kind == "block":
            yield _Row(indent, field.name, f"block {_nesting(field)}", _limits(field), [])
        else:
            nested = field.nested is not None and protocol == 6
            type_ = f"nested {_nesting(field)}" if nested else type_expression(field.node.type)
            yield _Row(indent, field.name, type_, _flags(field, kind, protocol), list(_notes(field, kind, protocols)))
        if field.nested is not None and (field.kind == "block" or protocol == 6):
            # The note on a nested attribute covers all that is inside it.
            yield from _rows(field.nested, kind, protocols if field.kind == "block" else (6,), f"{indent}  ")


def _nesting(field: Field) -> str:
    return "single" if field.node is field.nested else field.node.type.kind


def _limits(block: Field) -> str:
    limits = {
        "required": block.node is block.nested and not block.nullable,
        f"at least {block.min_items}": block.min_items,
        f"at most {block.max_items}": block.max_items,
        "deprecated": block.deprecated,
    }
    return ", ".join(text for text, applies in limits.items() if applies)


def _flags(field: Field, kind: str, protocol: int) -> str:
    marks = flags(field, kind, protocol) | {"deprecated": bool(field.deprecated)}
    return ", ".join(name.replace("_", "-") for name, is_set in marks.items() if is_set)


def _notes(field: Field, kind: str, protocols: tuple[int, ...]) -> Iterator[str]:
    sent = flags(field, kind, max(protocols))
    if field.kind == "required" and not sent["required"]:
        yield f"optional, because {' or '.join(field.env)} can supply it"
    if sent["computed"] and not field.computed:
        yield "computed, because it has a default"
    if sent["sensitive"] and not field.sensitive:
        yield _widened(field)
    if field.nested is None or 5 not in protocols:
        return
    if protocols == (5,):
        yield "protocol 5: a plain type, not nested attributes"
    elif any(protocol5_problems(Struct(field.label, None, [field]))):
        yield "protocol 5: cannot be expressed"
    else:
        yield f"protocol 5: becomes {type_expression(field.node.type)}"
        if flags(field, kind, 5)["sensitive"] and not sent["sensitive"]:
            yield f"protocol 5: {_widened(field)}"


def _widened(field: Field) -> str:
    return f"sensitive as a whole, because of {', '.join(_secrets(field.node, field.name))}"


def _secrets(node: Node, path: str) -> Iterator[str]:
    for field in fields_of(node):
        inner = f"{path}.{field.name}"
        yield from [inner] if field.sensitive or field.write_only else _secrets(field.node, inner)
