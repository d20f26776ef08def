"""The critical-difference diagram of Demšar (2006), with the members of each bar marked.

Pairwise tests need not follow the order of mean ranks, so a bar may pass a model that is not its
member. There it is dotted. Where the classic layout would crowd its marks, each model gets a row.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from nofluke.render.figures.rows import Rows
from nofluke.render.figures.style import FAINT, GREY, INK, PALETTE, WIDTH, label, text_width
from nofluke.report.comparison_charts import RankDiagram

MOST_CLASSIC = 12  # models, and also bars
BAR_COLOR = PALETTE[0]
# In inches:
BAR_GAP = 0.11
CLASSIC_AXIS = 3.4
ROWS_AXIS = 2.8
MOST_FOR_BARS = 7.0
MARK = 0.07


def size(chart: RankDiagram) -> tuple[float, float]:
    names = _names(chart)
    ruler = 0.3 if chart.critical_difference else 0
    if _is_classic(chart):
        width = CLASSIC_AXIS + 2 * text_width(names) + 0.9
        return max(width, 5), _depth_of_bars(chart) + _side_rows(names).height + ruler + 0.85
    width = text_width(names) + ROWS_AXIS + _width_of_bars(chart) + 0.3
    return max(width, WIDTH), Rows.for_labels(names).height + ruler + 0.8


def draw(chart: RankDiagram, axes: Axes) -> None:
    (_draw_classic if _is_classic(chart) else _draw_rows)(chart, axes)


def _is_classic(chart: RankDiagram) -> bool:
    """Whether there are few models, and no member's mark would touch another model's line."""
    ranks = chart.mean_ranks
    if max(len(ranks), len(_bars(chart))) > MOST_CLASSIC:
        return False
    reach = MARK / CLASSIC_AXIS * (len(ranks) - 1) * 0.75
    return all(
        abs(ranks[member] - rank) > reach
        for bar in _bars(chart)
        for member in bar
        for other, rank in enumerate(ranks)
        if other not in bar
    )


def _draw_classic(chart: RankDiagram, axes: Axes) -> None:
    """Across is rank; down is inches."""
    names, ranks, count = _names(chart), chart.mean_ranks, len(chart.names)
    rows, top = _side_rows(names), _depth_of_bars(chart)
    overhang = 0.12 * (count - 1)
    axes.set_xlim(1 - overhang, count + overhang)
    for model, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        left = model < count / 2
        y = top + rows.centres[model if left else count - 1 - model]
        edge, outward = (axes.get_xlim()[0], -1) if left else (axes.get_xlim()[1], 1)
        axes.plot([rank, rank, edge], [0, y, y], color=GREY, linewidth=0.8)
        outside, inside = ("right", "left") if left else ("left", "right")
        _write(axes, name, (edge, y), (4 * outward, 0), ha=outside, va="center")
        _write(axes, f"{rank:.2f}", (edge, y), (-outward, 1), ha=inside, va="bottom", small=True)
    for place, bar in enumerate(_bars(chart), start=1):
        _draw_bar(axes, bar, [(ranks[member], BAR_GAP * place) for member in bar], 1.0)
    axes.set_ylim(_draw_ruler(chart, axes, top + rows.height), 0)
    if _bars(chart):
        key = Line2D([], [], color=BAR_COLOR, lw=2.4, marker="o", ms=5, label="Not shown to differ")
        axes.legend(handles=[key], loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=0)
    axes.set_yticks([])
    axes.set_xticks(range(1, count + 1))
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xlabel("Mean rank (1 is best)")
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count), color=INK)


def _draw_rows(chart: RankDiagram, axes: Axes) -> None:
    """A row a model, and beside the ranks an upright bar a group."""
    names, ranks, bars = _names(chart), chart.mean_ranks, _bars(chart)
    rows = Rows.for_labels(names)
    rows.label(axes, names)
    first = math.floor(min(ranks))
    last = max(math.ceil(max(ranks)), math.ceil(first + (chart.critical_difference or 1)))
    width = _width_of_bars(chart)
    inch = (last - first) / (size(chart)[0] - text_width(names) - width - 0.9)
    start, end = last + 0.5 * inch, last + (0.5 + width) * inch
    axes.set_xlim(first - 0.1 * inch, end)
    axes.hlines(rows.centres, first - 0.1 * inch, end, color=FAINT, linewidth=0.6, zorder=0)
    axes.plot(ranks, rows.centres, "o", color=INK, markersize=4)
    for rank, y in zip(ranks, rows.centres, strict=True):
        _write(axes, f"{rank:.2f}", (rank, y), (5, 0), va="center", small=True, backed=True)
    edges = np.linspace(start, end, len(bars) + 1)
    for bar, x in zip(bars, (edges[:-1] + edges[1:]) / 2, strict=True):
        scale = min(1.0, width / len(bars) / BAR_GAP)
        _draw_bar(axes, bar, [(x, rows.centres[member]) for member in bar], scale)
    if bars:
        _write(axes, "Not shown to differ", (start, 0), (0, 3), va="bottom")
    axes.set_ylim(_draw_ruler(chart, axes, rows.height, first), 0)
    ticks = MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]).tick_values(first, last)
    axes.set_xticks([tick for tick in ticks if first <= tick <= last])
    axes.spines["bottom"].set_bounds(first, last)
    axes.set_xlabel("Mean rank (1 is best)", x=(last - first) / (end - first) / 2)


def _draw_bar(
    axes: Axes, members: Sequence[int], points: Sequence[tuple[float, float]], scale: float
) -> None:
    """Solid between members that are neighbours in rank, and dotted where it passes others."""
    for neighbours, style, weight in ((True, "solid", 2.4), (False, "dotted", 0.9)):
        path = [
            point
            for (one, other), ends in zip(pairwise(members), pairwise(points), strict=True)
            if (other == one + 1) == neighbours
            for point in (*ends, (math.nan, math.nan))
        ]
        if path:
            axes.plot(*np.transpose(path), color=BAR_COLOR, ls=style, linewidth=weight * scale)
    axes.plot(*np.transpose(points), "o", color=BAR_COLOR, markersize=72 * MARK * scale, mew=0)


def _draw_ruler(chart: RankDiagram, axes: Axes, top: float, start: float = 1) -> float:
    """The critical difference, under the models. Returns the depth that the drawing reaches."""
    if not chart.critical_difference:
        return top
    y, end = top + 0.22, start + chart.critical_difference
    axes.plot([start, end], [y, y], "|-", color=INK, linewidth=1)
    words = f"Critical difference {chart.critical_difference:.2f}"
    _write(axes, words, (start, y), (3, 3), va="bottom", small=True)
    axes.set_xlim(right=max(axes.get_xlim()[1], end + 0.05))
    return top + 0.3


def _write(
    axes: Axes,
    text: str,
    at: tuple[float, float],
    offset: tuple[float, float],
    *,
    va: str,
    ha: str = "left",
    small: bool = False,
    backed: bool = False,
) -> None:
    axes.annotate(
        text,
        at,
        offset,
        textcoords="offset points",
        annotation_clip=False,
        ha=ha,
        va=va,
        fontsize="small" if small else "medium",
        color=GREY if small else INK,
        bbox={"color": axes.get_facecolor(), "pad": 0.5} if backed else None,
    )


def _names(chart: RankDiagram) -> list[str]:
    return [label(name, 24 if _is_classic(chart) else 44) for name in chart.names]


def _bars(chart: RankDiagram) -> list[list[int]]:
    return sorted(sorted(group) for group in chart.groups if len(group) > 1)


def _side_rows(names: Sequence[str]) -> Rows:
    """The better half goes left and the rest right, so a row holds a name from each end."""
    half = range(math.ceil(len(names) / 2))
    return Rows.for_labels(
        [names[row] for row in half], [names[-1 - row] for row in half], gap=0.08
    )


def _depth_of_bars(chart: RankDiagram) -> float:
    return BAR_GAP * len(_bars(chart)) + 0.12


def _width_of_bars(chart: RankDiagram) -> float:
    return min(BAR_GAP * len(_bars(chart)), MOST_FOR_BARS)
