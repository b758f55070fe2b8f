"""Random schemas and histories against a fickle API. tests/cli has the real CLIs judge a sample of the same."""

import os

import pytest
from model.check import check

BATCHES = 4


@pytest.mark.parametrize("batch", range(BATCHES))
def test_plans_hold(batch):
    check(400, batch)


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(BATCHES))
def test_plans_hold_for_fresh_examples(batch):
    chosen_seed = int(os.environ.get("PROPERTY_SEED") or int.from_bytes(os.urandom(4))) + batch
    print(f"To repeat this, set PROPERTY_SEED={chosen_seed - batch}")
    check(int(os.environ.get("PROPERTY_RUNS", 20_000)) // BATCHES, chosen_seed)
