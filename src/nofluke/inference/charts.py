"""What the designs' own figures share."""

from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Ints
from nofluke.core.charts import LineChart

MOST_LINES = 7  # as many as there are colours
_MOST_POINTS = 1000


@dataclass(frozen=True, kw_only=True, eq=False)
class SquareChart(LineChart):
    """Both axes run from 0 to 1, at one scale."""

    kind = "square"

    diagonal: str = ""  # what the line y = x means, if it is drawn


def cut_note(models: int, most: int = MOST_LINES) -> str:
    """The end of a caption, where not every model is drawn."""
    return f" The best {most} of {models:,} models are drawn." * (models > most)


def thinned(points: int) -> Ints:
    """The places of those that a line is drawn through."""
    return np.unique(np.linspace(0, points - 1, _MOST_POINTS).round().astype(int))
