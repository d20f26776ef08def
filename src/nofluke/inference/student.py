"""Intervals and effect sizes for many Student's t statistics at once."""

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats
from nofluke.core.results import Interval
from nofluke.inference.contrasts import StudentContrasts
from nofluke.stats.effects import standardized_bounds
from nofluke.stats.student import t_half_width


def intervals(
    method: str, estimates: Floats, low: Floats, high: Floats, confidence: float
) -> list[Interval]:
    return [
        Interval(estimate=estimate, low=lower, high=upper, confidence=confidence, method=method)
        for estimate, lower, upper in np.column_stack([estimates, low, high]).tolist()
    ]


def student_intervals(
    means: Floats, errors: Floats, df: ArrayLike, confidence: float
) -> list[Interval]:
    """Scores that do not vary bound nothing."""
    reach = t_half_width(errors, df, (1 - confidence) / 2)
    return intervals("t", means, means - reach, means + reach, confidence)


def student_effects(
    name: str, contrasts: StudentContrasts, per_t: Floats, confidence: float
) -> list[Interval | None]:
    """A standardised difference that is `per_t` times t, bounded as t's noncentrality is."""
    varies = contrasts.error > 0
    t = contrasts.estimate / np.where(varies, contrasts.error, np.inf)
    low, high = standardized_bounds(t, contrasts.df, confidence)
    effects = intervals(name, per_t * t, per_t * low, per_t * high, confidence)
    return [effect if defined else None for effect, defined in zip(effects, varies, strict=True)]
