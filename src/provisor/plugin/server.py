"""Accepts connections and gives each its own service, so that provider aliases stay apart."""

from __future__ import annotations

import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from provisor.plugin.channel import Channel
from provisor.plugin.listener import Listener
from provisor.plugin.workers import Workers

if TYPE_CHECKING:
    from provisor.plugin.grpc import Connection, Service

_POLL_SECONDS = 0.25
_GRACE_SECONDS = 2.0


class Server:
    """`shutdown` is called when core says that it is done, or is found to have gone."""

    def __init__(
        self,
        listener: Listener,
        context: ssl.SSLContext | None,
        new_service: Callable[[], Service],
        shutdown: Callable[[], None] = lambda: None,
    ) -> None:
        self.listener, self._context, self._new_service, self._shutdown = (
            listener,
            context,
            new_service,
            shutdown,
        )
        self._workers = Workers()
        self._connections: dict[socket.socket, Connection] = {}
        self._abandoning = threading.Lock()
        self._closed = False

    @property
    def has_core(self) -> bool:
        return any(connection.is_core for connection in list(self._connections.values()))

    def run(self) -> None:
        """Serves until `close`."""
        with self.listener.socket:
            while not self._closed:
                if peer := self.listener.accept(_POLL_SECONDS):
                    threading.Thread(target=self._serve, args=[peer], name="provisor-io", daemon=True).start()

    def _serve(self, peer: socket.socket) -> None:
        with peer:
            channel = Channel(peer, self._context)
            try:
                channel.handshake()
            except OSError:
                return
            service = self._new_service()
            from provisor.plugin.grpc import Connection

            connection = Connection(channel, service, self._workers, self._shutdown)
            self._connections[peer] = connection
            try:
                connection.serve()
            finally:
                self._abandon(peer)
        if connection.is_core:
            self._shutdown()

    def _abandon(self, peer: socket.socket) -> None:
        with self._abandoning:
            if connection := self._connections.pop(peer, None):
                connection.service.interrupt()
                for job in connection.service.abandoned():
                    self._workers.run(job, bool)

    def interrupt(self) -> None:
        for connection in list(self._connections.values()):
            connection.service.interrupt()

    def close(self) -> None:
        """Cancels running handlers and gives them a moment to clean up."""
        self._closed = True
        self.listener.remove()
        for peer in list(self._connections):
            self._abandon(peer)
            with suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)
        with self._abandoning:
            self._workers.finish(_GRACE_SECONDS)
