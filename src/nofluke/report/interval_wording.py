"""What `interval` calls its methods and quantities, and how it writes their bounds."""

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


class IntervalWording:
    def __init__(self, estimation: Estimation) -> None:
        self.estimation, self.finding = estimation, estimation.finding
        self.interval, self.alternative = estimation.finding.interval, estimation.alternative
        self.level = numbers.percent(self.interval.confidence)

    @property
    def quantity(self) -> str:
        finding, scores = self.finding, self.estimation.scores
        if isinstance(finding, SampleMean):
            return "mean of a sample"
        if isinstance(finding, OrderedMean):
            return score_name("mean", finding.score)
        if isinstance(finding, MetricScore):
            return finding.score
        if scores is None:
            two = isinstance(finding, RateDifference)
            return "difference in error rate (first − second)" if two else "error rate"
        if isinstance(finding, Rate | Mean | JudgedMean):
            return score_name("mean", scores.name)
        return f"centre of {scores.name}"

    def number(self, value: float) -> str:
        return numbers.fixed(value, self._places)

    def span(self, interval: Interval) -> str:
        return numbers.span(interval.low, interval.high, self._places)

    def bounds(self, interval: Interval) -> str:
        """As `span`, but a one-sided interval is worded as its one bound."""
        if self.alternative == "two-sided" or interval.confidence == 1:
            return self.span(interval)
        if self.alternative == "less":
            return f"at most {self.number(interval.high)}"
        return f"at least {self.number(interval.low)}"

    @property
    def _places(self) -> int:
        interval = self.interval
        above, below = interval.high - interval.estimate, interval.estimate - interval.low
        half_widths = {"less": above, "greater": below, "two-sided": (above + below) / 2}
        return numbers.places_for([half_widths[self.alternative]], interval.estimate)

    def coverage(self, share: float) -> str:
        """Finely enough to tell it from the level."""
        error = 1 - self.interval.confidence
        return f"{numbers.fixed(100 * share, max(numbers.places_for([100 * error]), 1))}%"
