"""Rank tests of independent samples: Wilcoxon's rank-sum (Mann-Whitney) and Kruskal-Wallis."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.core.checks import one_of
from nofluke.core.results import Alternative, Caveat, TestResult
from nofluke.core.tails import pvalue_from_tails, tail_areas
from nofluke.core.ties import midranks, snap, tolerance
from nofluke.core.working import Hypothesis, Recipe, Step
from nofluke.stats.group_summaries import checked_groups, summarize
from nofluke.stats.intervals import interval
from nofluke.stats.inversion import PairSums, lowest_unrejected, open_at_zero, rejection_level
from nofluke.stats.outcomes import ALL_SCORES_EQUAL, DifferenceResult, too_few
from nofluke.stats.rank_nulls import (
    EXACT_RANK_SUM_STEPS,
    doubled_midranks,
    largest_rejected_u,
    rank_sum_steps,
)
from nofluke.stats.rank_working import PooledRanks
from nofluke.stats.t_tests import independent_arrays
from nofluke.stats.working import asked

QUICK_EXACT_STEPS = 3 * 10**8  # 100 against 100, or 4 against 4,000
UNEQUAL_SPREADS = 2.0  # a ratio of standard deviations


@dataclass(frozen=True, kw_only=True)
class RankSumResult(DifferenceResult):
    """`statistic` is U: the number of pairs with x above y, a tie counting half."""

    u: float
    ws: float  # the rank sum of the smaller sample, or of x if the sizes are equal
    null_mean: float  # of ws
    null_sd: float  # reduced for ties
    z: float  # (ws − null_mean) / null_sd, with no continuity correction
    null: str = "x and y come from the same distribution"


def rank_sum(
    x: ArrayLike,
    y: ArrayLike,
    *,
    method: Literal["auto", "exact", "normal"] = "auto",
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> RankSumResult:
    """Test the null that two independent samples have the same distribution, not the same mean.

    The interval surrounds the median of all differences x[i] − y[j] and holds the shifts that the
    test does not reject.

    Parameters
    ----------
    x, y
        Two independent samples.
    method
        "exact", "normal", or "auto", which is exact, ties included, wherever that is quick.
    alternative
        "two-sided", "less" or "greater": what the test looks for in x against y.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Mann and Whitney (1947), On a test of whether one of two random variables is stochastically
    larger than the other, Annals of Mathematical Statistics 18.

    Examples
    --------
    >>> result = rank_sum([7, 9, 12, 10], [3, 8, 5, 4, 6])
    >>> result.u, result.ws, round(result.pvalue, 4), result.interval.estimate
    (19.0, 29.0, 0.0317, 4.0)
    """
    first, second = independent_arrays(x, y)
    n1, n2 = len(first), len(second)
    one_of(method, ("auto", "exact", "normal"), "method")
    areas = tail_areas(confidence, alternative)
    exact = is_exact(n1, n2) if method == "auto" else method == "exact"
    if exact:
        EXACT_RANK_SUM_STEPS.check(rank_sum_steps(n1, n2))
    ranks = _pooled(first, second)
    tails = ranks.tails(exact)
    low, high = open_at_zero(
        _bounds(first, second, areas, exact), areas, lambda: tails, (first, second)
    )
    caveats = spread_caveats([first, second]) if np.ptp(ranks.doubled) else (ALL_SCORES_EQUAL,)
    if math.isinf(low) and math.isinf(high):
        caveats += (too_few(confidence),)
    u = u_statistic(first, second)
    result = RankSumResult(
        statistic=u,
        pvalue=pvalue_from_tails(*tails, alternative),
        alternative=alternative,
        n=n1 + n2,
        method="exact" if exact else "normal",
        caveats=caveats,
        interval=interval("hodges_lehmann", shift_estimate(first, second), low, high, confidence),
        u=u,
        ws=ranks.ws,
        null_mean=ranks.null_mean,
        null_sd=ranks.null_sd,
        z=ranks.z,
    )
    steps = partial(_result_steps, ranks, np.concatenate([first, second]))
    hypothesis = asked(alternative, confidence)
    return Recipe("rank-sum test", steps, hypothesis, ("wilcoxon1945",)).kept_by(result)


def _result_steps(
    ranks: PooledRanks, scores: Floats, result: TestResult, hypothesis: Hypothesis
) -> Iterator[Step]:
    return ranks.steps(scores, result.method == "exact", hypothesis)


def kruskal_wallis(groups: Iterable[ArrayLike]) -> TestResult:
    """Test the null that independent groups have the same distribution.

    `statistic` is H, corrected for ties, and is referred to χ² on one less than the groups.

    Parameters
    ----------
    groups
        One sequence of scores for each group.

    References
    ----------
    Kruskal and Wallis (1952), Use of ranks in one-criterion variance analysis, JASA 47.

    Examples
    --------
    >>> round(kruskal_wallis([[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]]).statistic, 2)
    8.52
    """
    arrays = checked_groups(groups)
    counts = np.array([len(group) for group in arrays])
    n = int(counts.sum())
    centred = midranks(np.concatenate(arrays)) - (n + 1) / 2
    between = math.fsum(np.add.reduceat(centred, counts.cumsum() - counts) ** 2 / counts)
    h = (n - 1) * between / math.fsum(centred**2) if between else 0.0
    return TestResult(
        statistic=h,
        pvalue=float(special.chdtrc(len(arrays) - 1, h)),
        alternative="two-sided",
        n=n,
        method="chi2",
        caveats=spread_caveats(arrays) if centred.any() else (ALL_SCORES_EQUAL,),
    )


# The default test in parts, for callers that have checked their arrays and have many pairs.


def is_exact(n1: int, n2: int) -> bool:
    return rank_sum_steps(n1, n2) <= QUICK_EXACT_STEPS


def rank_sum_tails(x: Floats, y: Floats, shift: float = 0.0) -> tuple[float, float]:
    """One-sided p-values for x lying below, and above, y + `shift`."""
    return _pooled(x, y, shift).tails(is_exact(len(x), len(y)))


def rank_sum_working(x: Floats, y: Floats, hypothesis: Hypothesis) -> Iterator[Step]:
    scores, exact = np.concatenate([x - hypothesis.shift, y]), is_exact(len(x), len(y))
    return _pooled(x, y, hypothesis.shift).steps(scores, exact, hypothesis)


def rank_sum_bounds(x: Floats, y: Floats, confidence: float) -> tuple[float, float]:
    areas = tail_areas(confidence, "two-sided")
    bounds = _bounds(x, y, areas, is_exact(len(x), len(y)))
    return open_at_zero(bounds, areas, lambda: rank_sum_tails(x, y), (x, y))


def shift_estimate(x: Floats, y: Floats) -> float:
    return _all_differences(*_snapped(x, y)).median()


def u_statistic(x: Floats, y: Floats) -> float:
    return int(_pooled(x, y).doubled[: len(x)].sum()) / 2 - math.comb(len(x) + 1, 2)


def spread_caveats(groups: Iterable[Floats]) -> tuple[Caveat, ...]:
    repeated = [group for group in groups if len(group) > 1]
    if len(repeated) < 2:
        return ()
    spreads = np.sqrt(summarize(repeated).variances)
    if spreads.max() <= UNEQUAL_SPREADS * spreads.min() * (1 + 1e-9):
        return ()
    message = (
        "One sample is more than twice as spread out as another. Ranks test for identical "
        "distributions, so unequal spreads alone can give a small p. To compare means, use "
        "Welch's test."
    )
    return (Caveat(code="unequal_spreads", message=message),)


def _slack(x: Floats, y: Floats, shift: float = 0.0) -> Floats:
    return np.concatenate([tolerance(x, shift), tolerance(y, shift)])


def _pooled(x: Floats, y: Floats, shift: float = 0.0) -> PooledRanks:
    ranks = midranks(np.concatenate([x - shift, y]), _slack(x, y, shift))
    return PooledRanks((2 * ranks).astype(np.int64), len(x))


def _snapped(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    pooled = snap(np.concatenate([x, y]), _slack(x, y))
    return pooled[: len(x)], pooled[len(x) :]


def _all_differences(x: Floats, y: Floats) -> PairSums:
    return PairSums(np.sort(x), np.sort(-y))


def _bounds(x: Floats, y: Floats, areas: tuple[float, float], exact: bool) -> tuple[float, float]:
    x, y = _snapped(x, y)
    return _lower_end(x, y, areas[0], exact), -_lower_end(y, x, areas[1], exact)


def _lower_end(x: Floats, y: Floats, area: float, exact: bool) -> float:
    """Between differences x[i] − y[j], scores are tied only within a sample."""
    if area == 0:
        return -math.inf
    (x_values, x_repeats), (y_values, y_repeats) = (
        np.unique(v, return_counts=True) for v in (x, y)
    )
    repeats = np.concatenate([x_repeats, y_repeats])
    steps = _all_differences(x, y)
    if exact and repeats.max() == 1:
        return steps.at(largest_rejected_u(len(x), len(y), area))
    spread = PooledRanks(doubled_midranks(repeats).repeat(repeats), len(x)).null_sd
    end = steps.at(math.floor(steps.size / 2 + special.ndtri(area) * spread))
    if not exact:
        return end
    if 1 / math.comb(len(x) + len(y), len(x)) > rejection_level(area):
        return -math.inf

    def rejects(shift: float) -> bool:
        order = np.argsort(np.concatenate([x_values - shift, y_values]), kind="stable")
        ranks = np.empty_like(repeats)
        ranks[order] = doubled_midranks(repeats[order])
        return PooledRanks(ranks.repeat(repeats), len(x)).tails(exact)[1] <= rejection_level(area)

    return lowest_unrejected(steps.distinct, end, rejects)
