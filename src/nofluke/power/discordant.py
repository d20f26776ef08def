"""Power of McNemar's exact test.

`difference` is a's accuracy less b's; `disagreement` is the share of items with just one right.
"""

from functools import partial

from nofluke.core import checks
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative
from nofluke.power.mcnemar import mcnemar_tail
from nofluke.power.proportions import checked_rate
from nofluke.power.solving import Power, detectable, rejection_chance, sample_size


def mcnemar_power(
    difference: float,
    n: int,
    *,
    disagreement: float,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> Power:
    """The chance that McNemar's exact test rejects, on `n` items.

    Parameters
    ----------
    difference
        The true accuracy of a less that of b.
    n
        The number of items.
    disagreement
        The share of items on which one model is right and the other wrong.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    McNemar (1947), Psychometrika 12.

    Examples
    --------
    >>> round(mcnemar_power(0.02, 2000, disagreement=0.1), 3)
    0.791
    """
    n = checks.whole_number(n, "n", at_least=1)
    share = checked_rate(disagreement, "disagreement")
    if abs(checks.number(difference, "difference")) > share * (1 + 1e-12):
        raise NoflukeError(
            f"Models that disagree on {share:g} of the items cannot differ by {abs(difference):g}. "
            "Raise disagreement, or lower the difference."
        )
    return rejection_chance(
        lambda sign, level: float(mcnemar_tail(sign * difference, share, n, level)),
        alpha,
        alternative,
    )


def mcnemar_sample_size(
    difference: float,
    *,
    disagreement: float,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> int:
    """The number of items at which McNemar's exact test reaches `power`.

    Parameters
    ----------
    difference
        The true accuracy of a less that of b.
    disagreement
        The share of items on which one model is right and the other wrong.
    power
        The chance of rejecting that is wanted.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    McNemar (1947), Psychometrika 12.

    Examples
    --------
    >>> mcnemar_sample_size(0.02, disagreement=0.1)
    2043
    """
    power_of = partial(mcnemar_power, disagreement=disagreement)
    return sample_size(power_of, difference, power, alpha, alternative, most=10**12)


def mcnemar_detectable(
    n: int,
    *,
    disagreement: float,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> float:
    """The smallest difference in accuracy that McNemar's exact test finds with `power`.

    Parameters
    ----------
    n
        The number of items.
    disagreement
        The share of items on which one model is right and the other wrong.
    power
        The chance of rejecting that is wanted.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.

    References
    ----------
    McNemar (1947), Psychometrika 12.

    Examples
    --------
    >>> round(mcnemar_detectable(2000, disagreement=0.1), 4)
    0.0202
    """
    share = checked_rate(disagreement, "disagreement")
    power_of = partial(mcnemar_power, disagreement=share)
    return detectable(power_of, n, power, alpha, alternative, largest=share)
