"""The provider that wrote format_1.json, served by release 0.1.0 under Terraform 1.15.5."""

import provisor as pv

REMOTE = {"failing": False, "deleted": [], "updates": []}


class Demo(pv.Provider):
    pass


class Nic(pv.Object):
    subnet: str
    ip: str | None = pv.optional_computed()
    id: str = pv.computed()


class Thing(pv.Resource[Demo]):
    name: str
    size: int = 1
    zones: list[str] | None = pv.optional(replace=True)
    seed: str | None = pv.optional(replace=True, read_back=False)
    nics: list[Nic] = pv.optional(default=[])
    id: str = pv.computed(identity=True)
    url: str | None = pv.computed(derived_from=["name"])

    def create(self, ctx):
        self.id = ctx.private["handle"] = self.name
        self.update(ctx, None)

    def read(self, ctx):
        self.name = self.name or self.id

    def update(self, ctx, old):
        REMOTE["updates"].append(self.name)
        if REMOTE["failing"]:
            if old is not None:
                ctx.applied("name")
            raise pv.Error("Refused")
        self.url = f"/{self.name}"
        for number, nic in enumerate(self.nics):
            if not pv.known(nic, "id"):
                nic.id, nic.ip = f"{self.name}-{number}", nic.ip or "leased"

    def delete(self, ctx):
        REMOTE["deleted"].append(ctx.private.get("handle"))


app = pv.Plugin(Demo, [Thing])
