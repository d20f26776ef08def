"""Power on one test set."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.designs.items.contrasts import Unseen, bent
from nofluke.designs.items.variance import Variance
from nofluke.inference.power_curves import PowerCurve
from nofluke.stats.noncentral import t_tail

_FEW = 40  # up to this many expected disagreements, power is summed exactly
_MOST = 80  # the largest count in that sum


@dataclass(frozen=True, kw_only=True, eq=False)
class McNemarCurve(PowerCurve):
    """The exact McNemar test, or the melded test at a margin.

    A gain takes at least as much disagreement, so the rate rises to the gain where it is lower.
    """

    disagreement: Floats  # the share of items on which just one of the two is right
    step: float = 1.0  # between right and wrong, in the score's units
    unit: str = "item"
    fewest: int = 1

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        lead, n, rate = np.broadcast_arrays(
            np.clip(gain / self.step, -1, 1), np.round(n), self.disagreement
        )
        rate, margin = np.maximum(rate, np.abs(lead)), min(margin / self.step, 1 - 1e-9)
        win, loss = (rate + lead) / 2, (rate - lead) / 2
        power, few = np.empty(n.shape), n * rate <= _FEW
        power[few] = _summed_power(win[few], loss[few], n[few], level, margin)
        power[~few] = _approximate_power(win[~few], loss[~few], n[~few], level, margin)
        return power

    def scale(self) -> Floats:
        return self.step * np.sqrt(np.maximum(self.disagreement, 1 / self.current) / self.current)


def _summed_power(win: Floats, loss: Floats, n: Floats, level: float, margin: float) -> Floats:
    """Over the number of disagreements, the chance of few enough losses among them."""
    cases, case = np.unique(np.column_stack([win, loss, n]), axis=0, return_inverse=True)
    win, loss, n = cases.T[:, :, None]
    rate, count = np.minimum(win + loss, 1), np.arange(_MOST + 1)
    agreed = np.maximum(n - count, 0)
    ways = -np.log(n + 1) - special.betaln(count + 1, agreed + 1)
    chance = np.exp(ways + special.xlogy(count, rate) + special.xlog1py(agreed, -rate))

    # Without a margin the test is conditional, and the same at any n.
    sizes, size = np.unique(n.ravel() if margin else np.zeros(len(n)), return_inverse=True)
    allowed = _losses_allowed(sizes if margin else sizes + _MOST, level, margin)[size]
    counts = (allowed >= 0) & (count <= n) & (chance > 1e-9)
    rows, columns = np.nonzero(counts)
    lean = loss.ravel() / np.where(rate > 0, rate, 1.0).ravel()
    passes = chance[counts] * special.bdtr(allowed[counts], columns, lean[rows])
    return np.minimum(np.bincount(rows, passes, len(cases)), 1.0)[case.ravel()]


def _losses_allowed(n: Floats, level: float, margin: float) -> Ints:
    """Sizes × disagreements: the most losses with which the test still rejects, or −1.

    With no wins the melded p-value is a binomial tail. Any other is the mean of the p-values with
    one win fewer and with one loss fewer.
    """
    count, n = np.arange(_MOST + 1), n[:, None]
    no_wins = np.where(count < n, special.betaincc(count + 1, np.maximum(n - count, 1), margin), 1)
    allowed = np.empty((len(n), _MOST + 1), dtype=np.int64)
    pvalues = np.zeros((len(n), _MOST + 2))  # by losses, from −1
    for m in count:
        pvalues[:, 1 : m + 1] = (pvalues[:, 1 : m + 1] + pvalues[:, :m]) / 2
        pvalues[:, m + 1] = no_wins[:, m]
        allowed[:, m] = (pvalues[:, 1 : m + 2] <= level).sum(axis=1) - 1
    return allowed


def _approximate_power(win: Floats, loss: Floats, n: Floats, level: float, margin: float) -> Floats:
    """The signed root of the likelihood ratio, corrected for continuity, is close to normal."""
    shares = np.array([win, loss, np.maximum(1 - win - loss, 0)])
    counts = np.maximum(n * shares + np.array([[-0.5], [0.5], [0.0]]), 1e-9)
    outcome = np.array([[1.0], [-1.0], [0.0]])
    won, lost, _ = counts / counts.sum(axis=0)

    # The chance of a loss that fits the counts best if the true gain is −margin (Tango 1998).
    half = (won + lost + margin * (2 - won + lost)) / 4
    fitted = half + np.sqrt(np.maximum(half**2 - lost * margin * (1 + margin) / 2, 0))
    null = np.maximum([fitted - margin, fitted, 1 - 2 * fitted + margin], 1e-300)
    observed = counts / counts.sum(axis=0)
    deviance = 2 * n * special.kl_div(observed, null).sum(axis=0)
    root = np.sign((observed * outcome).sum(axis=0) + margin) * np.sqrt(np.maximum(deviance, 0))

    slopes = np.log(observed / null)
    variance = n * (shares * (slopes - (shares * slopes).sum(axis=0)) ** 2).sum(axis=0)
    spread = np.where(deviance > 1e-4, np.sqrt(variance / np.maximum(deviance, 1e-4)), 1.0)
    return np.asarray(special.ndtr((root + special.ndtri(level)) / np.maximum(spread, 1e-9)))


@dataclass(frozen=True, kw_only=True, eq=False)
class GuardedCurve(PowerCurve):
    """The test of `GuardedContrasts`, as items, clusters, samples or runs are added."""

    variance: Variance
    unseen: Callable[[], Unseen]
    sign: int

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        growth = n / self.current
        if self.unit == "run":
            variance, growth = self.variance.with_runs(n, self.current), np.ones(())
        elif self.unit == "sample":
            variance, growth = self.variance.with_samples(growth), np.ones(())
        else:
            variance = self.variance.with_units(growth)
        error, df = variance.error, variance.df
        critical, divisor = -special.stdtrit(df, level), np.where(error > 0, error, np.inf)
        if not margin and np.all(error > 0):
            return t_tail(critical, df, gain / divisor)

        unseen = self.unseen()
        unseen = replace(unseen, units=unseen.units * growth)
        if margin:
            # By chance alone a sample leans towards losses, on average by about 1 / units.
            chance = (variance.scale * np.sqrt(variance.units) / divisor) ** 3 / unseen.units
            known = np.maximum(-self.sign * unseen.skew / np.sqrt(growth), 0)
            fall, wider, skew = unseen.loss(error, np.hypot(known, chance))
            critical = np.maximum(critical, (fall + bent(critical, skew) * wider) / divisor)
        flat = gain + margin >= unseen.reach_without_variation(level)
        return np.where(error > 0, t_tail(critical, df, (gain + margin) / divisor), flat)

    def scale(self) -> Floats:
        error = self.variance.error
        if np.all(error > 0):
            return error
        return np.where(error > 0, error, self.unseen().span / self.unseen().units)


@dataclass(frozen=True, kw_only=True, eq=False)
class SignFlipCurve(PowerCurve):
    """The permutation test does about as well as the t test, once it can reach the level at all."""

    t: PowerCurve

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        return np.where(n >= -np.log2(level), self.t.power(gain, n, level=level, margin=margin), 0)

    def scale(self) -> Floats:
        return self.t.scale()
