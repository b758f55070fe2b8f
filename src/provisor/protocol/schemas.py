"""The schema tree as core wants to see it."""

from typing import Any

from provisor.engine.components.definitions import WITH_RESULT, Definition
from provisor.protocol.exchange import Exchange
from provisor.protocol.messages import message
from provisor.schema.tree import Field, Struct

_CAPABILITIES = dict.fromkeys(
    ("plan_destroy", "get_provider_schema_optional", "move_resource_state", "generate_resource_config"), True
)
_NESTING = {"object": "SINGLE", "list": "LIST", "set": "SET", "map": "MAP"}
_SCHEMA_MAPS = {
    "resource": "resource_schemas",
    "data source": "data_source_schemas",
    "ephemeral resource": "ephemeral_resource_schemas",
    "list resource": "list_resource_schemas",
}


def flags(field: Field, kind: str, protocol: int) -> dict[str, bool]:
    """What an attribute of a component of this `kind` is to core."""
    required = field.kind == "required" and not field.env
    flattened = field.nested is None or protocol == 5
    return {
        "required": required,
        "optional": not required and field.kind != "computed",
        "computed": field.computed or (field.default is not None and kind in WITH_RESULT),
        "sensitive": field.sensitive or (flattened and not field.write_only and field.secret),
        "write_only": field.write_only,
    }


def _documented(description: str, deprecated: str | bool) -> dict[str, Any]:
    return {
        "description": description,
        "description_kind": "MARKDOWN" if description else "PLAIN",
        "deprecated": bool(deprecated),
        "deprecation_message": deprecated if isinstance(deprecated, str) else "",
    }


def _attribute(field: Field, kind: str, protocol: int) -> bytes:
    shape: dict[str, Any] = {}
    if field.nested is None or protocol == 5:
        shape["type"] = field.node.type.encode()
    else:
        inner = [_attribute(child, kind, protocol) for child in field.nested.fields]
        shape["nested_type"] = {"attributes": inner, "nesting": _NESTING[field.node.type.kind]}
    attribute = message(f"Attribute{protocol}")(
        name=field.name,
        **shape,
        **flags(field, kind, protocol),
        **_documented(field.description, field.deprecated),
    )
    encoded: bytes = attribute.SerializeToString()
    return encoded


def _nested_block(field: Field, kind: str, protocol: int) -> dict[str, Any]:
    assert field.nested is not None
    exactly_one = field.node is field.nested and not field.nullable
    description = field.description or field.nested.doc
    return {
        "type_name": field.name,
        "block": _block(field.nested, kind, protocol) | _documented(description, field.deprecated),
        "nesting": _NESTING[field.node.type.kind],
        "min_items": 1 if exactly_one else field.min_items,
        "max_items": 1 if exactly_one else field.max_items,
    }


def _block(struct: Struct, kind: str, protocol: int) -> dict[str, Any]:
    return {
        "attributes": [_attribute(f, kind, protocol) for f in struct.fields if f.kind != "block"],
        "block_types": [_nested_block(f, kind, protocol) for f in struct.fields if f.kind == "block"],
    }


def _schema(definition: Definition, protocol: int) -> Any:
    block = _block(definition.struct, definition.kind, protocol)
    documented = _documented(definition.struct.doc, definition.deprecated)
    return message("Schema")(version=definition.version, block=block | documented)


def _parameter(field: Field) -> dict[str, Any]:
    return {
        "name": field.name,
        "type": field.node.type.encode(),
        "allow_null_value": field.nullable,
        "description": field.description,
        "description_kind": "MARKDOWN",
    }


def _function(function: Any) -> Any:
    return message("Function")(
        parameters=list(map(_parameter, function.parameters)),
        variadic_parameter=function.variadic and _parameter(function.variadic),
        returns={"type": function.returns.node.type.encode()},
        summary=function.summary,
        description=function.doc,
        description_kind="MARKDOWN",
        deprecation_message=function.deprecated,
    )


def provider_schema(exchange: Exchange) -> None:
    catalog, response = exchange.catalog, exchange.response
    response.provider.block.SetInParent()  # Core crashes without it, even beside an error.
    response.server_capabilities.CopyFrom(message("ServerCapabilities")(**_CAPABILITIES))
    for definition in catalog.everything():
        if definition.kind == "function":
            response.functions[definition.name].CopyFrom(_function(definition))
            continue
        if definition.kind == "action":
            target = response.action_schemas[definition.name].schema
        elif definition.kind in _SCHEMA_MAPS:
            target = getattr(response, _SCHEMA_MAPS[definition.kind])[definition.name]
        else:
            target = getattr(response, definition.kind)
        target.CopyFrom(_schema(definition, catalog.protocol))


def identity_schemas(exchange: Exchange) -> None:
    from provisor.engine.resources.importing import is_optional_for_import

    catalog, response = exchange.catalog, exchange.response
    for resource in (catalog.get(kind, name) for kind, name in catalog.contents() if kind == "resource"):
        for field in resource.identity:
            schema = response.identity_schemas[resource.name]
            schema.version = resource.identity_version
            schema.identity_attributes.add(
                name=field.name,
                type=field.node.type.encode(),
                required_for_import=not is_optional_for_import(field),
                optional_for_import=is_optional_for_import(field),
                description=field.description,
            )


def functions(exchange: Exchange) -> None:
    catalog, response = exchange.catalog, exchange.response
    for kind, name in catalog.contents():
        if kind == "function":
            response.functions[name].CopyFrom(_function(catalog.function(name)))


def metadata(exchange: Exchange) -> None:
    catalog, response = exchange.catalog, exchange.response
    response.server_capabilities.CopyFrom(message("ServerCapabilities")(**_CAPABILITIES))
    for kind, name in catalog.contents():
        getattr(response, kind.replace(" ", "_") + "s").add(name=name)
