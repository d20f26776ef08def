"""From named columns of any kind to a Table. Every reader ends here."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from nofluke.core.errors import NoflukeError
from nofluke.readers.mlflow import with_distinct_names
from nofluke.table import Hints, Table
from nofluke.table.labels import name_of
from nofluke.table.places import Places

_PLACEHOLDER = re.compile(r"Unnamed: \d+|__index_level_\d+__|")  # what pandas calls a blank header


def table_of(
    columns: Iterable[tuple[object, Any]],
    source: str,
    *,
    places: Places | None = None,
    hints: Hints | None = None,
    paths: Sequence[Path] = (),
) -> Table:
    named: list[pl.Series] = []
    unnamed = []
    for position, (header, values) in enumerate(columns, start=1):
        name = " ".join(name_of(header).split())
        if _PLACEHOLDER.fullmatch(name):
            unnamed.append(name := f"column {position}")
        named.append(series_of(values).alias(name))
    named = with_distinct_names(named)
    for name, count in Counter(series.name for series in named).items():
        if count > 1:
            raise NoflukeError(
                f"{source} has {count} columns named {name!r}. Give each its own name, in a header "
                "of one row."
            )
    frame = pl.DataFrame(named)
    if frame.is_empty():
        raise NoflukeError(f"{source} has no rows of scores.")
    return Table(
        frame=frame,
        source=source,
        places=places or Places.within(source, "row", range(1, frame.height + 1)),
        hints=hints or Hints(),
        unnamed=tuple(unnamed),
        inputs=tuple(path.absolute() for path in paths),
    )


def columns_of(records: Sequence[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    """A column for every key that any record has."""
    keys = dict.fromkeys(key for record in records for key in record)
    return {key: [record.get(key) for record in records] for key in keys}


def series_of(values: Any) -> pl.Series:
    """Numbers, booleans or text. A mixture becomes text, which the cell parser reads back."""
    if isinstance(values, pl.Series):
        if values.dtype.is_numeric() or values.dtype in (pl.String, pl.Boolean):
            return values
        if not (values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary, pl.Duration)):
            return values.cast(pl.String)
        values = values.to_list()
    elif hasattr(values, "isna"):  # pandas, whose own types have their own missing value
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
            values = values.to_numpy()
        else:
            values = np.where(values.isna(), None, values.astype(object))
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "biuf" and not np.ma.isMaskedArray(values):
            native = np.float64 if values.itemsize > 8 else values.dtype.newbyteorder("=")
            return pl.Series(values.astype(native))  # a copy: the caller may change theirs
        values = values.tolist()
    return _series_of_objects(list(values))


def _series_of_objects(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds <= {bool, np.bool_}:
        return pl.Series([None if v is None else bool(v) for v in values], dtype=pl.Boolean)
    if all(issubclass(kind, int | np.integer) for kind in kinds):
        whole = [None if value is None else int(value) for value in values]
        if all(abs(value) < 2**63 for value in whole if value):
            return pl.Series(whole, dtype=pl.Int64)
    elif all(issubclass(kind, Real) for kind in kinds):
        return pl.Series(np.array(values, dtype=np.float64), nan_to_null=True)
    return pl.Series([text_of(value) for value in values], dtype=pl.String)


def text_of(value: object) -> str | None:
    text = name_of(value)
    # Written in full, 1.234 cannot be taken for a thousand and more.
    exact = isinstance(value, float) and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text)
    return text + "0" if exact else text or None
