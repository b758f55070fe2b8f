"""What the resources that keep a timestamp have in common."""

import re
from collections.abc import Sequence
from datetime import datetime

import provisor as pv
from time_provider.provider import Triggered
from time_provider.timestamps import imported


class Dated(Triggered, abstract=True):
    year: int = pv.computed("The year.", volatile=True)
    month: int = pv.computed("The month, from 1.", volatile=True)
    day: int = pv.computed("The day of the month.", volatile=True)
    hour: int = pv.computed("The hour.", volatile=True)
    minute: int = pv.computed("The minute.", volatile=True)
    second: int = pv.computed("The second.", volatile=True)
    unix: int = pv.computed("Seconds since the start of 1970 in UTC.", volatile=True)

    def show(self, moment: datetime) -> None:
        self.year, self.month, self.day, self.hour, self.minute, self.second = moment.timetuple()[:6]
        self.unix = int(moment.timestamp())

    def import_amounts(self, id: str, fields: Sequence[str]) -> datetime:
        """Assigns `fields` from the numbers in an import id, and gives the timestamp before them."""
        base, *amounts = id.split(",")
        numbers = all(re.fullmatch(r"([+-]?\d+)?", amount, re.ASCII) for amount in amounts)
        if len(amounts) != len(fields) or not numbers or not any(amounts):
            form = ",".join(field.partition("_")[2].upper() for field in fields)
            raise pv.Error("Invalid import id", f'Expected BASE,{form} with at least one number, got "{id}".')
        for field, amount in zip(fields, amounts, strict=True):
            setattr(self, field, int(amount) if amount else None)
        return imported(base)
