"""Curves, with labelled rules and a legend that covers none of them."""

import math
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import offset_copy

from nofluke.core.charts import LineChart
from nofluke.render.figures.style import (
    GREY,
    LINE_HEIGHT,
    WIDTH,
    label,
    line_count,
    look,
    text_width,
)

# In inches:
AXES_HEIGHT = 2.4
AXES_WIDTH = WIDTH - 0.9
KEY = 0.65  # a legend's sample of a line, with the space around it


def size(chart: LineChart) -> tuple[float, float]:
    names, columns = _legend(chart)
    rows = math.ceil(len(names) / columns)
    lines = sum(sorted(map(line_count, names), reverse=True)[:rows])
    titles = line_count(label(chart.x_axis, 70)) + len(chart.x_marks)
    return WIDTH, AXES_HEIGHT + 0.45 + LINE_HEIGHT * (lines + titles) + 0.05 * rows


def draw(chart: LineChart, axes: Axes) -> None:
    curves = [
        axes.plot(
            line.x,
            line.y,
            drawstyle="steps-post" if chart.steps else "default",
            marker="o" if len(line.x) == 1 else "",
            linewidth=1.5,
            **look(place),
        )[0]
        for place, line in enumerate(chart.lines)
    ]
    for curve, line in zip(curves, chart.lines, strict=True):
        if line.filled:
            curve.set_linestyle("solid")
            step: Literal["post"] | None = "post" if chart.steps else None
            axes.fill_between(line.x, line.y, step=step, color=curve.get_color(), alpha=0.4, lw=0)
        if line.low is not None and line.high is not None:
            axes.fill_between(line.x, line.low, line.high, fc=curve.get_color(), alpha=0.15)
    shades = [axes.axvspan(start, end, color=GREY, alpha=0.2) for start, end in chart.spans]
    _draw_rules(chart, axes)
    if chart.log_x:
        _use_log_scale(axes)
    elif chart.dates:
        axes.xaxis.set_major_locator(locator := AutoDateLocator(maxticks=9))  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    elif all((line.x % 1 == 0).all() and len(line.x) > 1 for line in chart.lines):
        axes.locator_params(axis="x", integer=True)  # counts have no halves
    _label_rules(chart, axes)
    axes.grid(linewidth=0.6)
    axes.set_xlabel(label(chart.x_axis, 70))
    axes.set_ylabel(label(chart.y_axis, 36))
    names, columns = _legend(chart)
    if names:
        drop = 0.28 + LINE_HEIGHT * line_count(axes.get_xlabel())
        below = offset_copy(axes.transAxes, axes.get_figure(root=True), y=-drop)
        axes.legend(
            [*curves[: len(names) - bool(shades)], *shades[:1]],
            names,
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=below,
            ncols=columns,
            borderaxespad=0,
            handlelength=2.6,
            labelspacing=0.35,
        )


def _legend(chart: LineChart) -> tuple[list[str], int]:
    names = [label(line.label, 64) for line in chart.lines]
    names = (names if any(names) else []) + [chart.spans_label] * bool(chart.spans)
    room = AXES_WIDTH - text_width(label(text, 16) for _, text in chart.y_marks)
    return names, max(int(room // (text_width(names) + KEY)), 1)


def _use_log_scale(axes: Axes) -> None:
    """Plain numbers, as mathtext is off: 10, 20, 50, 100, or just the powers over a wide range."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 2000 * low else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:,.8g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _draw_rules(chart: LineChart, axes: Axes) -> None:
    for marks, rule in ((chart.x_marks, axes.axvline), (chart.y_marks, axes.axhline)):
        for value, _ in marks:
            rule(value, color=GREY, linewidth=0.8, linestyle=(0, (2, 2)))


def _label_rules(chart: LineChart, axes: Axes) -> None:
    """Labels stand outside the axes, and step aside where they would meet."""
    axes.autoscale_view()
    to_share = axes.transScale + axes.transLimits
    x_home, y_home = axes.get_xlim()[0], axes.get_ylim()[0]
    reached = [-math.inf] * len(chart.x_marks)  # how far right each tier of labels is filled
    for x, text in sorted(chart.x_marks):
        words = label(text, 80)
        half = (text_width([words]) + 0.2) / AXES_WIDTH / 2
        centre = min(max(to_share.transform((x, y_home))[0], half), 1 - half)
        tier = next(tier for tier, end in enumerate(reached) if end < centre - half)
        reached[tier] = centre + half
        _write(axes, words, (centre, 1), (0, 3 + 72 * LINE_HEIGHT * tier), "center", "bottom")
    filled = -math.inf
    for y, text in sorted(chart.y_marks):
        words = label(text, 16)
        half = line_count(words) * LINE_HEIGHT / AXES_HEIGHT / 2
        centre = max(to_share.transform((x_home, y))[1], filled + half)
        filled = centre + half
        _write(axes, words, (1, centre), (4, 0), "left", "center")


def _write(
    axes: Axes, text: str, at: tuple[float, float], offset: tuple[float, float], ha: str, va: str
) -> None:
    axes.annotate(text, at, offset, "axes fraction", "offset points", ha=ha, va=va, color=GREY)
