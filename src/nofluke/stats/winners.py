"""The true score of a model that was picked for scoring highest."""

import numpy as np
from scipy import special

from nofluke.core import ties
from nofluke.core.arrays import Floats
from nofluke.core.roots import bisect


def hybrid_estimate(
    scores: Floats, covariances: Floats, winner: int, *, alpha: float, step: float = 0.0
) -> tuple[float, float, float]:
    """The median-unbiased estimate and the interval's ends. `covariances` are with the winner.

    Given that it won, the winner's score is a truncated normal. That is further kept within a
    band that holds for all models at once, or a near tie would make the interval endless.

    Reference: Andrews, Kitagawa and McCloskey (2024), Quarterly Journal of Economics 139.
    """
    best, variance = scores[winner], covariances[winner]
    sd, beta = np.sqrt(variance), alpha / 10
    slopes, leads = 1 - covariances / variance, (best - scores) / sd
    # Scores on a grid tie, which a normal law never does. Half a step mends that; where the step
    # is not known, first place is shared.
    apart = (leads * sd + step > ties.tolerance(best)) & (np.abs(slopes) > 1e-9)
    below, above = apart & (slopes > 0), apart & (slopes < 0)
    least = np.max(-(leads[below] + step / sd / 2) / slopes[below], initial=-np.inf)
    most = np.min(-leads[above] / slopes[above], initial=np.inf)
    reach = special.ndtri((1 + (1 - beta) ** (1 / len(scores))) / 2)

    def share_below(mean: Floats) -> Floats:
        """In standard errors from the winner's score."""
        start, end = special.ndtr(np.clip([least - mean, most - mean], -reach, reach))
        return np.asarray((special.ndtr(-mean) - start) / np.maximum(end - start, 1e-300))

    tail = (alpha - beta) / (2 * (1 - beta))
    shares, ends = np.array([0.5, 1 - tail, tail]), np.full(3, reach)
    centre, low, high = bisect(lambda mean: share_below(mean) > shares, -ends, ends, steps=45)[0]
    # After a very near tie the interval shrinks onto the band's edge, and would feign precision.
    return best + sd * centre, best + sd * min(low, 0), best + sd * max(high, 0)
