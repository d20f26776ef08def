"""Permutation tests: exact where the rearrangements are few, Monte Carlo elsewhere."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, Caveat, TestResult
from nofluke.core.streams import Seed, generator, new_key
from nofluke.core.tails import pvalue_from_tails
from nofluke.core.ties import differences, snap, tolerance
from nofluke.stats.exact_sums import subset_sum_tails
from nofluke.stats.resampled import (
    Evaluator,
    Sample,
    Statistic,
    checked_resamples,
    checked_samples,
    row_order,
    run_kernel,
    tie_slack,
    typical_rounding,
)

_LABEL = "Permutations"
_MOST_ENUMERATED_VALUES = 5_000_000  # rearrangements × values, for a built-in statistic
_RESAMPLES_A_TABLE = 2_048  # enough look-ups to repay the building of a table of sums

_NO_VARIATION = Caveat(
    code="no_variation",
    message="Every rearrangement gives the same statistic, so these data cannot tell the samples "
    "apart. That does not show that they are alike.",
)


@dataclass(frozen=True)
class _Tails:
    statistic: float
    less: float
    greater: float
    exact: bool


def permutation_test(
    x: ArrayLike,
    y: ArrayLike,
    *,
    paired: bool = False,
    statistic: Statistic = "mean",
    alternative: Alternative = "two-sided",
    resamples: int = 10_000,
    rng: Seed = None,
) -> TestResult:
    """Test whether it matters which sample, or which side of a pair, each score came from.

    A two-sided p is twice the smaller tail. A Monte Carlo p counts the observed arrangement, so it
    is never 0.

    Parameters
    ----------
    x, y
        The two samples.
    paired
        Whether scores are swapped within pairs, rather than shuffled between the samples.
    statistic
        "mean", "median", "iqm" or "std", taken on `x` less on `y`, or a function `f(x, y)`.
    alternative
        "two-sided", "less" or "greater": what the test looks for in x against y.
    resamples
        How many arrangements to draw, where they are too many to enumerate.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Phipson and Smyth (2010), Statistical Applications in Genetics and Molecular Biology 9.

    Examples
    --------
    >>> test = permutation_test([0.91, 0.93, 0.92, 0.95], [0.88, 0.90, 0.89])
    >>> round(test.pvalue, 4), test.method
    (0.0571, 'exact')
    """
    if y is None:
        raise NoflukeError("y is missing. To test differences, pair them with zeros.")
    first, second = checked_samples(x, y, statistic, paired=paired, at_least=1)
    checks.sidedness(alternative)
    resamples, stream = checked_resamples(resamples), generator(rng)
    if statistic != "mean":
        tails = _any_statistic(statistic, first, second, paired, resamples, stream)
    elif paired:
        tails = _paired_means(first, second, resamples, stream)
    else:
        tails = _independent_means(first, second, resamples, stream)

    one_sided = {"less": tails.less, "greater": tails.greater}
    tail = one_sided.get(alternative, min(tails.less, tails.greater, 0.5))
    error = math.sqrt(tail * (1 - tail) / resamples) * (1 if alternative in one_sided else 2)
    return TestResult(
        statistic=tails.statistic,
        pvalue=max(pvalue_from_tails(tails.less, tails.greater, alternative), math.ulp(0.0)),
        alternative=alternative,
        n=len(first) if paired else len(first) + len(second),
        method="exact" if tails.exact else "monte_carlo",
        monte_carlo_error=None if tails.exact else error,
        caveats=(_NO_VARIATION,) if min(tails.less, tails.greater) >= 1 else (),
    )


def _paired_means(x: Floats, y: Floats, resamples: int, rng: Seed) -> _Tails:
    gaps = differences(x, y)
    sizes = np.sort(np.abs(gaps[gaps != 0]))
    total = math.fsum(gaps.tolist())
    slack = _sum_slack(sizes, tolerance(x, y)[gaps != 0])
    if exact := subset_sum_tails(sizes, math.fsum(gaps[gaps > 0].tolist()), slack):
        return _Tails(total / len(x), *exact, exact=True)

    from nofluke.kernels.permutations import signed_sums

    key, fewest = new_key(rng), _RESAMPLES_A_TABLE
    sums = run_kernel(
        signed_sums, key, resamples, sizes, steps=len(sizes), label=_LABEL, fewest=fewest
    )
    return _Tails(total / len(x), *_shares(sums, total, 2 * slack), exact=False)


def _independent_means(x: Floats, y: Floats, resamples: int, rng: Seed) -> _Tails:
    if len(x) > len(y):  # the sum of the smaller sample settles the difference
        swapped = _independent_means(y, x, resamples, rng)
        return _Tails(0.0 - swapped.statistic, swapped.greater, swapped.less, swapped.exact)
    slacks = np.concatenate([tolerance(x), tolerance(y)])
    pooled = snap(np.concatenate([x, y]), slacks)
    pooled -= np.median(pooled)
    total, rest = math.fsum(pooled[: len(x)].tolist()), math.fsum(pooled[len(x) :].tolist())
    gap = total / len(x) - rest / len(y)
    pooled.sort()
    slack = _sum_slack(pooled, slacks)
    if exact := subset_sum_tails(pooled, total, slack, size=len(x)):
        return _Tails(gap, *exact, exact=True)
    if _enumerable("mean", len(x), len(y), False, resamples):
        return _any_statistic("mean", x, y, False, resamples, rng)

    from nofluke.kernels.permutations import subset_sums

    key = new_key(rng)
    sums = run_kernel(subset_sums, key, resamples, pooled, len(x), steps=len(pooled), label=_LABEL)
    return _Tails(gap, *_shares(sums, total, slack), exact=False)


def _any_statistic(
    statistic: Statistic, x: Floats, y: Floats, paired: bool, resamples: int, rng: Seed
) -> _Tails:
    n, rounding = len(x) + len(y), typical_rounding([x, y])
    if paired:
        order = row_order(x, y)
        places = np.column_stack([order, order + len(x)]).ravel()  # each pair side by side
    else:
        places = np.concatenate([row_order(x), row_order(y) + len(x)])
    slacks = np.concatenate([tolerance(x), tolerance(y)])
    pooled = snap(np.concatenate([x, y]).T, slacks.T).T[places]
    evaluator = Evaluator(statistic, [Sample(pooled, np.arange(n) + at) for at in (0, n)])

    def evaluate(in_x: Ints) -> Floats:
        return evaluator(np.hstack([in_x, 1 - in_x]))

    observed = float(evaluate((places < len(x)).astype(np.int64)[None])[0])
    everything = _enumerable(statistic, len(x), len(y), paired, resamples)
    arrange = _arrangements(len(x), len(y), paired, everything, rng)
    replicates = evaluator.over(lambda *at: evaluate(arrange(*at)), everything or resamples, _LABEL)
    slack = tie_slack(replicates, observed, rounding)
    exact = everything is not None
    return _Tails(observed, *_shares(replicates, observed, slack, exact=exact), exact=exact)


def _enumerable(
    statistic: Statistic, n_x: int, n_y: int, paired: bool, resamples: int
) -> int | None:
    """The number of rearrangements, if they are few enough to go through."""
    if min(n_x, n_y) > 32:
        return None
    count: int = 2**n_x if paired else math.comb(n_x + n_y, n_x)
    quick = not callable(statistic) and count * (n_x + n_y) <= _MOST_ENUMERATED_VALUES
    return count if quick or count <= resamples else None


def _arrangements(
    n_x: int, n_y: int, paired: bool, everything: int | None, rng: Seed
) -> Callable[[int, int], Ints]:
    """A source of rows with 1 where a pooled value goes to x: all in turn, or random ones."""
    from nofluke.kernels.permutations import numbered_subsets, random_subsets, random_swaps

    key = new_key(rng)

    def arrange(start: int, stop: int) -> Ints:
        if not paired and everything:
            return numbered_subsets(everything, start, stop, n_x + n_y, n_x)
        if not paired:
            return random_subsets(key, start, stop, n_x + n_y, n_x)
        if everything:
            swaps = np.arange(start, stop)[:, None] >> np.arange(n_x) & 1
        else:
            swaps = random_swaps(key, start, stop, n_x)
        return np.stack([1 - swaps, swaps], axis=-1).reshape(stop - start, -1)

    return arrange


def _sum_slack(terms: Floats, slacks: Floats) -> float:
    """The rounding that a sum inherits from its terms' operands, and that which it adds."""
    inherited = math.hypot(*slacks.tolist())
    return inherited + math.sqrt(len(terms)) * math.ulp(float(np.abs(terms).sum()))


def _shares(
    replicates: Floats, observed: float, slack: float, *, exact: bool = False
) -> tuple[float, float]:
    itself = 0 if exact else 1  # a full enumeration already holds the observed arrangement
    at_most = int(np.sum(replicates <= observed + slack))
    at_least = int(np.sum(replicates >= observed - slack))
    total = len(replicates) + itself
    return (at_most + itself) / total, (at_least + itself) / total
