import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from provisor.tools import conda

AS_ROOT = os.geteuid() == 0


@pytest.fixture(scope="session")
def server():
    """A real PostgreSQL on loopback. It refuses to run as root, and `nobody` cannot read root's cache."""
    with pytest.MonkeyPatch.context() as patch:
        if AS_ROOT:
            patch.setenv("PROVISOR_CACHE", "/var/cache/provisor")
        programs = conda.environment("postgresql") / "bin"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text("admin-password")
        if AS_ROOT:
            shutil.chown(folder, "nobody")

        def run(program, *arguments):
            user = "nobody" if AS_ROOT else None
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=folder, user=user, check=True)

        run("initdb", "-U", "postgres", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
        options = f"-p {port} -h 127.0.0.1 -k '' -F -c log_statement=all"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        yield port, Path(folder, "log")
        run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(autouse=True)
def environment(server, monkeypatch):
    settings = {"PGHOST": "127.0.0.1", "PGPORT": str(server[0]), "PGUSER": "postgres", "PGPASSWORD": "admin-password"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def sql():
    def run(query, **login):
        with psycopg.connect(**{"dbname": "postgres", **login}, autocommit=True) as db:
            cursor = db.execute(query)
            return cursor.fetchall() if cursor.description else None

    return run
