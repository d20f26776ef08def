"""The figures of `mixture`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nofluke.analyses.mixture.groups import Groups, sds_of
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart, Line, LineChart, normal_curve
from nofluke.report import numbers

_MOST_POINTS = 3000
_INSIDE = 0.95  # the share of a component that its ellipse holds


@dataclass(frozen=True, kw_only=True, eq=False)
class HistogramChart(Chart):
    kind = "histogram"

    edges: Floats
    heights: Floats
    components: tuple[Line, ...]
    total: Line
    axis: str


@dataclass(frozen=True, kw_only=True, eq=False)
class ClusterChart(Chart):
    kind = "clusters"

    points: Floats  # rows × 2
    members: Ints  # each point's outline
    outlines: tuple[Line, ...]
    x_axis: str
    y_axis: str


def data_chart(groups: Groups) -> Chart:
    names = [f"{c + 1} ({numbers.chance(w)})" for c, w in enumerate(groups.fit.weights)]
    return (_histogram if len(groups.points.columns) == 1 else _clusters)(groups, names)


def _histogram(groups: Groups, names: list[str]) -> HistogramChart:
    fit, values = groups.fit, groups.points.values[:, 0]
    means, sds = fit.means[:, 0], sds_of(fit)[:, 0]
    edges = _edges(values, float(sds.min()) or 1.0)
    # Each component gets points of its own, so that a narrow one is not stepped over.
    grids = means[:, None] + sds[:, None] * np.linspace(-3.5, 3.5, 101)
    grid = np.union1d(grids, edges)
    return HistogramChart(
        name="components",
        caption="The data, each weighted component, and their sum.",
        main=True,
        edges=edges,
        heights=np.histogram(values, edges, density=True)[0],
        components=tuple(
            Line(label=name, x=own, y=weight * normal_curve(own, mean, sd))
            for name, own, weight, mean, sd in zip(
                names, grids, fit.weights, means, sds, strict=True
            )
        ),
        total=Line(label="Mixture", x=grid, y=fit.density(grid)),
        axis=groups.points.columns[0],
    )


def _edges(values: Floats, narrowest: float) -> Floats:
    """Bins that show the narrowest component, and hold equally many steps of rounded values."""
    span = float(np.ptp(values)) or narrowest
    width = float(np.clip(2 * narrowest / np.cbrt(len(values)), span / 80, span / 10))
    step = float(np.diff(np.unique(values)).min(initial=span))
    if width / 20 < step < span / 4:
        width = step * max(round(width / step), 1)
    first = values.min() - min(step, width) / 2
    return np.asarray(first + width * np.arange((values.max() - first) // width + 2))


def _clusters(groups: Groups, names: list[str]) -> ClusterChart:
    fit, columns, values = groups.fit, groups.points.columns, groups.points.values
    caption = f"Rows by their likeliest component, and ellipses that hold {_INSIDE:.0%} of each."
    if len(values) > _MOST_POINTS:
        values = np.random.default_rng(0).choice(values, _MOST_POINTS, replace=False)
        caption += f" {_MOST_POINTS:,} rows are drawn at random."
    if len(columns) > 2:
        caption += f" The first two of {len(columns)} columns are shown."
    turn, radius = np.linspace(0, 2 * np.pi, 121), np.sqrt(-2 * np.log(1 - _INSIDE))
    outlines = []
    for name, mean, covariance in zip(names, fit.means, fit.covariances, strict=True):
        sds = np.sqrt(np.diag(covariance))
        # Two cosines that are out of phase by arccos ρ trace the ellipse of correlation ρ.
        phase = np.arccos(np.clip(covariance[0, 1] / sds[0] / sds[1], -1, 1))
        x, y = mean[:2, None] + radius * sds[:2, None] * np.cos([turn, turn + phase])
        outlines.append(Line(label=name, x=x, y=y))
    return ClusterChart(
        name="components",
        caption=caption,
        main=True,
        points=values[:, :2],
        members=fit.predict(values),
        outlines=tuple(outlines),
        x_axis=columns[0],
        y_axis=columns[1],
    )


def trace_chart(groups: Groups) -> LineChart:
    trace = groups.fit.trace
    return LineChart(
        name="trace",
        caption="The log-likelihood after each step of EM, from the start that was kept.",
        main=True,
        lines=(Line(label="", x=np.arange(len(trace), dtype=float), y=trace),),
        x_axis="Step of EM",
        y_axis="Log-likelihood",
    )


def criteria_charts(groups: Groups) -> Iterator[LineChart]:
    sound = [fit for fit in groups.candidates if not fit.collapsed]
    if len(sound) > 1:
        sizes, *criteria = np.array([(f.components, f.bic, f.aic, f.icl) for f in sound]).T
        yield LineChart(
            name="selection",
            caption="Information criteria of the fits that did not collapse. Lower is better.",
            lines=tuple(
                Line(label=name, x=sizes, y=values)
                for name, values in zip(("BIC", "AIC", "ICL"), criteria, strict=True)
            ),
            x_axis="Components",
            y_axis="Criterion",
            x_marks=((groups.fit.components, "Chosen"),),
        )
