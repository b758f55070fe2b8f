import pytest
from support.cloud import Cloud
from support.driver import Demo

import provisor as pv


@pytest.fixture
def cloud():
    return Cloud()


@pytest.fixture
def serve(workspace):
    """A workspace for the `demo` provider with these components."""

    def make(*components, provider=Demo, **options):
        return workspace(pv.Plugin(provider, components), **options)

    return make
