"""What `interval` calls its methods and quantities, and how it writes their bounds."""

from dataclasses import dataclass

from nofluke.analyses.interval.findings import (
    Estimation,
    JudgedMean,
    Mean,
    MetricScore,
    OrderedMean,
    Rate,
    RateDifference,
    SampleMean,
)
from nofluke.core.results import Interval
from nofluke.report import numbers
from nofluke.report.phrases import score_name

METHOD_NAMES = {
    "wilson": "Wilson",
    "clopper_pearson": "Clopper-Pearson",
    "jeffreys": "Jeffreys",
    "agresti_coull": "Agresti-Coull",
    "normal": "normal",
    "miettinen_nurminen": "Miettinen-Nurminen",
    "t": "Student's t",
    "series_t": "series t",
    "bca": "BCa bootstrap",
    "percentile": "percentile bootstrap",
    "studentized": "studentized bootstrap",
    "degenerate": "bootstrap",
    "prediction_powered": "prediction-powered",
    "central": "central",
    "fixed_length": "fixed-length",
}
METHOD_SOURCES = {
    "wilson": "wilson1927",
    "clopper_pearson": "clopper1934",
    "jeffreys": "brown2001",
    "agresti_coull": "agresti1998",
    "miettinen_nurminen": "miettinen1985",
    "bca": "efron1987",
    "series_t": "lazarus2018",
    "prediction_powered": "angelopoulos2023",
}


@dataclass(frozen=True)
class Wording:
    estimation: Estimation

    @property
    def quantity(self) -> str:
        finding, scores = self.estimation.finding, self.estimation.scores
        if isinstance(finding, SampleMean):
            return "mean of a sample"
        if isinstance(finding, MetricScore):
            return (
                score_name("mean", finding.score)
                if isinstance(finding, OrderedMean)
                else finding.score
            )
        if scores is None:
            two = isinstance(finding, RateDifference)
            return "difference in error rate (first − second)" if two else "error rate"
        if isinstance(finding, Rate | Mean | JudgedMean):
            return score_name("mean", scores.name)
        return f"centre of {scores.name}"

    @property
    def level(self) -> str:
        return numbers.percent(self.estimation.finding.interval.confidence)

    @property
    def method(self) -> str:
        finding = self.estimation.finding
        if isinstance(finding, MetricScore) and finding.interval.method == "wilson":
            return "effective-size Wilson"
        return METHOD_NAMES[finding.interval.method]

    @property
    def prior(self) -> str:
        match self.estimation.finding:
            case Rate():
                return "Jeffreys' Beta(½, ½) prior"
            case RateDifference():
                return "Jeffreys' Beta(½, ½) prior on each rate"
            case Mean(sigma=None):
                return "a normal model with a flat prior on the mean and 1/σ on the spread"
            case Mean():
                return "a normal model with a flat prior on the mean"
        return "a flat prior on the centre"

    def number(self, value: float) -> str:
        return numbers.fixed(value, self._places)

    def span(self, interval: Interval) -> str:
        return numbers.span(interval.low, interval.high, self._places)

    def bounds(self, interval: Interval) -> str:
        """As `span`, but a one-sided interval is worded as its one bound."""
        alternative = self.estimation.alternative
        if alternative == "two-sided" or interval.confidence == 1:
            return self.span(interval)
        if alternative == "less":
            return f"at most {self.number(interval.high)}"
        return f"at least {self.number(interval.low)}"

    @property
    def _places(self) -> int:
        interval = self.estimation.finding.interval
        above, below = interval.high - interval.estimate, interval.estimate - interval.low
        reaches = {"less": above, "greater": below, "two-sided": (above + below) / 2}
        return numbers.places_for([reaches[self.estimation.alternative]], interval.estimate)

    def coverage(self, share: float) -> str:
        """Finely enough to tell it from the level."""
        error = 1 - self.estimation.finding.interval.confidence
        return f"{numbers.fixed(100 * share, max(numbers.places_for([100 * error]), 1))}%"
