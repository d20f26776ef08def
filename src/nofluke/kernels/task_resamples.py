"""The trimmed mean of runs that are resampled within each task."""

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.kernels.compile import kernel
from nofluke.kernels.random_bits import random_below, random_word


@kernel
def trimmed_means(
    key: np.uint64,
    start: int,
    stop: int,
    levels: Floats,
    level_of_run: Ints,
    runs: Ints,
    drawn: Ints,
    trim: float,
) -> Floats:
    """Draws add weight to the ascending `levels`, so no resample needs sorting."""
    means, weights = np.empty(stop - start), np.zeros(len(levels))
    shares = 1 / (len(runs) * drawn)
    for resample in range(start, stop):
        own_key, first, counter = random_word(key, resample), np.uint64(0), 0
        for task in range(len(runs)):
            for _ in range(drawn[task]):
                run = first + random_below(own_key, counter, runs[task])
                weights[np.uint64(level_of_run[run])] += shares[task]
                counter += 1
            first += np.uint64(runs[task])
        passed, before, total = 0.0, trim, 0.0
        for level in range(len(levels)):
            passed += weights[level]
            weights[level] = 0.0
            after = min(max(passed, trim), 1 - trim)
            total += (after - before) * levels[level]
            before = after
        means[resample - start] = total / (1 - 2 * trim)
    return means
