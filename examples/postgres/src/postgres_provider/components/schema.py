from typing import Self

import provisor as pv
from postgres_provider.provider import Postgres
from postgres_provider.sql import Name, PgName, statement

_OWNER = "SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = %s"


class Schema(pv.Resource[Postgres], timeouts=True):
    """A schema in a database."""

    database: PgName = pv.required(identity=True, replace=True)
    name: PgName = pv.required("Changing it renames the schema.", identity=True)
    owner: PgName = pv.optional_computed("The provider's role if omitted.")
    drop_contents: bool = pv.optional("Whether destroy may drop what the schema holds.", default=False, read_back=False)

    def create(self, ctx: pv.Context) -> None:
        owner = Name(self.owner) if pv.known(self, "owner") else statement("CURRENT_ROLE")
        with self.provider.connect(ctx, self.database) as db, db.transaction():
            db.execute(statement("CREATE SCHEMA {} AUTHORIZATION {}", Name(self.name), owner))
            [(self.owner,)] = db.execute(_OWNER, [self.name])

    def read(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx, self.database) as db:
            row = db.execute(_OWNER, [self.name]).fetchone()
        if row is None:
            raise pv.Gone
        (self.owner,) = row

    def update(self, ctx: pv.Context, old: Self) -> None:
        with self.provider.connect(ctx, self.database) as db, db.transaction():
            if ctx.changed("name"):
                db.execute(statement("ALTER SCHEMA {} RENAME TO {}", Name(old.name), Name(self.name)))
            if ctx.changed("owner"):
                db.execute(statement("ALTER SCHEMA {} OWNER TO {}", Name(self.name), Name(self.owner)))

    def delete(self, ctx: pv.Context) -> None:
        contents = statement("CASCADE" if self.drop_contents else "RESTRICT")
        with self.provider.connect(ctx, self.database) as db:
            db.execute(statement("DROP SCHEMA IF EXISTS {} {}", Name(self.name), contents))
