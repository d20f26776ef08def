"""The power of rank tests on normal scores."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.inference.power_curves import PowerCurve
from nofluke.stats.binomial import at_most_losses, critical_losses
from nofluke.stats.rank_nulls import largest_rejected_t, largest_rejected_u
from nofluke.stats.ratios import ratio

# The share of a t test's information that each keeps, on normal scores.
_WILCOXON_EFFICIENCY = 3 / np.pi
_SIGN_EFFICIENCY = 2 / np.pi

_EXACT_CRITICAL_UP_TO = 60  # scores to rank


@dataclass(frozen=True, kw_only=True, eq=False)
class SignedRankCurve(PowerCurve):
    """The chance that W− is at most its critical value, from a beta law with W−'s own moments.

    Discounting a t test by 3/π would overstate the power at the small sizes that are common here.
    """

    sd: Floats  # of the differences
    robust_sd: Floats  # of normal differences on which ranks would have the same power

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        sd = self.sd if margin else self.robust_sd  # at a margin the t test has to agree
        effect = np.clip(ratio(gain + margin, sd), -5, 5)
        # The chances that a difference, a Walsh average, and two that share a term are negative.
        edge = -np.sqrt(2) * effect
        one, two = special.ndtr(-effect), special.ndtr(edge)
        three = two - 2 * special.owens_t(edge, 1 / np.sqrt(3))
        pairs, most = n * (n - 1) / 2, n * (n + 1) / 2
        variance = (
            n * one * (1 - one)
            + pairs * (2 * (one - two) ** 2 + 3 * two * (1 - two))
            + n * (n - 1) * (n - 2) * np.maximum(three - two**2, 0)
        )
        return _at_most(_critical_t(n, level), n * one + pairs * two, variance, most)

    def scale(self) -> Floats:
        return np.asarray(self.robust_sd / np.sqrt(_WILCOXON_EFFICIENCY * self.current))


@dataclass(frozen=True, kw_only=True, eq=False)
class SignCurve(PowerCurve):
    """The chance of few enough losses, which is a binomial tail."""

    sd: Floats  # of the differences

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        effect = ratio(gain + margin, self.sd)
        return at_most_losses(critical_losses(n, level), n, special.ndtr(effect))

    def scale(self) -> Floats:
        return np.asarray(self.sd / np.sqrt(_SIGN_EFFICIENCY * self.current))


@dataclass(frozen=True, kw_only=True, eq=False)
class RankSumCurve(PowerCurve):
    """As for signed ranks, where U counts the pairs of runs that a loses.

    More runs are planned in equal numbers, but today's power is that of today's counts.
    """

    sds: tuple[Floats, Floats]
    counts: tuple[Ints, Ints]

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        return self._power(gain + margin, n, n, level)

    def power_now(self, gain: Floats, *, level: float, margin: float = 0.0) -> Floats:
        m, n = np.array(self.counts, dtype=float)
        return self._power(gain + margin, m, n, level)

    def scale(self) -> Floats:
        return np.asarray(np.hypot(*self.sds) / np.sqrt(_WILCOXON_EFFICIENCY * self.current))

    def _power(self, distance: Floats, m: Floats, n: Floats, level: float) -> Floats:
        sd = np.hypot(*self.sds)
        sd = np.where(sd > 0, sd, np.inf)
        edge = -np.clip(distance / sd, -7, 7)
        one = special.ndtr(edge)
        # Two comparisons that share a run are correlated by that run's part in the variance.
        variance = one * (1 - one)
        for own, others in zip(self.sds, (n, m), strict=True):
            part = (own / sd) ** 2
            both = one - 2 * special.owens_t(edge, np.sqrt((1 - part) / (1 + part)))
            variance = variance + (others - 1) * np.maximum(both - one**2, 0)
        return _at_most(_critical_u(m, n, level), m * n * one, m * n * variance, m * n)


def _at_most(critical: Floats, mean: Floats, variance: Floats, most: Floats) -> Floats:
    """For a count from 0 to `most`, by the beta law that has its mean and variance."""
    share = mean / most
    weight = share * (1 - share) * most**2 / variance - 1
    edge = np.clip((critical + 0.5) / most, 0, 1)
    return np.asarray(special.betainc(weight * share, weight * (1 - share), edge))


def _critical_u(m: Floats, n: Floats, level: float) -> Floats:
    critical = m * n / 2 + special.ndtri(level) * np.sqrt(m * n * (m + n + 1) / 12) - 1
    small = (m + n <= _EXACT_CRITICAL_UP_TO) | ((np.minimum(m, n) < 5) & (m + n < 1000))
    for first, second in np.unique(np.column_stack([m, n])[small], axis=0):
        exact = largest_rejected_u(int(first), int(second), level)
        critical = np.where((m == first) & (n == second), exact, critical)
    return np.asarray(critical)


def _critical_t(n: Floats, level: float) -> Floats:
    z = special.ndtri(level)
    # Cornish and Fisher's correction for the null's light tails.
    kurtosis = -12 * (3 * n**2 + 3 * n - 1) / (5 * n * (n + 1) * (2 * n + 1))
    quantile = z + kurtosis * (z**3 - 3 * z) / 24
    critical = n * (n + 1) / 4 + quantile * np.sqrt(n * (n + 1) * (2 * n + 1) / 24) - 1
    for size in np.unique(n[n <= _EXACT_CRITICAL_UP_TO]):
        critical = np.where(n == size, largest_rejected_t(int(size), level), critical)
    return np.asarray(critical)
