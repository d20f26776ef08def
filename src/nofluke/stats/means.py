"""The interval for a mean."""

import math

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks
from nofluke.core.results import Alternative, Caveat, Interval
from nofluke.core.tails import tail_areas
from nofluke.core.ties import is_constant
from nofluke.stats.group_summaries import standard_deviation
from nofluke.stats.intervals import interval
from nofluke.stats.student import t_half_width

_NO_VARIATION = Caveat(
    code="no_variation",
    message="The scores do not vary, so they say nothing of how far their mean could be off. For "
    "0/1 scores use a binomial interval; if the standard deviation is known, give it as sigma.",
)


def mean_interval(
    x: ArrayLike,
    *,
    sigma: float | None = None,
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
) -> Interval:
    """Student's t interval for a mean, or the normal one if one score's `sigma` is known.

    Without `sigma`, scores that do not vary bound nothing: the interval is the whole line.

    Parameters
    ----------
    x
        The scores.
    sigma
        The standard deviation of one score, if it is known.
    confidence
        The interval's confidence level, between 0 and 1.
    alternative
        "two-sided", "less" for an upper bound alone, or "greater" for a lower bound alone.

    Examples
    --------
    >>> mean = mean_interval([0.81, 0.84, 0.79, 0.83, 0.82])
    >>> round(mean.low, 3), round(mean.high, 3)
    (0.794, 0.842)
    """
    scores = checks.finite_array(x, "x", at_least=2 if sigma is None else 1)
    areas = tail_areas(confidence, alternative)
    n = len(scores)
    mean = math.fsum(scores) / n
    if sigma is not None:
        spread, df = checks.positive(sigma, "sigma"), math.inf
    elif is_constant(scores):
        spread, df = 0.0, n - 1
    else:
        spread, df = standard_deviation(np.sort(scores)), n - 1
    down, up = (t_half_width(spread / math.sqrt(n), df, area) for area in areas)
    method, caveats = "t" if sigma is None else "normal", () if spread else (_NO_VARIATION,)
    return interval(method, mean, mean - down, mean + up, confidence, caveats)
