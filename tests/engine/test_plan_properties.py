"""Random schemas and edits against a fickle API. tests/cli has the real CLIs judge a sample of the same."""

import os
from random import Random

import pytest
from support.core_rules import fits, same, valid
from support.driver import Driver
from support.scenarios import (
    Api,
    Hidden,
    Part,
    drift_shows,
    edited,
    gist,
    random_object,
    random_parts,
    satisfies,
    spelt,
    with_unknowns,
)

from provisor import UNKNOWN

RUNS = int(os.environ.get("PROPERTY_RUNS", 2000))
BATCHES = 8


def first_plan_view(value):
    if isinstance(value, dict):
        return {key: first_plan_view(item) for key, item in value.items()}
    if isinstance(value, list):
        return [first_plan_view(item) for item in value]
    return UNKNOWN if isinstance(value, Hidden) else value


def step(driver, whole, config, early):
    prior = driver.state
    assert driver.validate(**early) == driver.validate(**config) == []
    first = driver.plan(**early)
    assert valid(whole.parts, early, first.state, prior), "invalid plan"
    if prior is not None and same(whole, first.state, prior):
        assert early == config, "an unknown was planned as no change"
        return
    if first.replace:
        driver.apply_plan(None, None)
        first, prior = driver.plan(**early), None
    final = driver.plan(**config)
    assert valid(whole.parts, config, final.state, prior), "invalid final plan"
    assert fits(whole, first.state, final.state) and not final.replace, "inconsistent final plan"
    state = driver.apply_plan(config, final.state)
    assert driver.diagnostics == []
    assert fits(whole, final.state, state), "inconsistent result"


def scenario(seed):
    rng, protocol = Random(seed), 5 if seed % 4 == 0 else 6
    parts = random_parts(rng, 3, protocol)
    whole, api = Part("", "required", parts=parts), Api(rng, parts)
    driver = Driver(api.resource, protocol)
    meaning, before = random_object(rng, parts), None
    for _ in range(5):
        config = spelt(rng, parts, meaning)
        early = first_plan_view(with_unknowns(rng, parts, config)) if rng.random() < 0.4 else config
        writes, replaced = api.writes, driver.state and driver.plan(**early).replace
        step(driver, whole, config, early)
        assert satisfies(parts, api.object, meaning), "a real change was hidden"
        if gist(parts, meaning) == before and not (replaced and early != config):
            assert api.writes == writes, "a respelling reached a handler"
        applied = driver.state
        assert same(whole, driver.read(), applied) and not driver.diagnostics, "read reported drift"
        again = driver.plan(**config)
        assert same(whole, again.state, driver.state) and not again.replace, "the next plan is not empty"
        before = gist(parts, meaning)
        if rng.random() < 0.2 and drift_shows(parts):
            api.overwrite(edited(rng, parts, meaning))
            driver.read()
            assert driver.diagnostics == []
            before = None
        for _ in range(rng.randint(0, 2)):
            meaning = edited(rng, parts, meaning)


@pytest.mark.parametrize("batch", range(BATCHES))
def test_plans_hold(batch):
    for seed in range(batch, RUNS, BATCHES):
        try:
            scenario(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
