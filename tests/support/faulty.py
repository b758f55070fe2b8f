"""A provider over a folder of files, whose handlers fail as told and spill every secret they can."""

import json
import logging
import os
import subprocess
import warnings
from pathlib import Path

import provisor as pv

SECRET = "s3cr3t"
"""Every secret starts with this."""
log = logging.getLogger("faulty")


class Faulty(pv.Provider):
    token: str = pv.required(sensitive=True, env="FAULTY_TOKEN")

    def configure(self):
        Path("objects").mkdir(exist_ok=True)


class _Base(pv.Resource[Faulty], timeouts=True):
    name: str
    size: int
    password: str = pv.write_only()
    key: str = pv.required(sensitive=True)
    issued: str | None = pv.computed(sensitive=True)
    id: str = pv.computed(identity=True)

    def steps(self, ctx, handler):
        """Does the handler's work, and yields each time that it should wait."""
        told = Path("faults", self.name)
        fault = told.read_text().removeprefix(f"{handler} ") if told.exists() else None
        if fault == "before":
            raise RuntimeError(self.spill(handler))
        getattr(self, f"remote_{handler}")(ctx)
        text = self.spill(handler)
        if fault == "after":
            raise SystemExit(text)
        if fault == "wrong":
            self.size, self.key = text, f"{SECRET}-other"
        if fault in ("timeout", "interrupt"):
            Path(f"waiting-{self.name}").touch()
            yield 60

    def spill(self, handler):
        text = f"{self.provider.token} {self.password!r} {self.key} {self.issued} {self!r}"
        log.warning("%s logs %s", handler, text)
        print("printed", text)
        warnings.warn(text, stacklevel=1)
        os.write(2, f"raw {text}\n".encode())
        return text

    def remote_create(self, ctx):
        id = os.urandom(8).hex()
        Path("objects", id).write_text(json.dumps({"name": self.name, "size": self.size}))
        self.id, self.issued, ctx.private["id"] = id, f"{SECRET}-issued-{id}", id
        subprocess.run(["echo", "child", self.password], check=True)

    def remote_read(self, ctx):
        assert ctx.private["id"] == self.id
        if not Path("objects", self.id).exists():
            raise pv.Gone
        self.size = json.loads(Path("objects", self.id).read_text())["size"]

    def remote_update(self, ctx):
        Path("objects", self.id).write_text(json.dumps({"name": self.name, "size": self.size}))

    def remote_delete(self, ctx):
        assert ctx.private["id"] == self.id
        Path("objects", self.id).unlink(missing_ok=True)


def _blocking(handler):
    def run(self, ctx, old=None):
        for seconds in self.steps(ctx, handler):
            ctx.sleep(seconds)

    return run


def _asynchronous(handler):
    async def run(self, ctx, old=None):
        for seconds in self.steps(ctx, handler):
            await ctx.aio.sleep(seconds)

    return run


HANDLERS = ("create", "read", "update", "delete")


class Sync(_Base):
    create, read, update, delete = map(_blocking, HANDLERS)


class Async(_Base):
    create, read, update, delete = map(_asynchronous, HANDLERS)


app = pv.Plugin(Faulty, [Sync, Async])
