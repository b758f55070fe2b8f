import json

import pytest
from support.cloud import THING, thing
from support.driver import Demo

import provisor as pv
from provisor.tools.executables import go_provider


def release(*components):
    return pv.Plugin(Demo, components)


def test_upgraders_chain_and_newer_state_is_refused(serve, cloud):
    class First(cloud.Resource, name="thing"):
        size: str

    class Gapped(cloud.Resource, name="thing", version=2):
        megabytes: int

        @pv.upgrade(from_version=1)
        @staticmethod
        def to_megabytes(state):
            return state | {"megabytes": state["gigabytes"] * 1024}

    class Third(Gapped, name="thing"):
        @pv.upgrade(from_version=0)
        @staticmethod
        def to_number(state):
            return state | {"gigabytes": int(state["size"].removesuffix("G"))}

    terraform = serve(First)
    terraform.apply(thing('size = "2G"'))
    cloud.reply = lambda stored: {}
    terraform.use(release(Gapped))
    assert "@pv.upgrade(from_version=0)" in terraform.plan(thing("megabytes = 2048"), fails=True).error
    terraform.use(release(Third))
    result = terraform.apply()
    assert result.empty and result[THING]["megabytes"] == 2048
    terraform.use(release(First))
    assert "newer" in terraform.plan(thing('size = "2G"'), fails=True).error
    terraform.use(release(Third))


def test_flatmap_state_is_refused(serve, cloud):
    class Thing(cloud.Resource): ...

    terraform = serve(Thing)
    terraform.apply(thing())
    saved = terraform.state_file.read_text()
    state = json.loads(saved)
    state["resources"][0]["instances"] = [{"schema_version": 0, "attributes_flat": {"id": "1", "name": "a"}}]
    terraform.state_file.write_text(json.dumps(state))
    assert "flatmap form of Terraform 0.11" in terraform.plan(fails=True).error
    terraform.state_file.write_text(saved)


def test_a_new_replace_field_with_a_default_plans_empty(serve, cloud):
    class Disk(pv.Object):
        size: int

    class NewDisk(Disk):
        kind: str = pv.optional(default="ssd", replace=True)

    class Before(cloud.Resource, name="thing"):
        disk: pv.Set[Disk] = pv.block()

    class After(cloud.Resource, name="thing"):
        disk: pv.Set[NewDisk] = pv.block()
        extra: list[NewDisk] = pv.block()
        zone: str = pv.optional(default="north", replace=True)

    terraform = serve(Before)
    terraform.apply(thing("disk { size = 1 }"))
    cloud.reply = lambda stored: {}
    terraform.use(release(After))
    assert terraform.plan().empty and terraform.plan(None, "-refresh=false").empty


@pytest.mark.provisor(cli="terraform@1.15.5")
def test_an_identity_is_upgraded(serve, cloud):
    class Before(cloud.Resource, name="thing"): ...

    class After(cloud.Resource, name="thing", identity_version=1):
        name: str = pv.required(identity=True)

        @pv.upgrade_identity(from_version=0)
        @staticmethod
        def add_name(identity):
            upgraded.append(identity)
            return identity | {"name": ""}

    upgraded, terraform = [], serve(Before)
    terraform.apply(thing())
    terraform.use(release(After))
    assert terraform.apply().identities[THING] == {"id": "1", "name": "a"}
    assert upgraded[0] == {"id": "1"}


def test_a_move_from_a_go_provider(serve, cloud):
    class Stranger(cloud.Resource, name="thing"): ...

    class Thing(cloud.Resource):
        @pv.move_from("null_resource", provider="hashicorp/null")
        @staticmethod
        def from_null(source):
            return {"id": source.state["id"], "name": source.state["triggers"]["name"]}

    terraform = serve(Stranger, providers={"hashicorp/null": go_provider("null", "3.3.0")})
    id = terraform.apply('resource "null_resource" "it" { triggers = { name = "a" } }')["null_resource.it"]["id"]
    cloud.objects[id] = {"name": "a"}
    moved = thing() + "moved {\nfrom = null_resource.it\nto = demo_thing.it\n}"
    assert '@pv.move_from("null_resource")' in terraform.plan(moved, fails=True).error
    terraform.use(release(Thing))
    result = terraform.apply()
    assert result.empty and result.state == {THING: {"id": id, "name": "a"}}


def test_a_move_between_types_keeps_private_data(serve, cloud):
    class Old(cloud.Resource):
        def create(self, ctx):
            super().create(ctx)
            ctx.private["etag"] = "e1"

    class Thing(cloud.Resource):
        @pv.move_from("demo_old")
        @staticmethod
        def from_old(source):
            return source.state

        def delete(self, ctx):
            seen.append(ctx.private)

    seen, terraform = [], serve(Old, Thing)
    terraform.apply(thing().replace("demo_thing", "demo_old"))
    terraform.apply(thing() + "moved {\nfrom = demo_old.it\nto = demo_thing.it\n}")
    terraform.destroy()
    assert seen == [{"etag": "e1"}]
