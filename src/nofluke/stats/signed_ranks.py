"""Wilcoxon's matched-pairs signed-rank test, and the sign test."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.core.checks import one_of, paired_arrays
from nofluke.core.results import Alternative, Caveat
from nofluke.core.tails import pvalue_from_tails, tail_areas
from nofluke.core.ties import differences
from nofluke.core.working import Hypothesis, Recipe, Step
from nofluke.stats.binomial import critical_losses, sign_tail
from nofluke.stats.intervals import interval
from nofluke.stats.inversion import PairSums, lowest_unrejected, open_at_zero, rejection_level
from nofluke.stats.outcomes import ALL_PAIRS_EQUAL, DifferenceResult, too_few
from nofluke.stats.rank_nulls import (
    EXACT_PAIRS,
    doubled_midranks,
    exact_signed_rank_tails,
    largest_rejected_t,
)
from nofluke.stats.rank_working import SignedRanks
from nofluke.stats.working import asked

Zeros = Literal["pratt", "drop", "split"]

QUICK_EXACT_PAIRS = 500


@dataclass(frozen=True, kw_only=True)
class SignedRankResult(DifferenceResult):
    """`statistic` is T, the smaller of the two rank sums."""

    w_plus: float
    w_minus: float
    null_mean: float  # of either sum
    null_sd: float  # allowing for ties and zeros
    z: float  # (T − null_mean) / null_sd, with no continuity correction


@dataclass(frozen=True, kw_only=True)
class SignResult(DifferenceResult):
    """`statistic` is the number of wins: pairs with x above y."""

    wins: int
    ties: int
    losses: int


def signed_rank(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    zeros: Zeros = "pratt",
    method: Literal["auto", "exact", "normal"] = "auto",
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> SignedRankResult:
    """Test the null that the differences x − y are symmetric about 0.

    The interval surrounds the Hodges-Lehmann estimate and holds the shifts that the test does not
    reject.

    Parameters
    ----------
    x, y
        Paired scores. Without `y`, `x` holds their differences.
    zeros
        Differences of 0 are ranked and then left out ("pratt"), left out first ("drop"), or ranked
        and shared between the two sums ("split").
    method
        "exact", "normal", or "auto", which is exact, ties included, up to 500 pairs.
    alternative
        "two-sided", "less" or "greater": what the test looks for in x against y.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Pratt (1959), Remarks on zeros and ties in the Wilcoxon signed rank procedures, JASA 54.

    Examples
    --------
    >>> result = signed_rank([3, 1, 4, -1, 5, 9, 2, 6])
    >>> result.statistic, result.pvalue, result.interval.estimate
    (1.5, 0.0234375, 3.5)
    """
    first, second = paired_arrays(x, y)
    one_of(zeros, ("pratt", "drop", "split"), "zeros")
    one_of(method, ("auto", "exact", "normal"), "method")
    areas = tail_areas(confidence, alternative)
    exact = is_exact(len(first)) if method == "auto" else method == "exact"
    if exact:
        EXACT_PAIRS.check(len(first))
    d = differences(first, second)
    ranks = SignedRanks.of(d, zeros)
    (w_plus, w_minus), (less, greater) = ranks.sums, ranks.tails(exact)
    low, high = open_at_zero(
        inverted_bounds(d, areas, exact), areas, lambda: (less, greater), (first, second)
    )
    pvalue = pvalue_from_tails(less, greater, alternative)
    caveats = _caveats(d, low, high, confidence)
    if zeros != "pratt" and (pvalue <= rejection_level(1 - confidence)) == (low <= 0 <= high):
        caveats += (_ZEROS_DECIDE,)
    result = SignedRankResult(
        statistic=min(w_plus, w_minus),
        pvalue=pvalue,
        alternative=alternative,
        n=int(np.count_nonzero(d)) if zeros == "drop" else len(d),
        method="exact" if exact else "normal",
        caveats=caveats,
        interval=interval("hodges_lehmann", walsh_averages(d).median(), low, high, confidence),
        w_plus=w_plus,
        w_minus=w_minus,
        null_mean=ranks.null_mean,
        null_sd=ranks.null_sd,
        z=ranks.z,
    )
    steps, hypothesis = partial(_result_steps, ranks), asked(alternative, confidence, y is None)
    return Recipe("signed-rank test", steps, hypothesis, ("wilcoxon1945",)).kept_by(result)


def _result_steps(
    ranks: SignedRanks, result: SignedRankResult, hypothesis: Hypothesis
) -> Iterator[Step]:
    return ranks.steps(result.method == "exact", hypothesis)


def sign_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> SignResult:
    """Test, exactly, the null that x wins as often as it loses. Ties are left out.

    The interval is for the median difference.

    Parameters
    ----------
    x, y
        Paired scores. Without `y`, `x` holds their differences.
    alternative
        "two-sided", "less" or "greater": what the test looks for in x against y.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Dixon and Mood (1946), The statistical sign test, JASA 41.

    Examples
    --------
    >>> result = sign_test([3, 1, 4, -1, 5, 9, 2, 6])
    >>> result.wins, round(result.pvalue, 4), result.interval.estimate
    (7, 0.0703, 3.5)
    """
    first, second = paired_arrays(x, y)
    d = differences(first, second)
    wins, losses = _signs(d)
    low, high = sign_bounds(first, second, confidence, alternative)
    return SignResult(
        statistic=float(wins),
        pvalue=pvalue_from_tails(*sign_tails(first, second), alternative),
        alternative=alternative,
        n=wins + losses,
        method="exact",
        caveats=_caveats(d, low, high, confidence),
        interval=interval("median", np.median(d), low, high, confidence),
        wins=wins,
        ties=len(d) - wins - losses,
        losses=losses,
    )


# The default tests in parts, for callers that have checked their arrays and have many pairs.


def is_exact(n: int) -> bool:
    return n <= QUICK_EXACT_PAIRS


def signed_rank_tails(x: Floats, y: Floats, shift: float = 0.0) -> tuple[float, float]:
    """One-sided p-values for x − y being less than, and greater than, `shift`."""
    return SignedRanks.of(differences(x, y, shift), "pratt").tails(is_exact(len(x)))


def sign_tails(x: Floats, y: Floats, shift: float = 0.0) -> tuple[float, float]:
    wins, losses = _signs(differences(x, y, shift))
    less, greater = sign_tail([losses, wins], [wins, losses]).tolist()
    return less, greater


def sign_working(x: Floats, y: Floats, hypothesis: Hypothesis) -> Iterator[Step]:
    wins, losses = _signs(differences(x, y, hypothesis.shift))
    yield Step("Above", f"differences above {hypothesis.shift + 0.0:g}", wins)
    yield Step("Below", "under the null, each side is a fair coin's toss", losses)


def _signs(d: Floats) -> tuple[int, int]:
    return int((d > 0).sum()), int((d < 0).sum())


def sign_bounds(
    x: Floats, y: Floats, confidence: float, alternative: Alternative = "two-sided"
) -> tuple[float, float]:
    areas, n = tail_areas(confidence, alternative), len(x)
    ordered = np.concatenate([[-np.inf], np.sort(differences(x, y)), [np.inf]])
    below, above = (_rejected_counts(n, area) for area in areas)
    bounds = float(ordered[below]), float(ordered[-1 - above])
    return open_at_zero(bounds, areas, lambda: sign_tails(x, y), (x, y))


@lru_cache(maxsize=16)
def _rejected_counts(n: int, area: float) -> int:
    """How many counts of losses, from 0 up, the test rejects."""
    return int(critical_losses(np.array([float(n)]), area)[0]) + 1 if area else 0


def walsh_averages(d: Floats) -> PairSums:
    halves = np.sort(d) / 2
    return PairSums(halves, halves, triangle=True)


def inverted_bounds(d: Floats, areas: tuple[float, float], exact: bool) -> tuple[float, float]:
    """Between Walsh averages no difference is zero, and W− counts the averages below the shift."""
    averages = walsh_averages(d)
    values, repeats = np.unique(d, return_counts=True)
    spread = math.sqrt(repeats @ np.square(doubled_midranks(repeats), dtype=float)) / 4

    def lower_end(sign: int, area: float) -> float:
        """Of sign × d."""
        if area == 0:
            return -math.inf
        if exact:
            rank = largest_rejected_t(len(d), area)
        else:
            rank = math.floor(averages.size / 2 + special.ndtri(area) * spread)
        end = sign * averages.at(rank if sign > 0 else averages.size - 1 - rank)
        if not exact or rank < 0 or len(values) == len(d):
            return end

        # Equal differences stay tied at every shift, and the exact null depends on their ranks.
        def rejects(shift: float) -> bool:
            shifted = sign * values - shift
            order = np.argsort(np.abs(shifted))
            ranks = doubled_midranks(repeats[order])
            plus = int((ranks * repeats[order])[shifted[order] > 0].sum())
            greater = exact_signed_rank_tails(ranks.repeat(repeats[order]), plus)[1]
            return greater <= rejection_level(area)

        return lowest_unrejected(sign * averages.distinct[::sign], end, rejects)

    return lower_end(1, areas[0]), -lower_end(-1, areas[1])


def _caveats(d: Floats, low: float, high: float, confidence: float) -> tuple[Caveat, ...]:
    if not d.any():
        return (ALL_PAIRS_EQUAL,)
    return (too_few(confidence),) if math.isinf(low) and math.isinf(high) else ()


_ZEROS_DECIDE = Caveat(
    code="zeros_decide",
    message="The p-value and the interval disagree, because this treatment of zeros makes the test "
    'jump at a shift of exactly 0. Use zeros="pratt".',
)
