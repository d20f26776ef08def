"""Welch's test, which needs only each model's mean, standard deviation and number of runs."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.results import Caveat, Interval
from nofluke.core.working import Step
from nofluke.inference.analysis import Analysis, Omnibus, SamplingLaw, StudyType, Test
from nofluke.inference.caveats import no_variation
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts, pair_differences
from nofluke.inference.power_curves import PowerCurve, StudentCurve
from nofluke.inference.study import counted_range
from nofluke.stats.intervals import student_intervals
from nofluke.stats.one_way import welch_anova_from_summaries
from nofluke.stats.student import t_power, welch_difference
from nofluke.stats.t_tests import T_FORMULAS

_WELCH = Method(
    key="welch_t",
    name="Welch's t test",
    detail="Where two models' run counts differ and the smaller is under 5, the degrees of freedom "
    "were one less than that count.",
    cites=("welch1947",),
)
_WELCH_FORMULAS = T_FORMULAS["welch"][0], "Welch's; min(n) − 1 for unequal n under 5"
_POOLED = Method(key="pooled_t", name="t test with a pooled variance")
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
        each = " each" * (len(self.study.models) > 1)
        return f"{counted_range(self.n, most, 'run')}{each}"

    def sds(self) -> Floats:
        return self.moments.sds

    def estimates(self) -> Sequence[Interval]:
        means, sds, counts = self.moments.means, self.moments.sds, self.moments.counts
        return student_intervals(means, sds / np.sqrt(counts), counts - 1, self.settings.confidence)

    def sampling_law(self) -> SamplingLaw:
        moments = self.moments
        return SamplingLaw(
            np.diag(moments.sds**2 / moments.counts), moments.counts.astype(float) - 1
        )

    def welch_contrasts(self, a: Ints, b: Ints) -> StudentContrasts:
        counts = self.moments.counts
        errors = self.moments.sds / np.sqrt(counts)
        error, df = welch_difference(errors[a], counts[a] - 1, errors[b], counts[b] - 1)
        # With so few runs, a variance that is low by chance would also inflate Welch's df.
        fewest = np.minimum(counts[a], counts[b])
        df = np.where((counts[a] != counts[b]) & (fewest < 5), fewest - 1, df)
        return StudentContrasts(
            method=_WELCH,
            estimate=pair_differences(self.moments.means, a, b),
            error=error,
            df=df,
            formulas=_WELCH_FORMULAS,
        )

    def pooled_contrasts(self, a: Ints, b: Ints) -> StudentContrasts:
        counts = self.moments.counts
        roots, df = self.moments.sds * np.sqrt(counts - 1), counts[a] + counts[b] - 2.0
        error = np.hypot(roots[a], roots[b]) * np.sqrt((1 / counts[a] + 1 / counts[b]) / df)
        return StudentContrasts(
            method=_POOLED,
            estimate=pair_differences(self.moments.means, a, b),
            error=error,
            df=df,
            formulas=T_FORMULAS["pooled"],
        )

    def steps(self, a: int, b: int) -> Iterator[Step]:
        moments = self.moments
        for place, model in enumerate(() if self.test.by_ranks else (a, b), start=1):
            runs = f"{self.study.models[model]}, n{place} = {moments.counts[model]:,}"
            yield Step(f"Mean {place}", runs, moments.means[model])
            yield Step(f"s{place}", "its standard deviation", moments.sds[model])

    def usual_omnibus(self) -> Omnibus | None:
        means, sds = self.moments.means, self.moments.sds
        if not sds.all():
            return None  # a model that does not vary would have infinite weight
        unit = sds.max()
        test = welch_anova_from_summaries(
            (means - means[0]) / unit, (sds / unit) ** 2, self.moments.counts
        )
        return Omnibus(method=_WELCH_ANOVA, statistic=test.statistic, pvalue=test.pvalue, test=test)

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        pooled, counts = self.pooled_contrasts(a, b), self.moments.counts
        sd = pooled.error / np.sqrt(1 / counts[a] + 1 / counts[b])
        return pooled.standardised("cohens_d", sd, self.settings.confidence)

    def welch_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        _, df_per_run = welch_difference(self.moments.sds[a], 1, self.moments.sds[b], 1)
        return [self._curve(a, b, df_per_run, self.welch_contrasts(a, b))]

    def pooled_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        return [self._curve(a, b, 2.0, self.pooled_contrasts(a, b))]

    def _curve(self, a: Ints, b: Ints, df: Floats | float, now: StudentContrasts) -> WelchCurve:
        variance = self.moments.sds[a] ** 2 + self.moments.sds[b] ** 2
        return WelchCurve(unit="run", current=self.n, variance=variance, df_per_unit=df, now=now)

    def constant_scores(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield from no_variation(self.study, a, b, self.welch_contrasts(a, b).error, "run")


WELCH_T = Test(
    name="welch_t",
    method=_WELCH,
    contrasts=IndependentAnalysis.welch_contrasts,
    power=IndependentAnalysis.welch_power,
    caveats=(IndependentAnalysis.constant_scores,),
)
POOLED_T = WELCH_T.variant(
    _POOLED, contrasts=IndependentAnalysis.pooled_contrasts, power=IndependentAnalysis.pooled_power
)
