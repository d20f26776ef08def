"""Leaderboards and forest plots: a row an estimate, with its interval."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from nofluke.core.charts import IntervalChart, IntervalRow, Tone
from nofluke.inference.charts import thinned
from nofluke.render.figures.rows import Rows
from nofluke.render.figures.style import (
    GREY,
    INK,
    PALETTE,
    TONES,
    WIDTH,
    label,
    line_count,
    text_width,
)

NARROWEST_AXIS = 2.8  # inches
CHARACTER_WIDTH = 0.072
MOST_POINTS = 200  # in a row; more are thinned to evenly spaced order statistics
LONG = 25  # rows, past which the scale is repeated at the top

_MARKERS: dict[Tone, str] = {"plain": "o", "good": "o", "bad": "D", "equal": "s", "muted": "o"}


def size(chart: IntervalChart) -> tuple[float, float]:
    labels, notes = _texts(chart)
    width = text_width(labels) + NARROWEST_AXIS + text_width(notes) + 0.3
    above = 0.2 * bool(chart.margins or _keys(chart)) + 0.2 * (len(labels) > LONG)
    below = 0.45 + 0.15 * line_count(_title(chart))
    return max(width, WIDTH), Rows.for_labels(labels, notes).height + above + below


def draw(chart: IntervalChart, axes: Axes) -> None:
    labels, notes = _texts(chart)
    rows = Rows.for_labels(labels, notes)
    left, right = _limits(chart)
    for row, note, y in zip(chart.rows, notes, rows.centres, strict=True):
        _draw_row(axes, row, y, left, right)
        if note:
            beside, color = ("axes fraction", "data"), TONES[row.tone]
            axes.annotate(note, (1, y), (8, 0), beside, "offset points", va="center", color=color)
    if chart.reference is not None:
        axes.axvline(chart.reference, color=INK, linewidth=0.8, zorder=1)
    _draw_margins(chart, axes)
    rows.label(axes, labels)
    axes.set_xlim(left, right)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
    axes.tick_params(axis="x", labeltop=len(labels) > LONG)
    axes.grid(axis="x", linewidth=0.6)
    axes.set_xlabel(_title(chart))
    if keys := _keys(chart):
        lift = 2.4 * (len(labels) > LONG)  # past the scale at the top
        axes.legend(
            handles=keys,
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=len(keys),
            borderaxespad=lift,
            columnspacing=1.2,
            fontsize="small",
        )


def _keys(chart: IntervalChart) -> list[Line2D]:
    used = {row.tone for row in chart.rows}
    keys = [
        Line2D([], [], color=TONES[tone], marker=_MARKERS[tone], markersize=4.5, label=text)
        for tone, text in chart.legend
        if tone in used
    ]
    dot = Line2D([], [], color=GREY, ls="", marker="o", markersize=2.4, mew=0, label=chart.dots)
    return keys + [dot] * bool(chart.dots)


def _draw_row(axes: Axes, row: IntervalRow, y: float, left: float, right: float) -> None:
    color = TONES[row.tone]
    if row.points:
        points = np.sort(row.points)[thinned(len(row.points), MOST_POINTS)]
        under = np.full(len(points), y + 0.06)  # clear of the interval, so none reads as its end
        axes.plot(points, under, "o", color=GREY, alpha=0.45, markersize=2.4, mew=0)
    if not (math.isnan(row.low) or math.isnan(row.high)):
        axes.plot([max(row.low, left), min(row.high, right)], [y, y], color=color, linewidth=1.6)
    for end, edge, arrow in ((-row.low, left, "<"), (row.high, right, ">")):
        if end == math.inf:
            axes.plot(edge, y, arrow, color=color, markersize=5, clip_on=False)
    fill = axes.get_facecolor() if row.tone == "muted" else color
    axes.plot(row.estimate, y, _MARKERS[row.tone], color=color, mfc=fill, markersize=4.5)


def _draw_margins(chart: IntervalChart, axes: Axes) -> None:
    if not chart.margins:
        return
    low, high = min(chart.margins), max(chart.margins)
    axes.axvspan(low, high, color=PALETTE[2], alpha=0.1, linewidth=0, zorder=0)
    for margin in chart.margins:
        axes.axvline(margin, color=PALETTE[2], linestyle="dashed", linewidth=0.9, zorder=1)
    axes.annotate(
        "margin",
        ((low + high) / 2, 1),
        (0, 20 if len(chart.rows) > LONG else 3),
        xycoords=("data", "axes fraction"),
        textcoords="offset points",
        ha="center",
        va="bottom",
        color=PALETTE[2],
    )


def _limits(chart: IntervalChart) -> tuple[float, float]:
    values = [x for row in chart.rows for x in (row.estimate, row.low, row.high, *row.points)]
    values += [*chart.margins, math.nan if chart.reference is None else chart.reference]
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    # An arrow needs room to reach clearly past every finite end.
    share = 0.15 if any(map(math.isinf, values)) else 0.05
    room = max(share * (high - low), 1e-12 * abs(high)) if high > low else abs(high) / 10 or 1
    return low - room, high + room


def _texts(chart: IntervalChart) -> tuple[list[str], list[str]]:
    return [label(row.label, 44) for row in chart.rows], [label(row.note, 24) for row in chart.rows]


def _title(chart: IntervalChart) -> str:
    """It is centred under the axis, and may overhang as far as the nearer edge."""
    left, right = map(text_width, _texts(chart))
    room = max(WIDTH - left - right - 0.3, NARROWEST_AXIS) + 2 * min(left, right)
    return label(chart.axis, int(room / CHARACTER_WIDTH))
