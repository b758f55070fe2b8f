"""Runs the manual's samples: each page's Python is served as a provider, and its HCL is applied."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

import provisor as pv

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
TESTED_ELSEWHERE = {"tutorial.md", "porting.md", "shipping.md"}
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
    [page for page in PAGES if blocks(page, "python") and page.name not in {*TESTED_ELSEWHERE, "testing.md"}],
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
