"""Means and sums of squares, kept accurate whatever the scores' offset and unit."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks, ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError


@dataclass(frozen=True, kw_only=True, eq=False)
class Standardized:
    """Scores as `origin` + `unit` × `values`, with values near 1 that are safe to square."""

    values: Floats
    origin: float
    unit: float
    slack: float  # how far rounding may have moved one of `values`

    def squares(self, deviations: Floats, weights: ArrayLike = 1.0) -> float:
        """A sum of squares, which is exactly 0 where every deviation is mere rounding."""
        if np.max(np.abs(deviations), initial=0) <= self.slack:
            return 0.0
        return float(np.sum(np.asarray(weights) * deviations**2))


def standardize(scores: Floats) -> Standardized:
    # Subtracting a score and dividing by a power of two are both exact for close scores.
    middle = scores.size // 2
    origin = float(np.partition(scores, middle, axis=None)[middle])
    shifted = scores - origin
    unit = power_of_two(shifted)
    slack = float(np.max(ties.tolerance(scores))) / unit
    arithmetic = 256 * float(np.finfo(float).eps)  # what fitting adds to the scores' own rounding
    return Standardized(values=shifted / unit, origin=origin, unit=unit, slack=slack + arithmetic)


def standard_deviation(values: Floats, *, ddof: int = 1) -> float:
    """In any unit: NumPy's squares overflow from 1e154, and vanish below its inverse."""
    unit = power_of_two(values)
    return unit * float(np.std(values / unit, ddof=ddof))


def power_of_two(values: Floats) -> float:
    """A unit near the largest size among the values, by which they divide exactly."""
    return float(np.ldexp(0.5, np.frexp(np.max(np.abs(values)))[1]))


def difference_variances(covariance: Floats, a: Ints, b: Ints) -> Floats:
    """Of estimate a less estimate b, from the last two axes. Rounding cannot make one negative."""
    return np.maximum(covariance[..., a, a] + covariance[..., b, b] - 2 * covariance[..., a, b], 0)


def cell_means(values: Floats, cell_of: Ints, counts: Ints) -> Floats:
    """Of units × responses. The second pass removes the rounding of a long sum."""
    order, starts = np.argsort(cell_of, kind="stable"), np.cumsum(counts) - counts
    rough = np.add.reduceat(values[order], starts) / counts[:, None]
    left = np.add.reduceat((values - rough[cell_of])[order], starts) / counts[:, None]
    return np.asarray(rough + left)


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupSummaries:
    """Independent groups, measured in `unit`s from a common origin."""

    counts: Ints
    means: Floats
    squares: Floats  # within each group; exactly 0 for a constant one
    scores: Standardized

    @property
    def unit(self) -> float:
        return self.scores.unit

    @property
    def df(self) -> int:
        return int(self.counts.sum()) - len(self.counts)

    @property
    def between(self) -> float:
        """The sum of squares between the groups."""
        grand_mean = np.average(self.means, weights=self.counts)
        return self.scores.squares(self.means - grand_mean, self.counts)

    @property
    def pooled_variance(self) -> float:
        return float(self.squares.sum()) / self.df

    @property
    def variances(self) -> Floats:
        return self.squares / (self.counts - 1)


def checked_groups(groups: Iterable[ArrayLike], *, at_least: int = 1) -> list[Floats]:
    if not isinstance(groups, Iterable):
        raise NoflukeError(f"groups must be a sequence of arrays, one a group, not {groups!r}.")
    if hasattr(groups, "items"):  # a mapping or a pandas frame would give its names
        groups = [group for _, group in groups.items()]
    arrays = [
        checks.finite_array(group, f"groups[{index}]", at_least=at_least)
        for index, group in enumerate(groups)
    ]
    if len(arrays) < 2:
        raise NoflukeError(f"At least 2 groups are needed, and there are {len(arrays)}.")
    return arrays


def summarize(groups: Iterable[ArrayLike], *, at_least: int = 1) -> GroupSummaries:
    arrays = checked_groups(groups, at_least=at_least)
    counts = np.array([len(group) for group in arrays])
    if counts.max() == 1:
        raise NoflukeError(
            "Every group has a single score, so nothing measures the noise. Add repeated runs."
        )
    scores = standardize(np.concatenate([np.sort(group) for group in arrays]))
    codes = np.repeat(np.arange(len(counts)), counts)
    means = cell_means(scores.values[:, None], codes, counts).ravel()
    squares = np.bincount(codes, (scores.values - means[codes]) ** 2)
    varies = [not ties.is_constant(group) for group in arrays]
    return GroupSummaries(
        counts=counts, means=means, squares=np.where(varies, squares, 0.0), scores=scores
    )


def checked_blocks(scores: ArrayLike) -> Floats:
    table = checks.finite_array(scores, "scores", ndim=2, at_least=2)
    if table.shape[1] < 2:
        raise NoflukeError(f"scores needs at least 2 columns, one a model, not {table.shape[1]}.")
    return table
