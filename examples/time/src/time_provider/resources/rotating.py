from contextlib import suppress
from datetime import UTC, datetime
from typing import Self

import provisor as pv
from time_provider.dated import Dated
from time_provider.timestamps import Timestamp, imported, now, shifted

_PERIODS = tuple(f"rotation_{unit}" for unit in ("years", "months", "days", "hours", "minutes"))
_POSITIVE = [pv.at_least(1)]


class Rotating(Dated, validators=[pv.at_least_one_of(*_PERIODS, "rotation_rfc3339")]):
    """A timestamp that expires, and is then created again. The parts are those of the expiry.

    Periods do not add up. The first of these decides: `rotation_rfc3339`, years, months, minutes, hours, days.
    Import it as `BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES` or `BASE,EXPIRY`.
    """

    rfc3339: Timestamp | None = pv.optional_computed("The start. If left out, the time of creation.", replace=True)
    rotation_years: int | None = pv.optional("Years until it expires.", validators=_POSITIVE)
    rotation_months: int | None = pv.optional("Months until it expires.", validators=_POSITIVE)
    rotation_days: int | None = pv.optional("Days until it expires.", validators=_POSITIVE)
    rotation_hours: int | None = pv.optional("Hours until it expires.", validators=_POSITIVE)
    rotation_minutes: int | None = pv.optional("Minutes until it expires.", validators=_POSITIVE)
    rotation_rfc3339: Timestamp | None = pv.optional_computed("When it expires.", volatile=True)
    id: Timestamp = pv.computed("The start.")

    def modify_plan(self, ctx: pv.Context, old: Self | None) -> None:
        if old is not None and ctx.changed("rotation_rfc3339", *_PERIODS):
            with suppress(pv.UnknownError):
                self.schedule(self.rfc3339 or self.id, ctx.config.rotation_rfc3339)

    def create(self, ctx: pv.Context) -> None:
        self.schedule(self.rfc3339 or now(), self.rotation_rfc3339)

    def read(self, ctx: pv.Context) -> None:
        if self.rotation_rfc3339 is not None and self.rotation_rfc3339 < datetime.now(UTC):
            raise pv.Gone

    def update(self, ctx: pv.Context, old: Self) -> None:
        self.create(ctx)

    def delete(self, ctx: pv.Context) -> None:
        """It exists only in state."""

    def import_id(self, ctx: pv.Context, id: str) -> None:
        if id.count(",") == 1:
            self.schedule(*map(imported, id.split(",")))
        else:
            self.schedule(self.import_amounts(id, _PERIODS), None)

    def schedule(self, start: datetime, expiry: datetime | None) -> None:
        expiry = expiry or self.period_after(start)
        self.id = self.rfc3339 = start
        self.rotation_rfc3339 = expiry
        self.show(expiry)

    def period_after(self, start: datetime) -> datetime:
        for unit in ("years", "months", "minutes", "hours", "days"):
            if amount := getattr(self, f"rotation_{unit}"):
                return shifted(start, unit, amount)
        return start
