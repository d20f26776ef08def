"""Power of the F test of one term of a balanced ANOVA with fixed factors."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import special

from nofluke.core import checks
from nofluke.core.errors import NoflukeError
from nofluke.power.solving import Power, check_findable, checked_target, smallest_effect, smallest_n
from nofluke.stats.noncentral import f_tail


def anova_power(
    effect: float,
    n: int,
    *,
    groups: int | Sequence[int],
    term: int | Sequence[int] = 0,
    alpha: float = 0.05,
) -> Power:
    """The chance that an F test rejects, for Cohen's f of `effect` and `n` scores a cell.

    Parameters
    ----------
    effect
        The true effect, as Cohen's f.
    n
        The number of scores in each cell.
    groups
        The number of groups, or each factor's number of levels.
    term
        The position of the factor to test, or the positions of those whose interaction to test. The
        model holds every term.
    alpha
        The significance level: the chance of a false rejection.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 8.

    Examples
    --------
    >>> round(anova_power(0.25, 45, groups=4), 3)
    0.804
    >>> round(anova_power(0.25, 20, groups=(2, 3), term=(0, 1)), 3)
    0.675
    """
    effect = checks.number(effect, "effect", at_least=0)
    n = checks.whole_number(n, "n", at_least=2)
    alpha = checks.probability(alpha, "alpha")
    levels = [checks.whole_number(k, "groups", at_least=2) for k in np.ravel(groups).tolist()]
    factors = [checks.whole_number(place, "term") for place in np.ravel(term).tolist()]
    if not factors or max(factors) >= len(levels) or len(set(factors)) < len(factors):
        raise NoflukeError(
            f"term must name different factors of groups={groups!r} by place from 0, not {term!r}."
        )
    cells = math.prod(levels)
    df, df_error = math.prod(levels[place] - 1 for place in factors), float(cells * (n - 1))
    # Both sides of the beta law are inverted, since neither can be had from the other precisely.
    explained = special.betainccinv(df / 2, df_error / 2, alpha)
    unexplained = special.betaincinv(df_error / 2, df / 2, alpha)
    critical = explained / unexplained * df_error / df
    return Power(f_tail(critical, df, df_error, min(effect, 1e100) ** 2 * cells * n))


def anova_sample_size(
    effect: float,
    *,
    groups: int | Sequence[int],
    term: int | Sequence[int] = 0,
    power: float = 0.8,
    alpha: float = 0.05,
) -> int:
    """The fewest scores a cell with which the F test reaches `power`.

    Parameters
    ----------
    effect
        The true effect, as Cohen's f.
    groups
        The number of groups, or each factor's number of levels.
    term
        The position of the factor to test, or the positions of those whose interaction to test. The
        model holds every term.
    power
        The chance of rejecting that is wanted.
    alpha
        The significance level: the chance of a false rejection.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 8.

    Examples
    --------
    >>> anova_sample_size(0.25, groups=4)
    45
    """
    target = checked_target(power, alpha)
    check_findable(effect, "two-sided")
    power_at = partial(anova_power, groups=groups, term=term, alpha=alpha)
    return smallest_n(lambda n: power_at(effect, n) >= target, fewest=2)


def anova_detectable(
    n: int,
    *,
    groups: int | Sequence[int],
    term: int | Sequence[int] = 0,
    power: float = 0.8,
    alpha: float = 0.05,
) -> float:
    """The smallest Cohen's f that the F test finds with `power`, from `n` scores a cell.

    Parameters
    ----------
    n
        The number of scores in each cell.
    groups
        The number of groups, or each factor's number of levels.
    term
        The position of the factor to test, or the positions of those whose interaction to test. The
        model holds every term.
    power
        The chance of rejecting that is wanted.
    alpha
        The significance level: the chance of a false rejection.

    References
    ----------
    Cohen (1988), Statistical power analysis for the behavioral sciences, chapter 8.

    Examples
    --------
    >>> round(anova_detectable(45, groups=4), 3)
    0.249
    """
    target = checked_target(power, alpha)
    power_at = partial(anova_power, groups=groups, term=term, alpha=alpha)
    return smallest_effect(lambda effect: power_at(effect, n) >= target)
