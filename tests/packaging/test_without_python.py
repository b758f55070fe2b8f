"""Packages on both CLIs, in a root that has no Python."""

import json
import re
import sqlite3
import struct
import sys
from contextlib import closing

import pytest

from provisor.tools.launchers import host_platform
from provisor.tools.packaging.build import build
from provisor.tools.packaging.mirror import add_to_mirror
from provisor.tools.packaging.runtimes import local_interpreter

OTHER_PYTHON = "3.13" if sys.version_info[:2] != (3, 13) else "3.12"
XXH64_OF_HELLO = "26c7827d889f6da3"
NINE_HOURS_EAST = (
    b"TZif" + bytes(16) + struct.pack(">6l", 0, 0, 0, 0, 1, 4) + struct.pack(">lbb", 32400, 0, 0) + b"JST\0"
)
PROBE_CONFIG = """
terraform {
  required_providers {
    probe = { source = "acme/probe", version = "1.2.0-rc.1" }
  }
}
variable "urls" { type = list(string) }
resource "probe_report" "it" { urls = var.urls }
output "report" { value = probe_report.it }
"""


@pytest.fixture(scope="session")
def probe_release(probe, tmp_path_factory):
    return build(probe, tmp_path_factory.mktemp("dist"), [host_platform()], python=OTHER_PYTHON)


@pytest.fixture(scope="session")
def release_with_own_runtime(quickstart, tmp_path_factory):
    runtime = local_interpreter(OTHER_PYTHON).parents[1]
    return build(quickstart, tmp_path_factory.mktemp("dist"), runtimes=[runtime])


def set_traps(root):
    """Modules that end the process, wherever an ordinary Python would look."""
    for folder in ("/home/my work", "/traps", *(f"/home/.local/lib/python3.{n}/site-packages" for n in range(11, 16))):
        for module in ("sitecustomize", "usercustomize", "ssl", "json", "provisor", "quickstart", "probe", "xxhash"):
            root.write(f"{folder}/{module}.py", "import os; os._exit(9)")
    root.variables |= {"PYTHONPATH": "/traps", "PYTHONHOME": "/traps", "PYTHONOPTIMIZE": "2"}


def init_quickstart(root, project, release):
    add_to_mirror(release, project.source, root.path / "our mirror")
    root.install_from("filesystem_mirror", path="/our mirror")
    root.write("/home/my work/main.tf", (project.root / "main.tf").read_text())
    root.run("init")


def titles(root):
    with closing(sqlite3.connect(root.work / "notes.db")) as database:
        return [title for (title,) in database.execute("SELECT title FROM notes")]


def test_quickstart_from_a_filesystem_mirror(bare_root, quickstart, quickstart_release):
    set_traps(bare_root)
    init_quickstart(bare_root, quickstart, quickstart_release)
    installed = sorted((bare_root.work / ".terraform").rglob("*"))

    assert "#1 Hello" in bare_root.run("apply", "-auto-approve")
    assert titles(bare_root) == ["Hello"]
    bare_root.run("init", "-lockfile=readonly")
    assert "No changes" in bare_root.run("plan")
    bare_root.run("destroy", "-auto-approve")

    assert titles(bare_root) == []
    assert sorted((bare_root.work / ".terraform").rglob("*")) == installed


def test_compiled_dependency_from_a_network_mirror(bare_root, probe, probe_release, https_site):
    trusted, unknown = https_site(), https_site()
    folders = add_to_mirror(probe_release, probe.source, trusted.folder)
    (trusted.folder / "page").write_text("served")
    set_traps(bare_root)
    bare_root.install_from("network_mirror", url=trusted.url)
    bare_root.write("/etc/ssl/certs/ca-certificates.crt", trusted.certificate)
    bare_root.write("/usr/share/zoneinfo/Asia/Tokyo", NINE_HOURS_EAST)
    bare_root.write("/home/my work/main.tf", PROBE_CONFIG)
    bare_root.write("/home/my work/terraform.tfvars", f"urls = {json.dumps([f'{trusted.url}page', unknown.url])}")

    bare_root.run("init")
    bare_root.run("apply", "-auto-approve")
    report = json.loads(bare_root.run("output", "-json"))["report"]["value"]
    assert "No changes" in bare_root.run("plan")
    assert "1 destroyed" in bare_root.run("destroy", "-auto-approve")

    assert report["facts"] == {
        "digest": XXH64_OF_HELLO,
        "digest_from_child": XXH64_OF_HELLO,
        "sum": "2",
        "offset": "9:00:00",
        "protobuf": "upb",
        "uid": "1000",
        "python": OTHER_PYTHON,
    }
    assert report["pages"][0] == "served"
    assert "CERTIFICATE_VERIFY_FAILED" in report["pages"][1]
    inherited = {name for name in report["child_variables"] if not name.startswith("PLUGIN_")}
    # The shell sets the first few, and Python itself the last.
    assert inherited - {"PWD", "SHLVL", "_", "LC_CTYPE"} == set(bare_root.variables)
    offered = json.loads((folders[0] / "1.2.0-rc.1.json").read_text())["archives"][host_platform()]["hashes"]
    assert re.findall(r"h1:[^\"]+", (bare_root.work / ".terraform.lock.hcl").read_text()) == offered


@pytest.mark.provisor(cli="tofu@1.11.5")
def test_runtime_from_a_folder(bare_root, quickstart, release_with_own_runtime):
    init_quickstart(bare_root, quickstart, release_with_own_runtime)

    assert "#1 Hello" in bare_root.run("apply", "-auto-approve")
    assert any(bare_root.work.rglob(f"python/bin/python{OTHER_PYTHON}"))


def test_without_glibc_the_cli_shows_why(bare_root, quickstart, quickstart_release):
    bare_root.hide_glibc()
    init_quickstart(bare_root, quickstart, quickstart_release)

    assert "On Alpine or another musl system" in " ".join(bare_root.run("plan", fails=True).split())
