"""Resources of every shape that the benchmarks need."""

import itertools
import os
import random
from contextlib import contextmanager
from ipaddress import IPv6Network
from pathlib import Path

import provisor as pv

serial = map(str, itertools.count())


class Shapes(pv.Provider):
    pass


class Sync(pv.Resource[Shapes]):
    seconds: int | None = pv.optional()
    id: str = pv.computed(identity=True)

    def create(self, ctx):
        ctx.sleep(self.seconds or 0)
        self.id = next(serial)

    def read(self, ctx):
        self.id = str(self.id)

    def delete(self, ctx):
        pass


class Async(Sync):
    async def create(self, ctx):
        await ctx.aio.sleep(self.seconds or 0)
        self.id = next(serial)

    async def read(self, ctx):
        self.id = str(self.id)


class Everything(pv.ListResource[Shapes, Sync]):
    def search(self, ctx):
        return (Sync(id=str(number)) for number in itertools.count())


def echo(self, ctx):
    pv.assign(self, pv.as_dict(self))


Wide = type("Wide", (pv.Resource,), {"__annotations__": {f"f{n}": str for n in range(200)}, "create": echo})


class Rule(pv.Object):
    name: str
    cidr: IPv6Network
    port: int = pv.optional(default=443)
    id: str = pv.computed()


class KeyedRule(Rule):
    name: str = pv.required(key=True)


class Branch(pv.Object):
    name: str
    leaves: pv.Set[Rule]


class Trunk(pv.Object):
    name: str
    branches: pv.Set[Branch]


def reported(rules):
    """The rules as an API would give them: new objects, with ids, in canonical form."""
    return [type(rule)(name=rule.name, cidr=rule.cidr, port=rule.port, id=f"id-{rule.name}") for rule in rules]


class Nested(pv.Resource[Shapes]):
    keyed_list: list[KeyedRule] = pv.optional(default=[])
    keyed_set: pv.Set[KeyedRule] = pv.optional(default=[])
    unkeyed_set: pv.Set[Rule] = pv.optional(default=[])
    tree: pv.Set[Trunk] = pv.optional(default=[])

    def read(self, ctx, old=None):
        self.keyed_list = reported(self.keyed_list)
        self.keyed_set, self.unkeyed_set = reported(self.keyed_set)[::-1], reported(self.unkeyed_set)[::-1]
        self.tree = [
            Trunk(
                name=trunk.name, branches=[Branch(name=b.name, leaves=reported(b.leaves)[::-1]) for b in trunk.branches]
            )
            for trunk in self.tree[::-1]
        ]

    create = update = read

    def delete(self, ctx):
        pass


class Flaky(pv.Resource[Shapes], timeouts=True):
    """A file in objects/. At FAULT_RATE, a handler fails before or after its change, or leaves a wrong value."""

    size: int
    password: str = pv.write_only()
    id: str = pv.computed(identity=True)

    @contextmanager
    def faults(self):
        fault = random.random() < float(os.environ["FAULT_RATE"]) and random.choice(["before", "after", "wrong"])
        if fault == "before":
            raise RuntimeError(self.password)
        yield
        if fault == "after":
            raise SystemExit(self.password)
        if fault == "wrong":
            self.size = "large"

    def create(self, ctx):
        with self.faults():
            id = os.urandom(8).hex()
            Path("objects", id).write_text(str(self.size))
            self.id = ctx.private["id"] = id

    def read(self, ctx):
        if not Path("objects", self.id).exists():
            raise pv.Gone
        self.size = int(Path("objects", self.id).read_text())

    async def update(self, ctx, old):
        with self.faults():
            Path("objects", self.id).write_text(str(self.size))

    def delete(self, ctx):
        with self.faults():
            Path("objects", ctx.private["id"]).unlink(missing_ok=True)


app = pv.Plugin(Shapes, [Sync, Async, Everything, Wide, Nested, Flaky])
