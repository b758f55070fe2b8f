import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from provisor.testing import check_resource

MAIN = (Path(__file__).parent.parent / "main.tf").read_text()
NOTE = "quickstart_note.hello"


def edit(terraform, sql):
    with closing(sqlite3.connect(terraform.folder / "notes.db", isolation_level=None)) as database:
        return database.execute(sql).fetchall()


@pytest.mark.provisor(launch=True, cli=["terraform@1.15.5", "tofu@1.11.5", "terraform@1.5.7", "terraform@0.13.7"])
def test_lifecycle(terraform):
    created = terraform.apply(MAIN)
    assert created.outputs == {"note": "#1 Hello, due 2030-01-02T08:00:00Z"}
    assert created[NOTE]["due"] == "2030-01-02T09:00:00+01:00"

    updated = terraform.apply(MAIN.replace('"Hello"', '"Hi"'))
    assert updated.actions[NOTE] == "update"
    assert updated.unknown[NOTE] == {"revision"}
    assert updated[NOTE]["revision"] == 2

    edit(terraform, "UPDATE notes SET body = 'scribble'")
    assert terraform.apply().actions[NOTE] == "update"

    terraform.import_(NOTE)
    assert terraform.plan().empty

    terraform.destroy()
    assert edit(terraform, "SELECT * FROM notes") == []


def test_conforms(terraform, tmp_path, monkeypatch):
    monkeypatch.setenv("QUICKSTART_PATH", str(tmp_path / "notes.db"))
    examples = [{"title": "a"}, {"title": "b", "body": "text", "tags": ["x"], "due": "2030-01-02T03:04:05+02:00"}]
    check_resource(terraform, "quickstart_note", examples)
