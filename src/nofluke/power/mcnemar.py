"""The power of McNemar's exact test, and of the melded test at a margin, for many pairs at once.

A win is an item that only a gets right, and a loss one that only b does. The arguments broadcast
and are not checked.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.stats.binomial import at_most_losses, critical_losses

# Up to this many expected disagreements the power is an exact sum; past it, an approximation.
_MOST_SUMMED = 15_000
_MOST_SUMMED_AT_A_MARGIN = 40
_TERMS_A_CHUNK = 2**14  # so that they stay in the processor's cache
_MOST_COUNTED = _MOST_SUMMED + 2_000
_LOG_GAMMA = special.gammaln(np.arange(_MOST_COUNTED))


def mcnemar_tail(
    difference: ArrayLike, disagreement: ArrayLike, n: ArrayLike, level: float, margin: float = 0.0
) -> Floats:
    """The chance of showing, one-sided at `level`, that a's gain over b exceeds −`margin`."""
    gain, rate, n = np.broadcast_arrays(difference, disagreement, np.floor(n))
    win, loss = np.maximum(rate + gain, 0) / 2, np.maximum(rate - gain, 0) / 2
    summed = n * rate <= (_MOST_SUMMED_AT_A_MARGIN if margin else _MOST_SUMMED)
    power = np.empty(n.shape)
    for method, chosen in ((_summed_power, summed), (_approximate_power, ~summed)):
        if chosen.any():
            power[chosen] = method(win[chosen], loss[chosen], n[chosen], level, margin)
    return power


def _summed_power(win: Floats, loss: Floats, n: Floats, level: float, margin: float) -> Floats:
    """Average, over the likely counts of disagreements, the chance of few enough losses."""
    # Many pairs share a case. As bytes, rows sort far faster than with `np.unique(axis=0)`.
    cases = np.column_stack([win, loss, n])
    _, distinct, case = np.unique(cases.view("S24").ravel(), return_index=True, return_inverse=True)
    win, loss, n = cases[distinct].T[:, :, None]
    rate = np.minimum(win + loss, 1)
    win_share = win / np.where(rate > 0, win + loss, 1.0)
    reach = 6 * np.sqrt(n * rate * (1 - rate)) + 10
    first = np.maximum(n * rate - reach, 0).astype(np.int64)
    # Cases with about as many likely counts are summed together.
    widths = np.ceil(2 ** (np.ceil(2 * np.log2(n * rate + reach - first + 1)) / 2)).astype(np.int64)
    if margin:
        sizes, size = np.unique(n.ravel(), return_inverse=True)
        critical = _melded_critical_losses(sizes, int((first + widths).max()), level, margin)
    else:
        critical, size = _tabled_critical_losses(level), np.zeros(len(n), np.int64)
    power = np.empty(len(n))
    for width in np.unique(widths):
        alike = np.flatnonzero(widths == width)
        for rows in np.array_split(alike, 1 + len(alike) * width // _TERMS_A_CHUNK):
            counts = first[rows] + np.arange(width)
            chances = _rejection_chances(
                critical[size[rows, None], counts], counts, win_share[rows]
            )
            power[rows] = (_binomial_weights(counts, n[rows], rate[rows]) * chances).sum(axis=1)
    return power.clip(0, 1)[case]


def _binomial_weights(counts: Ints, n: Floats, rate: Floats) -> Floats:
    """The probabilities of consecutive counts, scaled so that each row adds up to 1."""
    odds = rate / np.maximum(1 - rate, 1e-16)
    ratios = np.maximum(n + 1 - counts, 0) / np.maximum(counts, 1) * odds
    ratios[:, 0] = 1
    weights = ratios.cumprod(axis=1)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _rejection_chances(losses: Ints, counts: Ints, win_share: Floats) -> Floats:
    """`at_most_losses` along rows of consecutive counts, by a recurrence that is far quicker.

    With each count the critical value stays or rises by one, which takes away or adds one term.
    """
    m, before, after = counts[:, :-1], losses[:, :-1], losses[:, 1:]
    log_win, log_loss = np.log(np.maximum([win_share, 1 - win_share], 1e-300))
    ways = _LOG_GAMMA[m + 1] - _LOG_GAMMA[after + 1] - _LOG_GAMMA[m - after + 1]
    terms = np.exp(ways + (before + 1) * log_loss + (m - before) * log_win)
    start = at_most_losses(losses[:, :1], counts[:, :1], win_share)
    return np.hstack([start, np.where(after > before, terms, -terms)]).cumsum(axis=1)


@lru_cache(maxsize=16)
def _tabled_critical_losses(level: float) -> Ints:
    return critical_losses(np.arange(float(_MOST_COUNTED)), level).astype(np.int64)[None]


def _melded_critical_losses(n: Floats, end: int, level: float, margin: float) -> Ints:
    """Sizes × counts below `end`: the most losses at which the melded test rejects; −1 if none.

    With no wins the melded p-value is a binomial tail. Any other is the mean of the p-values with
    one win fewer and with one loss fewer.
    """
    count, n = np.arange(end), n[:, None]
    no_wins = np.where(count < n, special.betaincc(count + 1, np.maximum(n - count, 1), margin), 1)
    allowed = np.empty((len(n), end), dtype=np.int64)
    pvalues = np.zeros((len(n), end + 1))  # by losses, from −1
    for m in count:
        pvalues[:, 1 : m + 1] = (pvalues[:, 1 : m + 1] + pvalues[:, :m]) / 2
        pvalues[:, m + 1] = no_wins[:, m]
        allowed[:, m] = (pvalues[:, 1 : m + 2] <= level).sum(axis=1) - 1
    return allowed


def _approximate_power(win: Floats, loss: Floats, n: Floats, level: float, margin: float) -> Floats:
    """The signed root of the likelihood ratio, corrected for continuity, is close to normal."""
    shares = np.array([win, loss, np.maximum(1 - win - loss, 0)])
    counts = np.maximum(n * shares + np.array([[-0.5], [0.5], [0.0]]), 1e-9)
    outcome = np.array([[1.0], [-1.0], [0.0]])
    won, lost, _ = counts / counts.sum(axis=0)

    # The chance of a loss that fits the counts best if the true gain is −margin (Tango 1998).
    half = (won + lost + margin * (2 - won + lost)) / 4
    fitted = half + np.sqrt(np.maximum(half**2 - lost * margin * (1 + margin) / 2, 0))
    null = np.maximum([fitted - margin, fitted, 1 - 2 * fitted + margin], 1e-300)
    observed = counts / counts.sum(axis=0)
    deviance = 2 * n * special.kl_div(observed, null).sum(axis=0)
    root = np.sign((observed * outcome).sum(axis=0) + margin) * np.sqrt(np.maximum(deviance, 0))

    slopes = np.log(observed / null)
    variance = n * (shares * (slopes - (shares * slopes).sum(axis=0)) ** 2).sum(axis=0)
    spread = np.where(deviance > 1e-4, np.sqrt(variance / np.maximum(deviance, 1e-4)), 1.0)
    return np.asarray(special.ndtr((root + special.ndtri(level)) / np.maximum(spread, 1e-9)))
