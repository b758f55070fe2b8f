from typing import LiteralString, Self

import provisor as pv
from postgres_provider.provider import Postgres
from postgres_provider.sql import Name, PgName, statement

_DATABASE = """
SELECT oid, pg_get_userbyid(datdba) AS owner, pg_encoding_to_char(encoding) AS encoding,
       datconnlimit AS connection_limit
FROM pg_database WHERE datname = %s
"""


def _same_encoding(one: str, other: str) -> bool:
    return [*filter(str.isalnum, one.lower())] == [*filter(str.isalnum, other.lower())]


class Database(pv.Resource[Postgres], timeouts=True):
    """A database. Destroying it destroys its data."""

    name: PgName = pv.required("Changing it renames the database, and replaces schemas that name it.", identity=True)
    owner: PgName = pv.optional_computed("The provider's role if omitted.")
    encoding: str = pv.optional_computed("The template's if omitted.", replace=True, equal=_same_encoding)
    template: PgName | None = pv.optional("The database to copy.", replace=True, read_back=False)
    connection_limit: int = pv.optional("-1 is no limit.", default=-1, validators=[pv.at_least(-1)])
    oid: int = pv.computed()

    def create(self, ctx: pv.Context) -> None:
        create = statement("CREATE DATABASE {} CONNECTION LIMIT {}", Name(self.name), self.connection_limit)
        if pv.known(self, "owner"):
            create += statement(" OWNER {}", Name(self.owner))
        if pv.known(self, "encoding"):
            create += statement(" ENCODING {}", self.encoding)
        if self.template is not None:
            create += statement(" TEMPLATE {}", Name(self.template))
        with self.provider.connect(ctx) as db:
            db.execute(create)
            ctx.created()
        self.read(ctx)

    def read(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx) as db:
            row = db.execute(_DATABASE, [self.name]).fetchone()
        if row is None:
            raise pv.Gone
        pv.assign(self, row._asdict())

    def update(self, ctx: pv.Context, old: Self) -> None:
        changes: dict[str, tuple[LiteralString, object]] = {
            "owner": ("OWNER TO {}", Name(self.owner)),
            "connection_limit": ("CONNECTION LIMIT {}", self.connection_limit),
            "name": ("RENAME TO {}", Name(self.name)),
        }
        with self.provider.connect(ctx) as db:
            for field, change in changes.items():
                if ctx.changed(field):
                    db.execute(statement("ALTER DATABASE {} {}", Name(old.name), statement(*change)))
                    ctx.applied(field)

    def delete(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx) as db:
            db.execute(statement("DROP DATABASE IF EXISTS {}", Name(self.name)))


database_lookup = pv.data_source(Database)
