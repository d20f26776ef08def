"""Contrasts whose tails are counts of random draws."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nofluke.core import limits
from nofluke.core.arrays import Floats, Ints
from nofluke.core.working import Hypothesis, Step
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.settings import Settings
from nofluke.stats.working import resampling_steps


def draws_needed(settings: Settings, comparisons: int) -> int:
    """At least twice as many as it takes to reach alpha after Bonferroni's correction."""
    comparisons += settings.others.size
    draws = max(settings.resamples, math.ceil(4 * comparisons / settings.alpha))
    limits.RESAMPLES.check(draws, f"To reach alpha among {comparisons:,} comparisons")
    return draws


def paired_draws(draws: Floats, a: Ints, b: Ints, pair: int) -> Floats:
    """From models × draws."""
    return np.asarray(draws[a[pair]] - draws[b[pair]])


def central_draws(draws: Floats, confidence: float) -> tuple[float, float]:
    """The values that neither tail rejects. Too few draws, or NaN, bound nothing."""
    rank = math.floor((1 - confidence) / 2 * (len(draws) + 1) + 1e-9)
    low, high = np.partition(draws, [rank - 1, -rank])[[rank - 1, -rank]]
    return (low, high) if rank and not np.isnan(low) else (-np.inf, np.inf)


@dataclass(frozen=True, kw_only=True, eq=False)
class MonteCarloContrasts(Contrasts):
    """A tail is the share of a pair's draws on the far side of the shift, counting the sample.

    Draws that never vary bound nothing: both tails are 1 and the interval is the whole line.
    """

    gaps: Callable[[int], Floats]  # a pair's draws, from its place
    slack: Floats  # for each pair, how far rounding may have moved a draw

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
        for pair, gaps in self._pairs():
            low[pair], high[pair] = central_draws(gaps, confidence)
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
