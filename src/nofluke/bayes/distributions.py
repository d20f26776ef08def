"""The posterior law of one number, and what can be asked of it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Interval

IntervalMethod = Literal["equal_tailed", "highest_density"]


class Distribution(ABC):
    """The methods that take an array answer with one of the same shape."""

    @abstractmethod
    def cdf(self, value: ArrayLike) -> Floats:
        """The probability that the true value is at most `value`.

        Parameters
        ----------
        value
            A number, or an array of them.

        Examples
        --------
        >>> from nofluke.bayes import RatePosterior
        >>> RatePosterior().update(12, 100).cdf([0.1, 0.2]).round(2).tolist()
        [0.24, 0.98]
        """

    @abstractmethod
    def density(self, value: ArrayLike) -> Floats:
        """The posterior density at `value`.

        Parameters
        ----------
        value
            A number, or an array of them.

        Examples
        --------
        >>> from nofluke.bayes import RatePosterior
        >>> RatePosterior().update(12, 100).density([0.1, 0.2]).round(1).tolist()
        [10.8, 1.0]
        """

    @abstractmethod
    def quantile(self, level: ArrayLike) -> Floats:
        """The inverse of `cdf`.

        Parameters
        ----------
        level
            A probability from 0 to 1, or an array of them.

        Examples
        --------
        >>> from nofluke.bayes import RatePosterior
        >>> RatePosterior().update(12, 100).quantile([0.05, 0.95]).round(2).tolist()
        [0.07, 0.18]
        """

    def probability(self, low: float = -math.inf, high: float = math.inf) -> float:
        """The probability that the true value lies between `low` and `high`.

        Parameters
        ----------
        low, high
            The ends of the range. One that is left out is open.

        Examples
        --------
        >>> from nofluke.bayes import RatePosterior
        >>> round(RatePosterior().update(12, 100).probability(high=0.15), 3)
        0.797
        """
        if not low <= high:
            raise NoflukeError(f"low must be at most high, but they are {low} and {high}.")
        below, upto = self.cdf([low, high])
        return max(float(upto - below), 0.0)

    def interval(
        self, *, confidence: float = 0.95, method: IntervalMethod = "equal_tailed"
    ) -> Interval:
        """A credible interval, whose estimate is the posterior median.

        Parameters
        ----------
        confidence
            The posterior probability that the interval holds.
        method
            "equal_tailed", or "highest_density" for the shortest single interval.

        Examples
        --------
        >>> from nofluke.bayes import RatePosterior
        >>> round(RatePosterior().update(12, 100).interval().high, 2)
        0.19
        """
        mass = checks.probability(confidence, "confidence")
        checks.one_of(method, ("equal_tailed", "highest_density"), "method")
        below = (1 - mass) / 2 if method == "equal_tailed" else self._tail_of_shortest(mass)
        low, median, high = self.quantile([below, 0.5, min(below + mass, 1.0)]).tolist()
        return Interval(estimate=median, low=low, high=high, confidence=mass, method=method)

    def _tail_of_shortest(self, mass: float) -> float:
        """Scans ever more finely, since the best may be at an end or among several modes."""
        first, last = 0.0, 1 - mass
        for _ in range(5):
            tails = np.linspace(first, last, 33)
            widths = self.quantile(np.minimum(tails + mass, 1.0)) - self.quantile(tails)
            # On a flat stretch all are equally short: take the middle one.
            shortest = np.flatnonzero(widths <= widths.min() * (1 + 1e-9))
            best = shortest[len(shortest) // 2]
            first, last = tails[max(best - 1, 0)], tails[min(best + 1, len(tails) - 1)]
        return float(tails[best])


@dataclass(frozen=True, kw_only=True)
class Student(Distribution):
    """Student's t, moved and stretched; normal when `df` is infinite."""

    location: float
    scale: float
    df: float

    def cdf(self, value: ArrayLike) -> Floats:
        return np.asarray(special.stdtr(self.df, self._standardised(value)))

    def density(self, value: ArrayLike) -> Floats:
        squared = self._standardised(value) ** 2
        if math.isinf(self.df):
            return np.exp(-squared / 2) / (math.sqrt(2 * math.pi) * self.scale)
        height = 1 / (math.sqrt(self.df) * special.beta(self.df / 2, 0.5) * self.scale)
        return np.asarray(height * np.exp(-(self.df + 1) / 2 * np.log1p(squared / self.df)))

    def quantile(self, level: ArrayLike) -> Floats:
        levels = as_levels(level)
        # stdtrit gives the wrong sign at a level of exactly 0.
        size = np.abs(special.stdtrit(self.df, levels))
        return np.asarray(self.location + self.scale * np.copysign(size, levels - 0.5))

    def _standardised(self, value: ArrayLike) -> Floats:
        return (np.asarray(value, dtype=np.float64) - self.location) / self.scale


def as_levels(level: ArrayLike) -> Floats:
    levels = np.asarray(level, dtype=np.float64)
    if not np.all((levels >= 0) & (levels <= 1)):
        raise NoflukeError(f"A quantile's level must lie from 0 to 1, not {levels}.")
    return levels
