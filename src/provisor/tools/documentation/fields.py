"""The lists of fields on a page. Each function yields blocks of Markdown."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from provisor.schema.tree import Collection, Field, Node, Struct, Tuple
from provisor.tools.documentation.facts import Place, facts, object_rules
from provisor.tools.documentation.markdown import code, prose
from provisor.tools.hcl import type_expression

_GROUPS = ("Required", "Optional", "Read-Only")


def schema(place: Place) -> Iterator[str]:
    """The fields of an object by group, then those of each object inside it."""
    struct = place.lineage[-1]
    yield bullets(object_rules(place))
    for group in _GROUPS:
        if fields := [field for field in struct.fields if _group(field) == group]:
            yield f"{group}:" if place.path else f"### {group}"
            yield bullets(entry(field, place) for field in fields)
    yield from nested_schemas(struct.fields, place)


def nested_schemas(fields: Iterable[Field], place: Place) -> Iterator[str]:
    for field in fields:
        if struct := _object_in(field.node):
            inner = place.inside(field, struct)
            yield f'<a id="{_anchor(inner)}"></a>'
            yield f"### Nested Schema for {code('.'.join(inner.path))}"
            yield prose(struct.doc)
            yield from schema(inner)


def entry(field: Field, place: Place, *marks: str) -> str:
    details = list(facts(field, place))
    if struct := _object_in(field.node):
        details.append(f"See [its nested schema](#{_anchor(place.inside(field, struct))}).")
    description = prose(field.description)
    heading = f"{code(field.name)} ({', '.join([*_traits(field), *marks])})"
    text = f"{heading}\n\n{description}\n" if "\n" in description else f"{heading} {description}".rstrip()
    return f"{text}\n{bullets(details)}".rstrip()


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {indent(item, '  ').lstrip()}" for item in items)


def type_name(node: Node) -> str:
    if isinstance(node, Collection):
        return f"{node.kind.title()} of {type_name(node.element)}"
    return code(type_expression(node.type)) if isinstance(node, Tuple) else node.type.kind.title()


def _traits(field: Field) -> Iterator[str]:
    if field.kind == "block":
        yield "Block" if field.node is field.nested else f"Block {field.node.type.kind.title()}"
    else:
        yield type_name(field.node)
    traits = {
        f"Min: {field.min_items}": field.min_items,
        f"Max: {field.max_items}": field.max_items,
        "Sensitive": field.sensitive,
        "Write-only": field.write_only,
    }
    yield from (trait for trait, applies in traits.items() if applies)


def _group(field: Field) -> str:
    if field.kind == "computed":
        return "Read-Only"
    needed_block = field.kind == "block" and (field.min_items or (field.node is field.nested and not field.nullable))
    return "Required" if field.kind == "required" or needed_block else "Optional"


def _object_in(node: Node) -> Struct | None:
    if isinstance(node, Collection):
        return _object_in(node.element)
    return node if isinstance(node, Struct) else None


def _anchor(place: Place) -> str:
    return "--".join(["nested", *place.path])
