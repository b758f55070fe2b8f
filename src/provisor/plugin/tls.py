"""Mutual TLS with core: a fresh key for each process, and core's certificate as the only trusted one.

The certificate always has the same shape, so its DER is put together here and signed with
`cryptography`'s Ed25519. Importing `cryptography.x509` for it would slow every start.
"""

import os
import ssl
from binascii import b2a_base64

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_INTEGER, _BITS, _OCTETS, _OID, _UTF8, _UTC_TIME, _TIME = 2, 3, 4, 6, 12, 23, 24
_SEQUENCE, _SET, _DNS_NAME, _VERSION, _EXTENSIONS = 0x30, 0x31, 0x82, 0xA0, 0xA3


def _der(tag: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    length = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1)
    return bytes([tag] if len(body) < 128 else [tag, 0x80 + len(length)]) + length + body


_ED25519 = _der(_SEQUENCE, _der(_OID, b"\x2b\x65\x70"))
_COMMON_NAME, _ALTERNATIVE_NAME = _der(_OID, b"\x55\x04\x03"), _der(_OID, b"\x55\x1d\x11")


def _certificate(key: Ed25519PrivateKey) -> bytes:
    name = _der(_SEQUENCE, _der(_SET, _der(_SEQUENCE, _COMMON_NAME, _der(_UTF8, b"localhost"))))
    hosts = _der(_OCTETS, _der(_SEQUENCE, _der(_DNS_NAME, b"localhost")))
    signed = _der(
        _SEQUENCE,
        _der(_VERSION, _der(_INTEGER, b"\x02")),
        _der(_INTEGER, b"\x01" + os.urandom(15)),
        _ED25519,
        name,
        # The key dies with the process, so the dates need only hold on any clock.
        _der(_SEQUENCE, _der(_UTC_TIME, b"700101000000Z"), _der(_TIME, b"99991231235959Z")),
        name,
        _der(_SEQUENCE, _ED25519, _der(_BITS, b"\0", key.public_key().public_bytes_raw())),
        _der(_EXTENSIONS, _der(_SEQUENCE, _der(_SEQUENCE, _ALTERNATIVE_NAME, hosts))),
    )
    return _der(_SEQUENCE, signed, _ED25519, _der(_BITS, b"\0", key.sign(signed)))


def _pem(label: bytes, der: bytes) -> bytes:
    return b"-----BEGIN %s-----\n%s-----END %s-----\n" % (label, b2a_base64(der), label)


def server_context(client_pem: str, private_directory: str) -> tuple[ssl.SSLContext, str]:
    """The context, and our certificate as the handshake line carries it."""
    key = Ed25519PrivateKey.generate()
    certificate = _certificate(key)
    pkcs8 = _der(_SEQUENCE, _der(_INTEGER, b"\0"), _ED25519, _der(_OCTETS, _der(_OCTETS, key.private_bytes_raw())))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.verify_mode = ssl.CERT_REQUIRED
    context.num_tickets = 0
    context.load_verify_locations(cadata=client_pem)
    context.set_alpn_protocols(["h2"])
    path = os.path.join(private_directory, "key.pem")  # `ssl` loads a key only from a file.
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(_pem(b"PRIVATE KEY", pkcs8) + _pem(b"CERTIFICATE", certificate))
        context.load_cert_chain(path)
    finally:
        os.unlink(path)
    return context, b2a_base64(certificate, newline=False).decode().rstrip("=")
