"""Random schemas and histories against a fickle API. tests/cli has the real CLIs judge a sample of the same."""

import os

import pytest
from hypothesis import HealthCheck, given, seed, settings
from model.core import run
from model.histories import histories

BATCHES = 4


def check(examples, chosen_seed):
    @seed(chosen_seed)
    @settings(max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(histories)
    def plans_hold(history):
        run(history)

    plans_hold()


@pytest.mark.parametrize("batch", range(BATCHES))
def test_plans_hold(batch):
    check(400, batch)


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(BATCHES))
def test_plans_hold_for_fresh_examples(batch):
    chosen_seed = int(os.environ.get("PROPERTY_SEED") or int.from_bytes(os.urandom(4))) + batch
    print(f"To repeat this, set PROPERTY_SEED={chosen_seed - batch}")
    check(int(os.environ.get("PROPERTY_RUNS", 20_000)) // BATCHES, chosen_seed)
