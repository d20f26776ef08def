"""A grid of coloured tiles, each with a short text."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from nofluke.render.figures.style import LINE_HEIGHT, TONES, WIDTH, label, line_count, text_width
from nofluke.report.overview_blocks import TileChart

_TINT = 0.3


def size(chart: TileChart) -> tuple[float, float]:
    rows, columns = _texts(chart)
    texts = [*columns, *(text for row in chart.tiles for text, _ in row)]
    width = text_width(rows) + len(columns) * (text_width(texts) + 0.15) + 0.3
    row_height = max(map(line_count, rows)) * LINE_HEIGHT + 0.12
    heading = max(map(line_count, columns)) * LINE_HEIGHT
    return max(width, WIDTH), len(rows) * row_height + heading + 0.6


def draw(chart: TileChart, axes: Axes) -> None:
    rows, columns = _texts(chart)
    for y, row in enumerate(chart.tiles):
        for x, (text, tone) in enumerate(row):
            if text:
                tile = Rectangle((x - 0.48, y - 0.45), 0.96, 0.9, fc=TONES[tone], alpha=_TINT)
                axes.add_patch(tile)
                axes.text(x, y, text, ha="center", va="center")
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    keys = [Patch(fc=TONES[tone], alpha=_TINT, label=label(text)) for tone, text in chart.legend]
    axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=len(keys))


def _texts(chart: TileChart) -> tuple[list[str], list[str]]:
    return [label(row, 32) for row in chart.rows], [label(column, 14) for column in chart.columns]
