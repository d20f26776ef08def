"""Conjugate posteriors for the centre of a normal or a uniform law."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nofluke.bayes.distributions import Distribution, Student, as_levels
from nofluke.bayes.saving import Saveable
from nofluke.core import checks, ties
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError


@dataclass(frozen=True, kw_only=True)
class MeanPosterior(Saveable, Distribution):
    """The posterior of a normal mean: normal if `sigma` is known, else Student's t.

    The prior is flat (and 1/σ for an unknown σ), followed by any imagined observations.

    Parameters
    ----------
    sigma
        The standard deviation of one observation, if it is known.
    prior_mean, prior_weight
        The value of the imagined observations, and their number.
    n, sample_mean, sum_of_squares
        The data so far, with squares taken about their mean. `update` keeps them.

    References
    ----------
    Gelman et al. (2013), Bayesian data analysis, chapters 2 and 3.

    Examples
    --------
    >>> mean = MeanPosterior().update([0.81, 0.84]).update([0.80, 0.83, 0.82])
    >>> round(mean.probability(low=0.8), 3)
    0.976
    """

    kind = "mean"

    sigma: float | None = None
    prior_mean: float = 0.0
    prior_weight: float = 0.0
    n: int = 0
    sample_mean: float = 0.0
    sum_of_squares: float = 0.0  # about the sample mean

    def __post_init__(self) -> None:
        self._store(
            sigma=None if self.sigma is None else checks.positive(self.sigma, "sigma"),
            prior_mean=checks.number(self.prior_mean, "prior_mean"),
            prior_weight=checks.number(self.prior_weight, "prior_weight", at_least=0),
            n=checks.whole_number(self.n, "n"),
            sample_mean=checks.number(self.sample_mean, "sample_mean"),
            sum_of_squares=checks.number(self.sum_of_squares, "sum_of_squares", at_least=0),
        )

    def update(self, x: ArrayLike) -> Self:
        """The posterior after the further observations `x`.

        Parameters
        ----------
        x
            The new observations.

        Examples
        --------
        >>> MeanPosterior().update([1, 2]).update([6]).sample_mean
        3.0
        """
        values = checks.finite_array(x, "x", at_least=0)
        if not len(values):
            return self
        checks.squarable(np.append(values, self.sample_mean), "x")
        mean = float(values.mean())
        squares = float(np.sum((values - mean) ** 2))
        n, mean, between = self._pooled(len(values), mean)
        return replace(
            self, n=int(n), sample_mean=mean, sum_of_squares=self.sum_of_squares + squares + between
        )

    def cdf(self, value: ArrayLike) -> Floats:
        return self._student().cdf(value)

    def density(self, value: ArrayLike) -> Floats:
        return self._student().density(value)

    def quantile(self, level: ArrayLike) -> Floats:
        return self._student().quantile(level)

    def _pooled(self, weight: float, mean: float) -> tuple[float, float, float]:
        """The count and mean with another group added, and the sum of squares between the two."""
        total, gap = self.n + weight, mean - self.sample_mean
        return total, self.sample_mean + gap * (weight / total), gap**2 * self.n * weight / total

    def _student(self) -> Student:
        if self.n + self.prior_weight == 0:
            raise NoflukeError("A flat prior has no probabilities. Call update() first.")
        weight, mean, between = self._pooled(self.prior_weight, self.prior_mean)
        if self.sigma is not None:
            return Student(location=mean, scale=self.sigma / math.sqrt(weight), df=math.inf)
        squares = self.sum_of_squares + between
        if math.sqrt(squares / weight) <= ties.tolerance(mean):
            raise NoflukeError(
                "No variation has been seen, so the mean has no posterior yet. "
                "Add observations that differ, or give sigma."
            )
        df = weight - 1
        return Student(location=mean, scale=math.sqrt(squares / df / weight), df=df)


@dataclass(frozen=True, kw_only=True)
class UniformPosterior(Saveable, Distribution):
    """The posterior of the centre of a uniform law of known `width`.

    Parameters
    ----------
    width
        The distribution's range, from end to end.
    grid, prior
        Rising points, and the prior density at each, up to a factor. It is linear between them and
        zero outside. Without the two it is flat.
    extremes
        The smallest and the largest observation so far. `update` keeps them.

    Examples
    --------
    >>> credible = UniformPosterior().update([0.3, 0.9]).interval(confidence=0.8)
    >>> round(credible.low, 2), round(credible.high, 2)
    (0.44, 0.76)
    """

    kind = "uniform"

    width: float = 1.0
    grid: Sequence[float] | None = None
    prior: Sequence[float] | None = None
    extremes: tuple[float, float] | None = None  # the smallest and largest observation

    def __post_init__(self) -> None:
        self._store(width=checks.positive(self.width, "width"))
        if self.grid is not None or self.prior is not None:
            self._check_prior()
        if self.extremes is not None:
            extremes = checks.finite_array(self.extremes, "extremes")
            self._store(extremes=(float(extremes.min()), float(extremes.max())))
            self._curve()

    def update(self, x: ArrayLike) -> Self:
        """The posterior after the further observations `x`.

        Parameters
        ----------
        x
            The new observations.

        Examples
        --------
        >>> UniformPosterior().update([0.3, 0.5]).update([0.9]).extremes
        (0.3, 0.9)
        """
        seen = np.append(checks.finite_array(x, "x", at_least=0), self.extremes or ())
        return replace(self, extremes=(seen.min(), seen.max())) if len(seen) else self

    def cdf(self, value: ArrayLike) -> Floats:
        knots, heights, below = self._curve()
        inside = np.clip(np.asarray(value), knots[0], knots[-1])
        left = np.searchsorted(knots, inside, side="right") - 1
        mean_height = (heights[left] + np.interp(inside, knots, heights)) / 2
        return np.asarray(np.minimum(below[left] + mean_height * (inside - knots[left]), 1.0))

    def density(self, value: ArrayLike) -> Floats:
        knots, heights, _ = self._curve()
        return np.asarray(np.interp(np.asarray(value, np.float64), knots, heights, left=0, right=0))

    def quantile(self, level: ArrayLike) -> Floats:
        knots, heights, below = self._curve()
        levels = as_levels(level)
        # A level of 0 belongs where the probability starts, past any stretch that has none.
        left = np.searchsorted(below, np.maximum(levels, np.finfo(np.float64).tiny)) - 1
        rest, width = levels - below[left], np.diff(knots)[left]
        # Densities per segment's width are safe to square, whatever the unit.
        start, end = heights[left] * width, heights[left + 1] * width
        reached = np.sqrt(np.maximum(start**2 + 2 * (end - start) * rest, 0))
        return np.asarray(knots[left] + width * 2 * rest / np.where(rest > 0, start + reached, 1))

    def _check_prior(self) -> None:
        if self.grid is None or self.prior is None:
            raise NoflukeError("Give both grid and prior, or neither for a flat prior.")
        grid = checks.finite_array(self.grid, "grid", at_least=2)
        prior = checks.finite_array(self.prior, "prior", at_least=2)
        if np.any(np.diff(grid) <= 0):
            raise NoflukeError("grid must increase from each point to the next.")
        if len(prior) != len(grid) or prior.min() < 0 or prior.max() == 0:
            raise NoflukeError(
                f"prior must hold a density for each of the {len(grid):,} points of grid, "
                "none below 0 and some above."
            )
        self._store(grid=tuple(grid.tolist()), prior=tuple(prior.tolist()))

    def _possible(self) -> tuple[float, float]:
        """The centres from which every observation could have come."""
        if self.extremes is None:
            return -math.inf, math.inf
        smallest, largest = self.extremes
        low, high = largest - self.width / 2, smallest + self.width / 2
        slack = float(ties.tolerance(self.extremes, self.width).max())
        if low > high + slack:
            raise NoflukeError(
                f"The observations run from {smallest:g} to {largest:g}, which no uniform law of "
                f"width {self.width:g} allows. Check the width."
            )
        return (low, high) if high - low > slack else (low - slack, low + slack)

    def _curve(self) -> tuple[Floats, Floats, Floats]:
        """The knots of the posterior, its density at each, and the probability below each."""
        low, high = self._possible()
        if self.grid is None or self.prior is None:
            if self.extremes is None:
                raise NoflukeError("A flat prior has no probabilities. Call update() first.")
            knots, heights = np.array([low, high]), np.ones(2)
        else:
            knots = np.unique(np.clip(self.grid, low, high))
            heights = np.interp(knots, self.grid, self.prior)
        below = np.append(0, np.cumsum(np.diff(knots) * (heights[1:] + heights[:-1]) / 2))
        if below[-1] == 0:
            raise NoflukeError(
                f"The prior is zero from {low:g} to {high:g}, where the observations put the "
                "centre. Widen the prior."
            )
        return knots, heights / below[-1], below / below[-1]
