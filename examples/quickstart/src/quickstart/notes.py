import json
from datetime import UTC, datetime
from typing import Self

import provisor as pv
from quickstart.provider import Quickstart


class Note(pv.Resource[Quickstart]):
    """A note."""

    title: str = pv.required("Unique among notes.", validators=[pv.length(1, 200)])
    body: str = pv.optional("The text.", default="")
    tags: set[str] = pv.optional("Labels, in any order.", default=set())
    due: datetime | None = pv.optional("When it is due. The file holds UTC; any spelling of it is no change.")
    id: int = pv.computed("The row's number.", identity=True)
    revision: int = pv.computed("Counts the edits.", volatile=True)

    def create(self, ctx: pv.Context) -> None:
        sql = "INSERT INTO notes (title, body, tags, due) VALUES (?, ?, ?, ?) RETURNING id, revision"
        self.id, self.revision = self.provider.execute(sql, *self.columns())

    def read(self, ctx: pv.Context) -> None:
        row = self.provider.execute("SELECT title, body, tags, due, revision FROM notes WHERE id = ?", self.id)
        if row is None:
            raise pv.Gone
        self.title, self.body, tags, due, self.revision = row
        self.tags = set(json.loads(tags))
        self.due = datetime.fromisoformat(due) if due else None

    def update(self, ctx: pv.Context, old: Self) -> None:
        sql = """UPDATE notes SET title = ?, body = ?, tags = ?, due = ?, revision = revision + 1
                 WHERE id = ? RETURNING revision"""
        row = self.provider.execute(sql, *self.columns(), self.id)
        if row is None:
            raise pv.Gone
        (self.revision,) = row

    def delete(self, ctx: pv.Context) -> None:
        self.provider.execute("DELETE FROM notes WHERE id = ?", self.id)

    def columns(self) -> tuple[object, ...]:
        due = self.due.astimezone(UTC).isoformat() if self.due else None
        return self.title, self.body, json.dumps(sorted(self.tags)), due


note_lookup = pv.data_source(Note)
