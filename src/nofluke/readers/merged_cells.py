"""A spreadsheet saves a merged cell as its text and then blanks."""

import numpy as np
import polars as pl

from nofluke.table import Table

_LEADING = 3  # merged cells head groups of rows, and so stand at the left


def with_merged_cells_filled(table: Table) -> Table:
    """Only where the text heads blocks of one length, whose rows another column names alike."""
    for place, column in enumerate(table.columns[:_LEADING]):
        cells = table.frame[column]
        if cells.dtype != pl.String or not cells.has_nulls() or table.is_numeric(column):
            continue
        heads = cells.is_not_null().arg_true().to_numpy()
        size = len(table) // max(len(heads), 1)
        if len(heads) < 2 or not np.array_equal(heads, np.arange(0, len(table), size)):
            continue
        beside = (table.frame[other] for other in table.columns[place + 1 : _LEADING + 1])
        if any(_recurs(other, size) for other in beside):
            table = table.with_columns(cells.forward_fill())
    return table


def _recurs(cells: pl.Series, size: int) -> bool:
    return cells.head(size).n_unique() > 1 and cells.slice(size).equals(cells.head(-size))
