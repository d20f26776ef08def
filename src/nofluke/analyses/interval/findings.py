"""What `interval` finds about a rate, a difference of rates, a mean or a uniform's centre."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from nofluke.bayes.distributions import Distribution
from nofluke.bayes.locations import MeanPosterior, UniformPosterior
from nofluke.bayes.rate_gaps import RateGapPosterior
from nofluke.bayes.rates import RatePosterior
from nofluke.columns.one_model import Scores
from nofluke.core.arrays import Floats
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Alternative, Caveat, Interval
from nofluke.core.tails import tail_areas
from nofluke.core.working import Step
from nofluke.inference.analysis import Supplement
from nofluke.stats.central_limit import CentralLimitCheck
from nofluke.stats.student import t_critical

NORMAL_PERCENTILES = special.ndtri(np.arange(1, 100) / 100)  # beside a central-limit check's own


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding(ABC):
    estimand: ClassVar[str]

    interval: Interval
    n: int  # independent units
    standard_error: float | None = None
    resamples: int | None = None  # behind the interval or the standard error
    caveats: tuple[Caveat, ...] = ()

    @abstractmethod
    def posterior(self) -> Distribution:
        """Under the usual non-informative prior."""


@dataclass(frozen=True, kw_only=True, eq=False)
class MethodCheck:
    """A binomial interval, and the exact chance that its method holds the true rate."""

    interval: Interval
    coverage_at_estimate: float
    coverages: Floats  # at each plausible rate

    @property
    def coverage(self) -> float:
        """Coverage jumps about from rate to rate, so a method is judged by its average."""
        return float(self.coverages.mean())


@dataclass(frozen=True, kw_only=True, eq=False)
class Rate(Finding):
    estimand = "rate"

    count: int
    plausible: Floats  # a grid across the two-sided Clopper-Pearson interval
    methods: tuple[MethodCheck, ...]

    @property
    def chosen(self) -> MethodCheck:
        return next(m for m in self.methods if m.interval.method == self.interval.method)

    def posterior(self) -> Distribution:
        return RatePosterior().update(self.count, self.n)


@dataclass(frozen=True, kw_only=True, eq=False)
class RateDifference(Finding):
    estimand = "rate_difference"

    counts: tuple[int, ...]
    sizes: tuple[int, ...]
    rates: tuple[Interval, ...]
    pvalue: float

    def posterior(self) -> Distribution:
        return RateGapPosterior(*map(RatePosterior().update, self.counts, self.sizes))


@dataclass(frozen=True, kw_only=True, eq=False)
class Mean(Finding):
    estimand = "mean"

    values: Floats  # independent, with the estimate as their mean
    sd: float
    sigma: float | None  # the sd again, if it was known beforehand
    replicates: Floats | None = None

    def posterior(self) -> Distribution:
        return MeanPosterior(sigma=self.sigma).update(self.values)


@dataclass(frozen=True, kw_only=True, eq=False)
class JudgedMean(Finding):
    """A judge's mean, corrected by gold labels."""

    estimand = "mean"

    judge: Supplement
    working: tuple[Step, ...]

    def posterior(self) -> Distribution:
        raise NoflukeError(f"{option('bayes', True)} has no model for {option('gold')}.")


@dataclass(frozen=True, kw_only=True, eq=False)
class MetricScore(Finding):
    """One model's predictions, scored against the labels."""

    estimand = "metric"

    score: str
    model: str | None
    roles: Mapping[str, str]
    source: str
    unit: str
    extent: str
    figures: Callable[[], Sequence[Chart]]

    def posterior(self) -> Distribution:
        raise NoflukeError(f"{option('bayes', True)} has no model for {option('metric')}.")


@dataclass(frozen=True, kw_only=True, eq=False)
class OrderedMean(MetricScore):
    """One model's scores over time, or its learning curves at one step."""

    estimand = "mean"


@dataclass(frozen=True, kw_only=True, eq=False)
class UniformLocation(Finding):
    estimand = "uniform_location"

    extremes: tuple[float, float]
    width: float
    certain: Interval
    methods: tuple[Interval, ...]

    def posterior(self) -> Distribution:
        return UniformPosterior(width=self.width).update(self.extremes)


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleMean(Finding):
    """Where the central limit theorem expects the mean of a sample from a known law."""

    estimand = "sample_mean"

    law: str
    sd: float

    def posterior(self) -> Distribution:
        raise NoflukeError(f"{option('bayes', True)} needs scores: a named law has no unknown.")


@dataclass(frozen=True, kw_only=True, eq=False)
class BayesianEstimate:
    """The Bayesian answer, beside the confidence interval."""

    posterior: Distribution
    credible: Interval
    within_confidence_interval: float  # the probability that the true value lies in it


@dataclass(frozen=True, kw_only=True, eq=False)
class Estimation:
    finding: Finding
    alternative: Alternative
    scores: Scores | None = None
    bayes: BayesianEstimate | None = None
    central_limit: CentralLimitCheck | None = None
    caveats: tuple[Caveat, ...] = ()

    @property
    def tails(self) -> tuple[float, float]:
        return _tails(self.finding.interval, self.alternative)

    def critical_value(self, df: float = math.inf) -> float:
        """Of t, or of z."""
        return float(t_critical(df, max(self.tails)))


def _tails(interval: Interval, alternative: Alternative) -> tuple[float, float]:
    """The error allowed below and above. A certain interval allows none."""
    return (0.0, 0.0) if interval.confidence == 1 else tail_areas(interval.confidence, alternative)


def bayesian_estimate(finding: Finding, alternative: Alternative) -> BayesianEstimate:
    posterior, interval = finding.posterior(), finding.interval
    below, above = _tails(interval, alternative)
    low, median, high = posterior.quantile(np.array([below, 0.5, 1 - above])).tolist()
    credible = Interval(
        estimate=median, low=low, high=high, confidence=interval.confidence, method="equal_tailed"
    )
    return BayesianEstimate(
        posterior=posterior,
        credible=credible,
        within_confidence_interval=posterior.probability(interval.low, interval.high),
    )
