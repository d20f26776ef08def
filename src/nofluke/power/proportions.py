"""Power of the score tests of one and two rates, and the size of a test set.

The powers are normal approximations, which need about ten successes and ten failures a sample.
"""

import math
from functools import partial

from scipy import special

from nofluke.core import checks
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative
from nofluke.power.solving import Power, detectable, rejection_chance, sample_size, smallest_n
from nofluke.stats.proportions import proportion_bounds


def proportion_power(
    difference: float,
    n: int,
    *,
    baseline: float,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> Power:
    """The chance of telling a rate of `baseline` + `difference` from a known `baseline`.

    Parameters
    ----------
    difference
        The true rate less `baseline`.
    n
        The number of trials.
    baseline
        The rate under the null, which is known exactly.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Fleiss, Levin and Paik (2003), Statistical methods for rates and proportions.

    Examples
    --------
    >>> round(proportion_power(0.05, 500, baseline=0.8), 3)
    0.825
    """
    rate = _other_rate(baseline, difference)
    variances = baseline * (1 - baseline), rate * (1 - rate)
    return _score_power(difference, n, *variances, alpha, alternative)


def proportion_sample_size(
    difference: float,
    *,
    baseline: float,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> int:
    """The fewest trials with which a test against a known `baseline` reaches `power`.

    Parameters
    ----------
    difference
        The true rate less `baseline`.
    baseline
        The rate under the null, which is known exactly.
    power
        The chance of rejecting that is wanted.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Fleiss, Levin and Paik (2003), Statistical methods for rates and proportions.

    Examples
    --------
    >>> proportion_sample_size(0.05, baseline=0.8)
    471
    """
    power_of = partial(proportion_power, baseline=baseline)
    return sample_size(power_of, difference, power, alpha, alternative)


def proportion_detectable(
    n: int,
    *,
    baseline: float,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> float:
    """The smallest rise over a known `baseline` (or fall, for "less") found with `power`.

    Parameters
    ----------
    n
        The number of trials.
    baseline
        The rate under the null, which is known exactly.
    power
        The chance of rejecting that is wanted.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Fleiss, Levin and Paik (2003), Statistical methods for rates and proportions.

    Examples
    --------
    >>> round(proportion_detectable(500, baseline=0.8), 3)
    0.049
    """
    power_of = partial(proportion_power, baseline=baseline)
    return detectable(power_of, n, power, alpha, alternative, largest=_room(baseline, alternative))


def two_proportions_power(
    difference: float,
    n: int,
    *,
    baseline: float,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> Power:
    """The chance of telling `baseline` + `difference` from `baseline`, on `n` other items each.

    Parameters
    ----------
    difference
        The true rate less `baseline`.
    n
        The number of trials in each sample.
    baseline
        The true rate of the sample that is compared against.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Fleiss, Levin and Paik (2003), Statistical methods for rates and proportions.

    Examples
    --------
    >>> round(two_proportions_power(0.05, 500, baseline=0.8), 3)
    0.548
    """
    rate = _other_rate(baseline, difference)
    pooled = (rate + baseline) / 2
    variances = 2 * pooled * (1 - pooled), rate * (1 - rate) + baseline * (1 - baseline)
    return _score_power(difference, n, *variances, alpha, alternative)


def two_proportions_sample_size(
    difference: float,
    *,
    baseline: float,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> int:
    """The fewest trials in each of two independent samples that reach `power`.

    Parameters
    ----------
    difference
        The true rate less `baseline`.
    baseline
        The true rate of the sample that is compared against.
    power
        The chance of rejecting that is wanted.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Fleiss, Levin and Paik (2003), Statistical methods for rates and proportions.

    Examples
    --------
    >>> two_proportions_sample_size(0.05, baseline=0.8)
    906
    """
    power_of = partial(two_proportions_power, baseline=baseline)
    return sample_size(power_of, difference, power, alpha, alternative)


def two_proportions_detectable(
    n: int,
    *,
    baseline: float,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> float:
    """The smallest rise over `baseline` (or fall, for "less") that two samples find with `power`.

    Parameters
    ----------
    n
        The number of trials in each sample.
    baseline
        The true rate of the sample that is compared against.
    power
        The chance of rejecting that is wanted.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Fleiss, Levin and Paik (2003), Statistical methods for rates and proportions.

    Examples
    --------
    >>> round(two_proportions_detectable(500, baseline=0.8), 3)
    0.066
    """
    power_of = partial(two_proportions_power, baseline=baseline)
    return detectable(power_of, n, power, alpha, alternative, largest=_room(baseline, alternative))


def interval_sample_size(width: float, *, rate: float = 0.5, confidence: float = 0.95) -> int:
    """The fewest test items for which Wilson's interval about `rate` is `width` from end to end.

    Parameters
    ----------
    width
        The interval's length, from end to end.
    rate
        The expected rate. The default is the worst case.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Wilson (1927), JASA 22.

    Examples
    --------
    >>> interval_sample_size(0.02, rate=0.9)
    3461
    """
    width, rate = checks.probability(width, "width"), checked_rate(rate, "rate")

    def is_narrow(n: int) -> bool:
        low, high = proportion_bounds(rate * n, n, confidence=confidence)
        return bool(high - low <= width)

    return smallest_n(is_narrow, fewest=1)


def checked_rate(value: object, name: str) -> float:
    rate = checks.number(value, name)
    if not 0 <= rate <= 1:
        raise NoflukeError(f"{name} must be a share from 0 to 1, not {value}.")
    return rate


def _other_rate(baseline: float, difference: float) -> float:
    rate = checks.probability(baseline, "baseline") + checks.number(difference, "difference")
    if not -1e-12 <= rate <= 1 + 1e-12:
        raise NoflukeError(
            f"A baseline of {baseline:g} and a difference of {difference:g} make a rate of "
            f"{rate:g}, outside 0 to 1. Give a smaller difference."
        )
    return min(max(rate, 0.0), 1.0)


def _score_power(
    difference: float,
    n: int,
    null_variance: float,
    true_variance: float,
    alpha: float,
    alternative: Alternative,
) -> Power:
    shift = difference * math.sqrt(checks.whole_number(n, "n", at_least=1))

    def one_sided(sign: int, level: float) -> float:
        excess = sign * shift + special.ndtri(level) * math.sqrt(null_variance)
        return float(
            special.ndtr(excess / math.sqrt(true_variance)) if true_variance else excess >= 0
        )

    return rejection_chance(one_sided, alpha, alternative)


def _room(baseline: float, alternative: Alternative) -> float:
    """How far a rate can move from `baseline` in the direction that is tested."""
    baseline = checks.probability(baseline, "baseline")
    return baseline if alternative == "less" else 1 - baseline
