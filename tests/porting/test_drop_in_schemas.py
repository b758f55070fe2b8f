import pytest
from porting.twins import Twins

from provisor.tools.porting import schema_differences


@pytest.mark.parametrize(("name", "version"), [("random", "3.9.0"), ("time", "0.14.0")])
def test_the_schema_is_the_originals_in_other_words(workspace, name, version):
    twins = Twins(workspace, name, version)
    theirs, ours = (side.show("providers", "schema", "-json") for side in (twins.go, twins.ours))
    assert schema_differences(theirs, ours, descriptions=False) == []
    assert len(schema_differences(theirs, ours)) > 50
