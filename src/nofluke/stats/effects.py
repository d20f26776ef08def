"""Effect sizes of means and correlations, with intervals; conversions; Cohen's labels.

Each interval's `method` names the effect size. Differences are positive where x is the larger.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Caveat, Interval
from nofluke.core.roots import bisect, secant
from nofluke.core.tails import tail_areas
from nofluke.core.ties import is_constant
from nofluke.stats.group_summaries import standardize, summarize
from nofluke.stats.intervals import interval
from nofluke.stats.noncentral import f_tail, t_tail
from nofluke.stats.t_tests import TTestResult, independent_arrays, t_test

Convertible = Literal["d", "r", "odds_ratio"]

# Where small, medium and large begin, in Cohen (1988).
COHEN_THRESHOLDS = {
    "d": (0.2, 0.5, 0.8),
    "h": (0.2, 0.5, 0.8),
    "r": (0.1, 0.3, 0.5),
    "f": (0.1, 0.25, 0.4),
}
LOGISTIC_SD = math.pi / math.sqrt(3)

_NO_SPREAD = Caveat(
    code="no_variation",
    message="The scores do not vary, so there is no spread to measure the effect by. Report the "
    "difference in the score's own units.",
)


def cohens_d(x: ArrayLike, y: ArrayLike, *, confidence: float = 0.95) -> Interval:
    """The difference of two independent means over their pooled standard deviation.

    The interval inverts the noncentral t, and is exact for normal scores with equal spreads.

    Parameters
    ----------
    x, y
        Two independent samples.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences.

    Examples
    --------
    >>> d = cohens_d([7, 9, 12, 10], [3, 8, 5, 4, 6])
    >>> round(d.estimate, 2), round(d.low, 2), round(d.high, 2)
    (2.16, 0.4, 3.83)
    """
    first, second = independent_arrays(x, y)
    per_t = math.sqrt(1 / len(first) + 1 / len(second))
    return _standardized(t_test(first, second, equal_var=True), per_t, confidence, "cohens_d")


def hedges_g(x: ArrayLike, y: ArrayLike, *, confidence: float = 0.95) -> Interval:
    """Cohen's d without its small-sample bias. It estimates the same thing, so shares its interval.

    Parameters
    ----------
    x, y
        Two independent samples.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Hedges (1981), Distribution theory for Glass's estimator of effect size and related estimators,
    Journal of Educational Statistics 6.

    Examples
    --------
    >>> round(hedges_g([7, 9, 12, 10], [3, 8, 5, 4, 6]).estimate, 2)
    1.92
    """
    first, second = independent_arrays(x, y, at_least=2)
    d = cohens_d(first, second, confidence=confidence)
    half_df = (len(first) + len(second) - 2) / 2
    factor = float(special.poch(half_df - 0.5, 0.5) / math.sqrt(half_df))  # makes d unbiased
    return replace(d, estimate=d.estimate * factor, method="hedges_g")


def d_z(x: ArrayLike, y: ArrayLike | None = None, *, confidence: float = 0.95) -> Interval:
    """The mean of paired differences over their standard deviation: what paired power needs.

    Parameters
    ----------
    x, y
        Paired scores. Without `y`, `x` holds their differences.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences.

    Examples
    --------
    >>> round(d_z([0.61, 0.72, 0.83, 0.94], [0.60, 0.70, 0.82, 0.91]).estimate, 2)
    1.83
    """
    test = t_test(x, y, paired=True)
    return _standardized(test, 1 / math.sqrt(test.n), confidence, "d_z")


def cohens_f(groups: Iterable[ArrayLike], *, confidence: float = 0.95) -> Interval:
    """The spread of independent groups' means over the spread within them: √(η² / (1 − η²)).

    The interval inverts the noncentral F. The estimate is biased upwards in small samples.

    Parameters
    ----------
    groups
        One sequence of scores for each group.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 8.

    Examples
    --------
    >>> round(cohens_f([[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]]).estimate, 2)
    1.73
    """
    area = tail_areas(confidence, "two-sided")[0]
    summary = summarize(groups)
    between, within, df = summary.between, float(summary.squares.sum()), len(summary.counts) - 1
    if within == 0:
        estimate = math.inf if between else 0.0
        return interval("cohens_f", estimate, 0.0, math.inf, confidence, (_NO_SPREAD,))
    estimate, f = math.sqrt(between / within), between / df / summary.pooled_variance

    def is_below(effect: Floats) -> Bools:
        return f_tail(f, df, summary.df, effect**2 * summary.counts.sum()) < [area, 1 - area]

    (low, high), _ = bisect(is_below, np.zeros(2), np.full(2, 20 * (estimate + 1)), steps=50)
    return interval("cohens_f", estimate, low, max(high, estimate), confidence)


def pearson_r(x: ArrayLike, y: ArrayLike, *, confidence: float = 0.95) -> Interval:
    """The correlation of paired values, with Fisher's z interval.

    Parameters
    ----------
    x, y
        Paired values.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Fisher (1921), Metron 1.

    Examples
    --------
    >>> round(pearson_r([1, 2, 3, 4, 5], [2, 1, 4, 3, 5]).estimate, 2)
    0.8
    """
    area = tail_areas(confidence, "two-sided")[0]
    first, second = checks.paired_arrays(x, y, at_least=4)
    if is_constant(first) or is_constant(second):
        return interval("pearson_r", 0.0, -1.0, 1.0, confidence, (_NO_SPREAD,))
    r = float(np.corrcoef(standardize(first).values, standardize(second).values)[0, 1])
    reach = math.tanh(-special.ndtri(area) / math.sqrt(len(first) - 3))
    # The addition rule for tanh stays finite at r = ±1.
    low, high = (r - reach) / (1 - r * reach), (r + reach) / (1 + r * reach)
    return interval("pearson_r", r, low, high, confidence)


def convert_effect(value: float, *, source: Convertible, target: Convertible) -> float:
    """Convert between d, r and the odds ratio.

    r is the point-biserial correlation for equal groups. The odds ratio assumes logistic scores.

    Parameters
    ----------
    value
        The effect size.
    source, target
        The measure it is in, and the one wanted: "d", "r" or "odds_ratio".

    References
    ----------
    Borenstein, Hedges, Higgins and Rothstein (2009), Introduction to meta-analysis.

    Examples
    --------
    >>> round(convert_effect(0.5, source="d", target="odds_ratio"), 2)
    2.48
    """
    for name, measure in (("source", source), ("target", target)):
        checks.one_of(measure, ("d", "r", "odds_ratio"), name)
    d = checks.number(value, "value")
    if source == "odds_ratio":
        d = math.log(checks.positive(value, "An odds ratio")) / LOGISTIC_SD
    elif source == "r":
        if abs(value) >= 1:
            raise NoflukeError(f"r must lie strictly between −1 and 1, not {value}.")
        d = 2 * value / math.sqrt(1 - value**2)
    if target == "odds_ratio":
        with np.errstate(over="ignore"):
            return float(np.exp(d * LOGISTIC_SD))
    return d / math.hypot(d, 2) if target == "r" else d


_MEASURES: dict[str, Literal["d", "h", "r", "f"]] = {
    "cohens_h": "h",
    "cohens_f": "f",
    "pearson_r": "r",
    "rank_biserial": "r",
}


def effect_label(value: float | Interval, *, measure: Literal["d", "h", "r", "f"] = "d") -> str:
    """Cohen's word for an effect: negligible, small, medium or large.

    They are conventions from the behavioural sciences, not a judgement of what matters to you.

    Parameters
    ----------
    value
        The effect size, as a number or as `cohens_d` and its kin give it. Its sign is ignored.
    measure
        What it is measured in: "d", "h", "r" or "f".

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences.

    Examples
    --------
    >>> effect_label(-0.6), effect_label(0.6, measure="r")
    ('medium', 'large')
    """
    if isinstance(value, Interval):
        measure, value = _MEASURES.get(value.method, measure), value.estimate
    thresholds = COHEN_THRESHOLDS[checks.one_of(measure, COHEN_THRESHOLDS, "measure")]
    size = math.inf if value in (math.inf, -math.inf) else abs(checks.number(value, "value"))
    passed = sum(size >= threshold * (1 - 1e-12) for threshold in thresholds)
    return ("negligible", "small", "medium", "large")[passed]


# For many pairs at once. The arrays are not checked.


def standardized_bounds(t: ArrayLike, df: ArrayLike, confidence: float) -> tuple[Floats, Floats]:
    """Confidence limits for the noncentrality of each t. An infinite t bounds nothing."""
    area = tail_areas(confidence, "two-sided")[0]
    t, df = np.broadcast_arrays(np.asarray(t, float), np.asarray(df, float))
    low, high, finite = np.full(t.shape, -np.inf), np.full(t.shape, np.inf), np.isfinite(t)
    low[finite] = _lowest_noncentrality(t[finite], df[finite], area)
    high[finite] = -_lowest_noncentrality(-t[finite], df[finite], area)
    return low, high


def _lowest_noncentrality(t: Floats, df: Floats, area: float) -> Floats:
    """Solve P(T > t) = area by secants on the probit scale, where it is nearly a straight line."""
    z = special.ndtri(area)
    # The answer is a quantile of t S + Z, so start from the quantiles of the two terms.
    bounded_df = np.minimum(df, 1e12)
    middle, edge = (
        t * np.sqrt(special.chdtri(bounded_df, p) / bounded_df)
        for p in (0.5, np.where(t > 0, 1 - area, area))
    )
    shift = middle - np.hypot(z, middle - edge)
    slope = 1 / np.hypot(1, t / np.sqrt(2 * df))

    def miss(at: Floats, rows: Ints) -> Floats:
        tail = t_tail(t[rows], df[rows], at)
        return np.asarray(special.ndtri(tail.clip(1e-17, 1 - 1e-16)) - z)

    return secant(miss, shift, slope, tolerance=1e-9 + 1e-15 / area)


def _standardized(test: TTestResult, per_t: float, confidence: float, name: str) -> Interval:
    if test.standard_error == 0:
        confidence = checks.probability(confidence, "confidence")
        return interval(name, test.statistic, -math.inf, math.inf, confidence, (_NO_SPREAD,))
    low, high = standardized_bounds(test.statistic, test.df, confidence)
    return interval(name, test.statistic * per_t, low * per_t, high * per_t, confidence)
