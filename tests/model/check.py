"""Runs the property test. As a program: `python -m model.check EXAMPLES SEED`, which does not shrink."""

import logging
import sys

from hypothesis import HealthCheck, Phase, given, seed, settings

from model.core import run
from model.histories import histories


def check(examples, chosen_seed, phases=tuple(Phase)):
    @seed(chosen_seed)
    @settings(
        max_examples=examples,
        phases=phases,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(histories)
    def plans_hold(history):
        run(history)

    plans_hold()


if __name__ == "__main__":
    logging.disable()
    check(*map(int, sys.argv[1:]), phases=[Phase.generate])
