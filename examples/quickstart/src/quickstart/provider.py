import sqlite3
from contextlib import closing
from typing import Any

import provisor as pv

SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL UNIQUE,
    body TEXT NOT NULL,
    tags TEXT NOT NULL,
    due TEXT,
    revision INTEGER NOT NULL DEFAULT 1
)
"""


class Quickstart(pv.Provider):
    """Keeps notes in an SQLite file."""

    path: str = pv.optional("The database file.", default="notes.db", env="QUICKSTART_PATH")

    def configure(self) -> None:
        self.execute(SCHEMA)

    def execute(self, sql: str, *values: object) -> Any:
        """The first row, or None. Handlers run in parallel, so each statement has its own connection."""
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
            return next(iter(database.execute(sql, values).fetchall()), None)
