"""Curves on the unit square: ROC, precision against recall, and reliability."""

from matplotlib.axes import Axes

from nofluke.inference.charts import SquareChart
from nofluke.render.figures import lines
from nofluke.render.figures.style import GREY, label, text_width

_SIDE = 3.4  # inches


def size(chart: SquareChart) -> tuple[float, float]:
    width, height = lines.size(chart)
    keys = len(chart.lines) * (
        text_width(label(line.label, 64) for line in chart.lines) + lines.KEY
    )
    return min(width, max(_SIDE + 1.6, keys + 0.9)), height - lines.AXES_HEIGHT + _SIDE


def draw(chart: SquareChart, axes: Axes) -> None:
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal", anchor="W")
    lines.draw(chart, axes)
    if chart.diagonal:
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=(0, (2, 2)), zorder=1)
        axes.annotate(
            chart.diagonal, (1.02, 1), (4, 0), "data", "offset points", color=GREY, va="center"
        )
