"""The working of an interval."""

import math
from collections.abc import Iterator

from nofluke.analyses.interval.findings import (
    Estimation,
    Finding,
    JudgedMean,
    Mean,
    MetricScore,
    Rate,
    RateDifference,
    SampleMean,
    UniformLocation,
    tails_of,
)
from nofluke.analyses.interval.methods import METHOD_SOURCES
from nofluke.core.working import Derivation, Step, tabulated
from nofluke.stats.student import t_critical
from nofluke.stats.working import resampling_steps

# How each method finds an end. A ∓ is − for the lower one, and + for the upper.
_ENDS = {
    "normal": "estimate ∓ z × standard error",
    "t": "estimate ∓ t × standard error",
    "wilson": "(r + z²/2 ∓ z √(r (n − r) / n + z²/4)) / (n + z²)",
    "agresti_coull": "the normal formula, after adding z²/2 to r and z² to n",
    "clopper_pearson": "the rate at which r just reaches the binomial tail",
    "jeffreys": "quantile of Beta(r + 0.5, n − r + 0.5)",
    "miettinen_nurminen": "the difference at which the score statistic reaches z",
    "percentile": "percentile of the resamples",
    "bca": "percentile of the resamples, moved for bias and skew",
    "studentized": "estimate − resampled quantile of t × standard error",
    "prediction_powered": "estimate ∓ t × standard error, in Wilson's form for 0/1 labels",
    "degenerate": "the resamples do not vary",
    "central": "estimate ∓ reach × (1 − 2 × tail area)",
    "fixed_length": "estimate ∓ width / 2 × (1 − (2 × tail area)^(1/n))",
}
_METRIC_ENDS = {
    "t": "estimate ∓ t × standard error, within the metric's range",
    "series_t": "estimate ∓ t × standard error, both from the slowest cosines in time",
    "wilson": "Wilson's for that error, less any bias below",
}
_TEXTBOOKS = {"t": "student1908", "percentile": "efron1993", "studentized": "efron1993"}
_USE_Z = ("normal", "wilson", "agresti_coull", "miettinen_nurminen")


def interval_working(estimation: Estimation) -> Iterator[Derivation]:
    finding = estimation.finding
    interval, alternative = finding.interval, estimation.alternative
    if check := estimation.central_limit:
        table = {
            "n": [size.n for size in check.sizes],
            "Gap from normal": [size.distance for size in check.sizes],
            "z covers": [size.coverage for size in check.sizes],
            "t covers": [size.t_coverage for size in check.sizes],
        }
        steps = [
            Step("Simulated means", "how they behave at each size", tabulated(table)),
            Step("Coverage", f"of mean ± z s / √n at n = {check.n:,}", check.coverage),
        ]
        yield Derivation("the central-limit check", steps)
    if bayes := estimation.bayes:
        steps = [
            Step("Prior", bayes.prior),
            Step("Lower end", "quantile of the posterior", bayes.credible.low),
            Step("Upper end", "quantile of the posterior", bayes.credible.high),
        ]
        yield Derivation("the credible interval", steps)

    formula = (_METRIC_ENDS if isinstance(finding, MetricScore) else _ENDS)[interval.method]
    area, level = max(tails_of(interval, alternative)), f"{100 * interval.confidence:.10g}%"
    steps = [*_estimate(finding), Step("Tail area", f"beyond an end at {level}", area)]
    if isinstance(finding, MetricScore):
        pass  # its design chose the quantile
    elif interval.method == "t":
        quantile = float(t_critical(finding.n - 1, area))
        steps.append(Step("Quantile", f"t on {finding.n - 1:,} degrees of freedom", quantile))
    elif interval.method in _USE_Z:
        steps.append(Step("Quantile", "z", float(t_critical(math.inf, area))))
    if alternative != "less":
        steps.append(Step("Lower end", formula.replace("∓", "−"), interval.low))
    if alternative != "greater":
        steps.append(Step("Upper end", formula.replace("∓", "+"), interval.high))
    source = METHOD_SOURCES.get(interval.method) or _TEXTBOOKS.get(interval.method)
    yield Derivation(f"the {finding.method_name} interval", steps, (source,) if source else ())


def _estimate(finding: Finding) -> Iterator[Step]:
    interval, n, error = finding.interval, finding.n, finding.standard_error
    match finding:
        case Rate():
            yield Step("Estimate", f"r / n = {finding.count:,} / {n:,}", interval.estimate)
            yield Step("Standard error", "√(estimate × (1 − estimate) / n)", error)
        case RateDifference():
            rates = (
                f"{r:,} / {size:,}" for r, size in zip(finding.counts, finding.sizes, strict=True)
            )
            yield Step("Estimate", " − ".join(rates), interval.estimate)
            yield Step("Standard error", "√(Σ rate × (1 − rate) / n)", error)
        case SampleMean():
            yield Step("Estimate", f"the mean of {finding.law}", interval.estimate)
            yield Step("Standard deviation", "σ, of one value", finding.sd)
            yield Step("Standard error", f"σ / √n; n = {n:,}", error)
        case Mean():
            letter = "s" if finding.sigma is None else "σ"
            yield Step("Estimate", f"the mean; n = {n:,} independent units", interval.estimate)
            yield Step("Standard deviation", f"{letter}, of one unit", finding.sd)
            yield Step("Standard error", f"{letter} / √n", error)
            if finding.replicates is not None:
                marks = {"low": interval.low, "observed": interval.estimate, "high": interval.high}
                yield from resampling_steps(finding.replicates, "the mean", marks)
        case MetricScore():
            yield Step("Estimate", f"{finding.score} on {finding.extent}", interval.estimate)
            drawn = f"{finding.resamples:,} resamples of " if finding.resamples else ""
            if error is not None:
                yield Step("Standard error", f"from {drawn}the {finding.unit}s", error)
        case JudgedMean():
            yield from finding.working
            yield Step("Standard error", "of the corrected mean", error)
        case UniformLocation():
            least, most = finding.extremes
            yield Step("Estimate", f"the midrange, ({least:g} + {most:g}) / 2", interval.estimate)
            yield Step("Certainly above", "largest value − width / 2", finding.certain.low)
            yield Step("Certainly below", "smallest value + width / 2", finding.certain.high)
            yield Step("Reach", "half that range", finding.certain.high - interval.estimate)
