"""Points coloured by their component, inside each component's outline."""

from matplotlib.axes import Axes

from nofluke.render.figures.style import WIDTH, label, look
from nofluke.report.mixture_charts import ClusterChart

MOST_NAMED = 12


def size(chart: ClusterChart) -> tuple[float, float]:
    return WIDTH, 4.0


def draw(chart: ClusterChart, axes: Axes) -> None:
    area = 4 if len(chart.points) > 500 else 12
    for place, line in enumerate(chart.outlines):
        x, y = chart.points[chart.members == place].T
        axes.scatter(x, y, s=area, color=look(place)["color"], alpha=0.6, linewidths=0)
        axes.plot(line.x, line.y, label=line.label, **look(place))
    axes.set_xlabel(label(chart.x_axis, 70))
    axes.set_ylabel(label(chart.y_axis, 44))
    component_legend(axes)


def component_legend(axes: Axes) -> None:
    if len(axes.get_lines()) <= MOST_NAMED:
        axes.legend(title="Component", loc="upper left", bbox_to_anchor=(1, 1), alignment="left")
