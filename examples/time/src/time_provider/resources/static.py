from datetime import datetime
from typing import Self

import provisor as pv
from time_provider.dated import Dated
from time_provider.timestamps import Timestamp, imported, now, spell


class Static(Dated):
    """A timestamp that stays as it is. Import it by its value."""

    rfc3339: Timestamp | None = pv.optional_computed("The timestamp. If left out, the time of creation.")
    id: str = pv.computed("The same as `rfc3339`.")

    def modify_plan(self, ctx: pv.Context, old: Self | None) -> None:
        if old is None and pv.known(self, "rfc3339"):
            self.create(ctx)

    def create(self, ctx: pv.Context) -> None:
        self.keep(self.rfc3339 or now())

    def import_id(self, ctx: pv.Context, id: str) -> None:
        self.keep(imported(id))

    def keep(self, moment: datetime) -> None:
        self.rfc3339, self.id = moment, pv.text(self, "rfc3339") or spell(moment)
        self.show(moment)
