"""Post-hoc tests on means: Tukey, Games-Howell and Dunnett."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks, limits
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.tails import tail_areas
from nofluke.stats.families import (
    Family,
    Means,
    blocked_means,
    games_howell_family,
    independent_means,
)
from nofluke.stats.group_summaries import checked_groups, standardize
from nofluke.stats.letters import alike_groups, compact_letters


@dataclass(frozen=True, kw_only=True)
class PairResult:
    """Groups `a` and `b`, by position, and the difference a − b.

    The p-value and the interval allow for the whole family of pairs. Where no variation was seen,
    the p-value is 1 and the interval is the whole line.

    Attributes
    ----------
    a, b
        The positions of the two groups, from 0.
    difference, low, high
        The estimate of a − b, and its interval.
    statistic, pvalue
        The test of no difference.

    Examples
    --------
    >>> (pair,) = tukey([[1, 2, 3], [5, 6, 7]])
    >>> pair.a, pair.b, pair.difference
    (0, 1, -4.0)
    """

    a: int
    b: int
    difference: float
    low: float
    high: float
    statistic: float
    pvalue: float


def tukey(
    groups: Iterable[ArrayLike],
    *,
    blocked: bool = False,
    error: tuple[float, float] | None = None,
    confidence: float = 0.95,
) -> tuple[PairResult, ...]:
    """Tukey's HSD (Tukey-Kramer for unequal sizes) for the pairs (0, 1), (0, 2), ...

    The statistic is the studentized range q.

    Parameters
    ----------
    groups
        One sequence of scores for each group.
    blocked
        Whether every group lists its scores on the same data sets in the same order. The error is
        then the group × data set mean square.
    error
        The error mean square and its degrees of freedom, from a model fitted elsewhere.
    confidence
        The chance that all the intervals hold at once.

    References
    ----------
    Kramer (1956), Biometrics 12, 307–310.

    Examples
    --------
    >>> pairs = tukey([[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]])
    >>> [(pair.a, pair.b, round(pair.pvalue, 4)) for pair in pairs]
    [(0, 1, 0.178), (0, 2, 0.0016), (1, 2, 0.0271)]
    """
    means = _means(checked_groups(groups), blocked, error)
    return family_results(means.tukey(*every_pair(len(means.values))), confidence)


def games_howell(
    groups: Iterable[ArrayLike], *, confidence: float = 0.95
) -> tuple[PairResult, ...]:
    """Tukey's test for unequal spreads, for the pairs (0, 1), (0, 2), ... The statistic is q.

    Parameters
    ----------
    groups
        One sequence of scores for each group.
    confidence
        The chance that all the intervals hold at once.

    References
    ----------
    Games and Howell (1976), Journal of Educational Statistics 1, 113–125.

    Examples
    --------
    >>> round(games_howell([[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]])[1].pvalue, 4)
    0.0078
    """
    arrays = checked_groups(groups)
    return family_results(games_howell_family(arrays, *every_pair(len(arrays))), confidence)


def dunnett(
    groups: Iterable[ArrayLike],
    *,
    control: int = 0,
    blocked: bool = False,
    error: tuple[float, float] | None = None,
    confidence: float = 0.95,
) -> tuple[PairResult, ...]:
    """Dunnett's two-sided test of each other group `a` against the control `b`.

    The statistic is t.

    Parameters
    ----------
    groups
        One sequence of scores for each group.
    control
        The position of the control, from 0.
    blocked
        Whether every group lists its scores on the same data sets in the same order. The error is
        then the group × data set mean square.
    error
        The error mean square and its degrees of freedom, from a model fitted elsewhere.
    confidence
        The chance that all the intervals hold at once.

    References
    ----------
    Dunnett (1955), Journal of the American Statistical Association 50, 1096–1121.

    Examples
    --------
    >>> pairs = dunnett([[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]])
    >>> [(pair.a, pair.difference, round(pair.pvalue, 3)) for pair in pairs]
    [(1, 2.0, 0.14), (2, 5.25, 0.001)]
    """
    means = _means(checked_groups(groups), blocked, error)
    return family_results(means.dunnett(*control_pairs(len(means.values), control)), confidence)


def letter_groups(pairs: Iterable[PairResult], *, alpha: float = 0.05) -> tuple[str, ...]:
    """Each group's letters, from a test of every pair such as `tukey`.

    Two groups share a letter exactly when they were not shown to differ at `alpha`.

    Parameters
    ----------
    pairs
        The result for every pair of groups.
    alpha
        The significance level: the chance of a false rejection.

    References
    ----------
    Piepho (2004), An algorithm for a letter-based representation of all-pairwise comparisons,
    Journal of Computational and Graphical Statistics 13.

    Examples
    --------
    >>> letter_groups(tukey([[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]]))
    ('a', 'a', 'b')
    """
    level = checks.probability(alpha, "alpha")
    rejected = {(pair.a, pair.b): pair.pvalue <= level for pair in pairs}
    k = 1 + max(map(max, rejected), default=0)
    if not rejected or len(rejected) < math.comb(k, 2):
        raise NoflukeError("Letters need a test of every pair, such as tukey, with no control.")
    differ = np.zeros((k, k), dtype=bool)
    for place, rejects in rejected.items():
        differ[place] = rejects
    return compact_letters(alike_groups(differ))


def every_pair(k: int) -> tuple[Ints, Ints]:
    limits.ALL_PAIRS_MODELS.check(k)
    a, b = np.triu_indices(k, 1)
    return a, b


def control_pairs(k: int, control: int) -> tuple[Ints, Ints]:
    control = checks.whole_number(control, "control")
    if control >= k:
        raise NoflukeError(f"control must be a position from 0 to {k - 1}, not {control}.")
    return np.delete(np.arange(k), control), np.full(k - 1, control)


def family_results(family: Family, confidence: float) -> tuple[PairResult, ...]:
    low, high = family.interval(1 - sum(tail_areas(confidence, "two-sided")))
    statistic = family.sizes() if family.is_range else family.t()
    return pair_results(family.a, family.b, family.estimate, low, high, statistic, family.pvalues())


def pair_results(*columns: Ints | Floats) -> tuple[PairResult, ...]:
    """From one array for each field of `PairResult`, in its order."""
    return tuple(
        PairResult(a=a, b=b, difference=gap, low=low, high=high, statistic=statistic, pvalue=p)
        for a, b, gap, low, high, statistic, p in zip(*(c.tolist() for c in columns), strict=True)
    )


def _means(groups: list[Floats], blocked: bool, error: tuple[float, float] | None) -> Means:
    counts = np.array([len(group) for group in groups])
    if blocked and np.ptp(counts) > 0:
        raise NoflukeError(
            "Blocked groups need one score on every data set, but their sizes run from "
            f"{counts.min()} to {counts.max()}."
        )
    if error is None:
        return blocked_means(np.column_stack(groups)) if blocked else independent_means(groups)
    if np.shape(error) != (2,):
        raise NoflukeError(f"error must be (mean square, degrees of freedom), not {error!r}.")
    origin = standardize(np.concatenate(groups)).origin
    return Means(
        values=np.array([np.mean(group - origin) for group in groups]),
        spread=1 / counts,
        sd=checks.number(error[0], "The error's mean square", at_least=0) ** 0.5,
        df=checks.number(error[1], "The error's degrees of freedom", at_least=1),
    )
