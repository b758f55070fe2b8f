"""A provider for PostgreSQL 14 and later."""

import provisor as pv

app = pv.Plugin("postgres_provider.provider:Postgres", ["postgres_provider.components"])
