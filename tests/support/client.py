"""Launches a provider the way core does, and talks to it with grpcio or over a raw socket."""

import base64
import datetime
import os
import socket
import ssl
import subprocess
import sys

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from provisor.protocol.rpcs import messages_of, method_path

COOKIE = {"TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"}


def certificate(path):
    """Writes a key and a certificate like core's to `path`, and gives the certificate."""
    key, now = ec.generate_private_key(ec.SECP521R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost,O=HashiCorp")
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
    signed = builder.add_extension(x509.BasicConstraints(True, None), True).sign(key, hashes.SHA512())
    pem, encoding = signed.public_bytes(serialization.Encoding.PEM), serialization.Encoding.PEM
    path.write_bytes(key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()) + pem)
    return pem.decode()


def command(entry_point, *options):
    module, _, name = entry_point.partition(":")
    return [
        sys.executable,
        *options,
        "-c",
        f"import sys; sys.path[:0] = {sys.path!r}; import {module}; {module}.{name}()",
    ]


class Launched:
    def __init__(self, entry_point, cwd, *options, **variables):
        environment = {**os.environ, **COOKIE, "PLUGIN_PROTOCOL_VERSIONS": "5,6", **variables}
        self.log = cwd / f"stderr-{os.urandom(4).hex()}"
        with self.log.open("wb") as stderr:
            self.process = subprocess.Popen(
                command(entry_point, *options), cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=stderr
            )
        self.handshake = self.process.stdout.readline().decode().rstrip("\n").split("|")
        self.protocol, self.address = int(self.handshake[1]), self.handshake[3]
        limits = [("grpc.max_receive_message_length", -1), ("grpc.default_authority", "localhost")]
        self.channel = grpc.insecure_channel(f"unix:{self.address}", limits)

    def raw(self, name, payload=b""):
        path = name if name.startswith("/") else method_path(name, self.protocol)
        return self.channel.unary_unary(path)(payload, timeout=60)

    def call(self, rpc, **fields):
        request, response = messages_of(rpc)
        return response.FromString(self.raw(rpc, request(**fields).SerializeToString()))

    def connect(self):
        peer = socket.socket(socket.AF_UNIX)
        peer.settimeout(20)
        peer.connect(self.address)
        return peer

    def connect_tls(self, identity=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cadata=base64.b64decode(self.handshake[5] + "=="))
        context.set_alpn_protocols(["h2"])
        if identity is not None:
            context.load_cert_chain(identity)
        return context.wrap_socket(self.connect(), server_hostname="localhost")

    def close(self):
        self.channel.close()
        self.process.terminate()
        self.process.communicate(timeout=20)
