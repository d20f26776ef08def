"""Columns that say whether a component is on or off, as in an ablation."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from nofluke.columns.vocabulary import usual_role
from nofluke.table import Table

_TICKS = {"✓", "✔", "√", "✅"}
_ON = {"1", "1.0", "true", "t", "on", "yes", "y", "with", "enabled", "+"} | _TICKS
_OFF = {"0", "0.0", "false", "f", "off", "no", "n", "without", "disabled", "-", "−", "–"}
_OFF |= {"✗", "✘", "×", "x", "❌"}


def on_level(levels: Sequence[str]) -> int | None:
    """Which of two levels means on; None unless the other means off."""
    said = [level.strip().casefold() for level in levels]
    if len(said) != 2:
        return None
    return next((on for on in (0, 1) if said[on] in _ON and said[1 - on] in _OFF), None)


def switch_columns(table: Table, taken: Collection[str]) -> list[str]:
    """Seeds or folds that are numbered 0 and 1 switch nothing."""
    return [
        column
        for column in table.columns
        if column not in taken
        and usual_role(column) is None
        and on_level(table.labels(column).names) is not None
    ]


def with_blanks_off(table: Table) -> Table:
    """Papers tick what is on and leave the rest blank."""
    texts = (column for column in table.columns if table.frame[column].dtype == pl.String)
    filled = [
        pl.Series(column, np.where(table.labels(column).codes < 0, "off", "on"))
        for column in texts
        if len(names := table.labels(column).names) == 1 and names[0] in _TICKS
    ]
    return table.with_columns(filled) if filled else table
