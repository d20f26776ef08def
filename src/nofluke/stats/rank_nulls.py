"""Exact null distributions of Wilcoxon's two statistics, with ties, and their critical values.

Ranks are doubled, so that midranks are whole numbers. Only the lower half of a distribution is
built, by adding counts, so a far tail keeps all its digits.
"""

import math
from functools import lru_cache

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.checks import probability, sidedness, whole_number
from nofluke.core.limits import Limit
from nofluke.core.results import Alternative
from nofluke.stats.inversion import rejection_level

EXACT_PAIRS = Limit(1_000, "pairs in an exact signed-rank test", "Use the normal method.")
EXACT_RANK_SUM_STEPS = Limit(
    2 * 10**10, "steps in an exact rank-sum test", "Use the normal method."
)


def doubled_midranks(group_sizes: Ints) -> Ints:
    """Twice the midrank of each group of ties, for groups in ascending order."""
    return np.asarray(2 * group_sizes.cumsum() - group_sizes + 1)


def exact_signed_rank_tails(ranks: Ints, observed: int) -> tuple[float, float]:
    """P(W ≤ observed) and P(W ≥ observed), where each of the sorted `ranks` joins W by a coin."""
    if not len(ranks):
        return 1.0, 1.0
    unit, other = int(np.gcd.reduce(ranks)), int(ranks.sum()) - observed
    cumulative = _signed_rank_cumulative((ranks // unit).astype(np.int64).tobytes())
    near, far = _both_tails(cumulative, min(observed, other) // unit)
    return (near, far) if observed <= other else (far, near)


def exact_rank_sum_tails(ranks: Ints, size: int, observed: int) -> tuple[float, float]:
    """P(W ≤ observed) and P(W ≥ observed), where W sums `size` of the sorted `ranks` at random."""
    if 2 * size > len(ranks):
        return exact_rank_sum_tails(ranks, len(ranks) - size, int(ranks.sum()) - observed)[::-1]
    twice_mean = 2 * (len(ranks) + 1)
    if 2 * observed > size * twice_mean:
        mirrored = twice_mean - ranks[::-1]
        return exact_rank_sum_tails(mirrored, size, size * twice_mean - observed)[::-1]
    unit = int(np.gcd.reduce(ranks))
    cumulative = _rank_sum_cumulative((ranks // unit).astype(np.int64).tobytes(), size)
    return _both_tails(cumulative, observed // unit)


def rank_sum_steps(n1: int, n2: int) -> int:
    """About the work of an exact rank-sum distribution: its additions, and an overhead on each."""
    return n1 * n2 * ((min(n1, n2) - 1) * (n1 + n2) + 5_000)


def signed_rank_critical_value(
    n: int, *, alpha: float = 0.05, alternative: Alternative = "two-sided"
) -> int | None:
    """The entry of a printed signed-rank table: T is significant when it is at most this.

    The table assumes no ties and no zeros. None means that no outcome is significant.

    Parameters
    ----------
    n
        The number of pairs.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "less" or "greater" for a one-sided table.

    References
    ----------
    Wilcoxon (1945), Individual comparisons by ranking methods, Biometrics Bulletin 1.

    Examples
    --------
    >>> signed_rank_critical_value(14)
    21
    """
    n = whole_number(n, "n", at_least=1)
    critical = largest_rejected_t(n, _one_tail(alpha, alternative))
    return critical if critical >= 0 else None


def rank_sum_critical_value(
    n1: int, n2: int, *, alpha: float = 0.05, alternative: Alternative = "two-sided"
) -> int | None:
    """The entry of a printed rank-sum table, for the rank sum Ws of the smaller group.

    With m scores in that group, the test is significant when min(Ws, m (n1 + n2 + 1) − Ws) is at
    most this. The table assumes no ties. None means that no outcome is significant.

    Parameters
    ----------
    n1, n2
        The sizes of the two groups.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "less" or "greater" for a one-sided table.

    References
    ----------
    Wilcoxon (1945), Individual comparisons by ranking methods, Biometrics Bulletin 1.

    Examples
    --------
    >>> rank_sum_critical_value(5, 8)
    21
    """
    n1, n2 = whole_number(n1, "n1", at_least=1), whole_number(n2, "n2", at_least=1)
    critical = largest_rejected_u(n1, n2, _one_tail(alpha, alternative))
    return critical + math.comb(min(n1, n2) + 1, 2) if critical >= 0 else None


def largest_rejected_t(n: int, area: float) -> int:
    """Without ties, the largest t with P(W+ ≤ t) ≤ area; −1 if there is none."""
    EXACT_PAIRS.check(n)
    cumulative = _signed_rank_cumulative(np.arange(1, n + 1, dtype=np.int64).tobytes())
    return _symmetric_quantile(cumulative, math.comb(n + 1, 2), area)


def largest_rejected_u(n1: int, n2: int, area: float) -> int:
    """Without ties, the largest u with P(U ≤ u) ≤ area; −1 if there is none."""
    EXACT_RANK_SUM_STEPS.check(rank_sum_steps(n1, n2))
    size = min(n1, n2)
    cumulative = _rank_sum_cumulative(np.arange(1, n1 + n2 + 1, dtype=np.int64).tobytes(), size)
    return _symmetric_quantile(cumulative[math.comb(size + 1, 2) :], n1 * n2, area)


def _one_tail(alpha: float, alternative: Alternative) -> float:
    return probability(alpha, "alpha") / (2 if sidedness(alternative) == "two-sided" else 1)


def _symmetric_quantile(lower_half: Floats, most: int, area: float) -> int:
    level = rejection_level(area)
    if level < lower_half[-1]:
        return int(np.searchsorted(lower_half, level, side="right")) - 1
    return most - 1 - int(np.searchsorted(lower_half, 1 - level))


def _both_tails(cumulative: Floats, value: int) -> tuple[float, float]:
    return float(cumulative[value]), 1 - float(cumulative[value - 1]) if value else 1.0


@lru_cache(maxsize=64)
def _signed_rank_cumulative(packed_ranks: bytes) -> Floats:
    ranks = np.frombuffer(packed_ranks, dtype=np.int64).tolist()
    size = sum(ranks) // 2 + 1
    # Two buffers take turns, since adding an array to itself shifted would copy it first.
    # The zeros in front stand for sums below 0.
    margin = ranks[-1]
    counts, updated = np.zeros((2, margin + size))
    counts[margin], end = 1.0, margin + 1
    for rank in ranks:
        end = min(end + rank, margin + size)
        np.add(counts[margin:end], counts[margin - rank : end - rank], updated[margin:end])
        counts, updated = updated, counts
    return np.asarray(counts[margin:].cumsum() * 0.5 ** len(ranks))


@lru_cache(maxsize=64)
def _rank_sum_cumulative(packed_ranks: bytes, size: int) -> Floats:
    ranks = np.frombuffer(packed_ranks, dtype=np.int64).tolist()
    most = size * sum(ranks) // len(ranks)
    least = np.cumsum([0, *ranks[:size]]).tolist()
    counts = list(np.zeros((size + 1, most + 1)))  # counts[chosen][sum]
    counts[0][0] = 1.0
    for seen, rank in enumerate(ranks):
        for chosen in range(min(seen, size - 1), max(size - len(ranks) + seen, 0) - 1, -1):
            # Later ranks are no smaller, so larger sums cannot end in the lower half.
            low, high = least[chosen], min(chosen * rank, most - (size - chosen) * rank) + 1
            if low < high:
                counts[chosen + 1][low + rank : high + rank] += counts[chosen][low:high]
    return np.asarray(counts[size].cumsum() / float(math.comb(len(ranks), size)))
