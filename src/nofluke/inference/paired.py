"""What the designs share in which every model has one score on each of the same units."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.results import Caveat, Interval
from nofluke.core.working import Step
from nofluke.inference.analysis import Analysis, SamplingLaw, StudyType, Test
from nofluke.inference.caveats import no_variation
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts
from nofluke.inference.power_curves import PowerCurve, StudentCurve
from nofluke.inference.study import unit_noun
from nofluke.stats.intervals import student_intervals
from nofluke.stats.t_tests import T_FORMULAS


class Differences(NamedTuple):
    """Each pair's differences over the units, summarised."""

    mean: Floats
    sd: Floats
    records: Ints  # pairs × 3: how many are positive, zero and negative


def summarise_differences(x: Floats, y: Floats) -> Differences:
    """For each column of `y`, the differences from the same column of `x`, or from its only one."""
    slack = ties.tolerance(x, y)
    raw = np.where(np.abs(x - y) > slack, x - y, 0.0)
    mean, varies = raw.mean(axis=0), np.ptp(raw, axis=0) > slack.max(axis=0)
    # hypot does not overflow or underflow, as a sum of squares would in extreme units.
    sd = np.hypot.reduce(raw - mean, axis=0) / np.sqrt(len(raw) - 1)
    return Differences(
        mean=np.where(np.abs(mean) > slack.mean(axis=0), mean, 0.0),
        sd=np.where(varies, sd, 0.0),
        records=np.stack([raw > 0, raw == 0, raw < 0], axis=-1).sum(axis=0),
    )


class PairedAnalysis(Analysis[StudyType]):
    t_method = Method(key="paired_t", name="paired t test")

    @property
    @abstractmethod
    def scores(self) -> Floats:
        """Units × models."""

    @property
    def n(self) -> int:
        return len(self.scores)

    @property
    def noun(self) -> str:
        return unit_noun(self.unit)

    @property
    def overlap(self) -> float:
        """The variance of a mean is s² (1/n + overlap): 0 for independent units."""
        return 0.0

    @property
    def effective_n(self) -> float:
        return 1 / (1 / self.n + self.overlap)

    def differences(self, a: Ints, b: Ints) -> Differences:
        chunks = np.array_split(np.arange(len(a)), min(len(a), 1 + len(a) * self.n // 2**20))
        found = [summarise_differences(self.scores[:, a[c]], self.scores[:, b[c]]) for c in chunks]
        return Differences(*map(np.concatenate, zip(*found, strict=True)))

    def unit_scores(self) -> Sequence[Floats]:
        return list(self.scores.T)

    def sds(self) -> Floats:
        return summarise_differences(self.scores, np.zeros((1, 1))).sd

    def estimates(self) -> Sequence[Interval]:
        errors = self.sds() / np.sqrt(self.effective_n)
        return student_intervals(
            self.scores.mean(axis=0), errors, self.n - 1, self.settings.confidence
        )

    def sampling_law(self) -> SamplingLaw:
        covariance = np.atleast_2d(np.cov(self.scores, rowvar=False))
        return SamplingLaw(covariance / self.effective_n, self.n - 1)

    def t_contrasts(self, a: Ints, b: Ints) -> StudentContrasts:
        differences = self.differences(a, b)
        return StudentContrasts(
            method=self.t_method,
            estimate=differences.mean,
            error=differences.sd / np.sqrt(self.effective_n),
            df=np.full(len(a), self.n - 1.0),
            formulas=(f"s × √(1/n + {self.overlap:.4g})", "n − 1")
            if self.overlap
            else T_FORMULAS["paired"],
        )

    def steps(self, a: int, b: int) -> Iterator[Step]:
        if not self.test.by_ranks:
            (sd,) = self.differences(np.array([a]), np.array([b])).sd
            yield Step("n", f"{self.noun}s, each with a score from both models", self.n)
            yield Step("Standard deviation", "s, of the n differences", sd)

    def records(self, a: Ints, b: Ints) -> Ints:
        return self.differences(a, b).records[:, :: self.study.sign]

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        contrasts = self.t_contrasts(a, b)
        sd = contrasts.error * np.sqrt(self.effective_n)
        return contrasts.standardised("d_z", sd, self.settings.confidence)

    def t_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        variance = self.differences(a, b).sd ** 2
        return [
            StudentCurve(
                unit=self.unit, current=self.n, variance=variance, floor=self.overlap * variance
            )
        ]

    def constant_differences(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield from no_variation(self.study, a, b, self.differences(a, b).sd, self.noun)


PAIRED_T = Test(
    name="paired_t",
    method=PairedAnalysis.t_method,
    contrasts=PairedAnalysis.t_contrasts,
    power=PairedAnalysis.t_power,
    caveats=(PairedAnalysis.constant_differences,),
)
