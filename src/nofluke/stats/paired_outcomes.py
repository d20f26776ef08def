"""Tests for models that are right or wrong on the same items."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, Caveat, TestResult
from nofluke.core.tails import pvalue_from_tails
from nofluke.stats.binomial import sign_tail

_NO_DISAGREEMENT = Caveat(
    code="no_variation",
    message="The models agree on every item, so nothing tells them apart. Score more items.",
)


def mcnemar(
    only_a: int,
    only_b: int,
    *,
    method: Literal["exact", "chi2"] = "exact",
    alternative: Alternative = "two-sided",
) -> TestResult:
    """McNemar's test, from the counts of items that only a, and only b, got right.

    The result's `n` counts the disagreements.

    Parameters
    ----------
    only_a, only_b
        The numbers of items that only a, and only b, got right.
    method
        "exact", whose statistic is `only_a`, or "chi2", with Edwards's continuity correction.
    alternative
        "two-sided", "less", or "greater" to look for a being right more often.

    References
    ----------
    McNemar (1947), Psychometrika 12; Edwards (1948), Psychometrika 13.

    Examples
    --------
    >>> round(mcnemar(15, 13).pvalue, 4)
    0.8506
    """
    wins, losses = checks.whole_number(only_a, "only_a"), checks.whole_number(only_b, "only_b")
    n = wins + losses
    if checks.one_of(method, ("exact", "chi2"), "method") == "exact" or n == 0:
        less, greater = sign_tail(losses, wins), sign_tail(wins, losses)
    else:
        less, greater = special.ndtr(np.array([1.0 + wins - losses, 1.0 + losses - wins]) / n**0.5)
    chi2 = max(abs(wins - losses) - 1, 0) ** 2 / max(n, 1)
    return TestResult(
        statistic=float(wins) if method == "exact" else chi2,
        pvalue=pvalue_from_tails(float(less), float(greater), alternative),
        alternative=alternative,
        n=n,
        method=method,
        caveats=() if n else (_NO_DISAGREEMENT,),
    )


def cochrans_q(outcomes: ArrayLike) -> TestResult:
    """Cochran's Q test that all models are right equally often. Rows are items, columns models.

    Parameters
    ----------
    outcomes
        Items × models: 1 for a right answer and 0 for a wrong one.

    References
    ----------
    Cochran (1950), Biometrika 37.

    Examples
    --------
    >>> cochrans_q([[1, 0, 0], [1, 1, 0], [1, 0, 0], [1, 0, 1]]).statistic
    4.5
    """
    table = checks.finite_array(outcomes, "outcomes", ndim=2)
    if table.shape[1] < 2 or not np.all((table == 0) | (table == 1)):
        raise NoflukeError("outcomes must hold only 0 and 1, with a column for each of 2+ models.")
    return cochrans_q_from_totals(table.sum(axis=1), table.sum(axis=0))


def cochrans_q_from_totals(by_item: Floats, by_model: Floats) -> TestResult:
    k = len(by_model)
    disagreement = float(by_item @ (k - by_item))
    q = k * k * (k - 1) * float(by_model.var()) / disagreement if disagreement else 0.0
    return TestResult(
        statistic=q,
        pvalue=float(special.chdtrc(k - 1, q)),
        alternative="two-sided",
        n=len(by_item),
        method="chi2",
        caveats=() if disagreement else (_NO_DISAGREEMENT,),
    )
