"""Hansen, Lunde and Nason's model confidence set."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks, ties
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.streams import Seed, generator
from nofluke.stats.resampled import checked_resamples

_DRAWS_AT_ONCE = 2000


@dataclass(frozen=True, kw_only=True)
class ConfidenceSet:
    """The models that could be the best.

    Attributes
    ----------
    included : tuple of int
        Their columns, in order.
    pvalues : tuple of float
        For each column, the `alpha` at which it would leave the set.
    block_size : int
        The mean length of the bootstrap's blocks.

    Examples
    --------
    >>> model_confidence_set([[1, 5], [2, 7], [1, 7], [3, 8]]).pvalues[0]
    1.0
    """

    included: tuple[int, ...]
    pvalues: tuple[float, ...]
    block_size: int


def model_confidence_set(
    losses: ArrayLike,
    *,
    alpha: float = 0.05,
    block_size: int | None = None,
    resamples: int = 10_000,
    rng: Seed = 0,
) -> ConfidenceSet:
    """The models that hold the best one, by the range statistic and a stationary bootstrap.

    Parameters
    ----------
    losses
        Times × models, in time order. Lower is better.
    alpha
        The chance of leaving out a best model.
    block_size
        The mean length of a block of times. By default, the square root of their number.
    resamples
        How many bootstrap draws.
    rng
        A seed or a generator, or None to draw afresh.

    References
    ----------
    Hansen, Lunde and Nason (2011), The model confidence set, Econometrica 79.

    Examples
    --------
    >>> model_confidence_set([[1, 2, 5], [2, 1, 7], [3, 1, 7], [1, 3, 8]]).included
    (0, 1)
    """
    losses = checks.finite_array(losses, "losses", ndim=2, at_least=4)
    n, models = losses.shape
    if models < 2:
        raise NoflukeError("losses needs a column for each of at least two models.")
    checks.probability(alpha, "alpha")
    resamples = checked_resamples(resamples)
    block = math.isqrt(n) if block_size is None else block_size
    if (block := checks.whole_number(block, "block_size", at_least=1)) > n / 2:
        raise NoflukeError(f"block_size can be at most half of the {n:,} times, not {block:,}.")

    unit = np.abs(losses).max() or 1.0
    means = losses.mean(axis=0)
    errors = _stationary_means((losses - means) / unit, block, resamples, generator(rng))
    slack = float(ties.tolerance(losses).max() / unit)
    pvalues = _elimination_pvalues(means / unit, errors, slack)
    return ConfidenceSet(
        included=tuple(np.flatnonzero(pvalues > alpha).tolist()),
        pvalues=tuple(pvalues.tolist()),
        block_size=block,
    )


def _stationary_means(series: Floats, block: int, draws: int, rng: np.random.Generator) -> Floats:
    """Models × draws. A block's sum is a difference of running totals, whatever its length."""
    n, models = series.shape
    # Each column sums to 0, so its running total wraps round as the blocks do.
    totals = np.zeros((n, models))
    np.cumsum(series[:-1], axis=0, out=totals[1:])
    sums = np.zeros((draws, models))
    for chunk in np.array_split(sums, math.ceil(draws / _DRAWS_AT_ONCE)):
        left = np.full(len(chunk), n)
        while left.any():
            lengths = np.minimum(rng.geometric(1 / block, len(chunk)), left)
            starts = rng.integers(n, size=len(chunk))
            chunk += totals.take(starts + lengths, axis=0, mode="wrap")
            chunk -= totals.take(starts, axis=0)
            left -= lengths
    return np.ascontiguousarray(sums.T / n)


def _elimination_pvalues(means: Floats, errors: Floats, slack: float) -> Floats:
    """The model with the largest t against any other goes first, until one is left."""
    sds = np.sqrt([np.mean((errors - own) ** 2, axis=1) for own in errors])
    gaps = means[:, None] - means
    # A gap that never varies is no evidence, as in the t tests.
    sds[sds <= slack] = np.inf
    t = np.where(np.abs(gaps) > slack, gaps, 0.0) / sds
    left, order, ranges = list(range(len(means))), [], []
    while left:
        worst = t[np.ix_(left, left)].max(axis=1)
        ranges.append(worst.max())
        order.append(left.pop(int(worst.argmax())))

    # Backwards, each model adds only its own pairs to the resampled range.
    resampled, tails = np.zeros(errors.shape[1]), np.ones(len(means))
    for place in reversed(range(len(means) - 1)):
        model, rest = order[place], order[place + 1 :]
        own = (np.abs(errors[rest] - errors[model]) + slack) / sds[model, rest, None]
        resampled = np.maximum(resampled, own.max(axis=0))
        tails[place] = (1 + np.sum(resampled >= ranges[place])) / (1 + len(resampled))
    pvalues = np.empty(len(means))
    pvalues[order] = np.maximum.accumulate(tails)
    return pvalues
