"""The chance that k samples of an item all go one way, of which pass@k and pass^k are made.

If c of n samples go that way, C(c, k) / C(n, k) is its unbiased estimate (Chen et al. 2021).
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats


@dataclass(frozen=True)
class PassRate:
    k: int
    every: bool  # whether all k must pass, or one is enough

    def streaks(self, samples: Floats, passes: Floats, longest: int) -> Floats:
        """Items × lengths from 1 up: the chance that so many all pass or, for pass@k, all fail."""
        alike, drawn = passes if self.every else samples - passes, np.arange(longest)
        chances = np.maximum(alike[:, None] - drawn, 0) / (samples[:, None] - drawn)
        return np.cumprod(chances, axis=1, dtype=np.float64)

    def of_streaks(self, streaks: Floats) -> Floats:
        return streaks if self.every else 1 - streaks

    def variance(self, streaks: Floats, samples: Floats) -> Floats:
        """What drawing only so many samples adds to an item's estimate, on average over items.

        `streaks` are the items' means. Two sets of k samples that share j are a streak of 2k − j.
        """
        k, shared = self.k, np.arange(1, self.k + 1)
        chances = _extended(streaks, 2 * k)
        n = np.maximum(np.asarray(samples, float), k)[..., None]
        overlap = np.exp(
            _log_choose(k, shared) + _log_choose(n - k, k - shared) - _log_choose(n, k)
        )
        return np.asarray(overlap @ (chances[2 * k - shared - 1] - chances[2 * k - 1]))


def _log_choose(n: Floats | int, k: np.ndarray | int) -> Floats:
    return np.asarray(special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1))


def _extended(streaks: Floats, length: int) -> Floats:
    """Past the samples drawn, streaks fall off as a power of their length, as under a beta law."""
    n = len(streaks)
    if n >= length or n < 2 or streaks[-1] == 0:
        return np.pad(streaks, (0, max(length - n, 0)), mode="edge")
    power = np.log(streaks[-1] / streaks[-2]) / np.log(n / (n - 1))
    return np.append(streaks, streaks[-1] * (np.arange(n + 1, length + 1) / n) ** power)
