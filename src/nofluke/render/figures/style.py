"""The look that all figures share. Figures are drawn inside `styled()`."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.rcsetup import cycler
from matplotlib.textpath import text_to_path

from nofluke.core.charts import Tone
from nofluke.render.text import one_line
from nofluke.render.wrapping import wrap

WIDTH = 6.5  # inches: the text of a one-column paper
FONT_SIZE = 9.0
LINE_HEIGHT = 1.25 * FONT_SIZE / 72  # inches

INK = "#222222"
GREY = "#767676"
FAINT = "#e3e3e3"
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
TONES: dict[Tone, str] = {
    "plain": INK,
    "good": PALETTE[0],
    "bad": PALETTE[1],
    "equal": PALETTE[2],
    "muted": GREY,
}
DASHES = ("solid", "dashed", "dotted", "dashdot")

# Tried in order, where installed, for characters that matplotlib's own font lacks.
_FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Arial Unicode MS",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Droid Sans Fallback",
)


@cache
def _families() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]


@contextmanager
def styled() -> Iterator[None]:
    """Apply the style and restore the user's settings afterwards."""
    settings: dict[Any, Any] = {
        "font.family": _families(),
        "font.size": FONT_SIZE,
        "text.color": INK,
        "text.parse_math": False,  # a model may be called $x$
        "text.usetex": False,
        "axes.formatter.use_mathtext": False,
        "axes.formatter.useoffset": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.titlesize": FONT_SIZE,
        "axes.axisbelow": True,
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "grid.color": FAINT,
        "lines.solid_capstyle": "butt",  # an interval must not seem to reach past its end
        "legend.frameon": False,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "svg.fonttype": "path",
        "svg.hashsalt": "nofluke",  # the same ids, and so the same bytes, on every run
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def restyle(axes: Axes) -> None:
    """A user's axes were made outside `styled()`, and their labels with them."""
    axes.tick_params(labelsize=FONT_SIZE)
    for axis in (axes.xaxis, axes.yaxis):
        for text in (axis.label, *axis.get_ticklabels()):
            text.set(parse_math=False, usetex=False, family=_families(), size=FONT_SIZE)


def look(place: int) -> dict[str, Any]:
    """The colour and dashes of one of several lines. 7 colours and 4 dashes make 28 looks."""
    return {"color": PALETTE[place % len(PALETTE)], "linestyle": DASHES[place % len(DASHES)]}


def label(text: str, width: int = 48) -> str:
    """Users' text for a figure, in lines of `width` characters.

    A character that no font has is spelled out, since empty boxes would make names look alike.
    """
    return "\n".join(wrap("".join(map(_drawable, one_line(text))), width))


@cache
def _drawable(character: str) -> str:
    fonts = (get_font(findfont(FontProperties(family=[name]))) for name in _families())
    if any(font.get_char_index(ord(character)) for font in fonts):
        return character
    return f"[U+{ord(character):04X}]"


def text_width(labels: Iterable[str]) -> float:
    """The width in inches of the longest line among these labels."""
    return max((_width(line) for text in labels for line in text.split("\n") if line), default=0.0)


@lru_cache(maxsize=2048)
def _width(line: str) -> float:
    font = FontProperties(family=_families(), size=FONT_SIZE)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] / 72


def line_count(text: str) -> int:
    return text.count("\n") + 1
