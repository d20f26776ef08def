"""The data of the charts that several results share."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from nofluke.core.arrays import Floats

Tone = Literal["plain", "good", "bad", "equal", "muted"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Chart:
    """The data of a figure. The module of `render.figures` that `kind` names draws it."""

    kind: ClassVar[str]

    name: str  # what .plot(kind=...) and file names call it
    caption: str
    main: bool = False  # --plot draws the main charts


@dataclass(frozen=True, kw_only=True)
class IntervalRow:
    label: str
    estimate: float
    low: float  # either end may be infinite, or NaN where a test gives no interval
    high: float
    tone: Tone = "plain"
    note: str = ""  # beside the row: a verdict, or a range of ranks
    points: tuple[float, ...] = ()  # the scores behind it


@dataclass(frozen=True, kw_only=True, eq=False)
class IntervalChart(Chart):
    """A leaderboard, or with `reference` at 0 a forest plot of differences."""

    kind = "intervals"

    rows: tuple[IntervalRow, ...]
    axis: str
    reference: float | None = None
    margins: tuple[float, ...] = ()  # two bound a shaded band; one is a gate's limit
    legend: tuple[tuple[Tone, str], ...] = ()  # for tones that the rows' notes do not explain
    dots: str = ""  # what one of the rows' points is


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    label: str
    x: Floats
    y: Floats
    filled: bool = False  # the area under it is shaded
    low: Floats | None = None  # the edges of a band
    high: Floats | None = None


def normal_curve(x: Floats, mean: Floats | float = 0.0, sd: Floats | float = 1.0) -> Floats:
    return np.asarray(np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi)))


@dataclass(frozen=True, kw_only=True, eq=False)
class LineChart(Chart):
    """Power curves, performance profiles, likelihood traces and the like."""

    kind = "lines"

    lines: tuple[Line, ...]
    x_axis: str
    y_axis: str
    log_x: bool = False
    steps: bool = False
    dates: bool = False  # x counts days since 1970
    spans: tuple[tuple[float, float], ...] = ()  # shaded ranges of x
    spans_label: str = ""
    x_marks: tuple[tuple[float, str], ...] = ()  # labelled vertical rules
    y_marks: tuple[tuple[float, str], ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class MatrixChart(Chart):
    kind = "matrix"

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    shares: Floats  # from 0 to 1, and NaN for a blank
    even: float | None = None  # 0.5, where less is drawn in another colour
    x_axis: str = ""
    y_axis: str = ""
