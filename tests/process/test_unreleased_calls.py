"""Deferral and GetMetadata, which no released CLI uses. Fields are given by number, as the protocol fixes them."""

import subprocess
import sys
from pathlib import Path

import msgpack
import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

import provisor.protocol

UNKNOWN = msgpack.ExtType(0, b"\0")
ALLOWED = b"\x08\x01"
PROVIDER_CONFIG_UNKNOWN, ABSENT_PREREQUISITE = b"\x08\x02", b"\x08\x03"


def encode(fields):
    return b"".join(bytes([number << 3 | 2, len(data)]) + data for number, data in fields.items())


def decode(message):
    return {field.field_number: field.data for field in UnknownFieldSet(Empty.FromString(message))}


def value(**attributes):
    return encode({1: msgpack.packb(attributes)})


@pytest.mark.parametrize("offered", ["5", "6"])
def test_an_unknown_provider_configuration_defers_everything(launch, offered):
    provider, thing = launch(PLUGIN_PROTOCOL_VERSIONS=offered), value(name="a")
    assert provider.raw("ConfigureProvider", encode({2: value(url=UNKNOWN), 3: ALLOWED})) == b""
    for rpc, request, deferred in [
        ("ReadResource", {2: thing, 5: ALLOWED}, 4),
        ("PlanResourceChange", {3: thing, 4: thing, 7: ALLOWED}, 6),
        ("ImportResourceState", {2: b"a", 3: ALLOWED}, 3),
        ("ReadDataSource", {2: thing, 4: ALLOWED}, 3),
        ("OpenEphemeralResource", {2: thing, 3: ALLOWED}, 5),
        ("PlanAction", {2: thing, 3: ALLOWED}, 2),
    ]:
        assert decode(provider.raw(rpc, encode({1: b"sample_thing", **request})))[deferred] == PROVIDER_CONFIG_UNKNOWN
        refused = {number: data for number, data in request.items() if data != ALLOWED}
        assert deferred not in decode(provider.raw(rpc, encode({1: b"sample_thing", **refused})))


def test_a_handler_may_defer_only_where_core_allows_it(launch):
    provider, request = launch(), {1: b"sample_thing", 4: value(name="later")}
    allowed = decode(provider.raw("PlanResourceChange", encode(request | {7: ALLOWED})))
    assert allowed[6] == ABSENT_PREREQUISITE and allowed[1] == value(name="later") and 4 not in allowed
    refused = decode(provider.raw("PlanResourceChange", encode(request)))
    assert 6 not in refused and b"the cluster does not exist yet" in refused[4]


def test_metadata_names_every_component(launch):
    metadata = decode(launch().raw("GetMetadata"))
    assert {metadata[number] for number in (3, 4, 6, 7, 9)} == {encode({1: b"sample_thing"})}
    assert metadata[5] == encode({1: b"echo"})


def test_the_descriptor_is_up_to_date(tmp_path):
    folder = Path(provisor.protocol.__file__).parent
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"-o{tmp_path / 'fresh'}", "tfplugin.proto"]
    subprocess.run(protoc, cwd=folder, check=True)
    assert (tmp_path / "fresh").read_bytes() == (folder / "tfplugin.desc").read_bytes()
