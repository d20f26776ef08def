"""Inference on the differences a − b, for many pairs of models at once.

Verdicts, equivalence and gates need only two things from a test: its tails at a supposed
difference, and its interval.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from nofluke.core import checks, ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Interval
from nofluke.core.working import Hypothesis, Step
from nofluke.inference.max_t import JointLaw
from nofluke.stats.corrections import CORRECTIONS, adjust
from nofluke.stats.effects import standardized_bounds
from nofluke.stats.intervals import intervals
from nofluke.stats.ratios import ratio
from nofluke.stats.student import t_half_width
from nofluke.stats.working import student_steps


@dataclass(frozen=True, kw_only=True)
class Method:
    """A procedure, as JSON, the terminal and a methods paragraph name it."""

    key: str  # welch_t
    name: str  # Welch's t test
    detail: str = ""  # whole sentences on what else a reader needs to repeat it
    margin_detail: str = ""  # likewise, but said only where there is a margin
    cites: tuple[str, ...] = ()


def pair_differences(estimates: Floats, a: Ints, b: Ints) -> Floats:
    """Exactly 0 where two models differ by mere rounding."""
    return ties.differences(estimates[a, None], estimates[b, None]).ravel()


@dataclass(frozen=True, kw_only=True, eq=False)
class Contrasts(ABC):
    """Each array has an entry a pair, in the score's own units and direction."""

    source: ClassVar[tuple[str, ...]] = ()  # what the working cites, if the method cites nothing

    method: Method
    estimate: Floats
    simultaneous: bool = False  # the tails and intervals already allow for the whole family
    critical_difference: float | None = None  # the gap in mean rank that decides every pair
    law: JointLaw | None = None  # how the pairs move together, which max-t needs

    @abstractmethod
    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        """One-sided p-values for a − b being less than, and greater than, `shift`."""

    @abstractmethod
    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        """The shifts that neither tail rejects at (1 − confidence) / 2."""

    def cautious_tails(self, shift: float) -> tuple[Floats, Floats]:
        """The tails that may certify a model as no worse, where that takes more than one test."""
        return self.tails(shift)

    def adjusted(self, pvalues: Floats, correction: str) -> Floats:
        """The two-sided `pvalues`, corrected for the family."""
        if self.simultaneous:
            return pvalues
        if self.law is not None:
            if checks.one_of(correction, (*CORRECTIONS, "max_t"), "The correction") == "max_t":
                return self.law.step_down(pvalues)
        elif correction == "max_t":
            raise NoflukeError(
                f"{option('correction', 'max_t')} needs to know how the pairs move together, which "
                f"this test does not give. Use {option('correction', 'holm')}."
            )
        return adjust(pvalues, method=correction)

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        """The working from one pair's estimate up to its p-value."""
        yield from ()


@dataclass(frozen=True, kw_only=True, eq=False)
class StudentContrasts(Contrasts):
    """Estimates whose error, over its standard error, follows Student's t.

    A standard error of 0 means that no variation was seen. That bounds nothing: both tails are 1
    and the interval is the whole line.
    """

    source = ("student1908",)

    error: Floats
    df: Floats  # infinite for a normal law
    formulas: tuple[str, str] = ("of the estimate", "of the standard error")  # of these two

    def t(self, shift: float = 0.0) -> Floats:
        return ratio(self.estimate - shift, self.error)

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        yield Step("Standard error", self.formulas[0], self.error[pair])
        if self.error[pair] > 0:
            t = self.t(hypothesis.shift)[pair]
            yield from student_steps(t, self.df[pair], hypothesis, self.formulas[1])

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        varies, t = self.error > 0, self.t(shift)
        return (
            np.where(varies, special.stdtr(self.df, t), 1.0),
            np.where(varies, special.stdtr(self.df, -t), 1.0),
        )

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        reach = t_half_width(self.error, self.df, (1 - confidence) / 2)
        return self.estimate - reach, self.estimate + reach

    def standardised(self, name: str, sd: Floats, confidence: float) -> list[Interval | None]:
        """Each difference over its `sd`, bounded as t's noncentrality is; None where that is 0."""
        t, per_t = self.t(), ratio(self.error, sd)
        low, high = standardized_bounds(t, self.df, confidence)
        effects = intervals(name, per_t * t, per_t * low, per_t * high, confidence)
        return [effect if scale else None for effect, scale in zip(effects, per_t, strict=True)]
