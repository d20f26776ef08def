"""Post-hoc tests on mean ranks: Dunn, Nemenyi and Bonferroni-Dunn.

The lowest score has rank 1, so a difference in mean rank is positive where `a` scores higher. Ranks
are taken among all the groups, so a pair's answer depends on which others are present.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks, limits, ties
from nofluke.core.arrays import Floats, Ints
from nofluke.stats.blocked_ranks import mean_rank_error
from nofluke.stats.corrections import adjust
from nofluke.stats.families import Family
from nofluke.stats.group_summaries import checked_blocks, checked_groups
from nofluke.stats.post_hoc import (
    PairResult,
    control_pairs,
    every_pair,
    family_results,
    pair_results,
)
from nofluke.stats.studentized_range import all_pairs


def dunn(
    groups: Iterable[ArrayLike],
    *,
    control: int | None = None,
    correction: str = "holm",
    confidence: float = 0.95,
) -> tuple[PairResult, ...]:
    """Dunn's tie-corrected z test of independent groups: every pair, or each against `control`.

    The intervals are Bonferroni's, whatever the correction of the p-values.

    Parameters
    ----------
    groups
        One sequence of scores for each group.
    control
        The position of the control, from 0. None compares every pair.
    correction
        How the p-values are adjusted: a method of `adjust`.
    confidence
        The chance that all the intervals hold at once.

    References
    ----------
    Dunn (1964), Technometrics 6, 241–252.

    Examples
    --------
    >>> pair = dunn([[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]])[1]
    >>> pair.difference, round(pair.pvalue, 4)
    (-7.375, 0.0109)
    """
    arrays = checked_groups(groups)
    a, b = every_pair(len(arrays)) if control is None else control_pairs(len(arrays), control)
    return _z_tests(a, b, *pooled_rank_differences(arrays, a, b), correction, confidence)


def nemenyi(scores: ArrayLike, *, confidence: float = 0.95) -> tuple[PairResult, ...]:
    """Nemenyi's test of every pair of columns of data sets × models. The statistic is q.

    Each interval reaches one critical difference either way.

    Parameters
    ----------
    scores
        Data sets (rows) × models (columns).
    confidence
        The chance that all the intervals hold at once.

    References
    ----------
    Demšar (2006), Journal of Machine Learning Research 7, 1–30.

    Examples
    --------
    >>> pair = nemenyi([[0.9, 0.8, 0.7]] * 8)[1]
    >>> pair.difference, round(pair.pvalue, 5)
    (2.0, 0.00019)
    """
    table = checked_blocks(scores)
    a, b = every_pair(table.shape[1])
    estimate, error = blocked_rank_differences(table, a, b)
    df, law = np.full(len(a), np.inf), all_pairs(table.shape[1])
    family = Family(a=a, b=b, estimate=estimate, error=error, df=df, law=law)
    return family_results(family, confidence)


def bonferroni_dunn(
    scores: ArrayLike, *, control: int = 0, confidence: float = 0.95
) -> tuple[PairResult, ...]:
    """The z test of each other column `a` of data sets × models against the control `b`.

    Parameters
    ----------
    scores
        Data sets (rows) × models (columns).
    control
        The column of the control, from 0.
    confidence
        The chance that all the intervals hold at once.

    References
    ----------
    Demšar (2006), Journal of Machine Learning Research 7, 1–30.

    Examples
    --------
    >>> [round(pair.pvalue, 4) for pair in bonferroni_dunn([[0.9, 0.8, 0.7]] * 8)]
    [0.091, 0.0001]
    """
    table = checked_blocks(scores)
    a, b = control_pairs(table.shape[1], control)
    return _z_tests(a, b, *blocked_rank_differences(table, a, b), "bonferroni", confidence)


def critical_difference(
    models: int, datasets: int, *, test: str = "nemenyi", alpha: float = 0.05
) -> float:
    """The gap in mean rank at which `nemenyi` or `bonferroni_dunn` rejects.

    Parameters
    ----------
    models, datasets
        How many of each there are.
    test
        "nemenyi" for all pairs, or "bonferroni_dunn" for each model against a control.
    alpha
        The significance level: the chance of a false rejection.

    References
    ----------
    Demšar (2006), Journal of Machine Learning Research 7, 1–30.

    Examples
    --------
    >>> round(critical_difference(4, 14), 2)
    1.25
    """
    k = checks.whole_number(models, "models", at_least=2)
    n = checks.whole_number(datasets, "datasets", at_least=1)
    alpha = checks.probability(alpha, "alpha")
    if checks.one_of(test, ("nemenyi", "bonferroni_dunn"), "test") == "nemenyi":
        limits.ALL_PAIRS_MODELS.check(k)
        z = all_pairs(k).critical(alpha, np.inf)
    else:
        z = -special.ndtri(alpha / 2 / (k - 1))
    return float(z * mean_rank_error(k, n))


def pooled_rank_differences(groups: Iterable[Floats], a: Ints, b: Ints) -> tuple[Floats, Floats]:
    """Differences in mean rank among all the scores, and their standard errors under the null."""
    arrays = list(groups)
    counts = np.array([len(group) for group in arrays])
    ranks = ties.midranks(np.concatenate(arrays))
    means = np.add.reduceat(ranks, np.cumsum(counts) - counts) / counts
    # The variance of the midranks themselves is the usual formula with its correction for ties.
    return means[a] - means[b], np.sqrt(ranks.var(ddof=1) * (1 / counts[a] + 1 / counts[b]))


def blocked_rank_differences(scores: Floats, a: Ints, b: Ints) -> tuple[Floats, Floats]:
    """Differences in mean rank within rows, and their standard errors under the null."""
    n, k = scores.shape
    means = ties.midranks(scores).mean(axis=0)
    return means[a] - means[b], np.full(len(a), mean_rank_error(k, n))


def _z_tests(
    a: Ints, b: Ints, estimate: Floats, error: Floats, correction: str, confidence: float
) -> tuple[PairResult, ...]:
    error = np.where(error > 0, error, np.inf)
    z = estimate / error
    alpha = 1 - checks.probability(confidence, "confidence")
    reach = -special.ndtri(alpha / 2 / len(a)) * error
    pvalues = adjust(2 * special.ndtr(-np.abs(z)), method=correction)
    return pair_results(a, b, estimate, estimate - reach, estimate + reach, z, pvalues)
