"""Permutation tests and the bootstrap, against SciPy."""

import numpy as np
from scipy import stats

from benchmarks.speed.race import Race
from nofluke.stats.bootstrap_intervals import bootstrap
from nofluke.stats.permutations import permutation_test

ITEMS = DRAWS = 10_000


def paired_permutation(times=1) -> Race:
    rng = np.random.default_rng(0)
    x = rng.normal(0.7, 0.1, ITEMS * times)
    y = x + rng.normal(0.0005, 0.05, ITEMS * times)
    return Race(
        name="Paired permutation test, 10,000 items, 10,000 draws",
        peer="scipy.stats.permutation_test",
        target=2200,
        ours=lambda: permutation_test(x, y, paired=True, resamples=DRAWS, rng=0),
        # Flipping the signs of the differences is SciPy's quickest way.
        theirs=lambda: stats.permutation_test(
            (x - y,), np.mean, permutation_type="samples", n_resamples=DRAWS, batch=100, rng=0
        ),
        agree=lambda ours, theirs: abs(ours.pvalue - theirs.pvalue) < 6 * ours.monte_carlo_error,
    )


def bca_mean(times=1) -> Race:
    x = np.random.default_rng(0).lognormal(size=ITEMS * times)

    def agree(ours, theirs):
        gaps = np.subtract((ours.low, ours.high), theirs.confidence_interval)
        return np.abs(gaps).max() < 0.2 * theirs.standard_error

    return Race(
        name="BCa bootstrap of a mean, 10,000 items, 10,000 draws",
        peer="scipy.stats.bootstrap",
        target=30,
        ours=lambda: bootstrap(x, resamples=DRAWS, rng=0),
        theirs=lambda: stats.bootstrap((x,), np.mean, n_resamples=DRAWS, batch=100, rng=0),
        agree=agree,
    )


RACES = (paired_permutation, bca_mean)
