"""All five packages: their binaries are inspected, and the Windows one is run under Wine."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import PurePosixPath
from unittest import mock

import lief
import pytest

from provisor.tools.packaging.binaries import system_of
from provisor.tools.packaging.build import build
from provisor.tools.packaging.platforms import PLATFORMS
from provisor.tools.packaging.runtimes import fetch_runtime

pytestmark = pytest.mark.slow

PYTHON = "{}.{}".format(*sys.version_info)
ARCHITECTURES = {"amd64": lief.Header.ARCHITECTURES.X86_64, "arm64": lief.Header.ARCHITECTURES.ARM64}
PART_OF_THE_SYSTEM = {
    "linux": r"lib(c|m|dl|rt|util|pthread)\.so\.\d|ld-linux.*",
    "darwin": r"/usr/lib/.*|/system/library/.*",
    "windows": r"(api-ms-win-.*|kernel32|advapi32|user32|ws2_32|crypt32|bcrypt|bcryptprimitives|ntdll|version"
    r"|msvcrt|ole32|oleaut32|rpcrt4|iphlpapi|winmm|msi|cabinet|propsys|shlwapi|userenv)\.dll",
}


@pytest.fixture(scope="module")
def packages(quickstart, tmp_path_factory):
    release = build(quickstart, tmp_path_factory.mktemp("dist"))
    folders = {platform: tmp_path_factory.mktemp(platform) / "with space" for platform in release.archives()}
    for platform, folder in folders.items():
        shutil.unpack_archive(release.archive(platform), folder)
    return folders


def slices(path):
    """A macOS file may hold several architectures."""
    return lief.MachO.parse(path) if system_of(path) == "darwin" else [lief.parse(path)]


def linked(binary):
    if isinstance(binary, lief.MachO.Binary):
        return [each.name for each in binary.libraries if each.command != lief.MachO.LoadCommand.TYPE.ID_DYLIB]
    return binary.abstract.libraries


@pytest.mark.parametrize("name", PLATFORMS)
def test_every_binary_is_for_the_platform_and_finds_its_libraries(packages, name):
    platform = PLATFORMS[name]
    binaries = [path for path in packages[name].rglob("*") if path.is_file() and system_of(path)]
    bundled = {path.name.lower() for path in binaries}

    assert {"_ssl", "_sqlite3", "_rust", "_core", "_message", "_cmsgpack"} <= {each.split(".")[0] for each in bundled}
    assert packages[name] / "python" / fetch_runtime(platform, PYTHON).executable in binaries
    for path in binaries:
        assert system_of(path) == platform.system, path
        parsed = slices(path)
        assert ARCHITECTURES[platform.architecture] in [each.abstract.header.architecture for each in parsed], path
        for library in map(str.lower, linked(parsed[0])):
            found = PurePosixPath(library).name in bundled or re.fullmatch(PART_OF_THE_SYSTEM[platform.system], library)
            assert found, f"{path} needs {library}"


def test_the_signed_macos_interpreter_is_untouched(packages):
    runtime = fetch_runtime(PLATFORMS["darwin_arm64"], PYTHON)
    bundled = packages["darwin_arm64"] / "python" / runtime.executable

    assert bundled.read_bytes() == (runtime.home / runtime.executable).read_bytes()
    assert lief.parse(bundled).has_code_signature


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """Makes an executable that runs a Windows one. The provider listens on TCP, where this system's CLI reaches it."""
    assert shutil.which("wine"), "This test needs Wine, such as Debian's packages wine and wine64."
    prefix = {"WINEPREFIX": str(tmp_path_factory.mktemp("wine")), "WINEDEBUG": "-all"}
    # Started here, Wine's own processes do not inherit the pipes that the CLI waits on.
    subprocess.run(["wineserver", "--persistent"], env=os.environ | prefix, check=True)
    subprocess.run(["wine", "wineboot"], env=os.environ | prefix, check=True)

    def wrap(package, **variables):
        script, settings = package.with_name("wine.sh"), [f"{k}={v}" for k, v in (prefix | variables).items()]
        command = ["env", *settings, "wine", str(next(package.glob("*.exe")))]
        script.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
        script.chmod(0o755)
        return script

    yield wrap
    subprocess.run(["wineserver", "--kill"], env=os.environ | prefix, check=True)


@pytest.fixture(scope="module")
def build_for_wine(quickstart, tmp_path_factory):
    """Debian 12's Wine 8.0 lacks bcryptprimitives.dll, a part of Windows that newer `cryptography` wheels link to."""
    constraints = tmp_path_factory.mktemp("wine") / "constraints.txt"
    constraints.write_text("cryptography==42.0.5\n")

    @cache
    def package(light):
        folder = tmp_path_factory.mktemp("windows")
        with mock.patch.dict(os.environ, UV_CONSTRAINT=str(constraints)):
            release = build(quickstart, folder, ["windows_amd64"], light=light)
        shutil.unpack_archive(release.archive("windows_amd64"), folder / "with space")
        return folder / "with space"

    return package


def apply_and_destroy(terraform, project):
    terraform.apply((project.root / "main.tf").read_text())
    assert json.loads(terraform.state_file.read_text())["outputs"]["note"]["value"].startswith("#1 Hello")
    terraform.destroy()


def test_windows_under_wine(workspace, wine, build_for_wine, quickstart):
    package = build_for_wine(light=False)
    files = sorted(package.rglob("*"))

    apply_and_destroy(workspace(wine(package, PYTHONHOME="C:\\nowhere"), source=quickstart.source), quickstart)

    assert sorted(package.rglob("*")) == files


@pytest.mark.provisor(cli="tofu@1.11.5")
def test_light_windows_under_wine(workspace, wine, build_for_wine, quickstart):
    launcher = wine(build_for_wine(light=True), WINEPATH=build_for_wine(light=False) / "python")

    apply_and_destroy(workspace(launcher, source=quickstart.source), quickstart)
