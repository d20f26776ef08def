"""Intervals for the IQM, through `compare`.

rliable needs pandas 2, so it is raced where it imports, and SciPy in its place elsewhere.
"""

import numpy as np
from scipy import stats

import nofluke
from benchmarks.speed.race import Race, same_ends

TASKS, RUNS, DRAWS = 26, 5, 50_000


def iqm(times=1) -> Race:
    """Two agents, since a comparison needs two. All sides make the percentile interval."""
    tasks = TASKS * times
    scores = np.random.default_rng(0).lognormal(np.linspace(-2, 1, tasks), 0.5, (2, RUNS, tasks))
    model, run, task = np.indices(scores.shape).reshape(3, -1)
    table = {"model": model, "run": run, "task": task, "score": scores.ravel()}

    def ours():
        result = nofluke.compare(table, aggregate="iqm", test="percentile", resamples=DRAWS)
        return [(model.low, model.high) for model in sorted(result.models, key=lambda m: m.name)]

    def in_rliable():
        _, intervals = library.get_interval_estimates(
            dict(enumerate(scores)),
            lambda runs: np.array([metrics.aggregate_iqm(runs)]),
            reps=DRAWS,
        )
        return [ends.ravel() for ends in intervals.values()]

    def pooled_iqm(*tasks, axis):
        return stats.trim_mean(np.concatenate(tasks, axis=axis), 0.25, axis=axis)

    def in_scipy():
        options = {"method": "percentile", "n_resamples": DRAWS, "batch": 2000, "rng": 0}
        return [
            stats.bootstrap(tuple(runs.T), pooled_iqm, **options).confidence_interval
            for runs in scores
        ]

    try:
        from rliable import library, metrics
    except ImportError:
        peer, target, theirs = "scipy.stats.bootstrap", 1, in_scipy
    else:
        peer, target, theirs = "rliable", 282, in_rliable
    return Race(
        name="IQM intervals, 2 agents, 26 tasks × 5 runs, 50,000 draws",
        peer=peer,
        target=target,
        ours=ours,
        theirs=theirs,
        agree=lambda ours, theirs: all(map(same_ends, ours, theirs)),
    )


RACES = (iqm,)
