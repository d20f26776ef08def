"""Mean scores across the levels of one factor, with a line for each level of another."""

import numpy as np
from matplotlib.axes import Axes

from nofluke.render.figures.style import GREY, PALETTE, WIDTH, label, look, text_width
from nofluke.report.anova_charts import InteractionChart

MARKERS = "os^Dv<>P"
DODGE = 0.03
KEY = 0.6  # inches: a legend's sample of a line, with the space around it


def size(chart: InteractionChart) -> tuple[float, float]:
    ticks, upright = _ticks(chart)
    width = max(WIDTH, 0.16 * len(ticks) + 2.5)
    return width, 3.2 + (text_width(ticks) if upright else 0)


def draw(chart: InteractionChart, axes: Axes) -> None:
    x = np.arange(len(chart.levels))
    if chart.names:
        # Lines step aside a little, so that their bars do not hide each other.
        dodges = DODGE * (np.arange(len(chart.lines)) - (len(chart.lines) - 1) / 2)
        keys = [
            axes.errorbar(
                x + dodges[place],
                line,
                chart.half_widths[place],
                elinewidth=0.8,
                capsize=2,
                marker=MARKERS[place % len(MARKERS)],
                markersize=4,
                **look(place),
            )[0]
            for place, line in enumerate(chart.lines)
        ]
    else:
        faint = axes.plot(x, chart.lines.T, color=GREY, linewidth=0.5, alpha=0.35)
        axes.errorbar(
            x, chart.mean, chart.mean_half_widths, fmt="none", color=PALETTE[0], capsize=3
        )
        keys = [faint[0], *axes.plot(x, chart.mean, color=PALETTE[0], linewidth=2.2, marker="o")]
    axes.legend(
        keys,
        _legend(chart),
        title=label(chart.legend, 24),
        alignment="left",
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
    ticks, upright = _ticks(chart)
    axes.set_xticks(x, ticks, rotation=90 if upright else 0)
    axes.set_xlim(-0.3, len(x) - 0.7)
    axes.set_xlabel(label(chart.x_axis, 60))
    axes.set_ylabel(label(chart.y_axis, 36))


def _legend(chart: InteractionChart) -> list[str]:
    return [label(name, 24) for name in chart.names or ("each", "mean")]


def _ticks(chart: InteractionChart) -> tuple[list[str], bool]:
    """The levels' names, and whether they must stand upright to fit."""
    ticks = [label(level, 32) for level in chart.levels]
    room = WIDTH - 0.7 - KEY - text_width([*_legend(chart), label(chart.legend, 24)])
    return ticks, (text_width(ticks) + 0.04) * len(ticks) > room
