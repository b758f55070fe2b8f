from collections.abc import Iterator
from datetime import datetime
from typing import Any, LiteralString, Self

import provisor as pv
from postgres_provider.provider import Connection, Postgres, hashed
from postgres_provider.sql import Name, PgName, statement

_FLAGS: dict[str, LiteralString] = {
    "login": "LOGIN",
    "superuser": "SUPERUSER",
    "create_database": "CREATEDB",
    "create_role": "CREATEROLE",
    "inherit": "INHERIT",
    "replication": "REPLICATION",
    "bypass_row_security": "BYPASSRLS",
}
_ROLES = """
SELECT rolname AS name, oid, rolcanlogin AS login, rolsuper AS superuser, rolcreatedb AS create_database,
       rolcreaterole AS create_role, rolinherit AS inherit, rolreplication AS replication,
       rolbypassrls AS bypass_row_security, rolconnlimit AS connection_limit,
       NULLIF(rolvaliduntil, 'infinity') AS valid_until,
       ARRAY(SELECT pg_get_userbyid(roleid)::text FROM pg_auth_members WHERE member = r.oid) AS member_of
FROM pg_roles r
"""


def _fields(row: Any) -> dict[str, Any]:
    return {**row._asdict(), "member_of": set(row.member_of)}


class Role(pv.Resource[Postgres], timeouts=True):
    """A user or a group."""

    name: PgName = pv.required("Changing it renames the role.", identity=True)
    password: str | None = pv.write_only(
        "Sent when the role is created, and whenever `password_version` changes.",
        trigger="password_version",
        validators=[pv.length(1)],
    )
    password_version: int | None = pv.optional("Change it to send `password` again.", read_back=False)
    login: bool = pv.optional("Whether it can log in.", default=False)
    superuser: bool = pv.optional(default=False)
    create_database: bool = pv.optional(default=False)
    create_role: bool = pv.optional(default=False)
    inherit: bool = pv.optional("Whether it has the privileges of its groups.", default=True)
    replication: bool = pv.optional(default=False)
    bypass_row_security: bool = pv.optional(default=False)
    connection_limit: int = pv.optional("-1 is no limit.", default=-1, validators=[pv.at_least(-1)])
    valid_until: datetime | None = pv.optional("When the password expires.")
    member_of: set[PgName] = pv.optional("All of its groups.", default=set())
    oid: int = pv.computed()

    def create(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx) as db, db.transaction():
            db.execute(statement("CREATE ROLE {}", Name(self.name)))
            self.alter(db, ctx, Role(name=self.name))
            [(self.oid,)] = db.execute("SELECT oid FROM pg_roles WHERE rolname = %s", [self.name])

    def read(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx) as db:
            row = db.execute(_ROLES + "WHERE rolname = %s", [self.name]).fetchone()
        if row is None:
            raise pv.Gone
        pv.assign(self, _fields(row))

    def update(self, ctx: pv.Context, old: Self) -> None:
        with self.provider.connect(ctx) as db, db.transaction():
            if ctx.changed("name"):
                db.execute(statement("ALTER ROLE {} RENAME TO {}", Name(old.name), Name(self.name)))
            self.alter(db, ctx, old)

    def delete(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx) as db:
            db.execute(statement("DROP ROLE IF EXISTS {}", Name(self.name)))

    def alter(self, db: Connection, ctx: pv.Context, old: "Role") -> None:
        """Sends only what differs: a role that is no superuser may not even mention some options."""
        options = [
            statement(keyword if getattr(self, flag) else "NO" + keyword)
            for flag, keyword in _FLAGS.items()
            if getattr(self, flag) != getattr(old, flag)
        ]
        if self.connection_limit != old.connection_limit:
            options.append(statement("CONNECTION LIMIT {}", self.connection_limit))
        if self.valid_until != old.valid_until:
            options.append(statement("VALID UNTIL {}", str(self.valid_until or "infinity")))
        if self.password is not None and ctx.changed("password"):
            options.append(statement("PASSWORD {}", hashed(db, self.name, self.password)))
        role = Name(self.name)
        for option in options:
            db.execute(statement("ALTER ROLE {} {}", role, option))
        current = set(db.execute(_ROLES + "WHERE rolname = %s", [self.name]).fetchall()[0].member_of)
        for group in current - self.member_of:
            db.execute(statement("REVOKE {} FROM {}", Name(group), role))
        for group in self.member_of - current:
            db.execute(statement("GRANT {} TO {}", Name(group), role))


class Roles(pv.ListResource[Postgres, Role]):
    """Finds roles, apart from the server's own."""

    like: str = pv.optional("A pattern for the name, as in SQL's `LIKE`.", default="%")

    def search(self, ctx: pv.Context) -> Iterator[Role]:
        with self.provider.connect(ctx) as db:
            for row in db.execute(_ROLES + "WHERE rolname LIKE %s AND rolname !~ '^pg_' ORDER BY 1", [self.like]):
                yield Role(**_fields(row))


role_lookup = pv.data_source(Role)
