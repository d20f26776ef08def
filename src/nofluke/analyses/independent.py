"""Welch's test, which needs only each model's mean, standard deviation and number of runs."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.analyses import doubts
from nofluke.analyses.base import Analysis, Omnibus, StudyType
from nofluke.analyses.contrasts import Contrasts, Method, StudentContrasts
from nofluke.analyses.curves import PowerCurve, StudentCurve
from nofluke.analyses.student import student_effects, student_intervals
from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import counted
from nofluke.core.results import Caveat, Interval
from nofluke.stats.one_way import welch_anova_from_summaries
from nofluke.stats.student import t_power, welch_difference

WELCH = Method(
    key="welch_t",
    name="Welch's t test",
    detail="Where two models' run counts differ and the smaller is under 5, the degrees of freedom "
    "were one less than that count.",
    cites=("welch1947",),
)
POOLED = Method(key="pooled_t", name="t test with a pooled variance")
_WELCH_ANOVA = Method(key="welch_anova", name="Welch's ANOVA", cites=("welch1951",))


@dataclass(frozen=True, kw_only=True, eq=False)
class Moments:
    """An entry a model."""

    means: Floats
    sds: Floats
    counts: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class WelchCurve(StudentCurve):
    """More runs are planned in equal numbers, but today's power is that of today's counts."""

    now: StudentContrasts

    def power_now(self, gain: Floats, *, level: float, margin: float = 0.0) -> Floats:
        return t_power(gain + margin, self.now.error, self.now.df, level)


class IndependentAnalysis(Analysis[StudyType]):
    unit = "run"

    @property
    @abstractmethod
    def moments(self) -> Moments: ...

    @property
    def n(self) -> int:
        return int(self.moments.counts.min())

    def extent(self) -> str:
        most = int(self.moments.counts.max())
        return f"{'' if most == self.n else f'{self.n:,} to '}{counted(most, 'run')} each"

    def sds(self) -> Floats:
        return self.moments.sds

    def estimates(self) -> Sequence[Interval]:
        means, sds, counts = self.moments.means, self.moments.sds, self.moments.counts
        return student_intervals(means, sds / np.sqrt(counts), counts - 1, self.settings.confidence)

    def contrasts(self, a: Ints, b: Ints) -> Contrasts:
        return self._pooled(a, b) if self.test == "pooled_t" else self._welch(a, b)

    def _difference(self, a: Ints, b: Ints) -> Floats:
        first, second = self.moments.means[a], self.moments.means[b]
        return np.where(np.abs(first - second) > ties.tolerance(first, second), first - second, 0.0)

    def _welch(self, a: Ints, b: Ints) -> StudentContrasts:
        counts = self.moments.counts
        errors = self.moments.sds / np.sqrt(counts)
        error, df = welch_difference(errors[a], counts[a] - 1, errors[b], counts[b] - 1)
        # With so few runs, a variance that is low by chance would also win the larger group's df.
        fewest = np.minimum(counts[a], counts[b])
        df = np.where((counts[a] != counts[b]) & (fewest < 5), fewest - 1, df)
        return StudentContrasts(method=WELCH, estimate=self._difference(a, b), error=error, df=df)

    def _pooled(self, a: Ints, b: Ints) -> StudentContrasts:
        counts = self.moments.counts
        roots, df = self.moments.sds * np.sqrt(counts - 1), counts[a] + counts[b] - 2.0
        error = np.hypot(roots[a], roots[b]) * np.sqrt((1 / counts[a] + 1 / counts[b]) / df)
        return StudentContrasts(method=POOLED, estimate=self._difference(a, b), error=error, df=df)

    def omnibus(self) -> Omnibus | None:
        means, sds = self.moments.means, self.moments.sds
        if not sds.all():
            return None  # a model that does not vary would have infinite weight
        unit = sds.max()
        test = welch_anova_from_summaries(
            (means - means[0]) / unit, (sds / unit) ** 2, self.moments.counts
        )
        return Omnibus(method=_WELCH_ANOVA, statistic=test.statistic, pvalue=test.pvalue)

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        per_t = np.sqrt(1 / self.moments.counts[a] + 1 / self.moments.counts[b])
        return student_effects("cohens_d", self._pooled(a, b), per_t, self.settings.confidence)

    def power_curves(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        variances = self.moments.sds**2
        total = variances[a] + variances[b]
        share = variances[a] / np.where(total > 0, total, np.inf)
        pooled = self.test == "pooled_t"
        return [
            WelchCurve(
                unit="run",
                current=self.n,
                variance=total,
                df_per_unit=2.0 if pooled else 1 / (share**2 + (1 - share) ** 2),
                now=self._pooled(a, b) if pooled else self._welch(a, b),
            )
        ]

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        if self.test not in ("rank_sum", "dunn"):
            yield from doubts.no_variation(self.study, a, b, self._welch(a, b).error, "run")
