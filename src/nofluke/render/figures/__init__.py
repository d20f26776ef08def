"""One module a kind of chart, each with `size(chart)` in inches and `draw(chart, axes)`."""

import io
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure

from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError
from nofluke.render.figures.style import restyle, styled

_GAP = 0.25  # inches between stacked charts
_DPI = 200
_MOST_PIXELS = 16_000  # along either side; a very tall figure gives up resolution instead
# Without dates, the same result gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    ".svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    ".pdf": {"CreationDate": None},
    ".png": {},
}


class _ShownAxes(Axes):
    """Axes that a notebook can show, although pyplot knows nothing of their figure."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        figure = self.get_figure(root=True)
        assert figure is not None
        return _save(figure, ".png"), {"width": round(100 * figure.get_figwidth())}


def draw(chart: Chart, axes: Axes | None = None) -> Axes:
    if axes is None:
        return new_figure([chart])[1][0]
    if not isinstance(axes, Axes):
        raise NoflukeError(f"ax must be matplotlib axes, not {axes!r}. Choose a figure by kind=.")
    with styled():
        _drawer(chart).draw(chart, axes)
        restyle(axes)
    return axes


def new_figure(charts: Sequence[Chart]) -> tuple[Figure, list[Axes]]:
    """The charts, one above another, each with margins of its own."""
    with styled():
        widths, heights = zip(*(_drawer(chart).size(chart) for chart in charts), strict=True)
        bands = [band for height in heights for band in (_GAP, height)][1:]
        figure = Figure(figsize=(max(widths), sum(bands)), layout="constrained")
        FigureCanvasAgg(figure)
        slots = figure.add_gridspec(len(bands), height_ratios=bands, hspace=0)
        # A lone chart's `axes.figure` must be the figure itself, which a user can save.
        panels: Sequence[Figure | SubFigure] = [figure]
        if len(charts) > 1:
            panels = [figure.add_subfigure(slots[2 * place]) for place in range(len(charts))]
        stack = [panel.add_subplot(axes_class=_ShownAxes) for panel in panels]
        return figure, [draw(chart, axes) for chart, axes in zip(charts, stack, strict=True)]


def figure_bytes(charts: Sequence[Chart], suffix: str) -> bytes:
    """The content of an .svg, .pdf or .png file."""
    return _save(new_figure(charts)[0], suffix)


def _drawer(chart: Chart) -> ModuleType:
    return import_module(f"{__name__}.{chart.kind}")


def _save(figure: Figure, suffix: str) -> bytes:
    file = io.BytesIO()
    dpi = min(_DPI, _MOST_PIXELS / max(figure.get_size_inches()))
    with styled():
        figure.savefig(file, format=suffix[1:], dpi=dpi, metadata=_METADATA[suffix])
    return file.getvalue()
