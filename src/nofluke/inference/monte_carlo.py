"""Contrasts whose tails are counts of random draws."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nofluke.core import limits
from nofluke.core.arrays import Floats
from nofluke.core.working import Hypothesis, Step
from nofluke.inference.max_t import CorrelatedContrasts
from nofluke.inference.settings import Settings
from nofluke.stats.working import resampling_steps


def draws_needed(settings: Settings, comparisons: int) -> int:
    """At least twice as many as it takes to reach alpha after Bonferroni's correction."""
    comparisons += settings.others.size
    draws = max(settings.resamples, math.ceil(4 * comparisons / settings.alpha))
    limits.RESAMPLES.check(draws, f"To reach alpha among {comparisons:,} comparisons")
    return draws


@dataclass(frozen=True, kw_only=True, eq=False)
class MonteCarloContrasts(CorrelatedContrasts):
    """A tail is the share of a pair's draws on the far side of the shift, counting the sample.

    Draws that never vary bound nothing: both tails are 1 and the interval is the whole line.
    """

    draws: Floats  # models × draws
    slack: Floats  # for each pair, how far rounding may have moved a draw

    def gaps(self, pair: int) -> Floats:
        return np.asarray(self.draws[self.law.a[pair]] - self.draws[self.law.b[pair]])

    def _pairs(self) -> Iterator[tuple[int, Floats]]:
        for pair in range(len(self.estimate)):
            gaps = self.gaps(pair)
            if np.ptp(gaps) > self.slack[pair]:
                yield pair, np.where(np.abs(gaps) <= self.slack[pair], 0.0, gaps)

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        less, greater = np.ones((2, len(self.estimate)))
        for pair, gaps in self._pairs():
            less[pair] = (1 + np.sum(gaps >= shift - self.slack[pair])) / (len(gaps) + 1)
            greater[pair] = (1 + np.sum(gaps <= shift + self.slack[pair])) / (len(gaps) + 1)
        return less, greater

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        low, high = np.full(len(self.estimate), -np.inf), np.full(len(self.estimate), np.inf)
        rank = math.floor((1 - confidence) / 2 * (self.draws.shape[1] + 1) + 1e-9)
        if rank:
            for pair, gaps in self._pairs():
                low[pair], high[pair] = np.partition(gaps, [rank - 1, -rank])[[rank - 1, -rank]]
        return low, high

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        gaps = self.gaps(pair)
        marks = {"observed": self.estimate[pair], "null": hypothesis.shift}
        name = "resamples" + f"_{pair + 1}" * (pair > 0)
        yield from resampling_steps(gaps, hypothesis.difference, marks, name)
        less, greater = self.tails(hypothesis.shift)
        how = "(1 + resamples at or {} the null) / (1 + resamples)"
        yield Step("Lower tail", how.format("above"), less[pair])
        yield Step("Upper tail", how.format("below"), greater[pair])
