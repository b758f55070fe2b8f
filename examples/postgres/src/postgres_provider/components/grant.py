from contextlib import suppress
from typing import Literal, LiteralString, NamedTuple, Self

from psycopg import errors

import provisor as pv
from postgres_provider.provider import Connection, Postgres
from postgres_provider.sql import Name, PgName, statement


class _Target(NamedTuple):
    phrase: LiteralString
    privileges: tuple[LiteralString, ...]
    access_lists: LiteralString


_RELATIONS = "SELECT relacl FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %(name)s AND "
_TARGETS = {
    "database": _Target(
        "DATABASE {}",
        ("CONNECT", "CREATE", "TEMPORARY"),
        "SELECT datacl FROM pg_database WHERE datname = %(name)s",
    ),
    "schema": _Target("SCHEMA {}", ("USAGE", "CREATE"), "SELECT nspacl FROM pg_namespace WHERE nspname = %(name)s"),
    "tables": _Target(
        "ALL TABLES IN SCHEMA {}",
        ("SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "MAINTAIN"),
        _RELATIONS + "relkind IN ('r', 'p', 'v', 'm', 'f')",
    ),
    "sequences": _Target("ALL SEQUENCES IN SCHEMA {}", ("USAGE", "SELECT", "UPDATE"), _RELATIONS + "relkind = 'S'"),
}
_HELD = """
SELECT ARRAY(SELECT privilege_type FROM aclexplode(acl)
             WHERE grantee = (SELECT oid FROM pg_roles WHERE rolname = %(role)s))
FROM ({}) AS objects (acl)
"""


class Grant(pv.Resource[Postgres], timeouts=True):
    """All of one role's privileges on a database, a schema, or every table or sequence in a schema."""

    database: PgName = pv.required(identity=True, replace=True)
    role: PgName = pv.required(identity=True, replace=True, validators=[pv.none_of("public")])
    on: Literal["database", "schema", "tables", "sequences"] = pv.required(identity=True, replace=True)
    schema: PgName | None = pv.optional("Needed unless `on` is `database`.", identity=True, replace=True)
    privileges: set[str] = pv.required("Such as `SELECT`.", ignore_case=True, validators=[pv.size(1)])

    def validate(self, ctx: pv.Context) -> None:
        allowed = _TARGETS[self.on].privileges
        if (self.schema is None) != (self.on == "database"):
            ctx.error("Invalid schema", 'Set schema unless on = "database".', field="on")
        if not self.wanted() <= set(allowed):
            ctx.error("Invalid privilege", f"On {self.on}, choose from {', '.join(allowed)}.", field="privileges")

    def create(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx, self.database) as db:
            if any(self.held(db)):
                raise pv.Error(f"{self.role} already has privileges there", "Import them, since destroy revokes them.")
            self.set_privileges(db, ctx, self.wanted())

    def read(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx, self.database) as db:
            held = self.held(db)
            # A schema with no tables yet has nothing to differ from.
            if not held and db.execute("SELECT FROM pg_namespace WHERE nspname = %s", [self.schema]).rowcount:
                return
        if not any(held):
            raise pv.Gone
        # What any object lacks and what any has too much of both show as drift.
        self.privileges = set.intersection(*held) | (set.union(*held) - self.wanted())

    def update(self, ctx: pv.Context, old: Self) -> None:
        with self.provider.connect(ctx, self.database) as db:
            self.set_privileges(db, ctx, self.wanted())

    def delete(self, ctx: pv.Context) -> None:
        with (
            self.provider.connect(ctx, self.database) as db,
            suppress(errors.UndefinedObject, errors.InvalidSchemaName),
        ):
            self.set_privileges(db, ctx, set())

    def wanted(self) -> set[str]:
        return {privilege.upper() for privilege in self.privileges}

    def held(self, db: Connection) -> list[set[str]]:
        query = statement(_HELD, statement(_TARGETS[self.on].access_lists))
        return [set(row[0]) for row in db.execute(query, {"name": self.schema or self.database, "role": self.role})]

    def set_privileges(self, db: Connection, ctx: pv.Context, wanted: set[str]) -> None:
        target = _TARGETS[self.on]
        where, role = statement(target.phrase, Name(self.schema or self.database)), Name(self.role)
        # Two changes to one access list at once fail with "tuple concurrently updated".
        with ctx.lock(("grants", self.database)), db.transaction():
            db.execute(statement("REVOKE ALL ON {} FROM {}", where, role))
            for privilege in target.privileges:
                if privilege in wanted:
                    db.execute(statement("GRANT {} ON {} TO {}", statement(privilege), where, role))
