from contextlib import suppress
from datetime import datetime
from typing import Self

import provisor as pv
from time_provider.dated import Dated
from time_provider.timestamps import Timestamp, now, shifted

_OFFSETS = tuple(f"offset_{unit}" for unit in ("years", "months", "days", "hours", "minutes", "seconds"))


class Offset(Dated, validators=[pv.at_least_one_of(*_OFFSETS)]):
    """A timestamp at a distance from another. Import it as `BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES,SECONDS`."""

    base_rfc3339: Timestamp | None = pv.optional_computed("Where to count from. If left out, the time of creation.")
    offset_years: int | None = pv.optional("Years to add.")
    offset_months: int | None = pv.optional("Months to add.")
    offset_days: int | None = pv.optional("Days to add.")
    offset_hours: int | None = pv.optional("Hours to add.")
    offset_minutes: int | None = pv.optional("Minutes to add.")
    offset_seconds: int | None = pv.optional("Seconds to add.")
    rfc3339: Timestamp = pv.computed("The resulting timestamp, whose parts the other attributes are.", volatile=True)
    id: Timestamp = pv.computed("The base timestamp.", derived_from=["base_rfc3339"])

    def modify_plan(self, ctx: pv.Context, old: Self | None) -> None:
        if old is not None and ctx.changed("base_rfc3339", *_OFFSETS):
            with suppress(pv.UnknownError):
                self.create(ctx)

    def create(self, ctx: pv.Context) -> None:
        self.count_from(self.base_rfc3339 or now())

    def update(self, ctx: pv.Context, old: Self) -> None:
        self.create(ctx)

    def import_id(self, ctx: pv.Context, id: str) -> None:
        self.count_from(self.import_amounts(id, _OFFSETS))

    def count_from(self, base: datetime) -> None:
        moment = base
        for field in sorted(_OFFSETS):  # The order matters at the end of a month, and this is the Go provider's.
            moment = shifted(moment, field.removeprefix("offset_"), getattr(self, field) or 0)
        self.id = self.base_rfc3339 = base
        self.rfc3339 = moment
        self.show(moment)
