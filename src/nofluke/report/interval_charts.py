"""The figures of `interval`. The main ones show the extras that were asked for, if any."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nofluke.analyses.interval.findings import (
    NORMAL_PERCENTILES,
    BayesianEstimate,
    Mean,
    MetricScore,
    Rate,
    RateDifference,
    UniformLocation,
)
from nofluke.analyses.interval.methods import METHOD_NAMES
from nofluke.core.charts import Chart, IntervalChart, IntervalRow, Line, LineChart
from nofluke.core.results import Interval, bounds_of
from nofluke.report.interval_wording import IntervalWording
from nofluke.report.phrases import capitalised
from nofluke.stats.central_limit import CentralLimitCheck

_MOST_POINTS = 200


def finding_charts(words: IntervalWording) -> Iterator[Chart]:
    estimation, finding = words.estimation, words.finding
    main = estimation.bayes is None and estimation.central_limit is None
    yield IntervalChart(
        name="intervals",
        caption=f"The {words.quantity}, with {words.level} intervals.",
        main=main,
        rows=tuple(_rows(words)),
        axis=finding.score if isinstance(finding, MetricScore) else capitalised(words.quantity),
        reference=0.0 if isinstance(finding, RateDifference) else None,
    )
    if isinstance(finding, MetricScore):
        yield from (replace(chart, main=not place) for place, chart in enumerate(finding.figures()))
    if isinstance(finding, Rate):
        shown = dict.fromkeys((finding.interval.method, "wilson", "clopper_pearson", "normal"))
        coverages = {check.interval.method: check.coverages for check in finding.methods}
        yield LineChart(
            name="coverage",
            caption=f"How often each interval from {finding.n:,} trials holds the true rate.",
            main=main,
            lines=tuple(
                Line(label=_name(method), x=finding.plausible, y=100 * coverages[method])
                for method in shown
            ),
            x_axis="True rate",
            y_axis="Exact coverage (%)",
            y_marks=((100 * finding.interval.confidence, words.level),),
        )


def _name(method: str) -> str:
    return capitalised(METHOD_NAMES[method])


def _rows(words: IntervalWording) -> Iterator[IntervalRow]:
    finding, bayes = words.finding, words.estimation.bayes

    def row(interval: Interval, label: str = "", points: tuple[float, ...] = ()) -> IntervalRow:
        return IntervalRow(
            label=label or _name(interval.method),
            **bounds_of(interval),
            tone="plain" if interval is finding.interval else "muted",
            points=points,
        )

    if isinstance(finding, Rate):
        yield from (row(check.interval) for check in finding.methods)
    elif isinstance(finding, UniformLocation):
        yield row(finding.certain, "Certain")
        yield from map(row, finding.methods)
    elif isinstance(finding, Mean) and finding.n <= _MOST_POINTS and not _is_clustered(words):
        yield row(finding.interval, points=tuple(finding.values.tolist()))
    else:
        yield row(finding.interval)
    if bayes is not None:
        yield row(bayes.credible, "Credible")


def _is_clustered(words: IntervalWording) -> bool:
    scores = words.estimation.scores
    return scores is not None and scores.clusters is not None


def posterior_chart(bayes: BayesianEstimate, words: IntervalWording) -> LineChart:
    interval = words.interval
    sides = {"less": [interval.high], "greater": [interval.low]}
    ends = list(filter(math.isfinite, sides.get(words.alternative, [interval.low, interval.high])))
    reach = [*bayes.posterior.quantile([0.002, 0.998]), *ends]
    spare = (max(reach) - min(reach)) / 20
    grid = np.linspace(min(reach) - spare, max(reach) + spare, 400)
    density = bayes.posterior.density(grid)
    credible = (grid >= bayes.credible.low) & (grid <= bayes.credible.high)
    return LineChart(
        name="posterior",
        caption=f"The posterior under {bayes.prior}.",
        main=True,
        lines=(
            Line(label="Posterior", x=grid, y=density),
            Line(label=f"{words.level} credible interval", x=grid[credible], y=0 * grid[credible]),
        ),
        x_axis=capitalised(words.quantity),
        y_axis="Density",
        x_marks=tuple((end, "Confidence bound") for end in ends),
    )


def central_limit_charts(check: CentralLimitCheck, words: IntervalWording) -> Iterator[Chart]:
    shares = np.arange(1.0, 100.0)
    yield LineChart(
        name="sampling_distribution",
        caption=f"The mean of {check.n:,} scores drawn from these, beside the normal law.",
        main=True,
        lines=(
            Line(label=f"Mean of {check.n:,} scores", x=np.array(check.percentiles), y=shares),
            Line(label="Normal", x=NORMAL_PERCENTILES, y=shares),
        ),
        x_axis="Standard errors from the true mean",
        y_axis="Samples at or below (%)",
    )
    sizes, normal, student = np.array([(s.n, s.coverage, s.t_coverage) for s in check.sizes]).T
    needed = () if check.n_needed is None else ((check.n_needed, "Good enough"),)
    yield LineChart(
        name="central_limit",
        caption="How often the interval for a mean holds the true one, for scores like these.",
        main=True,
        lines=(
            Line(label="Normal interval", x=sizes, y=100 * normal),
            Line(label="t interval", x=sizes, y=100 * student),
        ),
        x_axis="Number of scores",
        y_axis="Coverage (%)",
        log_x=True,
        x_marks=((check.n, f"n = {check.n:,}"), *needed),
        y_marks=((100 * words.interval.confidence, words.level),),
    )
