"""What an analysis of variance finds, unrounded and in the score's own units."""

from collections.abc import Mapping
from dataclasses import dataclass

from nofluke.columns.factors import Factor
from nofluke.core.arrays import Floats
from nofluke.core.results import Caveat, Guess
from nofluke.inference.contrasts import Method
from nofluke.stats.families import Means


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
class Omission:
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
    """A component on, less off. The interval is for it alone, and the adjustment is Holm's."""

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
    reaches: Floats  # of each mean's interval, from the model's error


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
    omissions: tuple[Omission, ...]
    post_hoc: tuple[PostHoc, ...]
    means: Mapping[str, Means]  # by factor, where the cells determine them
    effects: tuple[Effect, ...]  # of an ablation's components
    higher_is_better: bool | None = None  # None where several scores disagree
    direction_guess: Guess | None = None
    profiles: tuple[Profile, ...]
    fitted: Floats
    residuals: Floats
    caveats: tuple[Caveat, ...]
