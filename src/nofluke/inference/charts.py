"""What the designs' own figures share."""

from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Ints
from nofluke.core.charts import LineChart

MOST_LINES = 7  # as many as there are colours


@dataclass(frozen=True, kw_only=True, eq=False)
class SquareChart(LineChart):
    """Both axes run from 0 to 1, at one scale."""

    kind = "square"

    diagonal: str = ""  # what the line y = x means, if it is drawn


def cut_note(models: int, most: int = MOST_LINES) -> str:
    """The end of a caption, where not every model is drawn."""
    return f" The best {most} of {models:,} models are drawn." * (models > most)


def thinned(points: int, most: int = 1000) -> Ints:
    """The places of those that are drawn: evenly spaced, with the first and the last."""
    return np.unique(np.linspace(0, points - 1, most).round().astype(int))
