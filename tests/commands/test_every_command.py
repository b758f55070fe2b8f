import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from provisor.tools.commands import provisor

COMMANDS = provisor.list_commands(click.Context(provisor))
SCRIPT = '[project.scripts]\nterraform-provider-acme = "acme:app"\n'
SOURCE = '[tool.provisor]\nsource = "test/acme"\n'


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Calls `provisor` in an empty folder. An exception that it lets out fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(provisor, arguments, catch_exceptions=False)


def test_the_overview_lists_the_commands(call):
    assert {"new", "run", "debug", "check", "docs"} <= set(COMMANDS)
    listed = call("--help").output.partition("Commands:\n")[2]
    assert [line.split()[0] for line in listed.splitlines() if line[2] != " "] == COMMANDS
    assert call("nothing").exit_code == 2


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_the_command_and_each_option(call, name):
    command = provisor.get_command(click.Context(provisor), name)
    assert len(command.help.split()) >= 5
    assert all(option.help for option in command.params if isinstance(option, click.Option))
    for flag in ("--help", "-h"):
        result = call(name, flag)
        assert result.exit_code == 0 and f"Usage: provisor {name}" in result.output


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("arguments", [[], ["--no-such-option"], ["no such thing"]], ids=str)
def test_a_wrong_call_gives_a_message(call, name, arguments, tmp_path):
    result = call(name, *arguments)
    assert result.exit_code in (1, 2) and "Error: " in result.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("missing", ["click", "jinja2"])
def test_without_the_dev_extra(missing, tmp_path):
    program = f"import sys; sys.modules[{missing!r}] = None; from provisor.tools.__main__ import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "new", "acme"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith(f"The provisor command needs {missing}.")


@pytest.mark.parametrize("command", ["run plan", "debug", "check", "docs", "build", "install", "mirror out"])
def test_the_project_may_be_elsewhere(call, tmp_path, command):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/pyproject.toml").write_text("[project")
    name, *arguments = command.split()
    assert "pyproject.toml is not valid TOML" in call(name, "--project", "elsewhere", *arguments).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[project", "is not valid TOML"),
        ('project = "acme"', "[project] must be a table"),
        ('[project]\nname = "library"', "No provider project"),
        (SCRIPT, "needs source ="),
        (f"{SCRIPT}[[tool.provisor]]", "[tool.provisor] must be a table"),
        (SCRIPT + SOURCE.replace("/acme", "/other"), "has no terraform-provider-other"),
        (SCRIPT.replace('"acme:app"', "7") + SOURCE, '"MODULE:VARIABLE", not 7'),
        (SCRIPT.replace("acme:app", "json : loads") + SOURCE, "json:loads is not a pv.Plugin"),
    ],
)
def test_a_wrong_pyproject_gives_its_cause(call, tmp_path, monkeypatch, text, cause):
    monkeypatch.syspath_prepend(tmp_path)  # So that the command's own change to the path is undone.
    (tmp_path / "pyproject.toml").write_text(text)
    result = call("check")
    assert result.exit_code == 1 and cause in result.stderr
