"""The life of a process that core launched: handshake, signals and exit."""

from __future__ import annotations

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from provisor.plugin.grpc import Service
    from provisor.plugin.output import Output

_POLL_SECONDS = 0.25
_COOKIE_NAME = "TF_PLUGIN_MAGIC_COOKIE"
_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
_BY_HAND = """This program is a Terraform and OpenTofu provider. It is not meant to be run by hand:
the CLI starts it when a configuration uses it. To develop it, see `provisor run` and `provisor debug`."""


def require_core() -> None:
    # Removed, so that a program which a handler starts does not take itself for a plugin.
    if os.environ.pop(_COOKIE_NAME, None) != _COOKIE:
        sys.exit(_BY_HAND)


def choose_protocol(ours: Sequence[int]) -> int:
    """The highest version in common. If there is none, core reports the mismatch."""
    offered = os.environ.get("PLUGIN_PROTOCOL_VERSIONS", "").replace(" ", "").split(",")
    return max((version for version in ours if str(version) in offered), default=max(ours))


def serve(protocol: int, output: Output, load: Callable[[], Callable[[], Service]]) -> NoReturn:
    """`load` runs while core connects, and gives what makes each connection's service."""
    from provisor.plugin.listener import Listener
    from provisor.plugin.server import Server

    # Ctrl-C reaches the whole process group. Core decides what to stop, and needs our answers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()
    listener = Listener()
    context, certificate = None, ""
    if client_pem := os.environ.get("PLUGIN_CLIENT_CERT"):
        from provisor.plugin.tls import server_context

        context, certificate = server_context(client_pem, listener.directory)
    leaving, loaded = threading.Lock(), threading.Event()

    def when_loaded() -> Service:
        loaded.wait()
        return new_service()

    def leave() -> NoReturn:
        with leaving:
            try:
                server.close()
                atexit._run_exitfuncs()
                output.close()
            finally:
                os._exit(0)  # Unloading the interpreter would only keep core waiting.

    def terminated(*_: object) -> None:
        """A CI job's SIGTERM reaches the group too, and core still wants the state so far."""
        threading.Thread(target=server.interrupt if server.has_core else leave).start()

    server = Server(listener, context, when_loaded, leave)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), terminated)
    output.handshake(f"1|{protocol}|{listener.network}|{listener.address}|grpc|{certificate}\n")
    threading.Thread(target=server.run, name="provisor-accept", daemon=True).start()
    # Only this thread imports until all is loaded: two that start on `importlib` at once can corrupt it.
    try:
        import provisor.plugin.grpc  # noqa: F401

        new_service = load()
    except Exception:
        from traceback import format_exc

        os.write(output.stderr, f"panic: {format_exc()}".encode())  # Terraform shows what follows this word.
        leave()
    loaded.set()
    while os.getppid() == parent:  # Waking also runs the handler of a signal that another thread got.
        time.sleep(_POLL_SECONDS)
    leave()
