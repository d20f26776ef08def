"""Random numbers for kernels: SplitMix64 (Steele, Lea and Flood 2014), addressed by a counter.

A number depends on its key and its counter alone, so no state passes between threads. Give each
resample a key of its own, `random_word(key, resample)`, and count its numbers from 0.
"""

from math import exp, lgamma, log, log1p

import numpy as np

from nofluke.core.streams import FIRST_MIXER, SECOND_MIXER, STRIDE
from nofluke.kernels.compile import kernel


@kernel
def random_word(key: np.uint64, counter: int) -> np.uint64:
    """64 random bits."""
    word = np.uint64(key) + np.uint64(counter + 1) * STRIDE
    word = (word ^ (word >> np.uint64(30))) * FIRST_MIXER
    word = (word ^ (word >> np.uint64(27))) * SECOND_MIXER
    return word ^ (word >> np.uint64(31))


@kernel
def random_below(key: np.uint64, counter: int, bound: int) -> np.uint64:
    """One of 0, …, bound − 1. Each chance is within 2⁻³² of 1 / bound."""
    return ((random_word(key, counter) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)


@kernel
def random_binomial(key: np.uint64, counter: int, trials: int, chance: float) -> int:
    """By inversion, outwards from the mode, in about √(trials · chance) steps. 0 < chance < 1."""
    left = (random_word(key, counter) >> np.uint64(11)) / 2.0**53
    mode, odds = int((trials + 1) * chance), chance / (1 - chance)
    ways = lgamma(trials + 1) - lgamma(mode + 1) - lgamma(trials - mode + 1)
    up = down = exp(ways + mode * log(chance) + (trials - mode) * log1p(-chance))
    for step in range(trials + 1):
        left -= up
        if left < 0:
            return mode + step
        down *= (mode - step) / (trials - mode + step + 1) / odds
        left -= down
        if left < 0:
            return mode - step - 1
        up *= (trials - mode - step) / (mode + step + 1) * odds
    return mode  # what rounding left over
