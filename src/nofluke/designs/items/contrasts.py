"""The tests of a pair on one test set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.core.working import Hypothesis, Step
from nofluke.inference.contrasts import Contrasts, StudentContrasts
from nofluke.inference.monte_carlo import MonteCarloContrasts
from nofluke.stats.binomial import sign_tail
from nofluke.stats.melding import melded_lower_bound, melded_tail
from nofluke.stats.ratios import ratio


@dataclass(frozen=True, kw_only=True, eq=False)
class MeldedContrasts(Contrasts):
    """For scores that take two values, `step` apart."""

    wins: Floats  # items on which a alone has the higher value
    losses: Floats
    n: int
    step: float

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        if shift == 0:
            return sign_tail(self.losses, self.wins), sign_tail(self.wins, self.losses)
        wins, losses, pair = self._distinct()
        return (
            melded_tail(losses, wins, self.n, -shift / self.step)[pair],
            melded_tail(wins, losses, self.n, shift / self.step)[pair],
        )

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        wins, losses, pair = self._distinct()
        error = (1 - confidence) / 2
        return (
            self.step * melded_lower_bound(wins, losses, self.n, error)[pair],
            -self.step * melded_lower_bound(losses, wins, self.n, error)[pair],
        )

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        yield Step(
            "Only the first", f"of {self.n:,} items, higher for {hypothesis.a}", self.wins[pair]
        )
        yield Step("Only the second", f"higher for {hypothesis.b}", self.losses[pair])
        if hypothesis.shift == 0:
            tosses = self.wins[pair] + self.losses[pair]
            yield Step("Disagreements", "under the null, each is a fair coin's toss", tosses)

    def _distinct(self) -> tuple[Floats, Floats, np.ndarray]:
        counts, pair = np.unique(self.wins + 1j * self.losses, return_inverse=True)
        return counts.real, counts.imag, pair


@dataclass(frozen=True, kw_only=True, eq=False)
class RareLosses:
    """What a test set may have missed: rare units on which one model loses much.

    A standard error cannot allow for them, so a t test alone certifies too many candidates.
    """

    span: Floats  # the largest difference that one unit could show
    agreement: Floats  # the share of units on which the two models score the same
    skew: Floats  # of the estimate
    units: Floats | float

    def one_more(self, error: Floats, skew: Floats) -> tuple[Floats, Floats, Floats]:
        """With one more losing unit: the estimate's fall, and its new standard error and skew.

        `skew` is towards losses. Where nearly all units tie, the unit loses the whole span, as the
        extra disagreement of the melded test does. Where none do, it only makes up for the skew.
        """
        skew = np.maximum(skew, 0)
        fall = np.maximum(
            self.agreement * self.span / (self.units + 1), skew * (1 + 4 * skew) * error
        )
        wider = np.hypot(error, fall)
        unit = np.where(wider > 0, wider, np.inf)
        return fall, wider, 2 * (skew * (error / unit) ** 3 + (fall / unit) ** 3)

    def tail_without_variation(self, gap: Floats) -> Floats:
        """The chance of seeing no losing unit, if there are enough to take `gap` off the mean."""
        return np.asarray((1 - np.clip(ratio(gap, self.span), 0, 1)) ** self.units)

    def reach_without_variation(self, level: float) -> Floats:
        return np.where(self.span > 0, -self.span * np.expm1(np.log(level) / self.units), np.inf)


def gamma_to_normal(t: Floats, skew: Floats) -> Floats:
    """A standardised gamma variable as a normal one (Wilson and Hilferty)."""
    root = np.cbrt(1 + skew * t / 2)
    return np.asarray(3 * t / (root * root + root + 1) + skew / 6)


def normal_to_gamma(z: Floats, skew: Floats) -> Floats:
    """The inverse of `gamma_to_normal`."""
    centred = z - skew / 6
    root = 1 + skew * centred / 6
    return np.asarray(centred * (root * root + root + 1) / 3)


@dataclass(frozen=True, kw_only=True, eq=False)
class GuardedContrasts(Contrasts):
    """A test that relies on the variation seen, guarded against what was not seen."""

    test: StudentContrasts | MonteCarloContrasts
    error: Floats
    df: Floats
    widest: float  # the largest difference that there can be
    rare_losses: Callable[[], RareLosses]  # costs a pass over the data, and is often not needed

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        less, greater = self.test.tails(shift)
        if np.any(flat := self.error == 0):
            tail = self.rare_losses().tail_without_variation
            less = np.where(flat, tail(shift - self.estimate), less)
            greater = np.where(flat, tail(self.estimate - shift), greater)
        return less, greater

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        low, high = self.test.interval(confidence)
        if np.any(flat := self.error == 0):
            reach = self.rare_losses().reach_without_variation((1 - confidence) / 2)
            low = np.where(flat, self.estimate - reach, low)
            high = np.where(flat, self.estimate + reach, high)
        return np.maximum(low, -self.widest), np.minimum(high, self.widest)

    def cautious_tails(self, shift: float) -> tuple[Floats, Floats]:
        less, greater = self.tails(shift)
        if shift == 0:
            return less, greater
        lower, upper = (self._tail_with_one_more_loss(side, shift) for side in (-1, 1))
        return np.maximum(less, lower), np.maximum(greater, upper)

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        return self.test.steps(pair, hypothesis)

    def _tail_with_one_more_loss(self, side: int, shift: float) -> Floats:
        losses, varies = self.rare_losses(), self.error > 0
        fall, error, skew = losses.one_more(self.error, -side * losses.skew)
        t = (side * (self.estimate - shift) - fall) / np.where(varies, error, np.inf)
        return np.where(varies, special.stdtr(self.df, -gamma_to_normal(t, skew)), 0.0)
