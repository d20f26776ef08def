"""`Interval` records from computed bounds, singly or many at once."""

from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats
from nofluke.core.results import Caveat, Interval
from nofluke.stats.student import t_half_width


def interval(
    method: str,
    estimate: SupportsFloat,
    low: SupportsFloat,
    high: SupportsFloat,
    confidence: float,
    caveats: tuple[Caveat, ...] = (),
) -> Interval:
    return Interval(
        estimate=float(estimate),
        low=float(low),
        high=float(high),
        confidence=float(confidence),
        method=method,
        caveats=caveats,
    )


def intervals(
    method: str, estimates: Floats, low: Floats, high: Floats, confidence: float
) -> list[Interval]:
    rows = np.column_stack([estimates, low, high]).tolist()
    return [interval(method, estimate, lower, upper, confidence) for estimate, lower, upper in rows]


def student_intervals(
    means: Floats, errors: Floats, df: ArrayLike, confidence: float
) -> list[Interval]:
    """Scores that do not vary bound nothing."""
    reach = t_half_width(errors, df, (1 - confidence) / 2)
    return intervals("t", means, means - reach, means + reach, confidence)
