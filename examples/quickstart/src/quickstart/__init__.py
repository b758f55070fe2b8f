"""A small, real provider: notes in an SQLite file."""

import provisor as pv

app = pv.Plugin("quickstart.provider:Quickstart", ["quickstart.notes"])
