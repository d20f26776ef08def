"""The posterior of the difference between two rates that were measured independently."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nofluke.bayes.distributions import Distribution, as_levels
from nofluke.bayes.rates import RatePosterior
from nofluke.core.arrays import Floats
from nofluke.core.roots import bisect

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(200)


@dataclass(frozen=True)
class RateGapPosterior(Distribution):
    """The first rate less the second."""

    first: RatePosterior
    second: RatePosterior

    def cdf(self, value: ArrayLike) -> Floats:
        """Averages the wider posterior over the narrower one, across which it varies slowly."""
        gap, levels = np.asarray(value, dtype=np.float64)[..., None], (_NODES + 1) / 2
        if _width(self.second) <= _width(self.first):
            chances = self.first.cdf(self.second.quantile(levels) + gap)
        else:
            chances = 1 - self.second.cdf(self.first.quantile(levels) - gap)
        return np.asarray(np.clip((chances * _WEIGHTS).sum(axis=-1) / 2, 0, 1))

    def density(self, value: ArrayLike) -> Floats:
        centre = np.asarray(value, dtype=np.float64)
        step = max(_width(self.first), _width(self.second)) / 200
        return (self.cdf(centre + step) - self.cdf(centre - step)) / (2 * step)

    def quantile(self, level: ArrayLike) -> Floats:
        levels = as_levels(level)
        ones = np.ones(levels.shape)
        _, high = bisect(lambda gap: self.cdf(gap) < levels, -ones, ones, steps=50)
        return np.where((levels == 0) | (levels == 1), 2 * levels - 1, high)


def _width(rate: RatePosterior) -> float:
    return float(np.ptp(rate.quantile([0.025, 0.975])))
