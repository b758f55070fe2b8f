"""State and private data that release 0.1.0 stored open whole."""

import json
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent
STORED = json.loads((HERE / "format_1.json").read_text())
PINNED, LEASED = '{ subnet = "s", ip = "192.0.2.5" }', '{ subnet = "s" }'


@pytest.fixture
def provider():
    return runpy.run_path(str(HERE / "format_1.py"))


@pytest.fixture
def stored(workspace, provider):
    """Gives a workspace whose state holds one of the objects, and its address."""

    def load(name):
        terraform = workspace(provider["app"])
        resources = [resource for resource in STORED["resources"] if resource["name"] == name]
        terraform.state_file.write_text(json.dumps(STORED | {"resources": resources, "terraform_version": "1.0.0"}))
        return terraform, f"demo_thing.{name}"

    return load


def config(address, body):
    return f'resource "demo_thing" "{address.partition(".")[2]}" {{\n{body}\n}}'


def test_a_plain_object_plans_empty_and_keeps_its_private_data(stored, provider):
    terraform, address = stored("plain")
    unchanged = config(address, f'name = "plain"\nnics = [{PINNED}, {LEASED}]')
    assert terraform.plan(unchanged, "-refresh=false").empty
    [before] = next(resource for resource in STORED["resources"] if resource["name"] == "plain")["instances"]
    result = terraform.apply()
    assert result.empty and result[address] == before["attributes"]
    terraform.destroy()
    assert provider["REMOTE"]["deleted"] == ["plain"]


def test_without_a_record_a_choice_among_look_alikes_is_no_match(stored):
    terraform, address = stored("plain")
    result = terraform.apply(config(address, f'name = "plain"\nnics = [{LEASED}]'))
    assert result.unknown[address] == {"nics[0].id", "nics[0].ip"}


def test_without_a_record_null_against_empty_reaches_update_and_replaces_only_the_next_time(stored, provider):
    terraform, address = stored("plain")
    body = f'name = "plain"\nnics = [{PINNED}, {LEASED}]'
    result = terraform.apply(config(address, f"{body}\nzones = []"))
    assert result.actions == {address: "update"} and provider["REMOTE"]["updates"] == ["plain"]
    assert "zones does not replace the object" in result.warnings[0]
    assert terraform.plan(config(address, body)).actions == {address: "replace"}


def test_an_imported_object_still_knows_what_was_not_read(stored):
    terraform, address = stored("imported")
    assert terraform.apply(config(address, 'name = "imported"')).empty
    result = terraform.plan(config(address, 'name = "imported"\nzones = ["a"]'))
    assert result.actions == {address: "replace"} and "ignore_changes = [zones]" in result.warnings[0]


def test_a_half_updated_object_gets_its_derived_value(stored, provider):
    terraform, address = stored("half_updated")
    result = terraform.apply(config(address, 'name = "after"\nsize = 2'))
    assert result.actions == {address: "update"} and result[address]["url"] == "/after"
    terraform.destroy()
    assert provider["REMOTE"]["deleted"] == ["before"]


def test_a_tainted_objects_delete_gets_its_private_data(stored, provider):
    terraform, address = stored("tainted")
    assert terraform.apply(config(address, 'name = "tainted"')).actions == {address: "replace"}
    assert provider["REMOTE"]["deleted"] == ["tainted"]
