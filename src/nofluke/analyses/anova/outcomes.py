"""What an analysis of variance finds, unrounded and in the score's own units."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy import special

from nofluke.columns.factors import Factor
from nofluke.core.arrays import Floats
from nofluke.core.results import Caveat, Guess
from nofluke.inference.contrasts import Method
from nofluke.stats.families import Means
from nofluke.stats.post_hoc import PairResult


@dataclass(frozen=True, kw_only=True)
class SphericityCheck:
    """Mauchly's test, and a term's p-value with its degrees of freedom shrunk by each epsilon."""

    mauchly_w: float | None
    mauchly_pvalue: float | None
    gg_epsilon: float
    gg_pvalue: float
    hf_epsilon: float
    hf_pvalue: float


@dataclass(frozen=True, kw_only=True)
class AnovaTerm:
    """A main effect or an interaction. One with no degrees of freedom has no test."""

    term: str
    factors: tuple[str, ...]
    ss: float
    df: int
    ms: float
    statistic: float | None
    pvalue: float | None
    significant: bool  # by the Greenhouse-Geisser p-value, where there is one
    error: str  # the error term that it is tested against
    error_df: float
    eta_squared: float
    partial_eta_squared: float
    omega_squared: float
    share: float  # of the table's sums of squares, which is eta squared where data are balanced
    sphericity: SphericityCheck | None

    @property
    def deciding_pvalue(self) -> float | None:
        return self.pvalue if self.sphericity is None else self.sphericity.gg_pvalue


@dataclass(frozen=True, kw_only=True)
class ErrorTerm:
    term: str
    ss: float
    df: int
    ms: float
    share: float


@dataclass(frozen=True, kw_only=True)
class ReducedModel:
    """The first factor's test, in the full model or `without` another factor or the blocks."""

    without: str | None
    error_ms: float
    error_df: int
    statistic: float | None
    pvalue: float | None


@dataclass(frozen=True, kw_only=True)
class Level:
    name: str
    mean: float  # weighting the levels of other factors equally
    mean_rank: float | None  # for tests on ranks; the lowest score has rank 1
    letters: str | None  # None against a baseline


@dataclass(frozen=True, kw_only=True)
class LevelPair:
    """a − b, with an interval and a p-value that allow for all the factor's pairs."""

    a: str
    b: str
    difference: float
    low: float
    high: float
    pvalue: float
    significant: bool


AnyPair = TypeVar("AnyPair", LevelPair, PairResult)


def mirrored(pair: AnyPair) -> AnyPair:
    return replace(
        pair, a=pair.b, b=pair.a, difference=-pair.difference, low=-pair.high, high=-pair.low
    )


@dataclass(frozen=True, kw_only=True)
class PostHoc:
    factor: str
    method: Method
    baseline: str | None
    critical_difference: float | None  # where every pair has the same one
    levels: tuple[Level, ...]  # highest first
    pairs: tuple[LevelPair, ...]

    @property
    def on_ranks(self) -> bool:
        return self.levels[0].mean_rank is not None


@dataclass(frozen=True, kw_only=True)
class Effect:
    """The mean with a component on, minus that with it off. Holm's correction is for p alone."""

    factor: str
    estimate: float
    low: float
    high: float
    pvalue: float
    adjusted_pvalue: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Profile:
    """Mean scores for each level of one factor, at each level of another or in each block."""

    across: Factor
    lines: Factor
    means: Floats  # lines × across; NaN for an empty cell
    half_widths: Floats  # of each mean's interval, from the model's error

    @property
    def overall(self) -> tuple[Floats, Floats]:
        """The mean of the lines at each level, and its half-width."""
        filled = np.isfinite(self.means).sum(axis=0)
        half_widths = np.hypot.reduce(np.nan_to_num(self.half_widths)) / filled
        return np.nanmean(self.means, axis=0), half_widths


@dataclass(frozen=True, kw_only=True, eq=False)
class Anova:
    scores: tuple[str, ...]
    factors: tuple[Factor, ...]
    block: str | None
    n: int  # blocks, or else scores
    averaged: tuple[int, int]  # fewest and most rows behind one of a block's scores
    balanced: bool
    ss_type: int
    welch: bool
    alpha: float
    terms: tuple[AnovaTerm, ...]
    errors: tuple[ErrorTerm, ...]
    omissions: tuple[ReducedModel, ...]
    post_hoc: tuple[PostHoc, ...]
    means: Mapping[str, Means]  # by factor, where the cells determine them
    effects: tuple[Effect, ...]  # of an ablation's components
    higher_is_better: bool | None = None  # None where several scores disagree
    direction_guess: Guess | None = None
    profiles: tuple[Profile, ...]
    fitted: Floats
    residuals: Floats
    caveats: tuple[Caveat, ...]

    def best_first(self, found: PostHoc) -> PostHoc:
        """The highest level comes first in `post_hoc`, even where lower is better."""
        if self.higher_is_better is not False:
            return found
        place = {level.name: at for at, level in enumerate(found.levels[::-1])}
        pairs = [mirrored(pair) if found.baseline is None else pair for pair in found.pairs]
        pairs.sort(key=lambda pair: (place[pair.a], place[pair.b]))
        return replace(found, levels=found.levels[::-1], pairs=tuple(pairs))

    def verdict(self, effect: Effect) -> str:
        if effect.adjusted_pvalue > self.alpha:
            return "inconclusive"
        return "helps" if (effect.estimate > 0) == self.higher_is_better else "hurts"

    def quantile_plot(self) -> tuple[Floats, float]:
        """The normal quantiles of the residuals in order, and the slope that they should follow."""
        count, largest = len(self.residuals), float(np.abs(self.residuals).max()) or 1.0
        sd = largest * float(
            np.std(self.residuals / largest)
        )  # scaled, so that no square overflows
        return special.ndtri((np.arange(count) + 0.5) / count), sd
