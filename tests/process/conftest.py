import pytest
from support.client import Launched


@pytest.fixture
def launch(tmp_path):
    started = []

    def start(entry_point="support.sample:app", *options, **variables):
        started.append(Launched(entry_point, tmp_path, *options, **variables))
        return started[-1]

    yield start
    for provider in started:
        provider.close()
