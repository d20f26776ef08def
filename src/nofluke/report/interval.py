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
from nofluke.core.errors import counted
from nofluke.report import interval_charts, numbers
from nofluke.report.document import (
    Block,
    Cell,
    Cite,
    Column,
    Document,
    Grid,
    Paragraph,
    paragraph,
    sections_of,
)
from nofluke.report.interval_wording import METHOD_NAMES, METHOD_SOURCES, Wording
from nofluke.report.phrases import capitalised
from nofluke.stats.central_limit import DRAWS, CentralLimitCheck


def interval_document(estimation: Estimation, *, full: bool) -> Document:
    words, bayes, check = Wording(estimation), estimation.bayes, estimation.central_limit
    sections: dict[str, list[Block]] = {"Intervals": list(_grids(words))}
    if isinstance(estimation.finding, JudgedMean):
        sections["The judge"] = list(map(paragraph, estimation.finding.judge.sentences))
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


def _facts(words: Wording) -> Iterator[tuple[str, str]]:
    finding, scores = words.estimation.finding, words.estimation.scores
    if scores is not None:
        if scores.model:
            yield "Model", scores.model
        yield "Data", f"{scores.source}: {_extent(words)}"
        if scores.roles:
            yield "Columns", ", ".join(f"{role} = {name}" for role, name in scores.roles.items())
    elif isinstance(finding, MetricScore):
        if finding.model:
            yield "Model", finding.model
        yield "Data", f"{finding.source}: {finding.extent}"
        yield "Columns", ", ".join(f"{role} = {name}" for role, name in finding.roles.items())
    else:
        yield "Data", _extent(words)
    if isinstance(finding, Mean) and finding.sigma is not None:
        yield "Assumed", f"a known standard deviation of {finding.sigma:g}"
    if isinstance(finding, UniformLocation):
        yield "Assumed", f"a uniform distribution of width {finding.width:g}"
    yield "Method", words.method
    if finding.standard_error:
        yield "Standard error", numbers.significant(finding.standard_error)


def _extent(words: Wording) -> str:
    finding, scores = words.estimation.finding, words.estimation.scores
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
    extent = counted(len(scores.values), "data set" if scores.unit == "dataset" else scores.unit)
    if scores.rows > len(scores.values):
        extent += f" (averaged from {scores.rows:,} rows)"
    if scores.clusters is not None:
        extent += f" in {counted(finding.n, 'cluster')}"
    return f"{extent}, {finding.count:,} scoring 1" if isinstance(finding, Rate) else extent


def _answer(words: Wording) -> str:
    finding = words.estimation.finding
    interval = finding.interval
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
    if words.estimation.alternative == "two-sided":
        answer = f"{estimate} ({words.level} confidence interval {words.span(interval)})."
    else:
        answer = f"{estimate}, and is {words.bounds(interval)} with {words.level} confidence."
    if not isinstance(finding, RateDifference):
        return answer
    p = numbers.p_equals(finding.pvalue, 1 - interval.confidence)
    if interval.low > 0 or interval.high < 0:
        return f"{answer} The first rate is {'higher' if interval.low > 0 else 'lower'} ({p})."
    claims = {"less": "that the first", "greater": "that the second", "two-sided": "which"}
    claim = claims[words.estimation.alternative]
    return f"{answer} These counts do not show {claim} rate is lower ({p})."


def _grids(words: Wording) -> Iterator[Grid]:
    finding = words.estimation.finding
    bounds = Column(f"{words.level} interval", numeric=True)

    def name(method: str) -> Cell:
        return Cell(capitalised(METHOD_NAMES[method]), strong=method == finding.interval.method)

    def coverage(share: float) -> Cell:
        return Cell(words.coverage(share), share)

    if isinstance(finding, Rate):
        low, high = map(words.number, finding.plausible[[0, -1]].tolist())
        yield Grid(
            name="methods",
            columns=(
                Column("Method"),
                bounds,
                Column("Coverage", numeric=True),
                Column("At the estimate", numeric=True, optional=True),
            ),
            rows=tuple(
                (
                    name(check.interval.method),
                    words.span(check.interval),
                    coverage(check.coverage),
                    coverage(check.coverage_at_estimate),
                )
                for check in finding.methods
            ),
            caption=f"Coverage is the exact chance that a method's interval holds the true rate at "
            f"n = {finding.n:,}, averaged over rates from {low} to {high}.",
        )
    elif isinstance(finding, RateDifference):
        yield Grid(
            name="rates",
            columns=(Column("Rate"), Column("Estimate", numeric=True), bounds),
            rows=tuple(
                (label, words.number(rate.estimate), words.span(rate))
                for label, rate in zip(("First", "Second"), finding.rates, strict=True)
            ),
            caption="Two-sided Wilson intervals. They can overlap when the rates differ.",
        )
    elif isinstance(finding, UniformLocation):
        rows = [(name(m.method), words.level, words.span(m)) for m in finding.methods]
        yield Grid(
            name="methods",
            columns=(Column("Method"), Column("Confidence", True), Column("Interval", True)),
            rows=(("Certain", "100%", words.span(finding.certain)), *rows),
            caption="The central interval is the middle of the certain one. The fixed-length "
            "interval depends only on the midrange and on n.",
        )


def _bayes_blocks(bayes: BayesianEstimate, words: Wording, full: bool) -> Iterator[Block]:
    interval = words.estimation.finding.interval
    within = words.coverage(bayes.within_confidence_interval)
    yield Grid(
        name="credible",
        columns=(Column("Interval"), Column("Bounds", True), Column("Posterior probability", True)),
        rows=(
            (f"{words.level} confidence", words.span(interval), within),
            (
                f"{words.level} credible",
                words.span(bayes.credible),
                words.coverage(interval.confidence),
            ),
        ),
        caption=f"Under {words.prior}, the true value lies in this confidence interval with "
        f"probability {within}. The confidence level is another thing: how often the method's "
        "intervals would hold the true value in repeated studies.",
    )
    if full:
        yield interval_charts.posterior_chart(bayes, words)


def _check_blocks(check: CentralLimitCheck, words: Wording, full: bool) -> Iterator[Block]:
    enough = f"{words.coverage(check.good_enough)} or more"
    if check.n_needed is None:
        outlook = f"The latter does not cover {enough} even at n = {check.sizes[-1].n:,}."
    else:
        outlook = f"The latter covers {enough} from about n = {check.n_needed:,}."
    yield paragraph(
        f"For scores like these (skewness {check.skewness:z.2f}), the distribution function of a "
        f"mean of {check.n:,} is within about {check.distance:.2f} of the normal one. "
        f"The t interval covers {words.coverage(check.t_coverage)}, and the normal interval "
        f"{words.coverage(check.coverage)}. {outlook}"
    )
    if full:
        yield from interval_charts.central_limit_charts(check, words)


def _methods(words: Wording) -> Paragraph:
    estimation, finding = words.estimation, words.estimation.finding
    sides = "two-sided" if estimation.alternative == "two-sided" else "one-sided"
    parts: list[str | Cite] = [
        f"From {_extent(words)}, we report a {sides} {words.level} confidence interval by the "
        f"{words.method} method"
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
        details.append(f"The credible interval assumes {words.prior}.")
    if estimation.central_limit:
        details.append(
            f"The central-limit check draws {DRAWS:,} samples of each size from "
            f"{'the scores' if estimation.scores else 'that distribution'}."
        )
    return paragraph(*parts, " ".join(details))
