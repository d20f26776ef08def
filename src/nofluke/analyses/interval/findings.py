"""What `interval` finds about a rate, a difference of rates, a mean or a uniform's centre."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from nofluke.analyses.interval.methods import METHOD_NAMES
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

_JEFFREYS = "Jeffreys' Beta(½, ½) prior"
NORMAL_PERCENTILES = special.ndtri(np.arange(1, 100) / 100)  # beside a central-limit check's own


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding(ABC):
    estimand: ClassVar[str]

    interval: Interval
    n: int  # independent units
    standard_error: float | None = None
    resamples: int | None = None  # behind the interval or the standard error
    caveats: tuple[Caveat, ...] = ()

    @property
    def method_name(self) -> str:
        return METHOD_NAMES[self.interval.method]

    @abstractmethod
    def posterior(self) -> tuple[Distribution, str]:
        """Under the usual non-informative prior, and that prior in words."""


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

    def posterior(self) -> tuple[Distribution, str]:
        return RatePosterior().update(self.count, self.n), _JEFFREYS


@dataclass(frozen=True, kw_only=True, eq=False)
class RateDifference(Finding):
    estimand = "rate_difference"

    counts: tuple[int, ...]
    sizes: tuple[int, ...]
    rates: tuple[Interval, ...]
    pvalue: float

    def posterior(self) -> tuple[Distribution, str]:
        rates = map(RatePosterior().update, self.counts, self.sizes)
        return RateGapPosterior(*rates), f"{_JEFFREYS} on each rate"


@dataclass(frozen=True, kw_only=True, eq=False)
class Mean(Finding):
    estimand = "mean"

    values: Floats  # independent, with the estimate as their mean
    sd: float
    sigma: float | None  # the sd again, if it was known beforehand
    replicates: Floats | None = None

    def posterior(self) -> tuple[Distribution, str]:
        spread = " and 1/σ on the spread" if self.sigma is None else ""
        prior = f"a normal model with a flat prior on the mean{spread}"
        return MeanPosterior(sigma=self.sigma).update(self.values), prior


@dataclass(frozen=True, kw_only=True, eq=False)
class JudgedMean(Finding):
    """A judge's mean, corrected by gold labels."""

    estimand = "mean"

    judge: Supplement
    working: tuple[Step, ...]

    def posterior(self) -> tuple[Distribution, str]:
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

    @property
    def method_name(self) -> str:
        return "effective-size Wilson" if self.interval.method == "wilson" else super().method_name

    def posterior(self) -> tuple[Distribution, str]:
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

    def posterior(self) -> tuple[Distribution, str]:
        posterior = UniformPosterior(width=self.width).update(self.extremes)
        return posterior, "a flat prior on the centre"


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleMean(Finding):
    """Where the central limit theorem expects the mean of a sample from a known law."""

    estimand = "sample_mean"

    law: str
    sd: float

    def posterior(self) -> tuple[Distribution, str]:
        raise NoflukeError(f"{option('bayes', True)} needs scores: a named law has no unknown.")


@dataclass(frozen=True, kw_only=True, eq=False)
class BayesianEstimate:
    """The Bayesian answer, beside the confidence interval."""

    prior: str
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


def tails_of(interval: Interval, alternative: Alternative) -> tuple[float, float]:
    """The error allowed below and above. A certain interval allows none."""
    return (0.0, 0.0) if interval.confidence == 1 else tail_areas(interval.confidence, alternative)


def bayesian_estimate(finding: Finding, alternative: Alternative) -> BayesianEstimate:
    (posterior, prior), interval = finding.posterior(), finding.interval
    below, above = tails_of(interval, alternative)
    low, median, high = posterior.quantile(np.array([below, 0.5, 1 - above])).tolist()
    credible = Interval(
        estimate=median, low=low, high=high, confidence=interval.confidence, method="equal_tailed"
    )
    return BayesianEstimate(
        prior=prior,
        posterior=posterior,
        credible=credible,
        within_confidence_interval=posterior.probability(interval.low, interval.high),
    )
