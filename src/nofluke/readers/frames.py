"""Data frames. pandas is recognised by its attributes and never imported."""

from typing import Any

import polars as pl

from nofluke.columns.vocabulary import usual_role
from nofluke.readers.columns import table_of
from nofluke.table import Table


def read_polars(frame: pl.DataFrame, source: str) -> Table:
    while nested := [name for name, kind in frame.schema.items() if kind == pl.Struct]:
        frame = frame.unnest(nested, separator=".")
    return table_of(frame.to_dict().items(), source)


def read_pandas(frame: Any, source: str) -> Table:
    if frame.ndim == 1:
        frame = frame.to_frame("score" if frame.name is None else frame.name)
    headers = frame.columns
    # A pivot repeats the score's name above every model.
    levels = [headers.get_level_values(level) for level in range(headers.nlevels)]
    levels = [level for level in levels if level.nunique() > 1] or levels[-1:]
    names = (
        levels[0]
        if len(levels) == 1
        else [" ".join(map(str, n)) for n in zip(*levels, strict=True)]
    )
    index = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    # A transposed table still says what its headers are, and so that its rows are models.
    across = usual_role(str(headers.name)) in ("dataset", "fold", "run", "item")
    if across and len(index) == 1 and index[0].name is None and index[0].dtype.kind not in "iuf":
        index = [index[0].rename("model")]
    labels = [
        (level.name, level)
        for level in index
        # Unnamed whole numbers only count the rows, even after filtering or sorting.
        if (level.name is not None or len(index) > 1 or level.dtype.kind not in "iu")
        and level.name not in list(names)
    ]
    columns = [(name, values) for name, (_, values) in zip(names, frame.items(), strict=True)]
    return table_of([*labels, *columns], source)
