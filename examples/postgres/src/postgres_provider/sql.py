"""Statements. A user's text only ever enters one as a quoted identifier or as a value."""

from typing import Annotated, LiteralString

from psycopg import sql
from psycopg.sql import Identifier as Name

__all__ = ["Name", "PgName", "statement"]


def _fits(name: str) -> bool:
    """must be 1 to 63 bytes long and hold no NUL"""
    return 0 < len(name.encode()) <= 63 and "\0" not in name  # PostgreSQL would silently cut it.


PgName = Annotated[str, _fits]


def statement(template: LiteralString, *parts: object) -> sql.Composed:
    """Fills each `{}` with a `Name`, another statement, or a value, which psycopg quotes as a literal.

    PostgreSQL takes no bound parameters in DDL.
    """
    return sql.SQL(template).format(*parts)
