"""Confidence sequences: intervals that all hold at once, however often they are looked at.

A gambler who stakes a share λ of her wealth on each value y ≥ 0 exceeding a supposed mean m ends
with ∏(1 − λ + λy/m). If m is the true mean the game is fair, so the chance that she ever reaches
1/α is at most α (Ville's inequality). Every m that makes her that rich is ruled out. Spreading the
wealth over fixed shares leaves it a function of the values seen, whatever their order.

Waudby-Smith and Ramdas (2024), JRSS B 86(1).
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.bayes.saving import Saveable, counts_within
from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Interval
from nofluke.core.roots import bisect
from nofluke.stats.intervals import interval

# Saved sequences carry on across versions, so these shares may never change.
_SHARES = special.expit(np.linspace(-7, 3, 21))[:, None]


@dataclass(frozen=True, kw_only=True)
class RateSequence(Saveable):
    """A confidence sequence for an error rate. The items must come in random order.

    Parameters
    ----------
    errors, n
        The numbers of errors and of items seen so far.

    References
    ----------
    Waudby-Smith and Ramdas (2024), JRSS B 86(1).

    Examples
    --------
    >>> interval = RateSequence().update(3, 40).update(9, 60).interval()
    >>> round(interval.low, 2), round(interval.high, 2)
    (0.04, 0.26)
    """

    kind = "rate_sequence"

    errors: int = 0
    n: int = 0

    def __post_init__(self) -> None:
        self._store(**counts_within(self.n, errors=self.errors))

    def update(self, errors: int, n: int) -> Self:
        """The sequence after `errors` more errors on `n` more items.

        Parameters
        ----------
        errors
            The number of errors in the new batch.
        n
            The number of items in the new batch.

        Examples
        --------
        >>> RateSequence().update(3, 40).update(9, 60)
        RateSequence(errors=12, n=100)
        """
        return self._with_batch(n, errors=errors)

    def interval(self, *, confidence: float = 0.95) -> Interval:
        """The interval so far, which stays valid however often it is looked at.

        Parameters
        ----------
        confidence
            The chance that the intervals after all batches hold at once.

        Examples
        --------
        >>> round(RateSequence().update(12, 100).interval().high, 2)
        0.26
        """
        counts = np.array([self.n - self.errors, self.errors], dtype=np.float64)
        return _interval(np.array([0.0, 1.0]), counts, 0.0, 1.0, confidence)


@dataclass(frozen=True, kw_only=True)
class DifferenceSequence(Saveable):
    """A confidence sequence for the mean of x − y, over items that come in random order.

    Parameters
    ----------
    bounds
        The lowest and the highest possible score, fixed before any is seen.
    differences, counts
        The distinct differences seen so far, and how often each was. `update` keeps them.

    References
    ----------
    Waudby-Smith and Ramdas (2024), JRSS B 86(1).

    Examples
    --------
    >>> sequence = DifferenceSequence().update([1, 1, 0, 1] * 50, [1, 0, 0, 1] * 50)
    >>> sequence.interval().low > 0
    True
    """

    kind = "difference_sequence"

    bounds: tuple[float, float] = (0.0, 1.0)
    differences: tuple[float, ...] = ()  # the distinct ones seen
    counts: tuple[int, ...] = ()  # how often each was seen

    def __post_init__(self) -> None:
        bounds = checks.finite_array(self.bounds, "bounds")
        if len(bounds) != 2 or bounds[0] >= bounds[1]:
            raise NoflukeError(
                f"bounds must be the lowest and the highest possible score, not {self.bounds}."
            )
        differences = checks.finite_array(self.differences, "differences", at_least=0)
        counts = checks.finite_array(self.counts, "counts", at_least=0)
        if len(counts) != len(differences) or np.any((counts < 1) | (counts % 1 != 0)):
            raise NoflukeError("counts must hold a whole number from 1 for each difference.")
        if np.any(np.abs(differences) > bounds[1] - bounds[0]):
            raise NoflukeError(f"Scores within {self.bounds} cannot give these differences.")
        self._store(
            bounds=tuple(bounds.tolist()),
            differences=tuple(differences.tolist()),
            counts=tuple(counts.astype(np.int64).tolist()),
        )

    @property
    def n(self) -> int:
        return sum(self.counts)

    def update(self, x: ArrayLike, y: ArrayLike) -> Self:
        """The sequence after the two models' scores on some more items.

        Parameters
        ----------
        x, y
            Each model's scores on the same new items.

        Examples
        --------
        >>> DifferenceSequence().update([1, 1, 0], [1, 0, 0]).n
        3
        """
        first, second = checks.paired_arrays(x, y, at_least=0)
        low, high = self.bounds
        for name, scores in (("x", first), ("y", second)):
            if len(outside := np.flatnonzero((scores < low) | (scores > high))):
                raise NoflukeError(
                    f"{name}[{outside[0]}] is {scores[outside[0]]}, outside the bounds {low:g} to "
                    f"{high:g}. Start again with bounds that hold every possible score."
                )
        distinct, codes = np.unique(
            np.append(self.differences, first - second), return_inverse=True
        )
        counts = np.bincount(codes, np.append(self.counts, np.ones(len(first))))
        return replace(self, differences=tuple(distinct), counts=tuple(counts))

    def interval(self, *, confidence: float = 0.95) -> Interval:
        """The interval so far, which stays valid however often it is looked at.

        Parameters
        ----------
        confidence
            The chance that the intervals after all batches hold at once.

        Examples
        --------
        >>> round(DifferenceSequence().update([1, 1] * 50, [1, 0] * 50).interval().low, 2)
        0.35
        """
        reach = self.bounds[1] - self.bounds[0]
        counts = np.array(self.counts, dtype=np.float64)
        return _interval(np.array(self.differences), counts, -reach, reach, confidence)


def _interval(
    values: Floats, counts: Floats, least: float, most: float, confidence: float
) -> Interval:
    confidence = checks.probability(confidence, "confidence")
    estimate, low, high = (least + most) / 2, least, most
    if counts.any():
        span, tail = most - least, (1 - confidence) / 2
        estimate = float(np.average(values, weights=counts))
        low += span * _lower_bound((values - least) / span, counts, tail)
        high -= span * _lower_bound((most - values) / span, counts, tail)
    return interval("confidence_sequence", estimate, low, high, confidence)


def _lower_bound(values: Floats, counts: Floats, tail: float) -> float:
    """The largest mean ruled out for `values` from 0 to 1. The wealth falls as the mean rises."""
    target = math.log(len(_SHARES) / tail)

    def is_ruled_out(mean: Floats) -> bool:
        log_wealth = np.logaddexp.reduce(np.log1p(_SHARES * (values / mean - 1)) @ counts)
        return bool(log_wealth >= target)

    return float(
        bisect(is_ruled_out, 0.0, counts @ values / counts.sum(), rtol=1e-7, atol=1e-15)[0]
    )
