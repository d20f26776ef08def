"""Times written with their unit: 12 ms, 1.5 s."""

import polars as pl

from nofluke.columns.direction import names_a_score
from nofluke.columns.values import SAMPLE, is_whole, readable
from nofluke.columns.vocabulary import is_spread, metric_words
from nofluke.core.results import Caveat
from nofluke.table import Table
from nofluke.table.cells import parse_cell

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0, "sec": 1.0}
_SECONDS |= {"min": 60.0, "h": 3600.0}
_TIMED = rf"^\s*(\d[\d.,]*) ?({'|'.join(_SECONDS)})\s*$"


def with_durations_as_numbers(table: Table) -> Table:
    """In the commonest unit. A column that names no score may hold a setting's levels instead."""
    timed = [column for column in table.columns if _holds_durations(table.frame[column])]
    if timed and not all(is_whole(readable(table, column)) for column in table.columns):
        timed = list(filter(_names_a_figure, timed))
    timed = [c for c in timed if _names_a_figure(c) or 2 * table.frame[c].n_unique() > len(table)]
    if not timed:
        return table
    units = [table.frame[column].str.extract(_TIMED, 2) for column in timed]
    usual = pl.concat(units).drop_nulls().mode().sort()[0]
    bare = table.with_columns(pl.col(timed).str.replace(_TIMED, "$1"))
    scales = {unit: seconds / _SECONDS[usual] for unit, seconds in _SECONDS.items()}
    numbers = (
        pl.Series(column, bare.numbers(column), nan_to_null=True)
        * own.replace_strict(scales, default=None, return_dtype=pl.Float64)
        for column, own in zip(timed, units, strict=True)
    )
    ways = {**dict.fromkeys(timed, False), **table.hints.higher_is_better}
    table = table.with_frame(table.frame.with_columns(numbers)).hinting(higher_is_better=ways)
    if pl.concat(units).drop_nulls().n_unique() == 1:
        return table
    return table.noting(Caveat(code="units_converted", message=f"All times are given in {usual}."))


def _holds_durations(cells: pl.Series) -> bool:
    if cells.dtype != pl.String or not cells.head(SAMPLE).str.contains(_TIMED).any():
        return False
    others = cells.filter(~cells.str.contains(_TIMED)).unique()
    return all(parse_cell(cell).is_missing for cell in others)


def _names_a_figure(column: str) -> bool:
    return bool(metric_words(column)) or names_a_score(column) or is_spread(column)
