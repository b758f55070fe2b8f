import pytest
from support.cloud import THING, thing
from support.driver import Demo

import provisor as pv

TERRAFORM = pytest.mark.provisor(cli="terraform@1.15.5")
MEMBERS = {("red", 7, "a/b"): "admin"}


class Member(pv.Resource[Demo]):
    team: str = pv.optional(default="red", identity=True)
    number: int = pv.required(identity=True)
    path: str = pv.required(identity=True)
    role: str

    def create(self, ctx): ...

    def read(self, ctx):
        if (self.team, self.number, self.path) not in MEMBERS:
            raise pv.Gone
        self.role = MEMBERS[self.team, self.number, self.path]

    def delete(self, ctx): ...


MEMBER = 'resource "demo_member" "it" {\nnumber = 7\npath = "a/b"\nrole = "admin"\n}\n'


def test_an_id_holds_the_identity_fields_in_order(serve):
    terraform = serve(Member)
    terraform.write(MEMBER)
    for id, expected in [("red", "TEAM/NUMBER/PATH"), ("red/x/a", "expected a number"), ("red/8/a", "non-existent")]:
        assert expected in terraform.import_("demo_member.it", id, fails=True).error
    assert terraform.import_("demo_member.it", "red/7/a/b")["demo_member.it"]["role"] == "admin"
    assert terraform.plan().empty


@TERRAFORM
def test_import_by_identity(serve):
    result = serve(Member).apply(MEMBER + 'import {\nto = demo_member.it\nidentity = { number = 7, path = "a/b" }\n}')
    assert result.actions == {"demo_member.it": "import"}
    assert result.identities["demo_member.it"] == {"team": "red", "number": 7, "path": "a/b"}


def test_a_hook_parses_a_custom_id(serve):
    class Custom(Member, name="member"):
        def import_id(self, ctx, id):
            self.team, self.path, number = id.split(":")
            self.number = int(number)

    imported = serve(Custom).apply(MEMBER + 'import {\nto = demo_member.it\nid = "red:a/b:7"\n}')
    assert imported.actions == {"demo_member.it": "import"}


def test_a_resource_without_identity_says_how_to_make_it_importable(serve):
    class Thing(pv.Resource[Demo]):
        name: str

        def create(self, ctx): ...

    terraform = serve(Thing)
    terraform.write(thing())
    assert "identity=True" in terraform.import_(THING, "1", fails=True).error


def test_generated_config_plans_empty(serve, cloud):
    class Rule(pv.Object):
        name: str = pv.required(key=True)
        note: str | None = pv.optional()
        id: str = pv.computed()

    class Thing(cloud.Resource, timeouts=True):
        size: int = pv.optional(default=1)
        force: bool = pv.optional(default=False)
        tags: list[str] | None = pv.optional()
        policy: pv.Json | None = pv.optional()
        password: str = pv.write_only()
        rules: list[Rule] | None = pv.optional()
        route: pv.Set[Rule] = pv.block()

    rules = [Rule(name="r", note="", id="9")]
    cloud.objects["7"] = {"name": "a", "size": 3, "tags": [], "policy": {"a": [1]}, "rules": rules, "route": rules}
    terraform = serve(Thing)
    terraform.plan('import {\nto = demo_thing.it\nid = "7"\n}', "-generate-config-out=generated.tf")
    assert terraform.apply().actions == {THING: "import"}
    cloud.only["size"] = 4
    assert "Give password a value" in terraform.plan(fails=True).error
    cloud.only["size"] = 3


@TERRAFORM
def test_generated_config_leaves_out_one_of_two_alternatives(serve, cloud):
    class Thing(cloud.Resource):
        subnet: str = pv.optional_computed(validators=[pv.conflicts_with("subnet_id")])
        subnet_id: int = pv.optional_computed()

    cloud.objects["7"] = {"name": "a", "subnet": "s", "subnet_id": 1}
    terraform = serve(Thing)
    terraform.plan('import {\nto = demo_thing.it\nid = "7"\n}', "-generate-config-out=generated.tf")
    assert terraform.apply().actions == {THING: "import"}


@pytest.mark.parametrize("deleted", [True, False])
def test_a_release_that_adds_an_identity(serve, cloud, deleted):
    class Before(cloud.Resource, name="thing"):
        id: str = pv.computed()

    class After(cloud.Resource, name="thing", identity_version=1): ...

    terraform = serve(Before)
    assert terraform.apply(thing()).identities == {}
    terraform.use(pv.Plugin(Demo, [After]))
    if deleted:
        cloud.objects.clear()
    result = terraform.apply()
    assert result.actions == ({THING: "create"} if deleted else {})
    if terraform.cli.name == "terraform":
        assert result.identities[THING] == {"id": result[THING]["id"]}


@TERRAFORM
def test_an_update_may_change_the_identity(serve):
    class Thing(pv.Resource[Demo]):
        name: str = pv.required(identity=True)
        url: str = pv.computed(identity=True, derived_from=["name"])

        def create(self, ctx, old=None):
            self.url = f"/{self.name}"

        update = create

    terraform = serve(Thing)
    terraform.apply(thing())
    assert terraform.apply(thing(name="b")).identities[THING] == {"name": "b", "url": "/b"}
