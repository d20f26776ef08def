"""Student's and Welch's t tests, and the z test."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, Caveat
from nofluke.core.tails import pvalue_from_tails, tail_areas
from nofluke.core.ties import differences, is_constant, tolerance
from nofluke.core.working import Hypothesis, Recipe, Step
from nofluke.stats.group_summaries import standardize, summarize
from nofluke.stats.intervals import interval
from nofluke.stats.outcomes import DifferenceResult
from nofluke.stats.student import satterthwaite_df, t_half_width
from nofluke.stats.working import asked, d_step, student_steps

_ZERO_VARIANCE = Caveat(
    code="no_variation",
    message="There is no variation: the variance is zero, so the t test is degenerate and shows "
    "nothing. Use an exact test such as the signed-rank or rank-sum test.",
)

# The standard error and the degrees of freedom, as the working words them.
T_FORMULAS = {
    "paired": ("s / √n", "n − 1"),
    "pooled": ("pooled s × √(1/n1 + 1/n2)", "n1 + n2 − 2"),
    "welch": ("√(s1²/n1 + s2²/n2)", "Welch-Satterthwaite"),
}


@dataclass(frozen=True, kw_only=True)
class TTestResult(DifferenceResult):
    """`df` is infinite for a z test."""

    df: float
    standard_error: float


def t_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    paired: bool = False,
    equal_var: bool = False,
    mean: float = 0.0,
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> TTestResult:
    """Test the null that the mean of x, or of x less that of y, is `mean`.

    Scores that do not vary give p = 1, an unbounded interval and a caveat.

    Parameters
    ----------
    x, y
        One sample, or two.
    paired
        Whether `x[i]` and `y[i]` belong together.
    equal_var
        Whether independent samples pool their variances. Otherwise the test is Welch's.
    mean
        The mean, or the difference of means, under the null.
    alternative
        "two-sided", "less" or "greater": the side of `mean` on which the test looks.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Welch (1947), The generalization of Student's problem, Biometrika 34.

    Examples
    --------
    >>> result = t_test([0.61, 0.72, 0.83, 0.94], [0.60, 0.70, 0.82, 0.91], paired=True)
    >>> round(result.statistic, 2), result.df, round(result.pvalue, 4)
    (3.66, 3.0, 0.0354)
    """
    mean = checks.number(mean, "mean")
    if y is None or paired:
        first, second = checks.paired_arrays(x, y, at_least=2)
        estimate, spread = mean_and_spread(first, second)
        n = len(first)
        error, df = spread / math.sqrt(n), n - 1.0
        slack, kind = tolerance(first, second, mean), "paired"
    else:
        first, second = independent_arrays(x, y, at_least=1 if equal_var else 2)
        groups = summarize([first, second])
        n, df = len(first) + len(second), float(groups.df)
        variances = groups.pooled_variance if equal_var else groups.variances
        shares = variances / groups.counts
        if not equal_var and shares.any():
            df = float(satterthwaite_df(shares / shares.sum(), groups.counts - 1))
        estimate = float(groups.means[0] - groups.means[1]) * groups.unit
        error = math.sqrt(shares.sum()) * groups.unit
        slack, kind = tolerance(first[0], second[0], mean), "pooled" if equal_var else "welch"
        spread = math.sqrt(groups.pooled_variance) * groups.unit
    if error == 0 and abs(estimate - mean) <= slack.max():
        estimate = mean
    result = student_result(estimate, error, df, n, alternative, confidence, mean)
    hypothesis = asked(alternative, confidence, y is None, mean)
    source = "welch1947" if kind == "welch" else "student1908"
    return Recipe("t test", partial(_t_steps, kind, spread), hypothesis, (source,)).kept_by(result)


def _t_steps(kind: str, sd: float, result: TTestResult, hypothesis: Hypothesis) -> Iterator[Step]:
    estimate, (error_formula, df_formula) = result.interval.estimate, T_FORMULAS[kind]
    yield Step("Estimate", f"mean of {hypothesis.difference}; n = {result.n:,}", estimate)
    spread = f"of {hypothesis.difference}" if kind == "paired" else "pooled over both samples"
    yield Step("Standard deviation", f"s, {spread}", sd)
    yield Step("Standard error", error_formula, result.standard_error)
    if sd:
        yield from student_steps(result.statistic, result.df, hypothesis, df_formula)
        yield d_step((estimate - hypothesis.shift) / sd, f"{hypothesis.centred} / s")


def z_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    sigma: float | tuple[float, float],
    paired: bool = False,
    mean: float = 0.0,
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> TTestResult:
    """As `t_test`, where the standard deviation is known.

    Parameters
    ----------
    x, y
        One sample, or two.
    sigma
        The standard deviation of one score, or of one paired difference. Independent samples can
        have one each.
    paired
        Whether `x[i]` and `y[i]` belong together.
    mean
        The mean, or the difference of means, under the null.
    alternative
        "two-sided", "less" or "greater": the side of `mean` on which the test looks.
    confidence
        The interval's confidence level, between 0 and 1.

    Examples
    --------
    >>> round(z_test([0.81, 0.84, 0.79, 0.84], sigma=0.02, mean=0.8).pvalue, 4)
    0.0455
    """
    mean = checks.number(mean, "mean")
    if y is None or paired:
        first, second = checks.paired_arrays(x, y)
        n, estimate = len(first), mean_and_spread(first, second)[0]
        error = checks.positive(sigma, "sigma") / math.sqrt(n)
    else:
        first, second = independent_arrays(x, y)
        sigmas = sigma if isinstance(sigma, tuple | list) else (sigma, sigma)
        if len(sigmas) != 2:
            raise NoflukeError(f"sigma must be one number, or one for x and one for y: {sigma!r}.")
        n = len(first) + len(second)
        estimate = math.fsum(first) / len(first) - math.fsum(second) / len(second)
        error = math.hypot(
            checks.positive(sigmas[0], "sigma") / math.sqrt(len(first)),
            checks.positive(sigmas[1], "sigma") / math.sqrt(len(second)),
        )
    result = student_result(estimate, error, math.inf, n, alternative, confidence, mean)
    hypothesis = asked(alternative, confidence, y is None, mean)
    return Recipe("z test", _z_steps, hypothesis).kept_by(result)


def _z_steps(result: TTestResult, hypothesis: Hypothesis) -> Iterator[Step]:
    yield Step("Estimate", f"mean of {hypothesis.difference}", result.interval.estimate)
    yield Step("Standard error", "√(σ²/n), summed over the samples", result.standard_error)
    yield from student_steps(result.statistic, result.df, hypothesis)


def independent_arrays(
    x: ArrayLike, y: ArrayLike | None, *, at_least: int = 1
) -> tuple[Floats, Floats]:
    if y is None:
        raise NoflukeError("Two independent samples are needed. Give y as well as x.")
    first = checks.finite_array(x, "x", at_least=at_least)
    return first, checks.finite_array(y, "y", at_least=at_least)


def mean_and_spread(x: Floats, y: Floats) -> tuple[float, float]:
    """The mean and standard deviation of x − y. Each is exactly 0 where it is mere rounding."""
    d = np.sort(x - y)
    if is_constant(d, tolerance(x, y)):
        return float(np.median(differences(x, y))), 0.0
    scores = standardize(d)
    return math.fsum(d) / len(d), float(scores.values.std(ddof=1)) * scores.unit


def student_result(
    estimate: float,
    error: float,
    df: float,
    n: int,
    alternative: Alternative,
    confidence: float,
    mean: float = 0.0,
) -> TTestResult:
    """The test and interval for an estimate whose error, standardized, follows Student's t."""
    below, above = (
        float(t_half_width(error, df, area)) for area in tail_areas(confidence, alternative)
    )
    if error:
        t = (estimate - mean) / error
        pvalue = pvalue_from_tails(special.stdtr(df, t), special.stdtr(df, -t), alternative)
    else:
        t, pvalue = 0.0 if estimate == mean else math.copysign(math.inf, estimate - mean), 1.0
    method = "t" if math.isfinite(df) else "normal"
    return TTestResult(
        statistic=t,
        pvalue=pvalue,
        alternative=alternative,
        n=n,
        method=method,
        caveats=() if error else (_ZERO_VARIANCE,),
        interval=interval(method, estimate, estimate - below, estimate + above, confidence),
        df=df,
        standard_error=error,
    )
