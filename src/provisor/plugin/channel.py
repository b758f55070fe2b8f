"""A socket with or without TLS, which one thread reads while others write.

OpenSSL does not allow that on one connection, so TLS runs on memory buffers: waiting for bytes needs
no lock, and the caller holds one for `decrypt` and `send`.
"""

import socket
import ssl

_CHUNK = 1 << 18
_HANDSHAKE_SECONDS = 30


class Channel:
    def __init__(self, peer: socket.socket, context: ssl.SSLContext | None) -> None:
        self.socket = peer
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True) if context else None
        self._received = memoryview(bytearray(_CHUNK))

    def handshake(self) -> None:
        """Raises OSError unless the peer proves that it is core."""
        self.socket.settimeout(_HANDSHAKE_SECONDS)
        while self._tls is not None:
            try:
                self._tls.do_handshake()
                break
            except ssl.SSLWantReadError:
                pass
            finally:
                self.socket.sendall(self._outgoing.read())
            self._incoming.write(self.receive())
        self.socket.settimeout(None)

    def receive(self) -> memoryview:
        """Blocks for more bytes, which are good until the next call."""
        count = self.socket.recv_into(self._received)
        if not count:
            raise ConnectionResetError
        return self._received[:count]

    def decrypt(self, data: memoryview | bytes) -> bytes:
        if self._tls is None:
            return bytes(data)
        self._incoming.write(data)
        records = []
        try:
            while self._incoming.pending:
                record = self._tls.read(1 << 14)
                if not record:
                    raise ConnectionResetError
                records.append(record)
        except ssl.SSLWantReadError:
            pass
        return b"".join(records)

    def send(self, data: bytes) -> None:
        if self._tls is not None:
            self._tls.write(data)
            data = self._outgoing.read()
        self.socket.sendall(data)
