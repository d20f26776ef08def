"""What every format needs to know about a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nofluke.report.document import Cell, Grid


def cells(grid: Grid) -> list[list[Cell]]:
    return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in grid.rows]


def panels(grid: Grid, widths: Sequence[float], room: float) -> list[Grid]:
    """The fewest tables of about equal size that fit, each with the first column."""
    others = range(1, len(widths))
    for count in others if grid.is_matrix else ():
        groups = [[0, *part.tolist()] for part in np.array_split(others, count)]
        if count == len(others) or all(sum(widths[at] for at in each) <= room for each in groups):
            return [
                replace(
                    grid,
                    columns=tuple(grid.columns[place] for place in group),
                    rows=tuple(tuple(row[place] for place in group) for row in grid.rows),
                )
                for group in groups
            ]
    return [grid]
