"""An author's provider. Each line marked `# wrong` must be an error to both type checkers, and no other."""

from collections.abc import Iterator
from datetime import datetime
from ipaddress import IPv4Network
from typing import Annotated, Any, Self

import provisor as pv


class Arn:
    @classmethod
    def parse(cls, text: str) -> Self:
        return cls()


class Client:
    def __init__(self, url: str, token: str) -> None: ...

    def create(self, name: str, zone: str | None, password: str | None) -> str:
        return name

    def get(self, id: str) -> "Server | None": ...


class Acme(pv.Provider):
    token: str = pv.required("API token.", env="ACME_TOKEN", sensitive=True)
    url: str = pv.optional("API endpoint.", default="https://api.acme.example")
    api: Client = pv.internal()

    def configure(self) -> None:
        self.api = Client(self.url, self.token)


class Rule(pv.Object):
    name: str = pv.required(key=True)
    cidr: IPv4Network
    port: int = pv.optional(default=443, validators=[pv.between(1, 65535)])
    id: str = pv.computed()


def pick_tier(plan: pv.FieldPlan[str]) -> None:
    plan.value = "small"
    plan.value = 5  # wrong


class Server(pv.Resource[Acme], version=1, timeouts=True):
    name: str = pv.required("Display name.")
    zone: str | None = pv.optional_computed("Chosen for you if omitted.", replace=True)
    expires: datetime | None = pv.optional()
    policy: pv.Json | None = pv.optional()
    password: str | None = pv.write_only(trigger="password_version")
    password_version: int | None = pv.optional(validators=[pv.requires("password")])
    rules: list[Rule] = pv.optional(default=[])
    id: str = pv.computed(identity=True)
    url: str = pv.computed(derived_from=["name"])
    etag: str = pv.computed(volatile=True)
    disk: pv.Set[Rule] = pv.block(max_items=4)
    size: int = pv.required(replace=lambda old, new: new < old)
    tier: str = pv.optional_computed(modifiers=[pick_tier])
    note: str | None = pv.optional(empty_is_null=False)
    region: str = pv.optional(default=lambda: "north")
    arn: Annotated[Arn, pv.StringType(parse=Arn.parse, format=str)]

    def create(self, ctx: pv.Context) -> None:
        self.id = self.provider.api.create(self.name, self.zone, self.password)

    def read(self, ctx: pv.Context) -> None:
        found = ctx.wait_until(lambda: self.provider.api.get(self.id))
        self.name, self.expires = found.name, found.expires

    def update(self, ctx: pv.Context, old: Self) -> None:
        if self.name != old.name or ctx.changed("name"):
            self.rules.append(Rule(name="a", cidr=IPv4Network("192.0.2.0/24")))

    async def delete(self, ctx: pv.Context) -> None:
        await ctx.aio.sleep(1)

    @pv.upgrade(from_version=0)
    @staticmethod
    def first(state: dict[str, Any]) -> dict[str, Any]:
        return state


class Servers(pv.ListResource[Acme, Server]):
    def search(self, ctx: pv.Context) -> Iterator[pv.Found]:
        yield pv.Found({"id": "1"})


@pv.function
def double(number: int) -> int:
    return number * 2


app = pv.Plugin(Acme, [Server, Servers, double, pv.data_source(Server)])


class Mistakes(pv.Resource[Acme], verison=1):  # wrong
    missing_none: str = pv.optional()  # wrong
    wrong_default: int = pv.optional(default="5")  # wrong
    required_default: str = pv.required(default="x")  # wrong
    computed_replace: str = pv.computed(replace=True)  # wrong
    volatile_argument: str = pv.required(volatile=True)  # wrong
    computed_block: list[Rule] = pv.block(computed=True)  # wrong
    stored_secret: str = pv.write_only(default="x")  # wrong


def misuse(server: Server) -> None:
    print(server.nmae)  # wrong
    server.idd = "1"  # wrong
    server.id = 1  # wrong
    server.zone.upper()  # wrong
    print(server.provider.tokne)  # wrong
    Rule(name="a")  # wrong
    Rule(name="a", cidr="192.0.2.0/24")  # wrong
    double("2")  # wrong
