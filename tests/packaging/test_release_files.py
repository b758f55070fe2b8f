"""What `provisor build` writes, and what it says when it cannot."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pytest
from packaging.version import Version

from provisor.tools import conda
from provisor.tools.errors import ToolError
from provisor.tools.launchers import host_platform
from provisor.tools.packaging import signing
from provisor.tools.packaging.release import semantic_version
from provisor.tools.packaging.runtimes import local_interpreter
from provisor.tools.packaging.wheels import Wheel
from provisor.tools.project import find_project

STEM = "terraform-provider-quickstart_0.1.0"


@pytest.fixture
def gpg(monkeypatch):
    """Runs GnuPG on an empty keyring. Its folder has a short path, for the agent's socket."""
    if shutil.which("gpg") is None:
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{conda.environment('gnupg') / 'bin'}")
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        monkeypatch.setenv("GNUPGHOME", home)
        yield lambda *arguments: subprocess.run(["gpg", "--batch", "--passphrase=", *arguments], check=True)
        subprocess.run(["gpgconf", "--kill", "all"], check=True)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_signed_release_verifies_and_repeats_byte_for_byte(provisor, project_copy, gpg, quickstart_release):
    gpg("--quick-generate-key", "Release Key <release@example.com>", "rsa2048")
    dist = project_copy / "dist"

    output = provisor("build", "--platform", host_platform(), "--sign", "Release Key", umask=0o077, TZ="Asia/Tokyo")

    assert f"Packing {host_platform()}" in output and "Warning" not in output
    endings = ["SHA256SUMS", "SHA256SUMS.sig", f"{host_platform()}.zip", "manifest.json"]
    assert sorted(path.name for path in dist.iterdir()) == [f"{STEM}_{ending}" for ending in endings]
    gpg("--verify", dist / f"{STEM}_SHA256SUMS.sig", dist / f"{STEM}_SHA256SUMS")
    assert not (dist / f"{STEM}_SHA256SUMS.sig").read_bytes().startswith(b"-----")
    checked = subprocess.check_output(["sha256sum", "-c", f"{STEM}_SHA256SUMS"], cwd=dist, text=True)
    assert checked.count(": OK") == 2
    assert (dist / f"{STEM}_SHA256SUMS").read_text() == quickstart_release.checksums.read_text()


def test_a_key_that_the_registry_refuses_is_noticed(gpg, tmp_path):
    gpg("--quick-generate-key", "curve@example.com", "ed25519")
    (tmp_path / "sums").touch()

    assert not signing.sign(tmp_path / "sums", tmp_path / "sums.sig", "curve@example.com")
    gpg("--verify", tmp_path / "sums.sig", tmp_path / "sums")


def test_the_package_is_small_and_holds_what_it_should(quickstart_release):
    path = quickstart_release.archive(host_platform())
    with ZipFile(path) as archive:
        names, licences = archive.namelist(), archive.read("LICENSES.txt").decode()
    site = "python/lib/python{}.{}/site-packages".format(*sys.version_info)

    assert path.stat().st_size <= 25_000_000
    assert [name for name in names if name.startswith("terraform-")] == ["terraform-provider-quickstart_v0.1.0"]
    assert {"prepared/index.tsv", f"{site}/provisor/protocol/tfplugin.desc"} <= set(names)
    assert not [name for name in names if name.startswith((f"{site}/provisor/tools", f"{site}/provisor/testing"))]
    assert not [name for name in names if name.startswith((f"{site}/click", f"{site}/pytest")) or "readline" in name]
    for text in ("PYTHON SOFTWARE FOUNDATION LICENSE", "openssl 3", "Apache License", "  cryptography "):
        assert text in licences
    assert json.loads(quickstart_release.manifest.read_text()) == {
        "version": 1,
        "metadata": {"protocol_versions": ["5.0", "6.0"]},
    }


@pytest.mark.parametrize(
    ("python", "terraform"),
    [("1.2.3", "1.2.3"), ("2", "2.0.0"), ("1.2rc1", "1.2.0-rc.1"), ("1.0.0b2.dev3", "1.0.0-b.2.dev.3")],
)
def test_versions_are_respelt(python, terraform):
    assert semantic_version(Version(python)) == terraform


@pytest.mark.parametrize("version", ["1.2.3.4", "1.0.post1", "1!1.0", "1.0+local"])
def test_versions_that_terraform_cannot_express(version):
    with pytest.raises(ToolError, match="cannot express"):
        semantic_version(Version(version))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--platform", "plan9_amd64"], "The platforms are linux_amd64"),
        (["--python", "3.9"], "from 3.11 on"),
        (["--runtime", "src"], "src is not a whole CPython"),
        (["--runtime", "src", "--light"], "takes no runtime"),
        (["--sign", "nobody@example.com"], "no secret key 'nobody@example.com'"),
    ],
)
def test_bad_options(provisor, gpg, arguments, message):
    assert message in provisor("build", *arguments, fails=True)


@pytest.mark.parametrize(
    ("file", "old", "new", "messages"),
    [
        ("src/quickstart/notes.py", "import json", "import click", ["click"]),
        ("src/quickstart/notes.py", "title: str", "title: complex", ["the schema has mistakes", "Note.title"]),
        ("pyproject.toml", '"quickstart:app"', '"quickstart:pv"', ["quickstart:pv is not a pv.Plugin"]),
        ("pyproject.toml", '">=3.11"', '">=3.99"', ["3.99"]),
        ("pyproject.toml", "requires-python", 'dependencies = ["a b"]\nrequires-python', ["not valid", "a b"]),
    ],
    ids=["undeclared dependency", "schema", "entry point", "python", "requirement"],
)
def test_a_broken_project(provisor, project_copy, file, old, new, messages):
    edit(project_copy / file, old, new)

    output = provisor("build", fails=True)

    assert [message for message in messages if message not in output] == []
    assert not (project_copy / "dist").exists()


def test_a_module_that_was_deleted_is_not_shipped_by_setuptools(project_copy, tmp_path):
    edit(project_copy / "pyproject.toml", '["hatchling"]', '["setuptools"]')
    edit(project_copy / "pyproject.toml", "hatchling.build", "setuptools.build_meta")
    project, module = find_project(project_copy), project_copy / "src/quickstart/old.py"

    def shipped(folder):
        with ZipFile(Wheel.build(project, Path(sys.executable), tmp_path / folder).path) as wheel:
            return "quickstart/old.py" in wheel.namelist()

    module.touch()
    assert shipped("first")
    module.unlink()
    assert not shipped("second")


def test_a_runtime_that_does_not_fit(provisor):
    runtime = local_interpreter("{}.{}".format(*sys.version_info)).parents[1]

    assert "is not being built" in provisor("build", "--runtime", runtime, "--platform", "windows_amd64", fails=True)
    assert "is for Python 3.99" in provisor("build", "--runtime", runtime, "--python", "3.99", fails=True)


def test_a_dependency_without_a_wheel_for_the_platform(provisor, project_copy):
    wheels = project_copy / "wheels"
    wheels.mkdir()
    with ZipFile(wheels / f"only_linux-1.0-py3-none-manylinux2014_{os.uname().machine}.whl", "w") as wheel:
        wheel.writestr("only_linux-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: only-linux\nVersion: 1.0\n")
        wheel.writestr("only_linux-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\n")
        wheel.writestr("only_linux-1.0.dist-info/RECORD", "")
    edit(project_copy / "pyproject.toml", "requires-python", 'dependencies = ["only-linux"]\nrequires-python')
    index = '[[tool.uv.index]]\nname = "ours"\nurl = "wheels"\nformat = "flat"\nexplicit = true\n'
    source = '[tool.uv.sources]\nonly-linux = { index = "ours" }\n'
    edit(project_copy / "pyproject.toml", "[tool.provisor]", f"{index}{source}[tool.provisor]")

    output = provisor("build", "--light", "--platform", host_platform(), "--platform", "windows_amd64", fails=True)

    assert "Could not get a wheel of every dependency for windows_amd64" in output and "only-linux" in output
    assert not (project_copy / "dist").exists()
