"""Rank tests as contrasts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.progress import track
from nofluke.core.remedies import option
from nofluke.core.working import Hypothesis, Step
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts
from nofluke.stats.signed_rank_pairs import SignedRankPairs

OnPair = Callable[[Floats, Floats, float], tuple[float, float]]


@dataclass(frozen=True, kw_only=True, eq=False)
class OneByOne:
    samples: Sequence[tuple[Floats, Floats]]
    tails_of: OnPair
    bounds_of: OnPair
    steps_of: Callable[[Floats, Floats, Hypothesis], Iterator[Step]]

    def tails(self, shift: float) -> tuple[Floats, Floats]:
        return self._for_each_pair(self.tails_of, shift, "Testing pairs")

    def bounds(self, confidence: float) -> tuple[Floats, Floats]:
        return self._for_each_pair(self.bounds_of, confidence, "Finding intervals")

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        return self.steps_of(*self.samples[pair], hypothesis)

    def _for_each_pair(self, work: OnPair, argument: float, label: str) -> tuple[Floats, Floats]:
        samples = track(self.samples, label, len(self.samples))
        first, second = np.array([work(x, y, argument) for x, y in samples]).T
        return first, second


@dataclass(frozen=True, kw_only=True, eq=False)
class ShiftContrasts(Contrasts):
    tests: OneByOne | SignedRankPairs  # each tests every pair, at any supposed shift
    seconded_by: StudentContrasts | None = None  # must agree before a model is certified

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        return self.tests.tails(shift)

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        return self.tests.bounds(confidence)

    def cautious_tails(self, shift: float) -> tuple[Floats, Floats]:
        own, second = self.tails(shift), self.seconded_by
        if second is None:
            return own
        # Differences that are all the same hide no collapse, so the t test has nothing to add.
        less, greater = np.maximum(own, np.where(second.error > 0, second.tails(shift), 0.0))
        return less, greater

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        return self.tests.steps(pair, hypothesis)


@dataclass(frozen=True, kw_only=True, eq=False)
class UnshiftedContrasts(Contrasts):
    """A test of equality alone. It has no interval in the score's units, and takes no margin."""

    pvalues: Floats  # two-sided
    statistic: Floats  # positive where a scores higher
    z_formula: str = ""  # where the statistic is a z

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        if shift:
            raise NoflukeError(
                f"{self.method.name} tests equality only, so it cannot judge a "
                f"{option('margin')}. Leave out {option('test')}."
            )
        near, below = self.pvalues / 2, self.statistic < 0
        return np.where(below, near, 1 - near), np.where(below, 1 - near, near)

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        return np.full_like(self.pvalues, np.nan), np.full_like(self.pvalues, np.nan)

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        if self.z_formula:
            yield Step("z", self.z_formula, self.statistic[pair])
        if self.critical_difference is not None:
            yield Step("Critical difference", "of mean ranks", self.critical_difference)


def z_contrasts(method: Method, estimate: Floats, z: Floats, formula: str) -> UnshiftedContrasts:
    pvalues = 2 * special.ndtr(-np.abs(z))
    return UnshiftedContrasts(
        method=method, estimate=estimate, pvalues=pvalues, statistic=z, z_formula=formula
    )
