import pytest

from provisor.testing import check_resource

pytestmark = pytest.mark.provisor(cli=["terraform@1.15.5"])

CASES = {
    "static": ([{}, {"rfc3339": "2030-01-02T03:04:05Z"}], {"import_id": "{id}"}),
    "offset": ([{"offset_days": 1}, {"offset_days": -2}], {"import_id": "{id},,,{offset_days},,,"}),
    "rotating": ([{"rotation_days": 1}, {"rotation_days": 2}], {"import_id": "{id},,,{rotation_days},,"}),
    "sleep": (
        [{"create_duration": "1ms"}, {"create_duration": "2ms"}],
        {"import_id": "{create_duration},", "import_ignore": ["id"]},  # The id is the time of the import.
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_conforms(terraform, name):
    examples, options = CASES[name]
    check_resource(terraform, f"time_{name}", examples, remote=False, **options)
