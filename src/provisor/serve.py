"""`pv.Plugin`: joins the process to the protocol."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Literal, NoReturn

if TYPE_CHECKING:
    from provisor.api.components import Provider
    from provisor.engine.components.catalog import Catalog
    from provisor.engine.running.log_watch import LogWatch
    from provisor.engine.running.session import Task
    from provisor.plugin.output import Output
    from provisor.protocol.service import Service

_INDEX = "index.tsv"


def start_task(awaitable: Awaitable[Any]) -> Task:
    from provisor.plugin import loop

    return loop.Task(awaitable)


class Plugin:
    """A provider and its components. Calling it serves them: make it the project's console script.

        app = pv.Plugin("acme.provider:Acme", ["acme.resources"])

    `components` holds classes, functions, modules and packages, or import strings for them. With import
    strings, a failure or a `print` at import is caught, and a process loads only what it needs.
    """

    def __init__(
        self,
        provider: type[Provider] | str,
        components: Sequence[object] = (),
        *,
        protocol: Literal[5, 6] | None = None,
    ) -> None:
        if protocol not in (None, 5, 6):
            raise ValueError("protocol must be 5 or 6")
        self.provider = provider
        self.components = [components] if isinstance(components, str) else list(components)
        self.protocols = (5, 6) if protocol is None else (protocol,)

    def catalog(self, protocol: int | None = None, index: Any = None) -> Catalog:
        """The components as tools see them. `catalog().everything()` raises every schema mistake."""
        from provisor.engine.components.catalog import Catalog

        return Catalog(self.provider, self.components, protocol or max(self.protocols), index)

    def __call__(self, prepared: str | None = None) -> NoReturn:
        """Serves the CLI that launched this process. `prepared` is a folder that `prepare` wrote."""
        from provisor.plugin import output, process

        process.require_core()
        gc.disable()  # Starting makes many objects and no garbage.
        streams = output.Output()
        protocol = process.choose_protocol(self.protocols)
        level = output.log_level()
        watch = None if level is None else watch_logs(streams, level)

        def load() -> Callable[[], Service]:
            new_service = self._services(protocol, watch, prepared)
            gc.freeze()
            gc.set_threshold(10_000)
            gc.enable()
            return new_service

        process.serve(protocol, streams, load)

    def _services(
        self, protocol: int, watch: LogWatch | None = None, prepared: str | None = None
    ) -> Callable[[], Service]:
        from provisor.engine.running.session import Session
        from provisor.protocol.service import Service

        def read(name: str) -> bytes:
            with open(os.path.join(prepared or "", name), "rb") as file:
                return file.read()

        index = stored = None
        if prepared is not None:
            index = dict(line.split("\t") for line in read(_INDEX).decode().splitlines())
            if os.path.isdir(os.path.join(prepared, str(protocol))):
                stored = lambda rpc: read(os.path.join(str(protocol), rpc))  # noqa: E731
        catalog = self.catalog(protocol, index)
        with suppress(BaseException):  # The first call tries again, and reports what goes wrong.
            _ = catalog.name  # On the main thread, as a module that sets a signal handler needs.
        return lambda: Service(catalog, Session(start_task, protocol == 6), watch, stored)

    def prepare(self, folder: str | os.PathLike[str]) -> list[int]:
        """Writes the encoded schemas, and where each component lives, so that no start has to find them.

        Gives the protocol versions that can express the schema. Raises SchemaError if the highest cannot.
        """
        from pathlib import Path

        from provisor.engine.running.session import Session
        from provisor.protocol.rpcs import SCHEMA_RPCS, method_path
        from provisor.protocol.service import Service
        from provisor.schema.build import SchemaError

        served: list[int] = []
        for protocol in sorted(self.protocols, reverse=True):
            catalog = self.catalog(protocol)
            try:
                catalog.everything()
            except SchemaError:
                if served:
                    continue
                raise
            served.insert(0, protocol)
            Path(folder, str(protocol)).mkdir(parents=True, exist_ok=True)
            for rpc in SCHEMA_RPCS:
                job: Any = Service(catalog, Session(start_task)).handle(method_path(rpc, protocol).encode(), b"")
                Path(folder, str(protocol), rpc).write_bytes(job(bool))
            index = "".join(f"{' '.join(key)}\t{module}\n" for key, module in sorted(catalog.modules.items()))
            Path(folder, _INDEX).write_bytes(index.encode())
        return served

    @contextmanager
    def attached(self, protocol: int | None = None, watch: LogWatch | None = None) -> Iterator[dict[str, Any]]:
        """Serves from this process, on threads. Gives the provider's entry for TF_REATTACH_PROVIDERS."""
        from provisor.plugin.listener import Listener
        from provisor.plugin.server import Server

        protocol = protocol or max(self.protocols)
        server = Server(Listener(), None, self._services(protocol, watch))
        threading.Thread(target=server.run, name="provisor-accept", daemon=True).start()
        address = {"Network": server.listener.network, "String": server.listener.address}
        try:
            yield {
                "Protocol": "grpc",
                "ProtocolVersion": protocol,
                "Pid": os.getpid(),
                "Test": True,
                "Addr": address,
            }
        finally:
            server.close()


def watch_logs(streams: Output, level: int) -> LogWatch:
    from provisor.engine.running.log_watch import LogWatch
    from provisor.plugin import logs

    watch = LogWatch()
    logs.install(streams, level, watch.mask, watch.describe)
    return watch
