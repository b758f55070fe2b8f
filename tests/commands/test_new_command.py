import json
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from provisor.tools import origin
from provisor.tools.errors import ToolError


def test_a_new_project_passes_the_checks_of_its_own_ci(sandbox):
    sandbox.provisor("new", "terraform-provider-my-cloud", "--source", "Corp/my-cloud")
    root = sandbox.root / "terraform-provider-my-cloud"
    for check in ("ruff check", "ruff format --check", "mypy", "provisor.tools check", "provisor.tools docs --check"):
        done = subprocess.run([sys.executable, "-m", *check.split()], cwd=root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    document = tomllib.loads((root / "pyproject.toml").read_text())
    assert document["tool"]["provisor"]["source"] == "corp/my-cloud"
    assert Requirement(document["project"]["dependencies"][0]).url
    assert document["project"]["optional-dependencies"]["dev"][0] == origin.provisor_requirement("dev")
    assert '"my_cloud_provider.provider:MyCloudProvider"' in (root / "src/my_cloud_provider/__init__.py").read_text()
    workflows = {path.name: yaml.safe_load(path.read_text()) for path in (root / ".github/workflows").iterdir()}
    assert {"run": "provisor docs --check"} in workflows["test.yml"]["jobs"]["test"]["steps"]


def test_other_files_may_be_there_but_none_is_overwritten(sandbox):
    sandbox.write("README.md", "Mine")
    assert "- README.md" in sandbox.provisor("new", "json", ".", code=1)
    assert [path.name for path in sandbox.root.iterdir()] == ["README.md"]
    (sandbox.root / "README.md").rename(sandbox.root / "NOTES.md")
    sandbox.provisor("new", "json", ".")
    assert sandbox.read("NOTES.md") == "Mine"
    assert "json_file" in sandbox.read("docs/resources/file.md")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["my_cloud"], "'my_cloud' is not a provider name"),
        (["../{{x}}"], "is not a provider name"),
        (["terraform"], "reserve the name"),
        (["acme", "--source", "corp/other"], "must be NAMESPACE/acme"),
        (["acme", "--source", 'a"b/acme'], "must be NAMESPACE/acme"),
    ],
)
def test_a_bad_name_writes_nothing(sandbox, arguments, cause):
    assert cause in sandbox.provisor("new", *arguments, code=1)
    assert not any(sandbox.root.iterdir())


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The metadata folder of a provisor that is found before the real one."""
    folder = tmp_path / "provisor-1.0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: provisor\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    return folder


@pytest.mark.parametrize(
    ("recorded", "url"),
    [
        ({"url": "file:///a%20b", "dir_info": {"editable": True}}, "file:///a%20b"),
        ({"url": "https://example.com/provisor.whl", "archive_info": {}}, "https://example.com/provisor.whl"),
        (
            {"url": "https://example.com/p", "vcs_info": {"vcs": "git", "commit_id": "abc"}, "subdirectory": "py"},
            "git+https://example.com/p@abc#subdirectory=py",
        ),
        ({"url": "file:///p", "vcs_info": {"vcs": "git", "commit_id": "abc"}}, "git+file://localhost/p@abc"),
    ],
)
def test_provisor_is_required_the_way_it_was_installed(installed, recorded, url):
    (installed / "direct_url.json").write_text(json.dumps(recorded))
    requirement = Requirement(origin.provisor_requirement("dev"))
    assert (requirement.name, requirement.extras, requirement.url) == ("provisor", {"dev"}, url)
    assert origin.provisor_requirement() == f"provisor @ {url}"


def test_provisor_is_never_required_by_bare_name(installed):
    with pytest.raises(ToolError, match="installed by name"):
        origin.provisor_requirement()
