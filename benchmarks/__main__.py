"""`make bench`. Contenders take turns within one run, and each figure is the median of its turns."""

import argparse
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import soak, tools
from benchmarks.measure import Sample
from benchmarks.stage import Stage
from benchmarks.workloads import SUITES, Workload
from provisor.tools.executables import Cli, find_cli

EXTRAS = {"tools": tools.main, "soak": soak.main}
MOST_ROUNDS, LONGEST_SECONDS = 31, 30


def medians(cli: Cli, workload: Workload, rounds: int, seconds: float) -> dict[str, Sample]:
    with TemporaryDirectory() as folder:
        stages = {name: Stage(cli, Path(folder, str(n)), workload, name) for n, name in enumerate(workload.contenders)}
        turns, started = [], time.monotonic()
        while len(turns) < MOST_ROUNDS:
            turns.append([stage.sample() for stage in stages.values()])
            if time.monotonic() - started > (LONGEST_SECONDS if len(turns) < rounds else seconds):
                break
    by_contender = zip(stages, zip(*turns, strict=True), strict=True)
    return {name: Sample(*map(statistics.median, zip(*samples, strict=True))) for name, samples in by_contender}


def cells(sample: Sample, baseline: Sample | None) -> list[str]:
    figures = [f"{sample.wall:.2f} s", f"{sample.cpu:.2f} s", f"{sample.memory:.0f} MB"]
    if baseline is None:
        return figures
    return [
        f"{text} ({own / base:.2f}x)" if base else text
        for text, own, base in zip(figures, sample, baseline, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join([*SUITES, *EXTRAS])} or all")
    parser.add_argument("--only", default="", help="run the workloads whose name holds this")
    parser.add_argument("--cli", default="terraform@1.15.5")
    parser.add_argument("--rounds", type=int, default=3, help="the fewest turns, unless they take over 30 s")
    parser.add_argument("--seconds", type=float, default=6, help="quick workloads get more turns, for this long")
    options = parser.parse_args()
    suites = [*SUITES, *EXTRAS] if options.suites == ["all"] else options.suites or ["headline"]
    if unknown := set(suites) - {*SUITES, *EXTRAS}:
        parser.error(f"no such suite: {', '.join(unknown)}")
    cli = find_cli(options.cli)
    for suite in suites:
        print(f"\n## {suite}\n", flush=True)
        if suite in EXTRAS:
            EXTRAS[suite](cli)
            continue
        print(
            "| Work | Provider | Wall | Provider CPU | Peak memory | Tenfold growth: CPU, memory |\n" + "|---" * 6 + "|"
        )
        smaller: dict[str, Sample] = {}
        for workload in (workload for workload in SUITES[suite]() if options.only in workload.name):
            results = medians(cli, workload, options.rounds, options.seconds)
            baseline = results[workload.contenders[0]]
            for name, sample in results.items():
                growth = ""
                if name == "provisor" and workload.series:
                    if last := smaller.get(workload.series):
                        growth = f"{sample.cpu / last.cpu:.1f}x, {sample.memory / last.memory:.1f}x"
                    smaller[workload.series] = sample
                row = [workload.name, name, *cells(sample, None if sample is baseline else baseline), growth]
                print(f"| {' | '.join(row)} |", flush=True)


main()
