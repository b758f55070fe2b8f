"""A provider for tests that talk to the process directly."""

import logging
import os
import subprocess
import sys

import provisor as pv


class Sample(pv.Provider):
    url: str | None = pv.optional()

    def configure(self):
        str(self.url)


class Thing(pv.Resource[Sample]):
    name: str = pv.required(identity=True)

    def create(self, ctx):
        if self.name == "daemon":
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(20)"])
            if os.fork() == 0:
                ctx.sleep(20)
                os._exit(0)
        if self.name == "chatty":
            logging.getLogger("sample").debug("hidden")
            logging.getLogger("sample").warning("x" * 70_000)
            print("printed")
            os.write(1, b"\xffraw\n" * 50_000)
        if self.name == "own handler":
            logging.basicConfig(force=True, format="mine: %(message)s")
            logging.warning("once")
        if self.name == "slow":
            open("waiting", "w").close()
            ctx.sleep(60)

    def modify_plan(self, ctx, old):
        if self.name == "later":
            raise pv.Defer("the cluster does not exist yet")


class Lookup(pv.DataSource[Sample], name="thing"):
    name: str

    def read(self, ctx): ...


class Lease(pv.Ephemeral[Sample], name="thing"):
    name: str

    def open(self, ctx): ...

    def close(self, ctx):
        open(f"closed-{self.name}", "w").close()


class Poke(pv.Action[Sample], name="thing"):
    name: str

    def invoke(self, ctx): ...


class Things(pv.ListResource[Sample, Thing]):
    def search(self, ctx):
        try:
            while True:
                yield Thing(name="x" * 1000)
        finally:
            open("closed", "w").close()


@pv.function
def echo(text: str) -> str:
    return text


app = pv.Plugin(Sample, [Thing, Lookup, Lease, Poke, Things, echo])
pinned = pv.Plugin(Sample, [Thing], protocol=5)
