"""Rank tests of several models on the same data sets: Friedman, Quade and aligned ranks."""

import itertools
import math
import sys
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.core.checks import one_of
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Caveat, TestResult
from nofluke.core.ties import midranks, snap, tolerance
from nofluke.core.working import Recipe
from nofluke.stats.group_summaries import checked_blocks
from nofluke.stats.outcomes import ALL_SCORES_EQUAL
from nofluke.stats.rank_working import friedman_steps
from nofluke.stats.signed_ranks import sign_tails
from nofluke.stats.working import numbered

# By number of models, the most data sets for which the exact test takes about 0.1 s, and a few s.
QUICK_EXACT_ROWS = {2: math.inf, 3: 80, 4: 16, 5: 6, 6: 4, 7: 3, 8: 2}
MOST_EXACT_ROWS = {2: math.inf, 3: 300, 4: 40, 5: 12, 6: 5, 7: 3, 8: 2, 9: 2}


@dataclass(frozen=True, kw_only=True)
class BlockedRankResult(TestResult):
    """`mean_ranks` has an entry a model, and the highest scores have the smallest ranks."""

    df: tuple[int, ...]
    mean_ranks: tuple[float, ...]
    rank_error: float  # the standard error of a difference between two mean ranks
    published_rank_error: float

    def pairwise(self, *, published: bool = False) -> tuple[TestResult, ...]:
        """Unadjusted z tests of mean ranks, in the order (0, 1), (0, 2), ...

        z is positive where the first model scores higher. Each depends on the other models too.
        `published` repeats the standard errors of García et al. (2010), which ignore ties, are too
        small for aligned ranks, and suit Quade's test only with three models.
        """
        error = (self.published_rank_error if published else self.rank_error) or math.inf
        ranks = itertools.combinations(self.mean_ranks, 2)
        return tuple(
            TestResult(
                statistic=z,
                pvalue=float(2 * special.ndtr(-abs(z))),
                alternative="two-sided",
                n=self.n,
                method="normal",
            )
            for z in ((second - first) / error for first, second in ranks)
        )


@dataclass(frozen=True, kw_only=True)
class FriedmanResult(BlockedRankResult):
    """`statistic` is χ², with the first of `df`; `iman_davenport` is its F form, with both."""

    iman_davenport: float


def friedman(
    scores: ArrayLike,
    *,
    tie_correction: bool = True,
    method: Literal["auto", "exact", "chi2", "iman_davenport"] = "auto",
) -> FriedmanResult:
    """Test the null that on each data set (row) every order of the models (columns) is as likely.

    `auto` is exact for small tables, and otherwise uses Iman and Davenport's F. That F is infinite
    when all rows agree, so the exact chance of such agreement takes its place.

    Parameters
    ----------
    scores
        Data sets (rows) × models (columns).
    tie_correction
        Whether the variance allows for tied ranks.
    method
        "auto", "exact", "chi2" or "iman_davenport".

    References
    ----------
    Demšar (2006), Statistical comparisons of classifiers over multiple data sets, JMLR 7.

    Examples
    --------
    >>> result = friedman([[0.9, 0.8, 0.7], [0.75, 0.72, 0.6]])
    >>> result.mean_ranks, result.statistic, round(result.pvalue, 4)
    ((1.0, 2.0, 3.0), 4.0, 0.1667)
    """
    one_of(method, ("auto", "exact", "chi2", "iman_davenport"), "method")
    table = checked_blocks(scores)
    n, k = table.shape
    ranks = midranks(-table)
    centred = ranks - (k + 1) / 2
    between = float(np.square(centred.sum(axis=0)).sum())
    total = float(np.square(centred).sum()) if tie_correction else n * k * (k * k - 1) / 12
    chi2 = (k - 1) * between / total if between else 0.0
    f, df = _f_ratio(between, total, n), (k - 1, (k - 1) * (n - 1))

    if method == "exact" or (method == "auto" and n <= QUICK_EXACT_ROWS.get(k, 0)):
        pvalue, ran = _exact_friedman(centred), "exact"
    elif method == "chi2":
        pvalue, ran = float(special.chdtrc(k - 1, chi2)), "chi2"
    else:
        pvalue, ran = _f_pvalue(f, df, ranks)
    result = FriedmanResult(
        statistic=chi2,
        pvalue=max(pvalue, sys.float_info.min),
        alternative="two-sided",
        n=n,
        method=ran,
        caveats=_caveats(centred),
        df=df,
        mean_ranks=tuple(ranks.mean(axis=0).tolist()),
        rank_error=_rank_error(centred, n),
        published_rank_error=mean_rank_error(k, n),
        iman_davenport=f,
    )
    steps = partial(friedman_steps, ranks)
    return Recipe("Friedman's test", steps, numbered(k), ("friedman1937",)).kept_by(result)


def quade(scores: ArrayLike, *, tie_correction: bool = True) -> BlockedRankResult:
    """Friedman's test with each data set (row) weighted by the rank of its range of scores.

    `statistic` is an F, and `mean_ranks` are weighted in the same way.

    Parameters
    ----------
    scores
        Data sets (rows) × models (columns).
    tie_correction
        Whether the variance allows for tied ranks.

    References
    ----------
    García, Fernández, Luengo and Herrera (2010), Advanced nonparametric tests for multiple
    comparisons, Information Sciences 180.

    Examples
    --------
    >>> round(quade([[9, 8, 7], [7, 3, 5], [8, 5, 2], [9, 6, 1]]).statistic, 2)
    7.0
    """
    table = checked_blocks(scores)
    n, k = table.shape
    ranks = midranks(-table)
    weights = midranks(np.ptp(table, axis=1), tolerance(table).max(axis=1))
    weighted = weights[:, None] * (ranks - (k + 1) / 2)
    untied = n * (n + 1) * (2 * n + 1) * k * (k * k - 1) / 72
    total = float(np.square(weighted).sum()) if tie_correction else untied
    f = _f_ratio(float(np.square(weighted.sum(axis=0)).sum()), total, n)
    df = (k - 1, (k - 1) * (n - 1))
    pvalue, ran = _f_pvalue(f, df, ranks)
    return BlockedRankResult(
        statistic=f,
        pvalue=max(pvalue, sys.float_info.min),
        alternative="two-sided",
        n=n,
        method=ran,
        caveats=_caveats(weighted),
        df=df,
        mean_ranks=tuple((weights @ ranks / weights.sum()).tolist()),
        rank_error=_rank_error(weighted, weights.sum()),
        published_rank_error=math.sqrt(k * (k + 1) * (2 * n + 1) * (k - 1) / (18 * n * (n + 1))),
    )


def aligned_ranks(scores: ArrayLike, *, tie_correction: bool = True) -> BlockedRankResult:
    """Subtract each data set's (row's) mean, and rank all the scores together.

    `statistic` is a χ², and `mean_ranks` run from 1 to the number of scores.

    Parameters
    ----------
    scores
        Data sets (rows) × models (columns).
    tie_correction
        Whether the variance allows for tied ranks.

    References
    ----------
    Hodges and Lehmann (1962), Rank methods for combination of independent experiments in analysis
    of variance, Annals of Mathematical Statistics 33.

    Examples
    --------
    >>> round(aligned_ranks([[9, 8, 7], [7, 3, 5], [8, 5, 2], [9, 6, 1]]).statistic, 2)
    6.2
    """
    table = checked_blocks(scores)
    n, k = table.shape
    above_lowest = snap(table, tolerance(table)) - table.min(axis=1, keepdims=True)
    aligned = above_lowest - above_lowest.mean(axis=1, keepdims=True)
    ranks = midranks(-aligned.ravel(), tolerance(table).max(axis=1).repeat(k)).reshape(n, k)
    centred = ranks - ranks.mean(axis=1, keepdims=True)
    between = float(np.square(centred.sum(axis=0)).sum())
    total = float(np.square(centred).sum())
    if not tie_correction:
        total += (ranks.size**3 - ranks.size) / 12 - float(np.square(ranks - ranks.mean()).sum())
    chi2 = (k - 1) * between / total if between else 0.0
    return BlockedRankResult(
        statistic=chi2,
        pvalue=max(float(special.chdtrc(k - 1, chi2)), sys.float_info.min),
        alternative="two-sided",
        n=n,
        method="chi2",
        caveats=_caveats(centred),
        df=(k - 1,),
        mean_ranks=tuple(ranks.mean(axis=0).tolist()),
        rank_error=_rank_error(centred, n),
        published_rank_error=math.sqrt(k * (k * n + 1) / 6),
    )


def mean_rank_error(k: int, n: int) -> float:
    """Of the difference between two of k models' mean ranks on n data sets, without ties."""
    return math.sqrt(k * (k + 1) / (6 * n))


def _caveats(centred: Floats) -> tuple[Caveat, ...]:
    return () if centred.any() else (ALL_SCORES_EQUAL,)


def _rank_error(centred: Floats, weight: float) -> float:
    """Over all orders within rows, the spread of a difference of column sums, over `weight`."""
    return math.sqrt(2 * np.square(centred).sum() / (centred.shape[1] - 1)) / float(weight)


def _f_ratio(between: float, total: float, n: int) -> float:
    if between == 0:
        return 0.0
    within = n * total - between
    return (n - 1) * between / within if within > 1e-14 * between else math.inf


def _f_pvalue(f: float, df: tuple[int, int], ranks: Floats) -> tuple[float, str]:
    if math.isfinite(f):
        return float(special.fdtrc(*df, f)), "f"
    # Every row repeats the first, which is one of this many orders.
    repeats = np.unique(ranks[0], return_counts=True)[1]
    log_orders = special.gammaln(repeats.sum() + 1) - special.gammaln(repeats + 1).sum()
    return math.exp(-(len(ranks) - 1) * log_orders), "exact"


def _exact_friedman(centred: Floats) -> float:
    n, k = centred.shape
    if n > MOST_EXACT_ROWS.get(k, 0):
        raise NoflukeError(
            f"An exact Friedman test of {k:,} models on {n:,} data sets would take too long. "
            'Use method="iman_davenport".'
        )
    if k == 2:
        return min(1.0, 2 * min(sign_tails(centred[:, 0], centred[:, 1])))
    doubled = np.rint(2 * centred).astype(np.int64)
    # Untied rows go first: they reach fewer distinct sums. The order also fixes the rounding.
    rows = sorted(map(tuple, np.sort(doubled).tolist()), key=lambda row: (-len(set(row)), row))
    tails = _square_sum_tails(tuple(rows))
    return float(tails[np.square(doubled.sum(axis=0)).sum()] / tails[0])


@lru_cache(maxsize=16)
def _square_sum_tails(rows: tuple[tuple[int, ...], ...]) -> Floats:
    """The chance that the squared column sums total at least each whole number.

    The law of the sorted column sums is carried through the rows, each in all of its orders.
    """
    n, k = len(rows), len(rows[0])
    sums, chances = np.array(rows[:1]), np.ones(1)
    digits = (2 * n * k) ** np.arange(k)
    for row in rows[1:-1]:
        orders = _orders(row)
        reached = np.sort((sums[:, None] + orders).reshape(-1, k))
        _, kept, state = np.unique(reached @ digits, return_index=True, return_inverse=True)
        sums, chances = reached[kept], np.bincount(state, chances.repeat(len(orders))) / len(orders)
    last = _orders(rows[-1])
    squares = np.square(sums).sum(axis=1)[:, None] + 2 * sums @ last.T + np.square(rows[-1]).sum()
    law = np.bincount(squares.ravel(), chances.repeat(len(last))) / len(last)
    return np.asarray(law[::-1].cumsum()[::-1], dtype=float)


def _orders(row: tuple[int, ...]) -> Ints:
    return np.array(list(dict.fromkeys(itertools.permutations(row))))
