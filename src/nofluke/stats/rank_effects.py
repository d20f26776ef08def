"""Effect sizes of ranks, with intervals."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Bools, Floats
from nofluke.core.results import Interval
from nofluke.core.roots import bisect
from nofluke.core.tails import tail_areas
from nofluke.core.ties import differences, midranks
from nofluke.stats.blocked_ranks import friedman
from nofluke.stats.intervals import interval, intervals
from nofluke.stats.outcomes import ALL_PAIRS_EQUAL
from nofluke.stats.proportions import proportion_bounds
from nofluke.stats.rank_sums import u_statistic
from nofluke.stats.t_tests import independent_arrays


def probability_of_superiority(
    x: ArrayLike, y: ArrayLike | None = None, *, paired: bool = False, confidence: float = 0.95
) -> Interval:
    """The chance that a score of x exceeds one of y, a tie counting half.

    Paired scores are compared within a pair, and get Wilson's interval. Independent ones are
    compared in every combination, and get Newcombe's.

    Parameters
    ----------
    x, y
        The two samples. Without `y`, `x` holds paired differences.
    paired
        Whether `x[i]` and `y[i]` belong together.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Newcombe (2006), Confidence intervals for an effect size measure based on the Mann-Whitney
    statistic, part 2, Statistics in Medicine 25.

    Examples
    --------
    >>> probability_of_superiority([7, 9, 12, 10], [3, 8, 5, 4, 6]).estimate
    0.95
    """
    if paired or y is None:
        d = differences(*checks.paired_arrays(x, y))
        share = float(np.sign(d).mean() + 1) / 2
        low, high = proportion_bounds(share * len(d), len(d), confidence=confidence)
    else:
        first, second = independent_arrays(x, y)
        share = u_statistic(first, second) / (len(first) * len(second))
        low, high = superiority_bounds(share, len(first), len(second), confidence)
    return interval("probability_of_superiority", share, low, high, confidence)


def rank_biserial(
    x: ArrayLike, y: ArrayLike | None = None, *, paired: bool = False, confidence: float = 0.95
) -> Interval:
    """The share of the rank evidence that favours x, less the share that favours y: −1 to 1.

    For independent scores it is 2 × `probability_of_superiority` − 1. For paired scores it is (W+ −
    W−) / (W+ + W−) without the zeros, with a score interval.

    Parameters
    ----------
    x, y
        The two samples. Without `y`, `x` holds paired differences.
    paired
        Whether `x[i]` and `y[i]` belong together.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Kerby (2014), The simple difference formula, Comprehensive Psychology 3.

    Examples
    --------
    >>> round(rank_biserial([3, 1, 4, -1, 5, 9, 2, 6]).estimate, 3)
    0.917
    """
    if paired or y is None:
        return paired_rank_biserials(differences(*checks.paired_arrays(x, y))[None], confidence)[0]
    share = probability_of_superiority(x, y, confidence=confidence)
    estimate, low, high = 2 * np.array([share.estimate, share.low, share.high]) - 1
    return interval("rank_biserial", estimate, low, high, confidence)


def kendalls_w(scores: ArrayLike, *, confidence: float = 0.95) -> Interval:
    """How far data sets (rows) agree on the order of models (columns), from 0 to 1.

    It is Friedman's tie-corrected χ² over its maximum. The interval inverts the noncentral χ², and
    is conservative when agreement is strong.

    Parameters
    ----------
    scores
        Data sets (rows) × models (columns).
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Kendall and Babington Smith (1939), The problem of m rankings, Annals of Mathematical Statistics
    10.

    Examples
    --------
    >>> round(kendalls_w([[9, 8, 7], [7, 3, 5], [8, 5, 2], [9, 6, 1]]).estimate, 4)
    0.8125
    """
    area = tail_areas(confidence, "two-sided")[0]
    test = friedman(scores, method="chi2")
    most = test.n * test.df[0]
    estimate = min(test.statistic / most, 1.0)
    low, high = (
        float(special.chndtrinc(test.statistic, test.df[0], below)) / most
        if below < 1 - test.pvalue
        else 0.0
        for below in (1 - area, area)
    )
    high = 1.0 if test.caveats else min(max(high, estimate), 1.0)
    return interval("kendalls_w", estimate, min(low, estimate), high, confidence, test.caveats)


def superiority_bounds(
    share: ArrayLike, n1: ArrayLike, n2: ArrayLike, confidence: float
) -> tuple[Floats, Floats]:
    """Newcombe's method 5 for many pairs: the chances within z standard errors of `share`."""
    z = special.ndtri(tail_areas(confidence, "two-sided")[0])
    share, n1, n2 = np.broadcast_arrays(*(np.asarray(a, float) for a in (share, n1, n2)))
    observed = np.stack([share, 1 - share])

    def too_far(p: Floats) -> Bools:
        shape = 1 + ((n1 + n2) / 2 - 1) * ((1 - p) / (2 - p) + p / (1 + p))
        return np.asarray((observed - p) ** 2 * n1 * n2 > z**2 * p * (1 - p) * shape)

    low, _ = bisect(too_far, np.zeros_like(observed), observed, steps=45)
    return low[0], 1 - low[1]


def paired_rank_biserials(d: Floats, confidence: float) -> list[Interval]:
    """For each row of differences, whose ties are exact.

    W+ / (W+ + W−) is treated as a rate, with the number of trials that gives its null variance.
    """
    checks.probability(confidence, "confidence")
    zeros = np.sum(d == 0, axis=1)
    ranks = np.where(d == 0, 0, midranks(np.abs(d), 0.0) - zeros[:, None])
    totals, varies = np.maximum(ranks.sum(axis=1), 1), zeros < d.shape[1]
    shares = np.where(varies, np.sum(ranks * (d > 0), axis=1) / totals, 0.5)
    trials = totals**2 / np.maximum(np.sum(ranks**2, axis=1), 1)
    bounds = proportion_bounds(shares * trials, trials, confidence=confidence)
    low, high = np.where(varies, bounds, [[0], [1]])
    sizes = intervals("rank_biserial", 2 * shares - 1, 2 * low - 1, 2 * high - 1, confidence)
    return [
        size if any_differ else replace(size, caveats=(ALL_PAIRS_EQUAL,))
        for size, any_differ in zip(sizes, varies, strict=True)
    ]
