import pytest

from provisor.testing import check_resource

pytestmark = pytest.mark.provisor(cli=["terraform@1.15.5"])

CASES = {
    "bytes": ([{"length": 2}, {"length": 3}], "{base64}"),
    "id": ([{"byte_length": 2, "prefix": "a-"}, {"byte_length": 3, "prefix": "b-"}], "{prefix},{id}"),
    "integer": ([{"min": 1, "max": 9, "seed": "a"}, {"min": 1, "max": 5, "seed": "b"}], "{result},{min},{max},{seed}"),
    "password": ([{"length": 8}, {"length": 9}], "{result}"),
    "pet": ([{}, {"length": 3, "prefix": "my"}], None),
    "shuffle": ([{"input": ["a", "b"]}, {"input": ["a", "b"], "result_count": 1}], None),
    "string": ([{"length": 8}, {"length": 9}], "{result}"),
    "uuid": ([{}], "{id}"),
    "uuid4": ([{}], "{id}"),
    "uuid7": ([{}], "{id}"),
}


@pytest.mark.parametrize("name", CASES)
def test_conforms(terraform, name):
    examples, import_id = CASES[name]
    # An import salts the hash anew.
    check_resource(terraform, f"random_{name}", examples, import_id=import_id, import_ignore=["bcrypt_hash"])
