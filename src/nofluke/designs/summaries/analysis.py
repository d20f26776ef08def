"""Published figures: means with standard deviations, or rates with the test set's size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.core.results import Caveat, Interval
from nofluke.designs.summaries.standard_errors import ErrorsAnalysis
from nofluke.designs.summaries.study import SummariesStudy
from nofluke.inference.analysis import Analysis, OneTestAnalysis, SamplingLaw, Test
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.independent import POOLED_T, WELCH_T, IndependentAnalysis, Moments
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.settings import Settings
from nofluke.inference.study import counted_range
from nofluke.stats.intervals import intervals
from nofluke.stats.proportions import (
    proportion_bounds,
    rate_difference_bounds,
    rate_difference_tails,
)
from nofluke.stats.rate_effects import cohens_hs

Sizes = tuple[Floats | Ints | int, Floats | Ints | int]

_SCORE_TEST = Method(
    key="two_proportions",
    name="score test of two independent proportions",
    cites=("miettinen1985",),
)


def summaries_analysis(study: SummariesStudy, settings: Settings) -> Analysis[SummariesStudy]:
    if study.errors is not None:
        return ErrorsAnalysis(study, settings, study.errors)
    return (RatesAnalysis if study.sds is None else MeansAnalysis)(study, settings)


class MeansAnalysis(IndependentAnalysis[SummariesStudy]):
    def tests(self) -> Sequence[Test]:
        return WELCH_T, POOLED_T

    @property
    def moments(self) -> Moments:
        study = self.study
        return Moments(means=study.means, sds=np.asarray(study.sds), counts=study.counts)

    def extent(self) -> str:
        return f"the mean and sd of {super().extent()}"

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield from super().caveats(a, b, contrasts)
        yield Caveat(
            code="from_summaries",
            message="This takes each spread for the standard deviation of independent runs. If it "
            "is a standard error, or comes from cross-validation folds, the verdicts are too bold.",
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class RateContrasts(Contrasts):
    counts: tuple[Floats, Ints, Floats, Ints]  # a's successes and items, then b's
    scale: float

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        return rate_difference_tails(*self.counts, np.clip(shift / self.scale, -1, 1))

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        low, high = rate_difference_bounds(*self.counts, confidence)
        return self.scale * low, self.scale * high


@dataclass(frozen=True, kw_only=True, eq=False)
class RatesCurve(PowerCurve):
    """Two rates that lie either side of their average. More items are planned in equal numbers."""

    average: Floats
    full_marks: float  # the score of a rate of one
    sizes: tuple[Ints, Ints] | None = None  # today's, where they are known

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        return self._power(gain, (n, n), level, margin)

    def power_now(self, gain: Floats, *, level: float, margin: float = 0.0) -> Floats:
        return self._power(gain, self.sizes or (self.current,) * 2, level, margin)

    def scale(self) -> Floats:
        rate = np.clip(self.average, 0.5 / self.current, 1 - 0.5 / self.current)
        return self.full_marks * _gap_error(rate, rate, (self.current,) * 2)

    def _power(self, gain: Floats, sizes: Sizes, level: float, margin: float) -> Floats:
        true, null = gain / self.full_marks, -margin / self.full_marks
        share = np.divide(sizes[0], np.add(*sizes))

        def rates(pooled: Floats, gap: Floats | float) -> tuple[Floats, Floats]:
            """Near an end of the scale both give way, so that they stay `gap` apart."""
            second = np.clip(pooled - share * gap, np.maximum(-gap, 0), np.minimum(1 - gap, 1))
            return second + gap, second

        first, second = rates(self.average, true)
        needed = -special.ndtri(level) * _gap_error(*rates(second + share * true, null), sizes)
        power = special.ndtr((true - null - needed) / _gap_error(first, second, sizes))
        return np.where(np.abs(true) < 1, power, 0.0)


def _gap_error(first: Floats, second: Floats, sizes: Sizes) -> Floats:
    a, b = (np.clip(rate, 1e-9, 1 - 1e-9) for rate in (first, second))
    return np.asarray(np.sqrt(a * (1 - a) / sizes[0] + b * (1 - b) / sizes[1]))


class RatesAnalysis(OneTestAnalysis[SummariesStudy]):
    unit = "item"
    method = _SCORE_TEST

    @property
    def n(self) -> int:
        return int(self.study.counts.min())

    @property
    def rates(self) -> Floats:
        return self.study.means / self.study.scale

    def extent(self) -> str:
        return f"rates on {counted_range(self.n, int(self.study.counts.max()), 'item')}"

    def estimates(self) -> Sequence[Interval]:
        study, confidence = self.study, self.settings.confidence
        low, high = proportion_bounds(
            self.rates * study.counts, study.counts, confidence=confidence
        )
        return intervals("wilson", study.means, study.scale * low, study.scale * high, confidence)

    def sampling_law(self) -> SamplingLaw:
        scale, counts = self.study.scale, self.study.counts
        variances = scale**2 * self.rates * (1 - self.rates) / counts
        return SamplingLaw(np.diag(variances), np.inf, step=scale / self.n, range=(0.0, scale))

    def contrasts(self, a: Ints, b: Ints) -> Contrasts:
        items = self.study.counts
        successes = self.rates * items
        return RateContrasts(
            method=_SCORE_TEST,
            estimate=self.study.means[a] - self.study.means[b],
            counts=(successes[a], items[a], successes[b], items[b]),
            scale=self.study.scale,
        )

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        confidence, both = self.settings.confidence, np.array([a, b])
        items = self.study.counts[both].astype(float)
        found = cohens_hs(self.rates[both] * items, items, confidence)
        return intervals("cohens_h", *found, confidence)

    def power_curves(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        items = self.study.counts
        return [
            RatesCurve(
                unit="item",
                current=self.n,
                average=np.average(self.rates[[a, b]], axis=0, weights=items[[a, b]]),
                full_marks=self.study.scale,
                sizes=(items[a], items[b]),
            )
        ]

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield Caveat(
            code="pairing_unknown",
            message="Rates alone do not say which items each model got right, so they are compared "
            "as if on separate test sets. On one test set, per-item scores usually give a much "
            "narrower interval.",
        )
