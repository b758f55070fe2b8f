from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Literal, TypeAlias

import psycopg
from psycopg.rows import namedtuple_row

import provisor as pv

Connection: TypeAlias = psycopg.Connection[Any]


class Postgres(pv.Provider):
    """Manages roles, databases, schemas and grants on one PostgreSQL server."""

    host: str = pv.optional("A host name, or a socket's folder.", default="localhost", env="PGHOST")
    port: int = pv.optional(default=5432, env="PGPORT", validators=[pv.between(1, 65535)])
    user: str = pv.optional("The role to connect as.", default="postgres", env="PGUSER")
    password: str | None = pv.optional("That role's password.", env="PGPASSWORD", sensitive=True)
    database: str = pv.optional("Where to connect for server-wide work.", default="postgres", env="PGDATABASE")
    sslmode: Literal["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] = pv.optional(
        "As in libpq.", default="prefer", env="PGSSLMODE"
    )
    connect_timeout: timedelta = pv.optional(default=timedelta(seconds=30))

    @contextmanager
    def connect(self, ctx: pv.Context, database: str | None = None) -> Iterator[Connection]:
        """A connection for one handler. None is kept: an idle one would block dropping its database."""
        if database is not None:
            with self.connect(ctx) as db:
                if not db.execute("SELECT FROM pg_database WHERE datname = %s", [database]).rowcount:
                    raise pv.Gone(f'The database "{database}" does not exist.')
        db = psycopg.connect(
            host=self.host,
            port=self.port,
            user=self.user,
            password=self.password,
            dbname=database or self.database,
            sslmode=self.sslmode,
            connect_timeout=int(self.connect_timeout.total_seconds()),
            client_encoding="utf8",
            autocommit=True,
            row_factory=namedtuple_row,
        )
        with db, ctx.on_cancel(db.cancel_safe):
            yield db


def hashed(db: Connection, role: str, password: str) -> str:
    """A SCRAM verifier, so that the password itself reaches neither the server nor its log."""
    return db.pgconn.encrypt_password(password.encode(), role.encode(), b"scram-sha-256").decode()
