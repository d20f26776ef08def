"""Kinds of chart that only designs draw."""

from dataclasses import dataclass

from nofluke.core.charts import LineChart


@dataclass(frozen=True, kw_only=True, eq=False)
class SquareChart(LineChart):
    """Both axes run from 0 to 1, at one scale."""

    kind = "square"

    diagonal: str = ""  # what the line y = x means, if it is drawn
