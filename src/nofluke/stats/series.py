"""Tests of a mean over time, where neighbouring values are not independent."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, Caveat
from nofluke.stats.t_tests import TTestResult, mean_and_spread, student_result

FEWEST_TIMES = 8
FEW_DF = 4
SHORT_SERIES = (
    "the series is short for how slowly it changes. The interval is wide, and a slow drift can "
    "still pass for a lead. A longer period helps; more frequent values in the same period do not."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class LongRun:
    """For each series, the standard error of its mean, and what that rests on."""

    error: Floats
    df: Floats
    theta: Floats  # the cosine at which the fitted spectrum has fallen by half


def cosine_count(n: int) -> int:
    """More would let the many quick cosines hide a drift that only the slowest show."""
    return min(max(int(2 * n ** (1 / 3)), 32), 64, n - 1)


def slow_cosines(series: Floats) -> Floats:
    """The coefficients of the slowest cosines, which are linear in `series`."""
    from scipy.fft import dct

    return np.array(dct(series - series.mean(), norm="ortho")[1 : cosine_count(len(series)) + 1])


def long_run(cosines: Floats, n: int) -> LongRun:
    """From a row of `slow_cosines` for each series of length n.

    Whittle's fit of an AR(1) spectrum gives the weights that make the squares alike in size.
    """
    m, size = cosines.shape[1], np.abs(cosines).max(axis=1)
    squares = np.divide(cosines.T, size, out=np.ones_like(cosines.T), where=size > 0).T ** 2
    j, thetas = np.arange(1, m + 1), 2 ** (np.arange(-4, 37) / 4)
    weights = 1 + (2 * n * np.sin(np.pi * j / (2 * n)) / (np.pi * thetas[:, None])) ** 2
    fitted = np.argmin(m * np.log(squares @ weights.T) - np.log(weights).sum(axis=1), axis=1)
    df = np.floor(np.clip(thetas[fitted] / 2, 2, most_df(n)))
    variance = np.sum(weights[fitted] * squares * (j <= df[:, None]), axis=1) / df
    return LongRun(error=size * np.sqrt(variance / n), df=df, theta=thetas[fitted])


def most_df(n: int) -> int:
    return min(cosine_count(n) // 2, n // 4)


def series_t_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> TTestResult:
    """Test the null that two series of losses, in time order, have the same long-run mean.

    The standard error comes from the slowest cosines in the differences. How many are used, and
    with what weights, follows from their persistence, by a rule that is nofluke's own.

    Parameters
    ----------
    x, y
        Losses at the same evenly spaced times, at least 8. Without `y`, `x` holds the differences.
    alternative
        "two-sided", "less" or "greater": what the test looks for in x against y.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Lazarus, Lewis, Stock and Watson (2018), HAR inference: recommendations for practice, Journal
    of Business & Economic Statistics 36.

    Examples
    --------
    >>> one_good_spell = [0, 0, 1, 0, 0, 0, 0, 1, 4, 5, 6, 5]
    >>> series_t_test(one_good_spell).pvalue > 0.05
    True
    """
    first, second = checks.paired_arrays(x, y, at_least=FEWEST_TIMES)
    estimate, spread = mean_and_spread(first, second)
    fit = long_run(slow_cosines(first - second)[None] * bool(spread), len(first))
    error, df = float(fit.error[0]), float(fit.df[0])
    result = student_result(estimate, error, df, len(first), alternative, confidence)
    if error and df <= FEW_DF:
        caveat = Caveat(code="short_series", message=SHORT_SERIES[0].upper() + SHORT_SERIES[1:])
        return replace(result, caveats=(caveat,))
    return result


def diebold_mariano(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    horizon: int = 1,
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> TTestResult:
    """The Diebold-Mariano test, with Harvey, Leybourne and Newbold's small-sample correction.

    It assumes that differences `horizon` or more steps apart are uncorrelated, and finds false
    wins where they are not. `series_t_test` does not assume this.

    Parameters
    ----------
    x, y
        Losses (not errors) at the same times, in order. Without `y`, `x` holds the differences.
    horizon
        How many steps ahead the forecasts look. At 1, this is the paired t test.
    alternative
        "two-sided", "less" or "greater": what the test looks for in x against y.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Diebold and Mariano (1995), Comparing predictive accuracy, Journal of Business & Economic
    Statistics 13. Harvey, Leybourne and Newbold (1997), Testing the equality of prediction mean
    squared errors, International Journal of Forecasting 13.

    Examples
    --------
    >>> round(diebold_mariano([0, 0, 1, 0, 0, 0, 0, 1, 4, 5, 6, 5], horizon=2).statistic, 2)
    1.51
    """
    first, second = checks.paired_arrays(x, y, at_least=2)
    n, h = len(first), checks.whole_number(horizon, "horizon", at_least=1)
    estimate, spread = mean_and_spread(first, second)
    error = spread and spread * overlap_error((first - second - estimate) / spread, h)
    return student_result(estimate, error, n - 1.0, n, alternative, confidence)


def overlap_error(centred: Floats, horizon: int) -> float:
    """The standard error of a mean, from its autocovariances at lags under `horizon`."""
    n = len(centred)
    if 2 * horizon > n:
        raise NoflukeError(f"A horizon of {horizon:,} needs {2 * horizon:,} times, not {n:,}.")
    totals = np.cumsum(np.pad(centred, (horizon, horizon - 1)))
    neighbours = totals[2 * horizon - 1 :] - totals[:n]
    # Dividing by this in place of n² is the small-sample correction.
    variance = centred @ neighbours / ((n - horizon) * (n - horizon + 1))
    if variance <= 0:
        raise NoflukeError(
            f"At a horizon of {horizon:,}, the Diebold-Mariano variance is not positive, so that "
            "test has no answer. Use the series t test."
        )
    return math.sqrt(variance)
