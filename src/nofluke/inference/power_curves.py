"""Power as a function of the true difference and the amount of data, for many pairs at once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.core.working import Step
from nofluke.inference.contrasts import StudentContrasts
from nofluke.stats.student import t_critical, t_power


@dataclass(frozen=True, kw_only=True, eq=False)
class PowerCurve(ABC):
    unit: str  # what n counts: dataset, run, item, cluster, fold or sample
    current: int  # how many the study has
    fewest: int = 2

    @abstractmethod
    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        """The chance of showing, one-sided at `level`, that a's gain over b exceeds −`margin`.

        `gain` is the true one, positive when a is better. The arrays broadcast against the pairs.
        """

    def power_now(self, gain: Floats, *, level: float, margin: float = 0.0) -> Floats:
        """With the data as they stand, which may be more for some models than for others."""
        return self.power(
            gain, np.full(gain.shape, float(self.current)), level=level, margin=margin
        )

    def steps(self, distance: float, n: int, level: float) -> Iterator[Step]:
        """The working up to the first pair's power, where the truth is `distance` from the null."""
        yield from ()

    @abstractmethod
    def scale(self) -> Floats:
        """About the standard error of each difference now; 0 where no variation was seen."""


class NoncentralCurve(PowerCurve):
    """Any t or z test."""

    @abstractmethod
    def error_and_df(self, n: Floats) -> tuple[Floats, Floats | float]:
        """Of each difference, with so many units."""

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        return t_power(gain + margin, *self.error_and_df(n), level)

    def scale(self) -> Floats:
        return self.error_and_df(np.array(float(self.current)))[0]


@dataclass(frozen=True, kw_only=True, eq=False)
class StudentCurve(NoncentralCurve):
    """A t test whose squared standard error is `floor` + `variance` / n."""

    variance: Floats
    floor: Floats | float = 0.0  # what no number of these units removes
    df_per_unit: Floats | float = 1.0  # df = df_per_unit × (n − 1), up to `most_df`
    most_df: Floats | float = np.inf

    def steps(self, distance: float, n: int, level: float) -> Iterator[Step]:
        error, df = (each[0] for each in self.error_and_df(np.array([float(n)])))
        yield Step("Standard error", f"of the difference at n = {n:,}", error)
        yield Step("Degrees of freedom", f"at n = {n:,}", df)
        yield Step("Critical t", f"leaves {level:.4g} in one tail", float(t_critical(df, level)))
        yield Step("Noncentrality", "distance / standard error", distance / error)

    def error_and_df(self, n: Floats) -> tuple[Floats, Floats]:
        df = np.minimum(self.df_per_unit * np.maximum(n - 1, 1), self.most_df)
        return np.sqrt(self.floor + self.variance / n), df


def curve_through(now: StudentContrasts, unit: str, n: int) -> StudentCurve:
    """The test as it is with n units, whose variance and degrees of freedom scale with them."""
    return StudentCurve(
        unit=unit, current=n, variance=now.error**2 * n, df_per_unit=now.df / max(n - 1, 1)
    )


def runs_after(runs: Floats, fewest: int, planned: Floats) -> Floats:
    """Each model's runs when the fewest become `planned`: those with more need not add any."""
    return np.where(planned >= fewest, np.maximum(runs, planned), runs * planned / fewest)
