"""`provisor port`: what it writes is served by a real CLI, and read by ruff and mypy."""

import ast
import json
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner
from porting.schemas import attribute, block, component, document, identity, nested

from provisor.tools.commands import provisor
from provisor.tools.executables import go_provider
from provisor.tools.launchers import write_launcher
from provisor.tools.porting import port, schema_differences
from provisor.tools.project import find_project

pytestmark = pytest.mark.provisor(cli=["terraform@1.15.5"])

TEXTS = [
    '"""\nraise SystemExit("text became code")\n"""',
    "'''; import os #",
    'ends in a quote"',
    '"starts with one, ends with two""',
    "ends in a backslash\\",
    "\\N{DASH} \\x \\u12 C:\\new {braces} %s ${var} {{ jinja }}",
    "tab\there, return\rhere, null\0here, line\u2028separator, \u202eoverride, \x1b[31mescape",
    "# fmt: off\n# noqa\n    indented\n\n\n- item",
    "説明 と 長い 文章 " * 40,
    "a word of some length, " * 30 + "https://example.com/" + "x" * 150,
]
OBJECT = ["object", {"name": "string", "ports": ["list", "number"], "inner": ["object", {"on": "bool"}]}]
AWKWARD_NAMES = [
    "class",
    "read",
    "read_",
    "validate",
    "list",
    "str",
    "pv",
    "self",
    "l",
    "_hidden",
    "__x__",
    "provider_",
]
STRING = attribute()

EXPRESSIBLE = document(
    provider=component(
        {"token": attribute(flags="required sensitive"), "configure": STRING, "retry": block("single", {"n": STRING})},
        description=TEXTS[0],
    ),
    resource_schemas={
        "acme_types": component(
            {
                "anything": attribute("dynamic"),
                "counts": attribute(["map", "number"], "required"),
                "empty": attribute(["object", {}]),
                "objects": attribute(["set", OBJECT], "optional computed"),
                "odd_keys": attribute(["object", {"from": "string", "a-b": "bool", '"\n': ["set", "string"]}]),
                "pair": attribute(["tuple", ["string", "dynamic", ["tuple", []]]]),
                "sets": attribute(["set", ["set", "string"]], "computed"),
                "secret": attribute(flags="required write_only sensitive"),
                "shown": attribute("dynamic", "optional write_only"),
                "old": attribute(flags="optional deprecated"),
            },
            version=3,
            deprecated=True,
            deprecation_message=TEXTS[0],
        ),
        "acme_nesting": component(
            {
                **{mode: attribute(nested(mode, a=STRING), "required") for mode in ("single", "list", "set", "map")},
                "status": attribute(nested("list", a=attribute(flags="computed")), "computed"),
                "login": attribute(nested("single", a=attribute(flags="optional write_only")), "optional write_only"),
                "one": block("single", {"rule": block("set", {"a": STRING}, 1, 5)}, 1, 1),
                "other": block("list", {"rule": block("list", {"b": STRING}), "none": block("list", {})}, 0, 1),
                "decimal": block("list", {"acme": block("single", {"n": attribute("number")})}, deprecated=True),
            }
        ),
        "acme_names": component({name: attribute(["list", "string"]) for name in AWKWARD_NAMES}),
        "acme_texts": component({f"text{at}": attribute(description=text) for at, text in enumerate(TEXTS)}),
        **{f"acme_text{at}": component({}, description=text) for at, text in enumerate(TEXTS)},
        **{name: component({}) for name in ("acme", "acme_acme", "acme_class", "acme_3d", "acme_self", "acme_a-b")},
        "acme_server": component({"name": attribute(flags="required"), "zone": attribute(flags="optional computed")}),
    },
    resource_identity_schemas={"acme_server": identity(2, name="required", zone="optional")},
    data_source_schemas={"acme_server": component({"name": attribute(flags="computed")})},
    ephemeral_resource_schemas={"acme_lease": component({"open": attribute("bool", "computed")})},
    list_resource_schemas={"acme_server": component({"search": STRING})},
    action_schemas={"acme_reboot": component({"plan": STRING})},
    functions={
        "list": {"return_type": ["list", OBJECT], "summary": TEXTS[2], "description": TEXTS[0]},
        "join_": {
            "return_type": "dynamic",
            "deprecation_message": TEXTS[1],
            "parameters": [
                {"name": "from", "type": "dynamic", "is_nullable": True, "description": TEXTS[-1]},
                {"name": "str", "type": ["map", "string"], "is_nullable": True},
            ],
            "variadic_parameter": {"name": "rest", "type": "number"},
        },
    },
)

OUTPUT = attribute(flags="computed")
INEXPRESSIBLE = document(
    provider=component({"endpoint": attribute(flags="optional computed")}, version=1),
    resource_schemas={
        "acme_odd": component(
            {
                "id": OUTPUT,
                "count": STRING,
                "camelCase": STRING,
                "status": block("list", {"phase": OUTPUT, "detail": block("set", {"text": OUTPUT})}),
                "labelled": block("map", {"inner": block("list", {"a": STRING})}),
                "group": block("group", {"a": STRING}),
                "values": attribute(["list", "dynamic"]),
                "items": block("list", {"value": attribute("dynamic")}),
                "partial": attribute(["object", {"a": "string"}, ["a"]]),
                "outputs": attribute(nested("single", a=attribute(flags="required")), "computed"),
            }
        ),
        "acme_role": component({"name": attribute(flags="required"), "path": STRING}),
        "acme_user": component({"name": STRING}),
        "acme_anonymous": component({}),
        "stray_thing": component({}),
    },
    resource_identity_schemas={
        "acme_odd": identity(1, kind="required"),
        "acme_role": identity(name="required", account="optional"),
        "acme_user": identity(name="required"),
        "acme_anonymous": identity(account="optional"),
    },
    list_resource_schemas={"acme_anonymous": component({}), "acme_role": component({})},
    data_source_schemas={"acme_odd": component({}, version=1)},
    functions={
        "toUpper": {"return_type": "string"},
        "pad": {"return_type": "bool", "parameters": [{"name": "the-text", "type": "string"}]},
    },
    state_store_schemas={"acme_store": component({})},
)


@pytest.fixture
def served(workspace, tmp_path):
    """Ports a schema, and gives the changes and a workspace that launches the result."""

    def serve(schema):
        _, changes = port(json.dumps(schema).encode(), tmp_path / "project")
        project = find_project(tmp_path / "project")
        launcher = write_launcher(tmp_path, project.name, project.entry_point, [project.import_root])
        return changes, workspace(launcher, source=project.source)

    return serve


def run_port(tmp_path, content, *options):
    schema = tmp_path / "schema.json"
    schema.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    arguments = ["port", str(schema), "--out", str(tmp_path / "project"), *options]
    return CliRunner().invoke(provisor, arguments, catch_exceptions=False)


def listed(changes):
    return {place for change in changes for place in change.places}


def differences(schema, terraform):
    return set(schema_differences(schema, terraform.show("providers", "schema", "-json")))


def test_an_expressible_schema_comes_back_unchanged(served):
    changes, terraform = served(EXPRESSIBLE)
    assert changes == []
    assert differences(EXPRESSIBLE, terraform) == set()


def test_every_difference_is_listed(served):
    changes, terraform = served(INEXPRESSIBLE)
    assert differences(INEXPRESSIBLE, terraform) == listed(changes)
    assert {" -> ".join(change.places): change.reason.name for change in changes} == {
        "provider": "METADATA",
        "provider endpoint": "FLAGS",
        "resource acme_odd.count -> resource acme_odd.count_": "RENAMED",
        "resource acme_odd.camelCase -> resource acme_odd.camel_case": "RENAMED",
        "resource acme_odd.status": "COMPUTED_BLOCK",
        "resource acme_odd.labelled": "MAP_BLOCK",
        "resource acme_odd.labelled.inner": "MAP_BLOCK",
        "resource acme_odd.group": "GROUP_BLOCK",
        "resource acme_odd.values": "DYNAMIC",
        "resource acme_odd.items.value": "DYNAMIC",
        "resource acme_odd.partial": "OPTIONAL_KEYS",
        "resource acme_odd.outputs.a": "FLAGS",
        "resource stray_thing -> resource acme_stray_thing": "RENAMED",
        "identity acme_odd": "IDENTITY",
        "identity acme_role": "IDENTITY",
        "identity acme_anonymous": "IDENTITY",
        "identity acme_user.name": "IMPORT_FLAG",
        "list resource acme_anonymous": "LEFT_OUT",
        "data source acme_odd": "METADATA",
        "function toUpper -> function to_upper": "RENAMED",
        "function pad.the-text -> function pad.the_text": "RENAMED",
        "state_store_schemas": "LEFT_OUT",
    }


@pytest.mark.provisor(cli=["terraform@1.15.5", "tofu@1.11.5"])
def test_kubernetes_comes_back_but_for_the_listed_changes(served, workspace):
    original = workspace(go_provider("kubernetes", "3.1.0"), source="hashicorp/kubernetes")
    schema = original.show("providers", "schema", "-json")
    changes, terraform = served(schema)
    assert differences(schema, terraform) == listed(changes)
    assert {change.reason.name for change in changes} <= {"IDENTITY", "METADATA"}
    config = 'resource "kubernetes_config_map_v1" "a" {\n metadata { labels = { a = null } }\n data = { n = 1 }\n}'
    assert original.validate(config).ok
    assert terraform.validate(config).ok


def test_the_code_passes_ruff_and_mypy(tmp_path):
    folders = {
        "plain": EXPRESSIBLE,
        "odd": {"provider_schemas": {"acme/odd": INEXPRESSIBLE["provider_schemas"]["example.com/acme/acme"]}},
    }
    for name, schema in folders.items():
        port(json.dumps(schema).encode(), tmp_path / name)
    for command in (
        ["ruff", "check"],
        ["ruff", "check", "--select=E,F,W,I,B,UP,SIM,C4,RUF"],
        ["ruff", "format", "--check"],
        ["mypy", "--strict", "plain/src", "odd/src"],
    ):
        done = subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_text_stays_text(tmp_path):
    port(json.dumps(EXPRESSIBLE).encode(), tmp_path)
    module = ast.parse((tmp_path / "src/acme_provider/resources/texts.py").read_bytes())
    fields = [node.value for node in ast.walk(module) if isinstance(node, ast.AnnAssign)]
    assert [ast.literal_eval(field.args[0]) for field in fields] == TEXTS


def test_handlers_fail_clearly_until_written(served):
    schema = document(
        resource_schemas={"acme_server": component({"name": STRING})},
        data_source_schemas={"acme_zone": component({})},
        functions={"now": {"return_type": "string"}},
    )
    _, terraform = served(schema)
    assert terraform.plan('resource "acme_server" "a" {}').actions == {"acme_server.a": "create"}
    assert [error.summary for error in terraform.apply(fails=True).errors] == ["Server.create is not written yet"]
    assert "Zone.read is not written yet" in terraform.plan('data "acme_zone" "a" {}', fails=True).error
    assert "now is not written yet" in terraform.plan('output "a" { value = provider::acme::now() }', fails=True).error


@pytest.mark.provisor(cli=["terraform@1.15.5", "tofu@1.11.5"])
@pytest.mark.parametrize("stored", [{"identity": {"name": "admin", "account": "1"}}, {}], ids=["identity", "none"])
def test_state_with_the_original_identity_is_taken_over(served, stored):
    _, terraform = served(INEXPRESSIBLE)
    instance = {"schema_version": 0, "identity_schema_version": 0, "attributes": {"name": "admin"}, **stored}
    role = {"mode": "managed", "type": "acme_role", "name": "a", "provider": 'provider["example.com/acme/acme"]'}
    state = {"version": 4, "serial": 1, "outputs": {}, "resources": [{**role, "instances": [instance]}]}
    terraform.state_file.write_text(json.dumps(state))
    try:
        assert terraform.plan('resource "acme_role" "a" { name = "admin" }', "-refresh=false").empty
    finally:
        terraform.state_file.unlink()  # Its delete is not written.


def test_a_type_is_found_without_importing_the_others(tmp_path):
    port(json.dumps(EXPRESSIBLE).encode(), tmp_path)
    program = """
import sys, acme_provider
for name in ("acme_server", "acme_class", "acme_3d", "acme"):
    acme_provider.app.catalog().get("resource", name)
print(*sorted(name.rpartition(".")[2] for name in sys.modules if name.startswith("acme_provider.resources.")))
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path / "src", capture_output=True, text=True)
    assert done.stdout.split() == ["acme", "acme_3d", "class_", "server"], done.stderr


def test_types_keep_a_prefix_that_is_not_the_providers_name(served):
    schema = document("hashicorp/acme-beta", resource_schemas={"acme_server": component({})})
    changes, terraform = served(schema)
    assert (changes, differences(schema, terraform)) == ([], set())


def test_the_report_and_the_project(tmp_path):
    many = {f"acme_r{number}": component({"count": STRING}) for number in range(12)}
    result = run_port(tmp_path, document("registry.terraform.io/acme/acme", resource_schemas=many))
    assert "12 resources" in result.output
    assert "`resource acme_r0.count` is now `resource acme_r0.count_`" in result.output
    assert "and 2 more" in result.output
    assert "replace=True" in result.output
    assert "acme_r11.count" in (tmp_path / "project/PORTING.md").read_text()
    settings = tomllib.loads((tmp_path / "project/pyproject.toml").read_text())
    assert settings["tool"]["provisor"]["source"] == "acme/acme"
    assert settings["project"]["dependencies"][0].startswith("provisor @ ")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_any_shell_may_have_saved_the_file(tmp_path, encoding):
    schema = document(resource_schemas={"acme_cafe": component({}, description="Un café.")})
    text = json.dumps(schema, ensure_ascii=False, indent=2).replace("\n", "\r\n") + "\r\n"
    assert run_port(tmp_path, text.encode(encoding)).exit_code == 0
    assert '"""Un café."""' in (tmp_path / "project/src/acme_provider/resources/cafe.py").read_text("utf-8")


def test_one_of_several_providers_is_chosen(tmp_path):
    several = {"provider_schemas": {"example.com/a/one": {}, "example.com/a/two": {}}}
    assert "--provider: example.com/a/one, example.com/a/two" in run_port(tmp_path, several).output
    assert "holds no provider three" in run_port(tmp_path, several, "--provider", "three").output
    assert run_port(tmp_path, several, "--provider", "two").exit_code == 0
    assert find_project(tmp_path / "project").source == "example.com/a/two"


def test_existing_work_is_not_overwritten(tmp_path):
    assert run_port(tmp_path, document()).exit_code == 0
    (tmp_path / "project/PORTING.md").write_text("mine")
    assert "is not an empty folder" in run_port(tmp_path, document()).output
    assert (tmp_path / "project/PORTING.md").read_text() == "mine"


def broken(field):
    return document(resource_schemas={"acme_server": component({"size": field})})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b'{"provider_schemas": {"a', "is not JSON"),
        (b"[" * 100_000, "is not JSON"),
        ('{"a": "café"}'.encode("cp1252"), "Save it as UTF-8"),
        ([], "holds no provider's schema"),
        ({"format_version": "1.0"}, "terraform init"),
        (document() | {"format_version": "2.0"}, "format_version 2.0"),
        (document('../"up'), "is not a provider's address"),
        (document(resource_schemas=[1]), 'acme has a "resource_schemas" that is not an object'),
        (broken(attribute("text")), 'acme.acme_server.size has no Terraform type as its "type"'),
        (broken(attribute(flags="required computed")), "acme_server.size must be required, optional"),
        (broken(attribute(description=5)), 'size has a "description" that is not a string'),
        (broken(block("heap", {})), '"nesting_mode" that is none of'),
        (broken(block("list", {}, 3, 2)), '"min_items" above its "max_items"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_explained(tmp_path, content, message):
    result = run_port(tmp_path, content)
    assert result.exit_code == 1
    assert message in result.output
    assert not (tmp_path / "project").exists()


@pytest.mark.parametrize(
    "other",
    [attribute("number"), attribute(flags="required"), attribute(flags="optional sensitive"), block("list", {})],
)
def test_the_comparison_sees_a_difference(other):
    assert schema_differences(broken(STRING), broken(other), descriptions=False) == ["resource acme_server.size"]
