import secrets
from datetime import timedelta

import provisor as pv
from postgres_provider.provider import Connection, Postgres, hashed
from postgres_provider.sql import Name, PgName, statement


class Login(pv.Ephemeral[Postgres]):
    """A login that acts as `role` and lasts for one run. If the run is killed, its password expires."""

    role: PgName = pv.required("Whose privileges it has, and who owns what it creates.")
    lease: timedelta = pv.optional(
        "How long the password lasts unless renewed.",
        default=timedelta(minutes=15),
        validators=[pv.at_least(timedelta(seconds=1))],
    )
    user: str = pv.computed()
    password: str = pv.computed(sensitive=True)

    def open(self, ctx: pv.Context) -> None:
        self.user, self.password = f"terraform_{secrets.token_hex(8)}", secrets.token_urlsafe(32)
        user, role = Name(self.user), Name(self.role)
        with self.provider.connect(ctx) as db, db.transaction():
            verifier = hashed(db, self.user, self.password)
            db.execute(statement("CREATE ROLE {} LOGIN PASSWORD {} IN ROLE {}", user, verifier, role))
            db.execute(statement("ALTER ROLE {} SET role = {}", user, self.role))
            self.extend(db, ctx)

    def renew(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx) as db:
            self.extend(db, ctx)

    def close(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx) as db:
            db.execute(statement("DROP ROLE IF EXISTS {}", Name(self.user)))

    def extend(self, db: Connection, ctx: pv.Context) -> None:
        [(expires,)] = db.execute("SELECT (now() + %s)::text", [self.lease])  # By the server's clock.
        db.execute(statement("ALTER ROLE {} VALID UNTIL {}", Name(self.user), expires))
        ctx.renew_in(self.lease / 2)
