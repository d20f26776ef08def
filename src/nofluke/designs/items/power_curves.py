"""Power on one test set."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.designs.items.contrasts import RareLosses, normal_to_gamma
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.run_variance import Variance
from nofluke.power.mcnemar import mcnemar_tail
from nofluke.stats.noncentral import t_tail
from nofluke.stats.student import t_critical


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
        return mcnemar_tail(lead, rate, n, level, margin)

    def scale(self) -> Floats:
        return self.step * np.sqrt(np.maximum(self.disagreement, 1 / self.current) / self.current)


@dataclass(frozen=True, kw_only=True, eq=False)
class GuardedCurve(PowerCurve):
    """The test of `GuardedContrasts`, as items, clusters, samples or runs are added."""

    variance: Variance
    rare_losses: Callable[[], RareLosses]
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
        critical, divisor = t_critical(df, level), np.where(error > 0, error, np.inf)
        if not margin and np.all(error > 0):
            return t_tail(critical, df, gain / divisor)

        rare_losses = self.rare_losses()
        rare_losses = replace(rare_losses, units=rare_losses.units * growth)
        if margin:
            # By chance alone a sample leans towards losses, on average by about 1 / units.
            chance = (variance.scale * np.sqrt(variance.units) / divisor) ** 3 / rare_losses.units
            known = np.maximum(-self.sign * rare_losses.skew / np.sqrt(growth), 0)
            fall, wider, skew = rare_losses.one_more(error, np.hypot(known, chance))
            critical = np.maximum(
                critical, (fall + normal_to_gamma(critical, skew) * wider) / divisor
            )
        flat = gain + margin >= rare_losses.reach_without_variation(level)
        return np.where(error > 0, t_tail(critical, df, (gain + margin) / divisor), flat)

    def scale(self) -> Floats:
        error = self.variance.error
        if np.all(error > 0):
            return error
        return np.where(error > 0, error, self.rare_losses().span / self.rare_losses().units)


@dataclass(frozen=True, kw_only=True, eq=False)
class SignFlipCurve(PowerCurve):
    """The permutation test does about as well as the t test, once it can reach the level at all."""

    t: PowerCurve

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        return np.where(n >= -np.log2(level), self.t.power(gain, n, level=level, margin=margin), 0)

    def scale(self) -> Floats:
        return self.t.scale()
