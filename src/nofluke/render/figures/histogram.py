"""A histogram under the densities of a mixture and its components."""

from matplotlib.axes import Axes

from nofluke.render.figures.clusters import component_legend
from nofluke.render.figures.style import FAINT, INK, WIDTH, label, look
from nofluke.report.mixture_charts import HistogramChart

TALLEST = 3  # times the highest bar: a collapsed component would flatten all else


def size(chart: HistogramChart) -> tuple[float, float]:
    return WIDTH, 3.0


def draw(chart: HistogramChart, axes: Axes) -> None:
    axes.stairs(chart.heights, chart.edges, fill=True, color=FAINT)
    for place, line in enumerate(chart.components):
        axes.plot(line.x, line.y, linewidth=2, label=line.label, **look(place))
    axes.plot(chart.total.x, chart.total.y, color=INK, linewidth=0.8, label=chart.total.label)
    axes.set_ylim(0, min(axes.get_ylim()[1], TALLEST * chart.heights.max()))
    axes.set_xlabel(label(chart.axis, 70))
    axes.set_ylabel("Density")
    component_legend(axes)
