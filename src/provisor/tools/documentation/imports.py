"""How to import a resource: its identity, and the syntax. Each function yields blocks of Markdown."""

from collections.abc import Iterator

from provisor.engine.components.definitions import Definition
from provisor.engine.resources.importing import id_format, is_optional_for_import
from provisor.schema.build import clean_doc
from provisor.schema.tree import Field
from provisor.tools.documentation.fields import bullets, type_name
from provisor.tools.documentation.markdown import code, code_block, inline, prose


def import_section(resource: Definition, examples: list[str]) -> Iterator[str]:
    """The author's `examples` take the place of the generated ones."""
    own_format = "import_id" in resource.handlers
    yield "## Import"
    if not resource.identity and not own_format:
        yield "This resource cannot be imported."
        return
    id = "ID" if own_format else id_format(resource)
    yield prose(clean_doc(resource.cls.import_id.__doc__)) if own_format else f"The id has the form {code(id)}."
    yield from examples or [
        _import_block(resource, f'id = "{id}"'),
        code_block(f"terraform import {resource.name}.example {id}", "shell"),
    ]
    if resource.identity:
        yield "### Identity"
        yield "Terraform 1.12 and later can also import by identity."
        width = max(len(field.name) for field in resource.identity)
        values = "".join(f"    {field.name:<{width}} = {_placeholder(field)}\n" for field in resource.identity)
        yield _import_block(resource, f"identity = {{\n{values}  }}")
        yield bullets(map(_identity_entry, resource.identity))


def _import_block(resource: Definition, argument: str) -> str:
    return code_block(f"import {{\n  to = {resource.name}.example\n  {argument}\n}}", "terraform")


def _placeholder(field: Field) -> str:
    return {"string": f'"{field.name.upper()}"', "number": "1", "bool": "true", "list": "[]"}[field.node.type.kind]


def _identity_entry(field: Field) -> str:
    need = "Optional" if is_optional_for_import(field) else "Required"
    return f"{code(field.name)} ({type_name(field.node)}, {need}) {inline(field.description)}".rstrip()
