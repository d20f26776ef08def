"""Choose the reader for what the user gave, and tidy what it reads."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.readers.durations import with_durations_as_numbers
from nofluke.readers.files import read_paths
from nofluke.readers.fits import is_fits, read_fits
from nofluke.readers.frames import read_pandas, read_polars
from nofluke.readers.known_headers import by_known_headers
from nofluke.readers.merged_cells import with_merged_cells_filled
from nofluke.readers.objects import read_objects
from nofluke.readers.scikit_learn import is_cv_results, read_cv_results, read_search
from nofluke.readers.several import stack
from nofluke.readers.store import is_store, read_store
from nofluke.readers.totals import without_totals
from nofluke.readers.trackers import as_export
from nofluke.readers.tree import Levels, column_of
from nofluke.readers.wandb_charts import is_chart, read_chart
from nofluke.table import Table
from nofluke.table.cells import Decimal

_IN_MEMORY = "the table"


def read(data: Any, *, sheet: str | None = None, decimal: Decimal | None = None) -> Table:
    """Read paths, a data frame, a mapping, records or a fitted search.

    `sheet` chooses within a workbook. `decimal` settles numbers such as 1,234.

    >>> read({"svm": ["91.5%", "N/A"], "knn": [88, 90]}).numbers("svm")
    array([91.5,  nan])
    """
    if decimal not in (None, ".", ","):
        raise NoflukeError(f"decimal must be '.' or ',', not {decimal!r}.")
    if isinstance(data, Table):
        return data

    def tidy(table: Table) -> Table:
        if decimal:
            table = replace(table, decimal=decimal)
        if is_chart(table):
            return read_chart(table)
        if (known := by_known_headers(table)) is not None:
            return known
        if is_fits(table):
            return read_fits(table)
        if is_cv_results(table):
            return read_cv_results(table)
        return without_totals(as_export(with_durations_as_numbers(with_merged_cells_filled(table))))

    paths = data if isinstance(data, list | tuple) else [data]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        if not all(map(os.fspath, paths)):
            raise NoflukeError("The path is empty. Give a file of scores.")
        places = [Path(path).expanduser() for path in paths]
        return read_store(places) if any(map(is_store, places)) else read_paths(places, sheet, tidy)
    if sheet is not None:
        raise NoflukeError(f"Only a workbook has sheets. Leave out {option('sheet')}.")
    if isinstance(data, pl.DataFrame | pl.LazyFrame) or hasattr(data, "iloc"):
        return tidy(_read_frame(data, _IN_MEMORY))
    if isinstance(data, Mapping) and data and all(map(_is_frame, data.values())):
        names = list(map(str, data))
        tables = [
            _read_frame(frame, name) for frame, name in zip(data.values(), names, strict=True)
        ]
        tables = list(map(tidy, tables))
        is_named = any(column_of(table, "model") for table in tables)
        return stack(tables, Levels(columns={} if is_named else {"model": names}))
    if isinstance(data, Mapping | list | tuple):
        return tidy(read_objects(data, _IN_MEMORY))
    if hasattr(data, "cv") and hasattr(data, "refit"):
        return read_search(data)
    raise NoflukeError(
        f"Cannot read scores from this {type(data).__name__}. Give a path, a data frame, a mapping "
        "of names to scores or frames, or a fitted scikit-learn search."
    )


def _read_frame(frame: Any, source: str) -> Table:
    if hasattr(frame, "iloc"):
        return read_pandas(frame, source)
    return read_polars(frame.collect() if isinstance(frame, pl.LazyFrame) else frame, source)


def _is_frame(data: Any) -> bool:
    return isinstance(data, pl.DataFrame) or (hasattr(data, "iloc") and data.ndim == 2)
