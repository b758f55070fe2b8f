from typing import Self

import provisor as pv
from time_provider.durations import SECOND, nanoseconds
from time_provider.provider import Triggered
from time_provider.timestamps import Timestamp, now

_ONE_UNIT = pv.matches(r"[0-9]+(\.[0-9]+)?(ms|s|m|h)", "must be a number and ms, s, m or h, such as 30s")
_DURATION = [pv.all_of(_ONE_UNIT, nanoseconds)]


class Sleep(Triggered, validators=[pv.at_least_one_of("create_duration", "destroy_duration")]):
    """Holds up whatever depends on it. Import it as `CREATE_DURATION,DESTROY_DURATION`; one may be empty."""

    create_duration: str | None = pv.optional("How long creating it takes, such as `30s`.", validators=_DURATION)
    destroy_duration: str | None = pv.optional("How long destroying it takes, once applied.", validators=_DURATION)
    id: Timestamp = pv.computed("When it was created.")

    def create(self, ctx: pv.Context) -> None:
        _wait(ctx, self.create_duration)
        self.id = now()

    def update(self, ctx: pv.Context, old: Self) -> None:
        """New durations are saved without a wait."""

    def delete(self, ctx: pv.Context) -> None:
        _wait(ctx, self.destroy_duration)

    def import_id(self, ctx: pv.Context, id: str) -> None:
        create, comma, destroy = id.partition(",")
        if not comma or not (create or destroy):
            raise pv.Error("Invalid import id", f'Expected CREATE_DURATION,DESTROY_DURATION, got "{id}".')
        for duration in filter(None, (create, destroy)):
            try:
                nanoseconds(duration)
            except ValueError as error:
                raise pv.Error("Invalid import id", f'"{duration}" {error}.') from None
        self.id, self.create_duration, self.destroy_duration = now(), create or None, destroy or None


def _wait(ctx: pv.Context, duration: str | None) -> None:
    if duration:
        ctx.sleep(max(0, nanoseconds(duration) / SECOND))
