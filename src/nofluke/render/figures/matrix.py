"""A grid of shares, each shaded and printed."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from nofluke.core.charts import MatrixChart
from nofluke.render.figures.style import FONT_SIZE, INK, PALETTE, WIDTH, label, text_width

_CELL, _TALLEST = 0.4, 5.5  # inches, where there is room


def size(chart: MatrixChart) -> tuple[float, float]:
    side, foot = (text_width(map(label, names)) for names in (chart.rows, chart.columns))
    room = min((WIDTH - side - 1.0) / len(chart.columns), _CELL)
    cell = max(room, 0.26 * _lines(chart.columns) - 0.04)
    width = side + 1.1 + cell * len(chart.columns)
    row = max(min(_TALLEST / len(chart.rows), cell), 0.17 * _lines(chart.rows))
    return max(width, WIDTH / 2), 0.6 + 0.75 * foot + row * len(chart.rows)


def _lines(names: tuple[str, ...]) -> int:
    """Of the name that wraps most."""
    return max(label(name).count("\n") for name in names) + 1


def draw(chart: MatrixChart, axes: Axes) -> None:
    colours = ["white", PALETTE[0]] if chart.even is None else [PALETTE[1], "white", PALETTE[0]]
    shades = LinearSegmentedColormap.from_list("shares", colours)
    mesh = axes.pcolormesh(chart.shares, cmap=shades, vmin=0, vmax=1, ec="white", linewidth=0.5)
    key = axes.inset_axes((1.03, 0, 0.25 / (len(chart.columns) + 1), 1))
    axes.figure.colorbar(mesh, cax=key, ticks=[0, 0.5, 1], format="{x:.0%}")
    for row, column in np.argwhere(~np.isnan(chart.shares)):
        share = chart.shares[row, column]
        axes.text(
            column + 0.5,
            row + 0.5,
            f"{100 * share:.0f}",
            ha="center",
            va="center",
            size=FONT_SIZE - 1.5,
            color="white" if share > (0.85 if chart.even else 0.7) else INK,
        )
    axes.set_yticks(np.arange(len(chart.rows)) + 0.5, list(map(label, chart.rows)))
    names = list(map(label, chart.columns))
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    is_long = text_width(names) > 0.2
    axes.set_xticks(np.arange(len(names)) + 0.5, names, minor=False, **(slant if is_long else {}))
    axes.set(ylim=(len(chart.rows), 0), xlabel=chart.x_axis, ylabel=chart.y_axis)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
