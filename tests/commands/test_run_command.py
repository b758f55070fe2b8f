import json
import os
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from provisor.tools.executables import find_cli, go_provider
from provisor.tools.launchers import host_platform

THING = """
class Thing(pv.Resource[Acme]):
    wait: bool = False
    id: str = pv.computed()
    launched: bool = pv.computed()

    def create(self, ctx):
        self.id, self.launched = "made", "PLUGIN_CLIENT_CERT" in os.environ
        ctx.created()
        if self.wait:
            open("waiting", "w").close()
            ctx.sleep(60)
"""
ONE = 'resource "acme_thing" "one" {}\noutput "thing" { value = acme_thing.one }\n'
RANDOM = 'random = { source = "provisor.invalid/test/random" }'
PET = 'resource "random_pet" "pet" {}\n'


@pytest.fixture(autouse=True)
def thing(sandbox):
    sandbox.define(THING)
    sandbox.configure(ONE)


def put_random_in(folder):
    folder.mkdir(parents=True)
    (folder / "terraform-provider-random").symlink_to(go_provider("random", "3.9.0"))


def mirror_random(mirror):
    put_random_in(mirror / "provisor.invalid/test/random/3.9.0" / host_platform())


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_cli_launches_the_provider_without_init_and_nothing_is_left(sandbox, run):
    sandbox.configure(ONE, version="~> 7.3")
    assert "1 to add" in run("plan", "-detailed-exitcode", code=2)
    assert "1 added" in run("apply", input="yes\n")
    sandbox.write("src/acme/__init__.py", sandbox.read("src/acme/__init__.py") + "print('noise')")
    output = run("output", "-json", "thing", stderr=subprocess.DEVNULL)
    assert json.loads(output) == {"id": "made", "launched": True, "wait": False}
    eventually(lambda: not any(sandbox.temporary.iterdir()))


def test_a_configuration_elsewhere(sandbox, run):
    sandbox.write("../elsewhere/main.tf", sandbox.read("main.tf"))
    assert "1 to add" in run("-chdir=../elsewhere", "plan")
    assert "1 to add" in run("--project", sandbox.root, "plan", cwd="../elsewhere")


def test_beside_a_mirrored_provider_and_a_module(sandbox, run):
    mirror, cache = sandbox.home / "mirror", sandbox.home / "cache"
    mirror_random(mirror)
    cache.mkdir()
    settings = f"""
        # provider_installation {{ direct {{}} }}
        plugin_cache_dir = "{cache}"
        provider_installation /* no registry */ {{
          filesystem_mirror {{ path = "{mirror}//." }}
        }}
    """
    sandbox.write("../home/.terraformrc", settings)
    before = sandbox.read("../home/.terraformrc")
    sandbox.configure(ONE, version="< 0.0.1")
    sandbox.write("child/main.tf", sandbox.read("main.tf"))
    sandbox.configure(f'{ONE}{PET}module "child" {{ source = "./child" }}', version="= 2.0.0-beta", others=RANDOM)

    run("init")
    output = run("apply", "-auto-approve")
    assert "3 added" in output and "CLI configuration:" not in output
    run("init", "-upgrade")  # Now the state needs the provider too.

    lock = sandbox.read(".terraform.lock.hcl")
    assert "test/random" in lock and "test/acme" not in lock
    assert (cache / "provisor.invalid/test/random").exists()
    assert sandbox.read("../home/.terraformrc") == before


def test_an_implied_mirror_serves_init_and_a_locked_release_is_ignored(sandbox, run):
    mirror_random(sandbox.home / ".terraform.d/plugins")
    sandbox.configure(ONE + PET, others=RANDOM)
    sandbox.write(".terraform.lock.hcl", 'provider "provisor.invalid/test/acme" {\n  version = "1.2.3"\n}\n')
    run("init")
    assert "2 added" in run("apply", "-auto-approve")
    assert "1.2.3" in sandbox.read(".terraform.lock.hcl")


@pytest.mark.parametrize("syntax", ["hcl", "json"])
def test_the_users_overrides_stay_but_not_for_this_provider(sandbox, run, syntax):
    put_random_in(sandbox.home / "built}")
    overrides = {"provisor.invalid/test/random": f"{sandbox.home}/built}}", "provisor.invalid/test/acme": "/nowhere"}
    pairs = "\n".join(f'"{address}" = "{folder}"' for address, folder in overrides.items())
    texts = {
        "hcl": f"provider_installation {{\ndev_overrides {{\n{pairs}\n}}\ndirect {{}}\n}}",
        "json": json.dumps({"provider_installation": [{"dev_overrides": overrides, "direct": [{}]}]}),
    }
    sandbox.write("settings", texts[syntax])
    sandbox.env["TF_CLI_CONFIG_FILE"] = "settings"
    sandbox.configure(ONE + PET, others=RANDOM)
    assert "2 to add" in run("plan")


@pytest.fixture
def registry():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.tokens.add(self.headers["Authorization"])
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.tokens = set()
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_hosts_and_saved_logins_still_apply(sandbox, run, cli, registry):
    services = f'services = {{ "providers.v1" = "http://127.0.0.1:{registry.server_port}/" }}'
    main, folder = (".terraformrc", ".terraform.d") if cli.name == "terraform" else ("opentofu/tofurc", "opentofu")
    sandbox.env["XDG_CONFIG_HOME"] = str(sandbox.home)
    sandbox.write(f"../home/{main}", f'host "provisor.invalid" {{ {services} }}')
    login = {"credentials": {"provisor.invalid": {"token": "a${b#c//d"}}}
    sandbox.write(f"../home/{folder}/credentials.tfrc.json", json.dumps(login))
    sandbox.write("main.tf", f"terraform {{\nrequired_providers {{\n{RANDOM}\n}}\n}}")
    run("providers", "lock", code=1)
    assert registry.tokens == {"Bearer a${b#c//d"}


@pytest.mark.parametrize(("send", "which"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_signal_arrives_once_and_state_is_saved(sandbox, run, send, which):
    sandbox.configure('resource "acme_thing" "one" { wait = true }')
    process = sandbox.start("run", "apply", "-auto-approve")
    eventually((sandbox.root / "waiting").exists)
    send(process.pid, which)
    output, _ = process.communicate(timeout=30)
    assert process.returncode == 1
    assert "was interrupted" in output and "Two interrupts" not in output and "Traceback" not in output
    (saved,) = json.loads(sandbox.read("terraform.tfstate"))["resources"][0]["instances"]
    assert (saved["status"], saved["attributes"]["id"]) == ("tainted", "made")


def test_an_older_terraform_inits_and_applies(sandbox):
    mirror_random(sandbox.home / ".terraform.d/plugins")
    sandbox.configure(ONE + PET, others=RANDOM)
    older = find_cli("terraform@1.5.7").path
    sandbox.provisor("run", "--cli", older, "init")
    assert "2 added" in sandbox.provisor("run", "--cli", older, "apply", "-auto-approve")


def test_wrong_calls_name_the_cause(sandbox):
    assert "Unknown CLI 'pulumi'" in sandbox.provisor("run", "--cli", "pulumi", "plan", code=1)
    sandbox.env["PROVISOR_CLI"] = str(find_cli("tofu@1.11.5").path)
    sandbox.env["TF_REATTACH_PROVIDERS"] = "[1"
    assert "TF_REATTACH_PROVIDERS is not a JSON object" in sandbox.provisor("run", "init", code=1)
    sandbox.write("../home/.terraform.d/credentials.tfrc.json", "{ oops")
    assert "credentials.tfrc.json is not valid JSON" in sandbox.provisor("run", "plan", code=1)
    sandbox.write("src/acme/__init__.py", "import missing_sdk")
    assert "No module named 'missing_sdk'" in sandbox.provisor("run", "plan", code=1)
