import provisor as pv
from postgres_provider.provider import Postgres
from postgres_provider.sql import Name, PgName, statement


class Analyze(pv.Action[Postgres]):
    """Refreshes the planner's statistics for every table in a schema, as after a restore."""

    database: PgName
    schema: PgName = pv.optional(default="public")

    def invoke(self, ctx: pv.Context) -> None:
        with self.provider.connect(ctx, self.database) as db:
            tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = %s ORDER BY 1", [self.schema])
            for number, (table,) in enumerate(tables, 1):
                ctx.progress(f"Analyzing {table} ({number} of {tables.rowcount})")
                db.execute(statement("ANALYZE {}", Name(self.schema, table)))
