"""Where the process listens: a Unix socket in a private directory, or loopback TCP on Windows."""

import os
import socket
from contextlib import suppress

_LONGEST_SOCKET_PATH = 100


def _private_directory() -> str:
    if os.name == "nt":
        from tempfile import mkdtemp

        return mkdtemp(prefix="provisor-")
    name = f"provisor-{os.urandom(8).hex()}"
    for parent in filter(None, map(os.environ.get, ("PLUGIN_UNIX_SOCKET_DIR", "TMPDIR"))):
        path = os.path.join(os.path.abspath(parent), name)
        if len(os.fsencode(path)) + len("/socket") <= _LONGEST_SOCKET_PATH and "|" not in path:
            with suppress(OSError):
                os.mkdir(path, 0o700)
                return path
    os.mkdir(f"/tmp/{name}", 0o700)
    return f"/tmp/{name}"


class Listener:
    def __init__(self, tcp: bool = os.name == "nt") -> None:
        self.directory = _private_directory()
        self.network = "tcp" if tcp else "unix"
        if tcp:
            self.socket = socket.create_server(("127.0.0.1", 0))
            self.address = f"127.0.0.1:{self.socket.getsockname()[1]}"
        else:
            self.address = os.path.join(self.directory, "socket")
            self.socket = socket.create_server(self.address, family=socket.AF_UNIX)

    def accept(self, timeout: float) -> socket.socket | None:
        self.socket.settimeout(timeout)
        try:
            peer, _ = self.socket.accept()
        except (TimeoutError, ConnectionError):
            return None
        peer.settimeout(None)
        if self.network == "tcp":
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return peer

    def remove(self) -> None:
        with suppress(OSError):
            if self.network == "unix":
                os.unlink(self.address)
            os.rmdir(self.directory)
