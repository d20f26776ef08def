"""Adjust p-values for the number of tests."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats, Ints
from nofluke.core.checks import finite_array, one_of
from nofluke.core.errors import NoflukeError
from nofluke.core.limits import ALL_PAIRS_MODELS


def adjust(pvalues: ArrayLike, method: str = "holm") -> Floats:
    """Adjusted p-values, in the order given. Reject those that are at most alpha.

    `holm` and `bonferroni` bound the chance of any false rejection under any dependence, as does
    `shaffer`, which needs the tests of equality of every pair of some models. `hochberg`, `hommel`
    and `finner` assume independent or positively dependent tests, and `finner` bounds that chance
    only when every null is true. `bh` (Benjamini-Hochberg) bounds the expected share of false
    rejections instead. `none` changes nothing.

    Parameters
    ----------
    pvalues
        One p-value for each test of the family.
    method
        "holm", "bonferroni", "shaffer", "hochberg", "hommel", "finner", "bh" or "none".

    References
    ----------
    Wright (1992), Adjusted p-values for simultaneous inference, Biometrics 48.

    Examples
    --------
    >>> adjust([0.01, 0.04, 0.02]).round(2).tolist()
    [0.03, 0.04, 0.04]
    """
    rule = _RULES[one_of(method, CORRECTIONS, "The correction")]
    raw = finite_array(pvalues, "pvalues", at_least=0)
    outside = np.flatnonzero((raw < 0) | (raw > 1))
    if outside.size:
        raise NoflukeError(
            f"pvalues[{outside[0]}] is {raw[outside[0]]}, but a p-value lies between 0 and 1."
        )
    adjusted = np.empty_like(raw)
    if raw.size:
        order = np.argsort(raw)
        adjusted[order] = np.clip(rule(raw[order]), raw[order], 1.0)
    return adjusted


# Each rule takes p-values in ascending order.


def _remaining(p: Floats) -> Ints:
    return np.arange(len(p), 0, -1)


def _step_down(bounds: Floats) -> Floats:
    return np.maximum.accumulate(bounds)


def _step_up(bounds: Floats) -> Floats:
    return np.minimum.accumulate(bounds[::-1])[::-1]


def _finner(p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return _step_down(-np.expm1(np.log1p(-p) * len(p) / np.arange(1, len(p) + 1)))


def _hommel(p: Floats) -> Floats:
    """Closed Simes testing: the largest, over sizes s, of min(s p, Simes p of the s largest)."""
    simes = np.append(_simes_of_suffixes(p)[::-1], 0.0)
    sizes = np.arange(1, len(simes) + 1)
    # One term rises with the size and the other falls, so the maximum is where they cross.
    crossing = np.searchsorted(-simes / sizes, -p)
    return np.asarray(np.maximum(crossing * p, simes[crossing]))


def _simes_of_suffixes(p: Floats) -> Floats:
    """The Simes p of each p[start:]. The place of its minimum rises with `start`, so bisect."""
    m = len(p)
    simes = np.empty(m)
    pending = [(0, m, 0, m)]
    while pending:
        first, stop, low, high = pending.pop()
        if first < stop:
            start = (first + stop) // 2
            places = np.arange(max(low, start), high)
            slopes = p[places] / (places - start + 1)
            best = int(slopes.argmin())
            simes[start] = (m - start) * slopes[best]
            place = int(places[best])
            pending += [(first, start, low, place + 1), (start + 1, stop, place, high)]
    return simes


def _shaffer(p: Floats) -> Floats:
    models = (1 + math.isqrt(1 + 8 * len(p))) // 2
    if math.comb(models, 2) != len(p):
        raise NoflukeError(
            f"Shaffer's correction needs a p-value for every pair of models (1, 3, 6, 10, ... of "
            f"them), and there are {len(p):,}. Use holm."
        )
    ALL_PAIRS_MODELS.check(models)
    possible = _possible_true_nulls(models)
    return _step_down(p * possible[np.searchsorted(possible, _remaining(p), side="right") - 1])


@lru_cache(maxsize=4)
def _possible_true_nulls(models: int) -> Ints:
    """How many pairs can be equal at once: the sums of C(size, 2) over groups of equal models."""
    bitsets = [1]
    for k in range(1, models + 1):
        bitsets.append(0)
        for size in range(1, k + 1):
            bitsets[k] |= bitsets[k - size] << math.comb(size, 2)
    return np.flatnonzero([bit == "1" for bit in reversed(f"{bitsets[-1]:b}")])


_RULES: dict[str, Callable[[Floats], Floats]] = {
    "holm": lambda p: _step_down(p * _remaining(p)),
    "bonferroni": lambda p: p * len(p),
    "hochberg": lambda p: _step_up(p * _remaining(p)),
    "hommel": _hommel,
    "finner": _finner,
    "shaffer": _shaffer,
    "bh": lambda p: _step_up(p * len(p) / np.arange(1, len(p) + 1)),
    "none": lambda p: p,
}
CORRECTIONS = tuple(_RULES)
