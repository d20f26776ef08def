"""The document of `interval`."""

import math
from collections.abc import Iterator

from nofluke.analyses.interval.findings import (
    BayesianEstimate,
    Estimation,
    JudgedMean,
    Mean,
    MetricScore,
    Rate,
    RateDifference,
    SampleMean,
    UniformLocation,
)
from nofluke.analyses.interval.methods import METHOD_NAMES, METHOD_SOURCES
from nofluke.core.errors import counted
from nofluke.inference.study import unit_noun
from nofluke.report import interval_charts, numbers
from nofluke.report.document import Block, Cite, Document, Paragraph, sections_of
from nofluke.report.grid import Cell, Column, Columns, Grid, numeric
from nofluke.report.interval_wording import IntervalWording
from nofluke.report.phrases import capitalised
from nofluke.stats.central_limit import DRAWS, CentralLimitCheck


def interval_document(estimation: Estimation, *, full: bool) -> Document:
    words, bayes, check = IntervalWording(estimation), estimation.bayes, estimation.central_limit
    sections: dict[str, list[Block]] = {"Intervals": list(_grids(words))}
    if isinstance(estimation.finding, JudgedMean):
        sections["The judge"] = list(map(Paragraph, estimation.finding.judge.sentences))
    if full:
        sections["Intervals"] += interval_charts.finding_charts(words)
    if bayes:
        sections["Bayesian answer"] = list(_bayes_blocks(bayes, words, full))
    if check:
        sections["Central-limit check"] = list(_check_blocks(check, words, full))
    return Document(
        title="One model's metric"
        if estimation.finding.estimand == MetricScore.estimand
        else capitalised(words.quantity),
        facts=tuple(_facts(words)),
        answer=_answer(words),
        sections=sections_of(sections, full=full),
        caveats=estimation.caveats,
        methods=_methods(words) if full else None,
    )


def _facts(words: IntervalWording) -> Iterator[tuple[str, str]]:
    finding, scores = words.finding, words.estimation.scores
    if origin := finding if isinstance(finding, MetricScore) else scores:
        if origin.model:
            yield "Model", origin.model
        yield "Data", f"{origin.source}: {_extent(words)}"
        if origin.roles:
            yield "Columns", ", ".join(f"{role} = {name}" for role, name in origin.roles.items())
    else:
        yield "Data", _extent(words)
    if isinstance(finding, Mean) and finding.sigma is not None:
        yield "Assumed", f"a known standard deviation of {finding.sigma:g}"
    if isinstance(finding, UniformLocation):
        yield "Assumed", f"a uniform distribution of width {finding.width:g}"
    yield "Method", finding.method_name
    if finding.standard_error:
        yield "Standard error", numbers.significant(finding.standard_error)


def _extent(words: IntervalWording) -> str:
    finding, scores = words.finding, words.estimation.scores
    if isinstance(finding, RateDifference):
        pairs = zip(finding.counts, finding.sizes, strict=True)
        return " against ".join(f"{counted(count, 'error')} in {n:,}" for count, n in pairs)
    if isinstance(finding, MetricScore):
        return finding.extent
    if isinstance(finding, SampleMean):
        return f"{finding.n:,} values from {finding.law}"
    if scores is None:
        assert isinstance(finding, Rate)
        return f"{counted(finding.count, 'error')} in {counted(finding.n, 'independent trial')}"
    extent = counted(len(scores.values), unit_noun(scores.unit))
    if scores.rows > len(scores.values):
        extent += f" (averaged from {scores.rows:,} rows)"
    if scores.clusters is not None:
        extent += f" in {counted(finding.n, 'cluster')}"
    return f"{extent}, {finding.count:,} scoring 1" if isinstance(finding, Rate) else extent


def _answer(words: IntervalWording) -> str:
    finding, interval = words.finding, words.interval
    if isinstance(finding, SampleMean):
        check = words.estimation.central_limit
        enough = check is not None and check.coverage >= check.good_enough
        return (
            f"The central limit theorem expects a mean of {words.bounds(interval)} in "
            f"{words.level} of samples. {finding.n:,} values are {'' if enough else 'not '}enough "
            "to trust a normal interval."
        )
    estimate = f"The {words.quantity} is estimated at {words.number(interval.estimate)}"
    if math.isinf(interval.low) and math.isinf(interval.high):
        return f"{estimate}, but these data give it no bounds."
    if interval.confidence == 1:
        return f"{estimate}, and certainly lies within {words.span(interval)}."
    if words.alternative == "two-sided":
        answer = f"{estimate} ({words.level} confidence interval {words.span(interval)})."
    else:
        answer = f"{estimate}, and is {words.bounds(interval)} with {words.level} confidence."
    if not isinstance(finding, RateDifference):
        return answer
    p = numbers.p_equals(finding.pvalue, 1 - interval.confidence)
    if interval.low > 0 or interval.high < 0:
        return f"{answer} The first rate is {'higher' if interval.low > 0 else 'lower'} ({p})."
    claims = {"less": "that the first", "greater": "that the second", "two-sided": "which"}
    claim = claims[words.alternative]
    return f"{answer} These counts do not show {claim} rate is lower ({p})."


def _grids(words: IntervalWording) -> Iterator[Grid]:
    finding = words.finding
    bounds = numeric(f"{words.level} interval")

    def name(method: str) -> Cell:
        return Cell(capitalised(METHOD_NAMES[method]), strong=method == finding.interval.method)

    def coverage(share: float) -> Cell:
        return Cell(words.coverage(share), share)

    if isinstance(finding, Rate):
        low, high = map(words.number, finding.plausible[[0, -1]].tolist())
        checks = finding.methods
        columns: Columns = {
            Column("Method"): [name(check.interval.method) for check in checks],
            bounds: [words.span(check.interval) for check in checks],
            numeric("Coverage"): [coverage(check.coverage) for check in checks],
            numeric("At the estimate", optional=True): [
                coverage(check.coverage_at_estimate) for check in checks
            ],
        }
        note = (
            "Coverage is the exact chance that a method's interval holds the true rate at "
            f"n = {finding.n:,}, averaged over rates from {low} to {high}."
        )
        yield Grid.by_column("methods", columns, note)
    elif isinstance(finding, RateDifference):
        columns = {
            Column("Rate"): ["First", "Second"],
            numeric("Estimate"): [words.number(rate.estimate) for rate in finding.rates],
            bounds: list(map(words.span, finding.rates)),
        }
        note = "Two-sided Wilson intervals. They can overlap when the rates differ."
        yield Grid.by_column("rates", columns, note)
    elif isinstance(finding, UniformLocation):
        rows = [(name(m.method), words.level, words.span(m)) for m in finding.methods]
        yield Grid(
            name="methods",
            columns=(Column("Method"), numeric("Confidence"), numeric("Interval")),
            rows=(("Certain", "100%", words.span(finding.certain)), *rows),
            caption="The central interval is the middle of the certain one. The fixed-length "
            "interval depends only on the midrange and on n.",
        )


def _bayes_blocks(bayes: BayesianEstimate, words: IntervalWording, full: bool) -> Iterator[Block]:
    interval = words.interval
    within, promised = map(words.coverage, (bayes.within_confidence_interval, interval.confidence))
    yield Grid(
        name="credible",
        columns=(Column("Interval"), numeric("Bounds"), numeric("Posterior probability")),
        rows=(
            (f"{words.level} confidence", words.span(interval), within),
            (f"{words.level} credible", words.span(bayes.credible), promised),
        ),
        caption=f"Under {bayes.prior}, the true value lies in this confidence interval with "
        f"probability {within}. The confidence level is another thing: how often the method's "
        "intervals would hold the true value in repeated studies.",
    )
    if full:
        yield interval_charts.posterior_chart(bayes, words)


def _check_blocks(check: CentralLimitCheck, words: IntervalWording, full: bool) -> Iterator[Block]:
    enough = f"{words.coverage(check.good_enough)} or more"
    if check.n_needed is None:
        outlook = f"The latter does not cover {enough} even at n = {check.sizes[-1].n:,}."
    else:
        outlook = f"The latter covers {enough} from about n = {check.n_needed:,}."
    yield Paragraph(
        f"For scores like these (skewness {check.skewness:z.2f}), the distribution function of a "
        f"mean of {check.n:,} is within about {check.distance:.2f} of the normal one. "
        f"The t interval covers {words.coverage(check.t_coverage)}, and the normal interval "
        f"{words.coverage(check.coverage)}. {outlook}"
    )
    if full:
        yield from interval_charts.central_limit_charts(check, words)


def _methods(words: IntervalWording) -> Paragraph:
    estimation, finding = words.estimation, words.finding
    sides = "two-sided" if estimation.alternative == "two-sided" else "one-sided"
    parts: list[str | Cite] = [
        f"From {_extent(words)}, we report a {sides} {words.level} confidence interval by the "
        f"{finding.method_name} method"
    ]
    if isinstance(finding, SampleMean):
        parts = [f"For {_extent(words)}, we report the normal law's {words.level} range"]
    if source := METHOD_SOURCES.get(finding.interval.method):
        parts.append(Cite(source))
    details = ["."]
    if isinstance(finding, Mean) and finding.resamples:
        details.append(f"It uses {counted(finding.resamples, 'resample')}.")
    if isinstance(finding, MetricScore) and finding.resamples:
        details.append(f"The standard error came from {counted(finding.resamples, 'resample')}.")
    if estimation.scores and estimation.scores.clusters is not None:
        details.append("Whole clusters are the independent units.")
    if estimation.bayes:
        details.append(f"The credible interval assumes {estimation.bayes.prior}.")
    if estimation.central_limit:
        details.append(
            f"The central-limit check draws {DRAWS:,} samples of each size from "
            f"{'the scores' if estimation.scores else 'that distribution'}."
        )
    return Paragraph(*parts, " ".join(details))
