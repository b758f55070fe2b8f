import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from provisor.tools.executables import find_cli
from provisor.tools.launchers import host_platform
from provisor.tools.packaging.release import Release


def small_release(folder, version, *platforms):
    release = Release(folder, "quickstart", version)
    folder.mkdir(exist_ok=True)
    for platform in platforms:
        with ZipFile(release.archive(platform), "w") as archive:
            archive.writestr(release.launcher_name, platform)
    release.write_index(platforms, [6])
    return release


def test_install_a_light_package(provisor, project_copy, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "bin").mkdir()
    python = Path(sys.executable).resolve()
    variables = {"HOME": str(tmp_path / "home"), "PATH": str(tmp_path / "bin"), "CHECKPOINT_DISABLE": "1"}
    caches = {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))}

    def run(cli, *arguments):
        command = [find_cli(cli).path, *arguments, "-no-color"]
        done = subprocess.run(command, cwd=project_copy, env=variables, capture_output=True, text=True)
        return " ".join((done.stdout + done.stderr).split())

    assert "Installed example.com/provisor/quickstart 0.1.0" in provisor(
        "install", "--light", HOME=variables["HOME"], **caches
    )
    for cli in ("terraform@1.15.5", "tofu@1.11.5"):
        shutil.rmtree(project_copy / ".terraform", ignore_errors=True)
        (tmp_path / "bin" / "python3").unlink(missing_ok=True)
        assert "successfully initialized" in run(cli, "init")
        assert "This provider needs Python {}.{}".format(*sys.version_info) in run(cli, "plan")
        (tmp_path / "bin" / "python3").symlink_to(python)
        assert "#1 Hello" in run(cli, "apply", "-auto-approve")
        assert "1 destroyed" in run(cli, "destroy", "-auto-approve")
        (project_copy / "notes.db").unlink()


def test_a_built_package_runs_in_the_test_kit(workspace, quickstart, quickstart_release, tmp_path):
    shutil.unpack_archive(quickstart_release.archive(host_platform()), tmp_path)
    for path in (tmp_path / quickstart_release.launcher_name, *tmp_path.glob("python/bin/*")):
        path.chmod(0o755)

    terraform = workspace(tmp_path / quickstart_release.launcher_name, source=quickstart.source)

    assert terraform.plan('resource "quickstart_note" "a" { title = "A" }').actions == {"quickstart_note.a": "create"}


def test_a_mirror_keeps_what_it_has(provisor, project_copy, tmp_path):
    small_release(tmp_path / "old", "0.9.0", "linux_amd64")
    small_release(tmp_path / "old", "1.0.0", "darwin_arm64")
    small_release(project_copy / "dist", "1.0.0", "linux_amd64")
    folder = tmp_path / "mirror" / "example.com" / "provisor" / "quickstart"

    provisor("mirror", tmp_path / "mirror", "--from", tmp_path / "old")
    provisor("mirror", tmp_path / "mirror")

    assert json.loads((folder / "index.json").read_text()) == {"versions": {"0.9.0": {}, "1.0.0": {}}}
    archives = json.loads((folder / "1.0.0.json").read_text())["archives"]
    assert sorted(archives) == ["darwin_arm64", "linux_amd64"]
    assert all((folder / archive["url"]).is_file() for archive in archives.values())


def test_a_mirror_takes_no_missing_or_changed_release(provisor, project_copy, tmp_path):
    assert "holds no release of quickstart" in provisor("mirror", tmp_path / "mirror", fails=True)

    small_release(project_copy / "dist", "1.0.0", "linux_amd64").archive("linux_amd64").write_bytes(b"other")

    assert "does not match" in provisor("mirror", tmp_path / "mirror", fails=True)
    assert not (tmp_path / "mirror").exists()
