import pytest

from provisor.testing import check_resource


@pytest.mark.provisor(launch=True)
def test_a_trigger_replaces(terraform):
    config = 'resource "null_resource" "a" { triggers = { v = "%s" } }'
    first = terraform.apply(config % 1)
    second = terraform.apply(config % 2)
    assert second.actions == {"null_resource.a": "replace"}
    assert second["null_resource.a"]["id"] != first["null_resource.a"]["id"]


def test_conforms(terraform):
    check_resource(terraform, "null_resource", [{}, {"triggers": {"a": "b", "c": None}}])


def test_the_data_source_echoes(terraform):
    result = terraform.apply('data "null_data_source" "a" { inputs = { b = "c" } }')
    assert result["data.null_data_source.a"]["outputs"] == {"b": "c"}
