"""Runs the manual's samples: each page's Python is served as a provider, and its HCL is applied."""

import json
import re
import shutil
import sys
from pathlib import Path
from types import ModuleType
from zipfile import is_zipfile

import pytest
from porting.schemas import attribute, block, component, document

import provisor as pv
from provisor.tools.porting import port

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
NOT_PROVIDERS = {"tutorial.md", "testing.md", "porting.md", "shipping.md"}
"""Pages whose samples have tests of their own. The tutorial's is in tests/commands."""
pytestmark = pytest.mark.provisor(cli="terraform@1.15.5")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setenv("ACME_TOKEN", "token")

    def run(*pages):
        module = ModuleType("sample")
        monkeypatch.setitem(sys.modules, "sample", module)
        for page in (DOCS / "provider.md", *pages):
            exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), vars(module))
        return module

    return run


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") and page.name not in NOT_PROVIDERS],
    ids=lambda page: page.name,
)
def test_samples_apply(load, workspace, page):
    module, config = load(page), "\n".join(blocks(page, "hcl"))
    terraform = workspace(pv.Plugin(module.Acme, [module]))
    assert config and len(terraform.apply(config).state) == len(re.findall(r'^(resource|data) "', config, re.M))
    if hasattr(module, "Buckets"):
        found = terraform.query('list "acme_bucket" "all" { provider = acme }').found
        assert [bucket["display_name"] for bucket in found] == ["logs-north-1"]


@pytest.mark.parametrize("name", re.findall(r"^def (test_\w+)", (DOCS / "testing.md").read_text(), re.M))
def test_the_sample_tests_pass(load, workspace, name):
    module = load(DOCS / "resources.md", DOCS / "testing.md")
    getattr(module, name)(workspace(pv.Plugin(module.Acme, [module])))


def test_port_writes_the_class_that_is_shown(tmp_path):
    server = {
        "name": attribute(flags="required", description="Display name."),
        "size": attribute("number"),
        "disk": block("list", {"size": attribute("number")}, max_items=4),
        "id": attribute(flags="computed"),
    }
    port(json.dumps(document(resource_schemas={"acme_server": component(server)})).encode(), tmp_path)
    shown, _ = blocks(DOCS / "porting.md", "python")
    assert shown in (tmp_path / "src/acme_provider/resources/server.py").read_text()


def test_the_sample_comparison_passes(workspace):
    _, sample = blocks(DOCS / "porting.md", "python")
    exec(sample, names := {})
    names["test_takes_over"](workspace)


def test_the_sample_build_makes_a_release(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples/time", tmp_path / "time")
    monkeypatch.chdir(tmp_path / "time")
    (sample,) = blocks(DOCS / "shipping.md", "python")
    exec(sample, {})
    assert is_zipfile(capsys.readouterr().out.strip())


def test_the_reference_is_complete():
    reference = (DOCS / "api.md").read_text() + (DOCS / "validation.md").read_text()
    members = [name for cls in (pv.Context, pv.FieldPlan) for name in dir(cls) if not name.startswith("_")]
    assert [
        name for name in [*(f"pv.{name}" for name in pv.__all__), *members] if not re.search(rf"`@?{name}\b", reference)
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
