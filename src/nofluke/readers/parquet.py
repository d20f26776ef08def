"""A Parquet file."""

import polars as pl

from nofluke.readers.content import damaged
from nofluke.readers.formats import File
from nofluke.readers.frames import read_polars
from nofluke.table import Table


def owns(file: File) -> bool:
    return file.content.startswith(b"PAR1")


def read(file: File) -> Table:
    try:
        return read_polars(pl.read_parquet(file.content), file.source)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise damaged(file.source, "Parquet file", error) from None
