"""One-way analysis of variance, classic and Welch's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.core.results import Caveat, TestResult
from nofluke.core.working import Hypothesis, Recipe, Step
from nofluke.stats.group_summaries import summarize
from nofluke.stats.working import critical_f, numbered

NO_VARIATION = Caveat(
    code="no_variation",
    message="The scores show no variation to test against, so nothing can be significant. "
    "Check that the runs really differ, for example in their seeds.",
)
_CONSTANT_GROUP = Caveat(
    code="constant_group",
    message="A group whose scores are all equal would get infinite weight in Welch's ANOVA, so it "
    "is given the pooled variance of the others. Check that its runs really differ.",
)


@dataclass(frozen=True, kw_only=True)
class FTestResult(TestResult):
    """An F test, with the degrees of freedom of its numerator and denominator."""

    df: tuple[float, float]


def one_way_anova(groups: Iterable[ArrayLike], *, equal_var: bool = True) -> FTestResult:
    """Test whether independent groups share one mean. `equal_var=False` gives Welch's test.

    Parameters
    ----------
    groups
        One sequence of scores for each group.
    equal_var
        Whether the groups are taken to share one variance.

    References
    ----------
    Welch (1951), Biometrika 38, 330–336.

    Examples
    --------
    >>> result = one_way_anova([[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]])
    >>> round(result.statistic, 2), result.df, round(result.pvalue, 5)
    (13.48, (2, 9), 0.00196)
    """
    summaries = summarize(groups, at_least=1 if equal_var else 2)
    counts = summaries.counts
    if not equal_var:
        return welch_anova_from_summaries(summaries.means, summaries.variances, counts)
    between, df = summaries.between, (len(counts) - 1, summaries.df)
    if summaries.pooled_variance == 0:
        return _result(0.0, df, counts, NO_VARIATION)
    result = _result(between / df[0] / summaries.pooled_variance, df, counts)
    unit, within = summaries.unit, float(summaries.squares.sum())
    steps = partial(_classic_steps, between * unit * unit, within * unit * unit)
    return Recipe("one-way ANOVA", steps, numbered(len(counts)), ("fisher1925",)).kept_by(result)


def _classic_steps(
    between: float, within: float, result: FTestResult, hypothesis: Hypothesis
) -> Iterator[Step]:
    yield Step("SS between", "Σ n (group mean − grand mean)²", between)
    yield Step("SS within", "Σ (score − group mean)²", within)
    yield Step("SS total", "SS between + SS within", between + within)
    yield Step("MS between", f"SS between / {result.df[0]:,}", between / result.df[0])
    yield Step("MS within", f"SS within / {result.df[1]:,}", within / result.df[1])
    yield Step("F", "MS between / MS within", result.statistic)
    yield critical_f(result.df, hypothesis.alpha)


def _welch_steps(result: FTestResult, hypothesis: Hypothesis) -> Iterator[Step]:
    yield Step("F", "Welch's, with each mean weighted by n / s²", result.statistic)
    yield critical_f(result.df, hypothesis.alpha)


def welch_anova_from_summaries(means: Floats, variances: Floats, counts: Ints) -> FTestResult:
    """From each group's mean, sample variance and size, which is at least 2."""
    k, varies = len(means), variances > 0
    if not varies.any():
        return _result(0.0, (k - 1, int(counts.sum()) - k), counts, NO_VARIATION)
    pooled = np.average(variances[varies], weights=counts[varies] - 1)
    weights = counts / np.where(varies, variances / pooled, 1.0)
    shares = weights / weights.sum()
    gaps = (means - means[0]) / np.sqrt(pooled)
    between = float(weights @ (gaps - shares @ gaps) ** 2) / (k - 1)
    imprecision = float(np.sum((1 - shares) ** 2 / (counts - 1))) / (k * k - 1)
    statistic = between / (1 + 2 * (k - 2) * imprecision)
    caveats = () if varies.all() else (_CONSTANT_GROUP,)
    result = _result(statistic, (k - 1, 1 / (3 * imprecision)), counts, *caveats)
    return Recipe("Welch's ANOVA", _welch_steps, numbered(k), ("welch1951",)).kept_by(result)


def _result(
    statistic: float, df: tuple[float, float], counts: Ints, *caveats: Caveat
) -> FTestResult:
    return FTestResult(
        statistic=statistic,
        pvalue=float(special.fdtrc(*df, statistic)),
        alternative="greater",
        n=int(counts.sum()),
        method="f",
        df=df,
        caveats=caveats,
    )
