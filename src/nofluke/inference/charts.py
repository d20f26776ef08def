"""What the designs' own figures share."""

from dataclasses import dataclass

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
