"""Effect sizes of counts, with intervals: odds ratios and Cohen's h."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.results import Caveat, Interval
from nofluke.core.tails import tail_areas
from nofluke.stats.intervals import interval
from nofluke.stats.proportions import checked_counts, proportion_bounds

_ZERO_CELL = Caveat(
    code="zero_cell",
    message="A count is 0, so the estimate adds 0.5 to every count. Rely on the interval.",
)


def odds_ratio(
    successes_a: int, n_a: int, successes_b: int, n_b: int, *, confidence: float = 0.95
) -> Interval:
    """The odds of success for a over those for b, in independent samples.

    The interval is Woolf's. If a cell is 0, every cell gains 0.5 and that end of it is open.

    Parameters
    ----------
    successes_a, successes_b
        Each model's number of successes.
    n_a, n_b
        Each model's number of trials.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Agresti (2013), Categorical data analysis, section 3.1.

    Examples
    --------
    >>> ratio = odds_ratio(30, 40, 20, 40)
    >>> round(ratio.estimate, 2), round(ratio.low, 2), round(ratio.high, 2)
    (3.0, 1.16, 7.73)
    """
    z = -float(special.ndtri(tail_areas(confidence, "two-sided")[0]))
    hits, trials = _two_samples(successes_a, n_a, successes_b, n_b)
    raising, lowering = np.array([hits, trials - hits]).ravel()[[[0, 3], [1, 2]]]
    added = 0.0 if raising.all() and lowering.all() else 0.5
    estimate = float((raising + added).prod() / (lowering + added).prod())
    factor = math.exp(z * math.sqrt((1 / (raising + added) + 1 / (lowering + added)).sum()))
    low = estimate / factor if raising.all() else 0.0
    high = estimate * factor if lowering.all() else math.inf
    return interval("odds_ratio", estimate, low, high, confidence, (_ZERO_CELL,) if added else ())


def paired_odds_ratio(only_a: int, only_b: int, *, confidence: float = 0.95) -> Interval:
    """The items that only a gets right over those that only b does.

    The interval is exact, and excludes 1 when McNemar's exact test rejects.

    Parameters
    ----------
    only_a, only_b
        The numbers of items that only a, and only b, got right.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Agresti (2013), Categorical data analysis.

    Examples
    --------
    >>> ratio = paired_odds_ratio(15, 5)
    >>> ratio.estimate, round(ratio.low, 2), round(ratio.high, 2)
    (3.0, 1.04, 10.55)
    """
    only_a, only_b = checks.whole_number(only_a, "only_a"), checks.whole_number(only_b, "only_b")
    estimate, low, high = paired_odds_ratios(only_a, only_b, confidence)
    caveats = () if only_a and only_b else (_ZERO_CELL,)
    return interval("paired_odds_ratio", estimate, low, high, confidence, caveats)


def cohens_h(
    successes_a: int, n_a: int, successes_b: int, n_b: int, *, confidence: float = 0.95
) -> Interval:
    """The difference of two independent rates on the scale 2 arcsin √p.

    The interval combines the two Wilson intervals on that scale.

    Parameters
    ----------
    successes_a, successes_b
        Each model's number of successes.
    n_a, n_b
        Each model's number of trials.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences.

    Examples
    --------
    >>> round(cohens_h(30, 40, 20, 40).estimate, 3)
    0.524
    """
    hits, trials = _two_samples(successes_a, n_a, successes_b, n_b)
    return interval("cohens_h", *cohens_hs(hits, trials, confidence), confidence)


def cohens_hs(hits: Floats, trials: Floats, confidence: float) -> tuple[Floats, Floats, Floats]:
    """Estimates, lows and highs. The first axis holds a and b; the counts are not checked."""
    rates = [hits / trials, *proportion_bounds(hits, trials, confidence=confidence)]
    angle, low, high = 2 * np.arcsin(np.sqrt(rates))
    h = angle[0] - angle[1]
    below = np.hypot(angle[0] - low[0], high[1] - angle[1])
    return h, h - below, h + np.hypot(high[0] - angle[0], angle[1] - low[1])


def paired_odds_ratios(
    only_a: ArrayLike, only_b: ArrayLike, confidence: float
) -> tuple[Floats, Floats, Floats]:
    """Estimates, lows and highs for many pairs at once. The counts are not checked."""
    a, b = np.asarray(only_a, float), np.asarray(only_b, float)
    added = np.where((a == 0) | (b == 0), 0.5, 0.0)
    low, high = proportion_bounds(a, a + b, method="clopper_pearson", confidence=confidence)
    with np.errstate(divide="ignore"):
        return (a + added) / (b + added), low / (1 - low), high / (1 - high)


def _two_samples(successes_a: int, n_a: int, successes_b: int, n_b: int) -> tuple[Floats, Floats]:
    a = checked_counts(successes_a, n_a, ("successes_a", "n_a"))
    b = checked_counts(successes_b, n_b, ("successes_b", "n_b"))
    hits, trials = np.array([a, b], dtype=float).T
    return hits, trials
