"""Power of t and z tests.

`effect` is in standard deviations: Cohen's d for two groups of `n` scores each, or d_z for `n`
pairs. A one-sample test is the paired one.
"""

import math
from functools import partial

from nofluke.core import checks
from nofluke.core.results import Alternative
from nofluke.power.solving import Power, detectable, rejection_chance, sample_size
from nofluke.stats.student import t_power


def t_test_power(
    effect: float,
    n: int,
    *,
    paired: bool = False,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> Power:
    """The chance that a pooled t test of `n` scores a group, or a paired one of `n` pairs, rejects.

    Parameters
    ----------
    effect
        The true difference in standard deviations: Cohen's d, or d_z if `paired`.
    n
        The number of scores in each group, or of pairs.
    paired
        Whether the scores come in pairs, rather than in two independent groups.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 2.

    Examples
    --------
    >>> round(t_test_power(0.5, 20), 3)
    0.338
    """
    n = checks.whole_number(n, "n", at_least=2)
    return _power(
        effect, n if paired else n / 2, (1 if paired else 2) * (n - 1), alpha, alternative
    )


def t_test_sample_size(
    effect: float,
    *,
    power: float = 0.8,
    paired: bool = False,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> int:
    """The fewest scores a group, or pairs, with which a t test reaches `power`.

    Parameters
    ----------
    effect
        The true difference in standard deviations: Cohen's d, or d_z if `paired`.
    power
        The chance of rejecting that is wanted.
    paired
        Whether the scores come in pairs, rather than in two independent groups.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 2.

    Examples
    --------
    >>> t_test_sample_size(0.5), t_test_sample_size(0.5, paired=True)
    (64, 34)
    """
    power_of = partial(t_test_power, paired=paired)
    return sample_size(power_of, effect, power, alpha, alternative, fewest=2)


def t_test_detectable(
    n: int,
    *,
    power: float = 0.8,
    paired: bool = False,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> float:
    """The smallest effect, in standard deviations, that a t test finds with `power`.

    Parameters
    ----------
    n
        The number of scores in each group, or of pairs.
    power
        The chance of rejecting that is wanted.
    paired
        Whether the scores come in pairs, rather than in two independent groups.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 2.

    Examples
    --------
    >>> round(t_test_detectable(20), 3)
    0.909
    """
    return detectable(partial(t_test_power, paired=paired), n, power, alpha, alternative)


def z_test_power(
    effect: float,
    n: int,
    *,
    paired: bool = False,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> Power:
    """The chance that a z test rejects: as `t_test_power`, with a known standard deviation.

    Parameters
    ----------
    effect
        The true difference in standard deviations: Cohen's d, or d_z if `paired`.
    n
        The number of scores in each group, or of pairs.
    paired
        Whether the scores come in pairs, rather than in two independent groups.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 2.

    Examples
    --------
    >>> round(z_test_power(0.5, 20), 3)
    0.353
    """
    n = checks.whole_number(n, "n", at_least=1)
    return _power(effect, n if paired else n / 2, math.inf, alpha, alternative)


def z_test_sample_size(
    effect: float,
    *,
    power: float = 0.8,
    paired: bool = False,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> int:
    """The fewest scores a group, or pairs, with which a z test reaches `power`.

    Parameters
    ----------
    effect
        The true difference in standard deviations: Cohen's d, or d_z if `paired`.
    power
        The chance of rejecting that is wanted.
    paired
        Whether the scores come in pairs, rather than in two independent groups.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 2.

    Examples
    --------
    >>> z_test_sample_size(0.5), z_test_sample_size(0.5, paired=True)
    (63, 32)
    """
    power_of = partial(z_test_power, paired=paired)
    return sample_size(power_of, effect, power, alpha, alternative, fewest=1)


def z_test_detectable(
    n: int,
    *,
    power: float = 0.8,
    paired: bool = False,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> float:
    """The smallest effect, in standard deviations, that a z test finds with `power`.

    Parameters
    ----------
    n
        The number of scores in each group, or of pairs.
    power
        The chance of rejecting that is wanted.
    paired
        Whether the scores come in pairs, rather than in two independent groups.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 2.

    Examples
    --------
    >>> round(z_test_detectable(20), 3)
    0.886
    """
    return detectable(partial(z_test_power, paired=paired), n, power, alpha, alternative)


def _power(
    effect: float, weight: float, df: float, alpha: float, alternative: Alternative
) -> Power:
    """`weight` is the variance of one score over that of the estimate."""
    shift = checks.number(effect, "effect") * math.sqrt(weight)
    return rejection_chance(
        lambda sign, level: float(t_power(sign * shift, 1.0, df, level)),
        alpha,
        alternative,
    )
