"""dns_mx_record_set, as far as planning goes."""

import provisor as pv

ABSOLUTE = pv.matches(r".*\.", "must end in a dot")


class Dns(pv.Provider):
    pass


class Mx(pv.Object):
    preference: int
    exchange: str = pv.required(validators=[ABSOLUTE], ignore_case=True)


class MxRecordSet(pv.Resource[Dns]):
    zone: str = pv.required(validators=[ABSOLUTE], replace=True)
    name: str | None = pv.optional(replace=True)
    ttl: int = pv.optional(default=3600, replace=True)
    mx: pv.Set[Mx] = pv.block(min_items=1)
    id: str = pv.computed()

    def create(self, ctx: pv.Context) -> None:
        self.id = f"{self.name}.{self.zone}" if self.name else self.zone


app = pv.Plugin(Dns, [MxRecordSet])
