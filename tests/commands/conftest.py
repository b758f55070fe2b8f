import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import pytest

from provisor.tools.executables import find_cli

PYPROJECT = """
[project]
name = "terraform-provider-acme"
version = "0.1.0"

[project.scripts]
terraform-provider-acme = "acme:app"

[tool.provisor]
source = "provisor.invalid/test/acme"
"""
PRELUDE = """\
import logging, os
from datetime import datetime
from typing import Annotated, Literal, TypedDict
import provisor as pv
"""
PROVIDER = "class Acme(pv.Provider):\n    pass\n"


class Sandbox:
    """A project's folder and a home of its own, in which `provisor` runs as a process."""

    def __init__(self, folder: Path):
        self.root, self.home, self.temporary = (folder / name for name in ("my project", "home", "tmp"))
        for path in (self.root, self.home, self.temporary):
            path.mkdir()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TF_", "XDG_", "PROVISOR_CLI"))}
        self.env = inherited | {"HOME": str(self.home), "TMPDIR": str(self.temporary), "CHECKPOINT_DISABLE": "1"}
        self.started = []

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(dedent(text), "utf-8")

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def define(self, code="", protocol=None):
        """Makes the provider `acme` from the components in `code`, which may have its own class Acme."""
        self.write("pyproject.toml", PYPROJECT)
        plugin = f"app = pv.Plugin('acme.parts:Acme', ['acme.parts'], protocol={protocol})"
        self.write("src/acme/__init__.py", f"import provisor as pv\n{plugin}\n")
        self.write("src/acme/parts.py", PRELUDE + PROVIDER * ("class Acme(" not in code) + dedent(code))

    def configure(self, hcl, version=">= 0", others=""):
        required = f'acme = {{ source = "provisor.invalid/test/acme", version = "{version}" }}\n{others}'
        self.write("main.tf", f"terraform {{\nrequired_providers {{\n{required}\n}}\n}}\n{dedent(hcl)}")

    def start(self, *arguments, cwd=".", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "provisor.tools", *map(str, arguments)],
            cwd=self.root / cwd,
            env=self.env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            encoding="utf-8",
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def provisor(self, *arguments, code=0, input="", **options):
        """What the command printed. It must exit with `code`, and without a traceback."""
        process = self.start(*arguments, **options)
        output, _ = process.communicate(input, timeout=120)
        assert process.returncode == code, output
        assert "Traceback" not in output, output
        return output


@pytest.fixture
def sandbox(tmp_path):
    made = Sandbox(tmp_path)
    yield made
    for process in made.started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
            process.communicate()


@pytest.fixture
def cli(provisor_cli):
    """Each CLI under test, found before the sandbox moves the user's cache."""
    return find_cli(provisor_cli)


@pytest.fixture
def run(sandbox, cli):
    """`provisor run` with each CLI."""
    sandbox.env |= {"PROVISOR_CLI": str(cli.path), "TF_CLI_ARGS": "-no-color"}
    return lambda *arguments, **options: sandbox.provisor("run", *arguments, **options)
