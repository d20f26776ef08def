"""Estimates with standard errors, and no word of the data behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval
from nofluke.designs.summaries.study import SummariesStudy
from nofluke.inference.analysis import OneTestAnalysis, SamplingLaw
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts, pair_differences
from nofluke.inference.power_curves import NoncentralCurve, PowerCurve
from nofluke.inference.settings import Settings
from nofluke.stats.intervals import student_intervals

_Z_TEST = Method(key="z_test", name="z test on the published standard errors")


@dataclass(frozen=True, kw_only=True, eq=False)
class NormalCurve(NoncentralCurve):
    error: Floats

    def error_and_df(self, n: Floats) -> tuple[Floats, float]:
        return self.error / np.sqrt(n), np.inf


class ErrorsAnalysis(OneTestAnalysis[SummariesStudy]):
    """The unit is the whole evaluation: to need three is to need three times the data."""

    unit = "evaluation"
    n = 1
    method = _Z_TEST

    def __init__(self, study: SummariesStudy, settings: Settings, errors: Floats) -> None:
        self.errors = errors
        super().__init__(study, settings)

    def extent(self) -> str:
        return "one published estimate and standard error each"

    def estimates(self) -> Sequence[Interval]:
        return student_intervals(self.study.means, self.errors, np.inf, self.settings.confidence)

    def sampling_law(self) -> SamplingLaw:
        return SamplingLaw(np.diag(self.errors**2), np.inf)

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield Caveat(
            code="from_summaries",
            message="This takes the estimates as independent and their errors as exact. If each "
            "is the mean of a few runs, the verdicts are too bold: pass their number with "
            f"{option('n')}. On one test set, per-item scores usually give narrower intervals.",
        )

    def contrasts(self, a: Ints, b: Ints) -> StudentContrasts:
        return StudentContrasts(
            method=_Z_TEST,
            estimate=pair_differences(self.study.means, a, b),
            error=np.hypot(self.errors[a], self.errors[b]),
            df=np.full(len(a), np.inf),
        )

    def power_curves(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        return [NormalCurve(unit=self.unit, current=1, fewest=1, error=self.contrasts(a, b).error)]
