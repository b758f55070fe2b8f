"""The pytest kit itself, and its conformance check."""

import subprocess
import sys

import pytest
from support.cloud import THING, thing
from support.driver import Demo

import provisor as pv
from provisor.testing import Workspace, check_resource

pytestmark = pytest.mark.provisor(cli="tofu@1.11.5")


def bucket_class(buckets):
    class Bucket(pv.Resource[Demo]):
        name: str = pv.required(identity=True, replace=True)
        size: int = pv.optional(default=1)

        def create(self, ctx):
            if self.name in buckets:
                raise pv.Error("The name is taken")
            buckets[self.name] = self.size

        def read(self, ctx):
            if self.name not in buckets:
                raise pv.Gone
            self.size = buckets[self.name]

        def update(self, ctx, old):
            buckets[self.name] = self.size

        def delete(self, ctx):
            buckets.pop(self.name, None)

    return Bucket


EXAMPLES = [{"name": "a"}, 'name = "a"\nsize = 2']


def test_a_sound_resource_conforms(serve):
    check_resource(serve(bucket_class(buckets := {})), "demo_bucket", EXAMPLES)
    assert buckets == {}


@pytest.mark.parametrize(
    ("handler", "broken", "fault"),
    [
        ("update", lambda self, ctx, buckets: None, "Update to example 2: update must send every change"),
        ("read", lambda self, ctx, buckets: None, "Import: read must assign every field"),
        ("read", lambda self, ctx, buckets: setattr(self, "size", buckets[self.name]), "Remote deletion:"),
        ("create", lambda self, ctx, buckets: buckets.update({self.name: self.size}), "Create with a taken name:"),
        ("create", lambda self, ctx, buckets: buckets.update({self.name: 0}), "Create: create must send every"),
        ("delete", lambda self, ctx, buckets: None, "Remote deletion: delete must remove the object"),
        ("delete", lambda self, ctx, buckets: buckets.pop(self.name), "Deleting what is gone:"),
    ],
)
def test_each_broken_resource_is_caught(serve, handler, broken, fault):
    buckets = {}
    cls = type("Bucket", (bucket_class(buckets),), {handler: lambda self, ctx, old=None: broken(self, ctx, buckets)})
    with pytest.raises(AssertionError, match=fault):
        check_resource(serve(cls), "demo_bucket", EXAMPLES)


def test_a_plan_that_is_not_empty_after_apply_shows_the_diff(serve, cloud):
    class Thing(cloud.Resource):
        def create(self, ctx):
            super().create(ctx)
            cloud.only["name"] = "other"

    with pytest.raises(AssertionError, match=r'(?s)not empty.*~ name = "other" -> "a"'):
        serve(Thing).apply(thing())


def test_an_unexpected_outcome_fails_the_test(serve, cloud):
    terraform = serve(type("Thing", (cloud.Resource,), {}))
    with pytest.raises(AssertionError, match=r"(?s)plan failed.*Unsupported argument \(line 3: size = 1\)"):
        terraform.apply(thing("size = 1"))
    with pytest.raises(AssertionError, match="apply should have failed"):
        terraform.apply(thing(), fails=True)
    with pytest.raises(KeyError, match=f"holds: {THING}"):
        terraform.refresh()["demo_thing.other"]


def test_a_failed_init_is_named_as_the_cause(serve):
    terraform = serve()
    for step in (terraform.plan, terraform.validate):
        with pytest.raises(AssertionError, match=r"(?s)Module not installed.*init failed.*Unreadable module directory"):
            step('module "m" { source = "./missing" }')
    with pytest.raises(AssertionError, match=r"(?s)providers failed.*init failed"):
        terraform.show("providers", "schema", "-json")
    assert "init failed" not in terraform.plan('output "o" { value = var.missing }', fails=True).error


def test_dynamic_values_are_plain_and_their_lookalikes_stay(serve):
    class Inner(pv.Object):
        given: pv.Dynamic

    class Record(pv.Resource[Demo]):
        given: pv.Dynamic
        inner: Inner
        rows: list[dict[str, str]]

        def create(self, ctx): ...

    alike = {"type": "string", "value": "a"}
    arguments = {"given": alike, "inner": {"given": [1, "a"]}, "rows": [alike]}
    result = serve(Record).apply({"resource": {"demo_record": {"a": arguments}, "terraform_data": {"a": {"input": 1}}}})
    assert result["demo_record.a"] == arguments
    assert result["terraform_data.a"]["output"] == 1


@pytest.mark.parametrize("examples", [[], {"name": "a"}, 'name = "a"'])
def test_examples_must_be_a_list(serve, examples):
    with pytest.raises(ValueError, match="list of at least one example"):
        check_resource(serve(bucket_class({})), "demo_bucket", examples)


def test_teardown_destroys_despite_a_broken_config_and_a_broken_read(cloud, tmp_path, provisor_cli):
    with Workspace(pv.Plugin(Demo, [type("Thing", (cloud.Resource,), {})]), tmp_path, provisor_cli) as terraform:
        terraform.apply(thing())
        terraform.plan("not HCL {", fails=True)
        cloud.reply = lambda stored: 1 / 0
    assert cloud.objects == {}


def test_the_option_picks_clis_and_works_under_xdist(tmp_path):
    # As with google-beta, the source ends in another name than the types start with.
    (tmp_path / "pyproject.toml").write_text(
        '[project.scripts]\nterraform-provider-beta = "null_provider:app"\n[tool.provisor]\nsource = "test/beta"'
    )
    (tmp_path / "test_it.py").write_text(
        "def test_it(terraform, provisor_cli):\n"
        "    assert provisor_cli.endswith('.'.join(map(str, terraform.version))) and terraform.launch\n"
        "    assert terraform.apply({'resource': {'null_resource': {'it': {}}}})['null_resource.it']['id']\n"
    )
    options = ["-n2", "--cli=terraform@1.5.7,tofu@1.11.5", "--launch"]
    run = subprocess.run([sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed" in run.stdout, run.stdout
