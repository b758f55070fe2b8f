"""The plugin process, seen from outside."""

import json
import os
import signal
import ssl
import stat
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import grpc
import msgpack
import ngh2
import pytest
from support.client import certificate, command
from support.sample import app

from provisor.plugin.listener import Listener
from provisor.plugin.server import Server
from provisor.protocol.rpcs import messages_of, method_path

SHUTDOWN = "/plugin.GRPCController/Shutdown"


def create_request(name):
    value = {"msgpack": msgpack.packb({"name": name})}
    return {"type_name": "sample_thing", "config": value, "planned_state": value}


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def shut_down(provider):
    with suppress(grpc.RpcError):
        provider.raw(SHUTDOWN)
    provider.process.communicate(timeout=10)  # Ends only when nobody holds stdout open.
    assert provider.process.returncode == 0


def test_run_by_hand_it_says_what_it_is():
    result = subprocess.run(command("support.sample:app"), capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "is a Terraform and OpenTofu provider" in result.stderr


@pytest.mark.parametrize(("plugin", "offered", "chosen"), [("app", "6,5", 6), ("app", "5", 5), ("pinned", "5,6", 5)])
def test_the_protocol_is_negotiated(launch, plugin, offered, chosen):
    provider = launch(f"support.sample:{plugin}", PLUGIN_PROTOCOL_VERSIONS=offered)
    assert provider.protocol == chosen
    assert "sample_thing" in provider.call("GetProviderSchema").resource_schemas


def test_only_cores_certificate_is_accepted(launch, tmp_path):
    pem = certificate(tmp_path / "core.pem")
    certificate(tmp_path / "other.pem")
    provider = launch(PLUGIN_CLIENT_CERT=pem)
    for identity in (None, tmp_path / "other.pem"):
        with (
            pytest.raises(ssl.SSLError, match=r"CERTIFICATE_REQUIRED|UNKNOWN_CA"),
            provider.connect_tls(identity) as peer,
        ):
            peer.recv(9)
    with pytest.raises(grpc.RpcError):
        provider.call("GetProviderSchema")
    with provider.connect_tls(tmp_path / "core.pem") as peer:
        assert peer.selected_alpn_protocol() == "h2"
        assert peer.recv(9)[3] == 4  # The SETTINGS frame.
    assert launch(PLUGIN_CLIENT_CERT=pem).handshake[5] != provider.handshake[5]


def test_the_socket_is_private_and_no_key_stays_on_disk(launch, tmp_path):
    (long := tmp_path / ("x" * 120)).mkdir()
    directory = Path(launch(PLUGIN_CLIENT_CERT=certificate(tmp_path / "core.pem"), TMPDIR=str(long)).address).parent
    assert stat.S_IMODE(directory.stat().st_mode) == 0o700
    assert os.listdir(directory) == ["socket"]


def test_loopback_tcp_serves_too():
    server = Server(Listener(tcp=True), None, app._services(6))
    threading.Thread(target=server.run).start()
    try:
        with grpc.insecure_channel(server.listener.address) as channel:
            assert b"sample_thing" in channel.unary_unary(method_path("GetMetadata", 6))(b"", timeout=20)
    finally:
        server.close()


@pytest.mark.parametrize("level", ["", "info"])
def test_shutdown_is_not_held_up_by_children(launch, level):
    provider = launch(TF_LOG=level)
    assert not provider.call("ApplyResourceChange", **create_request("daemon")).diagnostics
    shut_down(provider)
    assert not Path(provider.address).parent.exists()


def test_sigint_is_ignored_and_stop_ends_every_wait(launch, tmp_path):
    provider = launch()
    request, response = messages_of("ApplyResourceChange")
    apply = provider.channel.unary_unary(method_path("ApplyResourceChange", 6))
    running = apply.future(request(**create_request("slow")).SerializeToString())
    wait_for((tmp_path / "waiting").exists)
    provider.process.send_signal(signal.SIGINT)
    provider.call("StopProvider")
    assert response.FromString(running.result(20)).diagnostics[0].summary == "Thing.create was interrupted"
    assert not provider.call("ApplyResourceChange", **create_request("a")).diagnostics
    assert "interrupted" in provider.call("ApplyResourceChange", **create_request("slow")).diagnostics[0].summary


def test_it_exits_and_cleans_up_when_core_dies(workspace):
    terraform, sockets = workspace("support.sample:app", launch=True), Path(f"/tmp/provisor-test-{os.getpid()}")
    sockets.mkdir()
    terraform.env["PLUGIN_UNIX_SOCKET_DIR"] = str(sockets)
    terraform.write(
        'ephemeral "sample_thing" "it" { name = "lease" }\n'
        'provider "sample" {\nalias = "leased"\nurl = ephemeral.sample_thing.it.name\n}\n'
        'resource "sample_thing" "it" {\nprovider = sample.leased\nname = "slow"\n}'
    )
    core = terraform.start("apply", "-auto-approve")
    wait_for((terraform.folder / "waiting").exists)
    assert len(os.listdir(sockets)) == 2
    (terraform.folder / "closed-lease").unlink()  # From the plan.
    core.kill()
    core.communicate()
    wait_for(lambda: not os.listdir(sockets) and (terraform.folder / "closed-lease").exists())
    sockets.rmdir()


def test_logs_carry_their_level_and_their_call(launch):
    provider = launch(TF_LOG="error", TF_LOG_PROVIDER="Info")
    provider.call("ApplyResourceChange", **create_request("chatty"))
    shut_down(provider)
    lines = provider.log.read_bytes().splitlines()
    entries = list(map(json.loads, lines))
    assert max(map(len, lines)) < 1 << 16
    assert "".join(entry["@message"] for entry in entries if entry["@level"] == "warn") == "x" * 70_000
    assert not any(entry["@message"] == "hidden" for entry in entries)
    [printed] = [entry for entry in entries if entry["@message"] == "printed"]
    assert (printed["@level"], printed["tf_rpc"], printed["tf_resource_type"]) == (
        "info",
        "ApplyResourceChange",
        "sample_thing",
    )
    assert any(entry["@message"] == "\ufffdraw" for entry in entries)


def test_with_logging_off_nothing_is_written(launch):
    provider = launch(TF_LOG="")
    provider.call("ApplyResourceChange", **create_request("chatty"))
    shut_down(provider)
    assert provider.log.read_bytes() == b""


def test_messages_up_to_the_limit_pass_and_larger_ones_are_refused(launch):
    provider, argument = launch(), msgpack.packb("x" * (255 << 20))
    assert provider.call("CallFunction", type_name="echo", arguments=[{"msgpack": argument}]).result.msgpack == argument
    with pytest.raises(grpc.RpcError, match="the limit is 256 MiB"):
        provider.raw("CallFunction", bytes(257 << 20))
    assert provider.call("GetMetadata").resources


def test_a_stream_stops_when_core_stops_listening(launch, tmp_path):
    provider = launch()
    request = messages_of("ListResource")[0](type_name="sample_thing")
    stream = provider.channel.unary_stream(method_path("ListResource", 6))(request.SerializeToString())
    next(stream)
    stream.cancel()
    wait_for((tmp_path / "closed").exists)


def valid_conversation():
    client = ngh2.Connection(ngh2.Role.CLIENT)
    client.initiate_connection()
    payload = messages_of("ApplyResourceChange")[0](**create_request("a")).SerializeToString()
    path = method_path("ApplyResourceChange", 6).encode()
    stream = client.send_request(
        [(b":method", b"POST"), (b":scheme", b"http"), (b":authority", b"x"), (b":path", path)]
    )
    client.send_data(stream, len(payload).to_bytes(5) + payload, end_stream=True)
    return client.data_to_send()


def damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data))
        data[at : at + rng.choice([1, 1, 1, 0, 2])] = rng.randbytes(1)
    return bytes(data)


def test_malformed_frames_end_only_their_own_connection(launch):
    provider, rng, conversation = launch(TF_LOG="error"), Random(1), valid_conversation()
    for _ in range(400):
        with provider.connect() as peer, suppress(ConnectionError):
            peer.sendall(damaged(rng, conversation))
            peer.shutdown(1)
            while peer.recv(1 << 16):  # A hang would time out here.
                pass
    assert provider.call("GetMetadata").resources
    shut_down(provider)
    assert b"provisor-io" not in provider.log.read_bytes()  # No thread died of an exception.


@pytest.mark.parametrize(
    "rpc", ["ApplyResourceChange", "PlanResourceChange", "ValidateResourceConfig", "ReadDataSource"]
)
def test_malformed_requests_get_errors(launch, rpc):
    provider, rng, outcomes = launch(), Random(rpc), set()
    request, response = messages_of(rpc)
    fields = {name: value for name, value in create_request("a").items() if hasattr(request(), name)}
    for _ in range(200):
        try:
            answer = response.FromString(provider.raw(rpc, damaged(rng, request(**fields).SerializeToString())))
            outcomes.add("diagnostic" if answer.diagnostics else "accepted")
        except grpc.RpcError as error:
            outcomes.add(error.code().name)
    assert outcomes - {"accepted"} == {"diagnostic", "INVALID_ARGUMENT"}


def test_an_authors_own_log_handler_does_not_feed_itself(launch):
    provider = launch(TF_LOG="trace")
    assert not provider.call("ApplyResourceChange", **create_request("own handler")).diagnostics
    shut_down(provider)
    assert [json.loads(line)["@message"] for line in provider.log.read_bytes().splitlines()] == ["mine: once"]
