"""The protocol's calls: their messages, their names in each version, and the function that answers each."""

from collections.abc import Callable
from typing import Any, NamedTuple

from provisor.engine.configuration.validate import runs_author_code
from provisor.protocol.messages import message


class Rpc(NamedTuple):
    request: str
    response: str
    function: str
    kind: str = ""
    blocks: Callable[[Any], Any] = lambda definition: True
    """Whether an author's code may run. If none can, the call is answered without a change of thread."""


def _validation(kind: str, request: str = "ValidateRequest") -> Rpc:
    return Rpc(request, "DiagnosticsResponse", "provider.validate_component", kind, _validation_blocks)


def _validation_blocks(definition: Any) -> bool:
    return runs_author_code(definition.struct)


def _resource(name: str, function: str, **more: Any) -> Rpc:
    return Rpc(f"{name}Request", f"{name}Response", f"resources.{function}", "resource", **more)


RPCS = {
    "GetMetadata": Rpc("Empty", "MetadataResponse", "schemas.metadata"),
    "GetProviderSchema": Rpc("Empty", "SchemaResponse", "schemas.provider_schema"),
    "GetResourceIdentitySchemas": Rpc("Empty", "IdentitySchemasResponse", "schemas.identity_schemas"),
    "GetFunctions": Rpc("Empty", "FunctionsResponse", "schemas.functions"),
    "ValidateProviderConfig": Rpc("ValidateProviderRequest", "ValidateProviderResponse", "provider.validate_provider"),
    "ConfigureProvider": Rpc("ConfigureRequest", "DiagnosticsResponse", "provider.configure_provider"),
    "StopProvider": Rpc("Empty", "Empty", "provider.stop"),
    "ValidateResourceConfig": _validation("resource", "ConfigRequest"),
    "ValidateDataResourceConfig": _validation("data source"),
    "ValidateEphemeralResourceConfig": _validation("ephemeral resource"),
    "ValidateListResourceConfig": _validation("list resource"),
    "ValidateActionConfig": _validation("action"),
    "UpgradeResourceState": Rpc(
        "UpgradeRequest",
        "UpgradeStateResponse",
        "resources.upgrade_state",
        "resource",
        lambda r: r.migrations,
    ),
    "UpgradeResourceIdentity": Rpc(
        "UpgradeRequest", "UpgradeIdentityResponse", "resources.upgrade_identity", "resource"
    ),
    "ReadResource": _resource("Read", "read", blocks=lambda resource: "read" in resource.handlers),
    "PlanResourceChange": _resource("Plan", "plan", blocks=lambda resource: resource.has_hooks),
    "ApplyResourceChange": _resource("Apply", "apply"),
    "ImportResourceState": _resource("Import", "import_state"),
    "MoveResourceState": _resource("Move", "move_state"),
    "GenerateResourceConfig": _resource("GenerateConfig", "generate_config"),
    "ReadDataSource": Rpc("ReadDataRequest", "ReadDataResponse", "others.read_data", "data source"),
    "OpenEphemeralResource": Rpc("ConfigRequest", "OpenResponse", "others.open_ephemeral", "ephemeral resource"),
    "RenewEphemeralResource": Rpc("LeaseRequest", "RenewResponse", "others.renew_ephemeral", "ephemeral resource"),
    "CloseEphemeralResource": Rpc(
        "LeaseRequest", "DiagnosticsResponse", "others.close_ephemeral", "ephemeral resource"
    ),
    "ListResource": Rpc("ListRequest", "ListEvent", "others.list_resource", "list resource"),
    "PlanAction": Rpc("ConfigRequest", "PlanActionResponse", "others.plan_action", "action"),
    "InvokeAction": Rpc("ConfigRequest", "ActionEvent", "others.invoke_action", "action"),
    "CallFunction": Rpc("CallRequest", "CallResponse", "others.call_function", "function", lambda f: not f.quick),
}
_NAMES_IN_5 = {
    "GetProviderSchema": "GetSchema",
    "ValidateProviderConfig": "PrepareProviderConfig",
    "ValidateResourceConfig": "ValidateResourceTypeConfig",
    "ValidateDataResourceConfig": "ValidateDataSourceConfig",
    "ConfigureProvider": "Configure",
    "StopProvider": "Stop",
}
SCHEMA_RPCS = tuple(name for name, rpc in RPCS.items() if rpc.function.startswith("schemas."))


def method_path(name: str, protocol: int) -> str:
    return f"/tfplugin{protocol}.Provider/{_NAMES_IN_5.get(name, name) if protocol == 5 else name}"


def messages_of(name: str) -> tuple[Any, Any]:
    return message(RPCS[name].request), message(RPCS[name].response)
