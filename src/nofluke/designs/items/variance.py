"""How far the models' scores would move with other items, other clusters and other runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.inference.run_variance import Noise, Variance
from nofluke.stats.group_summaries import difference_variances

_CANCELLED = 1e-6  # a pair's variance this far below its models' has too few digits left
_BLOCK = 1_000_000  # deviations squared at once


@dataclass(frozen=True, kw_only=True, eq=False)
class Units:
    """The independent units: the clusters where there are any, else the items."""

    items: int
    codes: Ints | None = None

    @cached_property
    def sizes(self) -> Floats:
        return np.ones(self.items) if self.codes is None else np.bincount(self.codes).astype(float)

    @property
    def count(self) -> int:
        return len(self.sizes)

    @cached_property
    def df(self) -> float:
        """Bell and McCaffrey's degrees of freedom for a mean: count − 1 when sizes are equal."""
        if np.ptp(self.sizes) == 0:
            return self.count - 1.0
        share = self.sizes / self.items
        leverage = share**2 / (1 - share)
        return float(1 / (share @ share + leverage.sum() ** 2 - leverage @ leverage))

    def count_by_label(self, labels: Floats) -> Ints:
        """For each distinct label, how many units have an item with it."""
        if self.codes is not None:
            labels = np.unique(labels + 1j * self.codes).real
        return np.unique_counts(labels).counts

    def sums(self, values: Floats) -> Floats:
        """Rows × items to rows × units."""
        if self.codes is None:
            return values
        return np.array([np.bincount(self.codes, weights=row) for row in values])

    def deviations(self, residuals: Floats) -> Floats:
        """From each item's share of an estimate's error, terms whose squares sum to CR2."""
        return self.sums(residuals) * self._inflation

    @cached_property
    def _inflation(self) -> Floats:
        return 1 / np.sqrt(1 - self.sizes / self.items)


@dataclass(frozen=True, kw_only=True, eq=False)
class Spread:
    """Each model's score and its deviations, which are shared, so that pairs follow from products.

    A variance is `weight` times a sum of squared deviations. The terms are units or resamples.
    """

    estimates: Floats
    deviations: Floats  # models × terms, averaged over runs, over `scale`
    weight: float
    scale: float
    slack: Floats  # a standard error this small is rounding
    df: float
    noise: Noise

    @classmethod
    def of_runs(
        cls,
        models: Iterable[tuple[Floats, Floats]],
        *,
        scale: float,
        slack: Floats,
        df: float,
        weight: float = 1.0,
    ) -> "Spread":
        """From each model's scores by run, and its deviations as runs × terms."""
        rows, summaries = np.empty(0), []
        for model, ((scores, deviations), rounding) in enumerate(zip(models, slack, strict=True)):
            if model == 0:  # filled row by row, since a list of rows would double the memory
                rows = np.empty((len(slack), deviations.shape[1]))
            runs, scaled = len(scores), deviations / scale
            between = residual = 0.0
            rows[model] = scaled[0] if runs == 1 else scaled.mean(axis=0)
            if runs > 1 and np.ptp(scores) > rounding:
                between = float(np.var(scores / scale, ddof=1)) / runs
            if runs > 1:
                residual = weight * float(scaled.var(axis=0, ddof=1).sum()) / runs
            summaries.append((scores.mean(), runs, between, residual))
        estimates, counts, betweens, residuals = np.array(summaries).T
        return cls(
            estimates=estimates,
            deviations=rows,
            weight=weight,
            scale=scale,
            slack=slack,
            df=df,
            noise=Noise(runs=counts, between=betweens, residual=residuals, within=0 * counts),
        )

    @cached_property
    def _gram(self) -> Floats:
        return self.weight * (self.deviations @ self.deviations.T)

    @cached_property
    def _cubes(self) -> Floats:
        """Entry i, j sums i's squared deviations times j's."""
        blocks = np.array_split(self.deviations, 1 + self.deviations.size // _BLOCK, axis=1)
        return np.asarray(self.weight * sum(block**2 @ block.T for block in blocks))

    @property
    def covariance(self) -> Floats:
        return self._gram + np.diag(self.noise.excess)

    def of_models(self) -> Variance:
        return self._variance(np.diag(self._gram), self.slack, (self.noise,))

    def of_pairs(self, a: Ints, b: Ints) -> Variance:
        squares = self._without_cancellation(difference_variances(self._gram, a, b), a, b, power=2)
        sides = self.noise[a], self.noise[b]
        return self._variance(squares, self.slack[a] + self.slack[b], sides)

    def third_moments(self, a: Ints, b: Ints) -> Floats:
        """Of each pair's difference, in cubes of `scale`."""
        cubes = self._cubes
        thirds = cubes[a, a] - 3 * cubes[a, b] + 3 * cubes[b, a] - cubes[b, b]
        return self._without_cancellation(thirds, a, b, power=3)

    def _variance(self, squares: Floats, slack: Floats, sides: tuple[Noise, ...]) -> Variance:
        units = np.where(squares > (slack / self.scale) ** 2, squares, 0.0)
        return Variance(scale=self.scale, units=units, unit_df=self.df, sides=sides)

    def _without_cancellation(self, moments: Floats, a: Ints, b: Ints, *, power: int) -> Floats:
        """Products cancel for nearly equal models, whose moments are therefore summed directly."""
        own = self._gram[a, a] + self._gram[b, b]
        for pair in np.flatnonzero(own - 2 * self._gram[a, b] < _CANCELLED * own):
            gaps = self.deviations[a[pair]] - self.deviations[b[pair]]
            moments[pair] = self.weight * (gaps ** (power - 1) @ gaps)
        return moments
