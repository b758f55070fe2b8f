"""From the output of `terraform providers schema -json` to the model."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from provisor.tools.errors import ToolError
from provisor.tools.porting.comparing import function_text
from provisor.tools.porting.model import (
    FUNCTIONS,
    IDENTITIES,
    SECTIONS,
    Component,
    Field,
    Function,
    Identity,
    Kind,
    Nested,
    Provider,
)
from provisor.values.types import Type, type_from_json

T = TypeVar("T")

_HOW = "Run `terraform init`, then `terraform providers schema -json > schema.json`."
_JSON_TYPES = {dict: "an object", list: "an array", str: "a string", int: "a whole number", bool: "true or false"}
_IMPLIED_HOSTS = ("registry.terraform.io", "registry.opentofu.org")


class _Object:
    """A JSON object that knows where it is, so that an error can say so."""

    def __init__(self, value: Any, where: str) -> None:
        self.value, self.where = value, where
        if not isinstance(value, dict):
            raise self.invalid("is not an object")

    def invalid(self, problem: str) -> ToolError:
        return ToolError(f"The schema is damaged: {self.where} {problem}. {_HOW}")

    def get(self, key: str, default: T) -> T:
        found: T = default if self.value.get(key) is None else self.value[key]
        if type(found) is not type(default):
            raise self.invalid(f'has a "{key}" that is not {_JSON_TYPES[type(default)]}')
        return found

    def count(self, key: str) -> int:
        if self.get(key, 0) < 0:
            raise self.invalid(f'has a negative "{key}"')
        return self.get(key, 0)

    def child(self, key: str) -> _Object:
        return _Object(self.get(key, {}), self.where)

    def members(self, key: str) -> Iterator[tuple[str, _Object]]:
        for name, value in sorted(self.child(key).value.items()):
            yield name, _Object(value, f"{self.where}.{name}" if self.where else name)

    def type(self, key: str = "type") -> Type:
        try:
            return type_from_json(self.value.get(key))
        except ValueError:
            raise self.invalid(f'has no Terraform type as its "{key}"') from None

    @property
    def deprecated(self) -> str | bool:
        return self.get("deprecation_message", "") or self.get("deprecated", False)


def read_provider(document: bytes, wanted: str | None = None) -> Provider:
    """Raises ToolError for anything but a sound schema of one provider, or of several with one `wanted`."""
    if not document.strip():
        raise ToolError(f"The schema is empty. {_HOW}")
    try:
        parsed = json.loads(document)
    except UnicodeDecodeError as error:
        raise ToolError(f"The schema is not Unicode text ({error}). Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise ToolError(f"The schema is not JSON ({error}). {_HOW}") from None
    schemas = parsed.get("provider_schemas") if isinstance(parsed, dict) else None
    if not schemas or not isinstance(schemas, dict):
        raise ToolError(f"The file holds no provider's schema. Name one under required_providers. {_HOW}")
    if not str(parsed.get("format_version", "1.")).startswith(("0.", "1.")):
        raise ToolError(f"The schema has format_version {parsed['format_version']}, and only 0.x and 1.x are known.")
    address = _choose(list(schemas), wanted)
    try:
        return _provider(_source(address), _Object(schemas[address], address))
    except RecursionError:
        raise ToolError("The schema is nested too deeply.") from None


def _choose(addresses: list[str], wanted: str | None) -> str:
    found = [address for address in addresses if not wanted or f"/{address}".lower().endswith(f"/{wanted}".lower())]
    if len(found) == 1:
        return found[0]
    problem = "holds several providers" if found else f"holds no provider {wanted}"
    raise ToolError(f"The schema {problem}. Choose with --provider: {', '.join(found or addresses)}.")


def _source(address: str) -> str:
    parts = re.fullmatch(r"(?:([a-z0-9.:-]+)/)?(?:([a-z0-9-]+)/)?([a-z0-9]+(?:-[a-z0-9]+)*)", address.lower())
    if parts is None:
        raise ToolError(f"{address!r} is not a provider's address, such as registry.terraform.io/hashicorp/random.")
    if parts[1] is None:  # Terraform 0.12 gave the name alone.
        return f"hashicorp/{parts[3]}"
    return "/".join(part for part in parts.groups() if part and part not in _IMPLIED_HOSTS)


def _provider(source: str, schema: _Object) -> Provider:
    schema.where = source.rpartition("/")[2]
    identities = {name: _identity(identity) for name, identity in schema.members(IDENTITIES)}
    components = [
        _component(kind, name, component, identities.get(name) if kind == "resource" else None)
        for section, kind in SECTIONS.items()
        for name, component in schema.members(section)
    ]
    functions = [_function(name, function) for name, function in schema.members(FUNCTIONS)]
    known = {"provider", IDENTITIES, FUNCTIONS, *SECTIONS}
    unsupported = tuple(section for section, content in schema.value.items() if content and section not in known)
    configuration = _component("provider", "", schema.child("provider"), None)
    return Provider(source, configuration, tuple(components), tuple(functions), unsupported)


def _component(kind: str, name: str, schema: _Object, identity: Identity | None) -> Component:
    block = schema.child("block")
    description = block.get("description", "")
    return Component(kind, name, _fields(block), description, block.deprecated, schema.count("version"), identity)


def _fields(block: _Object) -> tuple[Field, ...]:
    attributes = [_attribute(name, attribute) for name, attribute in block.members("attributes")]
    return (*attributes, *(_block(name, nested) for name, nested in block.members("block_types")))


def _attribute(name: str, attribute: _Object) -> Field:
    shape: Type | Nested
    if "nested_type" in attribute.value:
        nested = attribute.child("nested_type")
        shape = Nested(_mode(nested, "single", "list", "set", "map"), _fields(nested))
    else:
        shape = attribute.type()
    return Field(
        name,
        _kind(attribute),
        shape,
        attribute.get("description", ""),
        attribute.deprecated,
        attribute.get("sensitive", False),
        attribute.get("write_only", False),
        _has_optional_keys(attribute.value.get("type")),
    )


def _kind(attribute: _Object) -> Kind:
    match [flag for flag in ("required", "optional", "computed") if attribute.get(flag, False)]:
        case ["required"]:
            return "required"
        case ["optional"]:
            return "optional"
        case ["computed"]:
            return "computed"
        case ["optional", "computed"]:
            return "optional_computed"
    raise attribute.invalid("must be required, optional, computed, or optional and computed")


def _has_optional_keys(type_: Any) -> bool:
    match type_:
        case ["object", dict(attributes), *optional]:
            return any(optional) or any(map(_has_optional_keys, attributes.values()))
        case list(parts):
            return any(map(_has_optional_keys, parts))
    return False


def _block(name: str, nested: _Object) -> Field:
    block, mode = nested.child("block"), _mode(nested, "single", "group", "list", "set", "map")
    shape = Nested(mode, _fields(block), nested.count("min_items"), nested.count("max_items"))
    if 0 < shape.max_items < shape.min_items:
        raise nested.invalid('has a "min_items" above its "max_items"')
    return Field(name, "block", shape, block.get("description", ""), block.deprecated)


def _mode(nested: _Object, *modes: str) -> str:
    mode = nested.get("nesting_mode", "")
    if mode not in modes:
        raise nested.invalid(f'has a "nesting_mode" that is none of {", ".join(modes)}')
    return mode


def _identity(identity: _Object) -> Identity:
    attributes = {
        name: Field(name, "required" if attribute.get("required_for_import", False) else "optional", attribute.type())
        for name, attribute in identity.members("attributes")
    }
    return Identity(identity.count("version"), attributes)


def _function(name: str, function: _Object) -> Function:
    variadic = function.child("variadic_parameter").value
    listed: list[Any] = function.get("parameters", [])
    parameters = [_Object(one, f"a parameter of {function.where}") for one in listed + [variadic] * bool(variadic)]
    return Function(
        name,
        tuple(map(_parameter, parameters)),
        bool(variadic),
        function.type("return_type"),
        function_text(function.get("summary", ""), function.get("description", "")),
        function.get("deprecation_message", ""),
    )


def _parameter(parameter: _Object) -> Field:
    kind: Kind = "optional" if parameter.get("is_nullable", False) else "required"
    return Field(parameter.get("name", ""), kind, parameter.type(), parameter.get("description", ""))
