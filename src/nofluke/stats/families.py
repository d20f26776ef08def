"""Families of differences between means, with p-values and intervals that hold for all at once.

Arguments `a` and `b` index the groups, with an entry a pair.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import counted
from nofluke.core.working import Hypothesis, Step
from nofluke.stats.group_summaries import (
    checked_blocks,
    difference_variances,
    standardize,
    summarize,
)
from nofluke.stats.largest_t import LargestT
from nofluke.stats.ratios import ratio
from nofluke.stats.student import welch_difference
from nofluke.stats.studentized_range import against_control, all_pairs


@dataclass(frozen=True, kw_only=True, eq=False)
class Family:
    """Differences a − b. An error of 0 means that no variation was seen, which bounds nothing."""

    a: Ints
    b: Ints
    estimate: Floats
    error: Floats
    df: Floats
    law: LargestT
    is_range: bool = True  # tables of the studentized range hold q = √2 |t|

    def t(self, shift: float = 0.0) -> Floats:
        return ratio(self.estimate - shift, self.error)

    def pvalues(self, shift: float = 0.0) -> Floats:
        return np.where(self.error > 0, self.law.tail(self.t(shift), self.df), 1.0)

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        reach = self.law.critical(1 - confidence, self.df) * self.error
        reach = np.where(self.error > 0, reach, np.inf)
        return self.estimate - reach, self.estimate + reach

    def sizes(self, shift: float = 0.0) -> Floats:
        """Each pair's statistic, as tables give it."""
        return np.asarray(np.abs(self.t(shift)) * (2**0.5 if self.is_range else 1))

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        error, df = self.error[pair], self.df[pair]
        critical = float(self.law.critical(hypothesis.alpha, [df])[0])
        letter, scale, times = ("q", 2**0.5, "√2 × ") if self.is_range else ("t", 1.0, "")
        yield Step("Standard error", f"of the difference, on {df:,.6g} degrees of freedom", error)
        size = self.sizes(hypothesis.shift)[pair]
        yield Step(letter, f"{times}|{hypothesis.centred}| / standard error", size)
        level = f"for {counted(self.law.comparisons, 'pair')} at α = {hypothesis.alpha:g}"
        yield Step(f"Critical {letter}", level, scale * critical)
        formula = f"critical {letter} × standard error" + " / √2" * self.is_range
        yield Step("Honest difference", formula, critical * error)


@dataclass(frozen=True, kw_only=True, eq=False)
class Means:
    """Means from any origin, whose covariance is sd² × `spread`, with sd estimated on `df`."""

    values: Floats
    spread: Floats  # a vector where the means are independent, else a matrix
    sd: float
    df: float

    def tukey(self, a: Ints, b: Ints) -> Family:
        return self._family(a, b, all_pairs(len(self.values)))

    def dunnett(self, a: Ints, b: Ints) -> Family:
        """Every b is the control."""
        variances = self._variances(a, b)
        if self.spread.ndim == 1:
            shared = float(self.spread[b[0]])
        else:
            # Take every covariance as equal to the smallest, which is conservative.
            with_control = self.spread[a, b]
            covariances = self.spread[np.ix_(a, a)] - with_control - with_control[:, None]
            shared = max(float(covariances.min() + self.spread[b[0], b[0]]), 0.0)
            shared = min(shared, 0.999 * float(variances.min()))
        family = self._family(a, b, against_control(variances - shared, shared))
        return replace(family, is_range=False)

    def _variances(self, a: Ints, b: Ints) -> Floats:
        if self.spread.ndim == 1:
            return self.spread[a] + self.spread[b]
        return difference_variances(self.spread, a, b)

    def _family(self, a: Ints, b: Ints, law: LargestT) -> Family:
        return Family(
            a=a,
            b=b,
            estimate=self.values[a] - self.values[b],
            error=self.sd * np.sqrt(self._variances(a, b)),
            df=np.full(len(a), float(self.df)),
            law=law,
        )


def independent_means(groups: Iterable[ArrayLike]) -> Means:
    """With the pooled variance within groups as the error."""
    summaries = summarize(groups)
    return Means(
        values=summaries.unit * summaries.means,
        spread=1 / summaries.counts,
        sd=summaries.unit * summaries.pooled_variance**0.5,
        df=summaries.df,
    )


def blocked_means(scores: ArrayLike) -> Means:
    """The columns of blocks × models, with the model × block mean square as the error."""
    table = standardize(checked_blocks(scores))
    n, k = table.values.shape
    within = table.values - table.values.mean(axis=1, keepdims=True)
    means, df = within.mean(axis=0), (n - 1) * (k - 1)
    return Means(
        values=table.unit * means,
        spread=np.full(k, 1 / n),
        sd=table.unit * (table.squares(within - means) / df) ** 0.5,
        df=df,
    )


def games_howell_family(groups: Iterable[ArrayLike], a: Ints, b: Ints) -> Family:
    """Each pair has its own error, with Welch's degrees of freedom."""
    summaries = summarize(groups, at_least=2)
    errors, dfs = np.sqrt(summaries.variances / summaries.counts), summaries.counts - 1
    error, df = welch_difference(errors[a], dfs[a], errors[b], dfs[b])
    return Family(
        a=a,
        b=b,
        estimate=summaries.unit * (summaries.means[a] - summaries.means[b]),
        error=summaries.unit * error,
        df=df,
        law=all_pairs(len(dfs)),
    )
