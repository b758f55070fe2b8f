import json
import os
import re
import select
import shlex
import signal
import subprocess
import termios

import pytest

from provisor.tools.executables import find_cli

REGIONAL = """
class Acme(pv.Provider):
    region: str
    token: str = pv.optional(default="hunter2", sensitive=True)

class Thing(pv.Resource[Acme]):
    pause: bool = False
    region: str = pv.computed()
    pid: int = pv.computed()

    def create(self, ctx):
        logging.getLogger("acme").info("using %s", self.provider.token)
        print("printed in", self.provider.region)
        if self.pause:
            breakpoint()
        self.region, self.pid = self.provider.region, os.getpid()
"""
EAST = 'provider "acme" { region = "east" }\n'
ALIASES = """
provider "acme" {
  alias  = "west"
  region = "west"
}
resource "acme_thing" "a" {}
resource "acme_thing" "b" { provider = acme.west }
output "seen" { value = [acme_thing.a.region, acme_thing.b.region, acme_thing.a.pid] }
"""


@pytest.fixture(autouse=True)
def regional(sandbox):
    sandbox.define(REGIONAL)


def attach(sandbox, *options):
    """Starts `provisor debug`, and does as a shell would with the line that it prints."""
    server = sandbox.start("debug", *options, stderr=subprocess.PIPE)
    export, assignment = shlex.split(server.stdout.readline())
    assert export == "export"
    sandbox.env.update([assignment.split("=", 1)])
    return server


def stop(server, which=signal.SIGINT):
    server.send_signal(which)
    assert server.wait(timeout=30) == 0
    return server.communicate()


def test_aliases_keep_their_configurations_and_logs_reach_the_terminal(sandbox, run):
    sandbox.configure(EAST + ALIASES)
    server = attach(sandbox)
    run("apply", "-auto-approve")
    assert json.loads(run("output", "-json", "seen")) == ["east", "west", server.pid]
    printed, log = stop(server)
    assert "printed in" in printed
    assert "acme ApplyResourceChange acme_thing: using (sensitive)" in log
    assert "PlanResourceChange acme_thing: called" in log
    assert "hunter2" not in log and "Traceback" not in log


def test_a_source_without_a_host_works_with_the_plain_cli(sandbox, cli):
    sandbox.configure(EAST + ALIASES)
    for name in ("pyproject.toml", "main.tf"):
        sandbox.write(name, sandbox.read(name).replace("provisor.invalid/", ""))
    server = attach(sandbox, "--log-level", "warning")
    assert b"2 to add" in subprocess.check_output([cli.path, "plan"], cwd=sandbox.root, env=sandbox.env)
    assert "called" not in stop(server, signal.SIGTERM)[1]


def apply_until_paused(sandbox):
    sandbox.configure(EAST + 'resource "acme_thing" "a" { pause = true }')
    return sandbox.start("run", "--cli", find_cli("tofu@1.11.5").path, "apply", "-auto-approve")


def test_a_breakpoint_takes_commands(sandbox):
    server = attach(sandbox)
    apply = apply_until_paused(sandbox)
    assert any(line.startswith("-> ") for line in server.stdout)
    server.stdin.write("self.provider.region = 'edited'\ncontinue\n")
    server.stdin.flush()
    assert "1 added" in apply.communicate(timeout=60)[0]
    assert '"region":"edited"' in sandbox.read("terraform.tfstate").replace(" ", "")
    stop(server)


def read_until(screen, pattern):
    text = ""
    while not (found := re.search(pattern, text)):
        assert select.select([screen], [], [], 60)[0], text
        text += os.read(screen, 4096).decode()
    return found


def test_ctrl_c_at_a_breakpoint_leaves_the_terminal_as_it_was(sandbox, request):
    screen, terminal = os.openpty()
    request.addfinalizer(lambda: (os.close(screen), os.close(terminal)))
    before = termios.tcgetattr(terminal)
    server = sandbox.start("debug", stdin=terminal, stdout=terminal)
    sandbox.env["TF_REATTACH_PROVIDERS"] = read_until(screen, "PROVIDERS='(.*)'")[1]
    apply = apply_until_paused(sandbox)
    read_until(screen, r"\(Pdb\)")
    stop(server)
    assert termios.tcgetattr(terminal) == before
    apply.communicate(timeout=60)
    assert apply.returncode == 1


def test_protocol_5_serves_an_old_terraform(sandbox):
    sandbox.configure(EAST + ALIASES)
    server = attach(sandbox, "--protocol", "5")
    assert json.loads(sandbox.env["TF_REATTACH_PROVIDERS"])["provisor.invalid/test/acme"]["ProtocolVersion"] == 5
    old = find_cli("terraform@0.13.7").path
    assert b"2 to add" in subprocess.check_output([old, "plan"], cwd=sandbox.root, env=sandbox.env)
    stop(server)


def test_it_does_not_serve_what_cannot_work(sandbox):
    sandbox.define("class Thing(pv.Resource[Acme]):\n    pass", protocol=6)
    assert "needs a create method" in sandbox.provisor("debug", code=1)
    assert "cannot serve 5" in sandbox.provisor("debug", "--protocol", "5", code=1)
