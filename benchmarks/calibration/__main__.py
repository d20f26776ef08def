"""python -m benchmarks.calibration [--studies N] [WORDS]: run the rows whose name has the words."""

import argparse
import os
import warnings

import numpy as np
from joblib import Parallel, delayed

from benchmarks.calibration import (
    battles,
    coverage,
    failed_runs,
    gates,
    in_time,
    judges,
    learners,
    metrics,
    outputs,
    parts,
    plans,
    tuning,
    verdicts,
)
from benchmarks.calibration.scenario import OURS, judge, standard_error

SCENARIOS = [
    *learners.SCENARIOS,
    *verdicts.SCENARIOS,
    *parts.SCENARIOS,
    *coverage.SCENARIOS,
    *gates.SCENARIOS,
    *failed_runs.SCENARIOS,
    *battles.SCENARIOS,
    *judges.SCENARIOS,
    *outputs.SCENARIOS,
    *in_time.SCENARIOS,
    *tuning.SCENARIOS,
    *metrics.SCENARIOS,
]
PLANS = [*plans.PLANS, *battles.PLANS, *in_time.PLANS, *tuning.PLANS]
LEAST_SHARE_OF_POWER = 0.8


def batch(kind, row, studies):
    """Workers look the row up for themselves, which keeps its caches theirs."""
    from benchmarks.calibration.__main__ import PLANS, SCENARIOS

    rows, work = (PLANS, plans.judge) if kind == "plan" else (SCENARIOS, judge)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="scipy")  # the peers meet ties and constants
        return [work(rows[row], study) for study in studies]


def simulate(parallel, kind, row, studies):
    shares = np.array_split(np.arange(studies), parallel.n_jobs)
    return np.concatenate(parallel(delayed(batch)(kind, row, share.tolist()) for share in shares))


def percent(rate, studies):
    return f"{100 * rate:.1f} ± {100 * standard_error(rate, studies):.1f}"


def scenario_row(scenario, findings):
    studies, names = len(findings), list(scenario.methods)
    wrong, power = findings[:, :, :2].mean(axis=0).T
    widths = np.median(findings[:, :, 2], axis=0)
    ours = names.index(OURS)
    others = [method for method in range(len(names)) if method != ours]
    calibrated = [method for method in others if wrong[method] <= scenario.most_wrong]
    peer = max(calibrated, key=power.__getitem__, default=None)

    def twin(method):
        width = "" if np.isnan(widths[method]) else f", width {widths[method]:.3g}"
        return f"{100 * power[method]:.0f}{width}"

    errs = wrong[ours] > scenario.most_wrong
    weak = peer is not None and power[ours] < LEAST_SHARE_OF_POWER * power[peer]
    return [
        scenario.name,
        f"{scenario.error} ≤ {100 * scenario.most_wrong:.3g}",
        percent(wrong[ours], studies) + " **miss**" * int(errs),
        "; ".join(f"{names[method]} {100 * wrong[method]:.1f}" for method in others),
        twin(ours) + " **miss**" * int(weak),
        "none" if peer is None else f"{names[peer]} {twin(peer)}",
    ]


def plan_row(planned, successes):
    at_n, below = successes.mean(axis=0)
    return [
        planned.name,
        f"{plans.size(planned):,}",
        percent(at_n, len(successes)) + " **miss**" * int(at_n < plans.LEAST_AT_N),
        percent(below, len(successes)) + " **miss**" * int(below > plans.MOST_BELOW_N),
    ]


TABLES = (
    (
        "scenario",
        SCENARIOS,
        scenario_row,
        ["Scenario", "Target %", "nofluke %", "Others %", "Power %", "Best calibrated peer"],
    ),
    ("plan", PLANS, plan_row, ["Plan", "n", "Power at n, ≥ 77%", "At n − 1, ≤ 83%"]),
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="?", default="")
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    with Parallel(n_jobs=arguments.workers) as parallel:
        for kind, rows, summarise, titles in TABLES:
            print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}")
            for index, row in enumerate(rows):
                if arguments.words.lower() in f"{kind}: {row.name}".lower():
                    cells = summarise(row, simulate(parallel, kind, index, arguments.studies))
                    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
