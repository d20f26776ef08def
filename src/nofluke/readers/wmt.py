"""WMT's files of scores, such as en-de.mqm.seg.score. Their names say what the columns are."""

import re
from collections.abc import Sequence

import polars as pl

from nofluke.core.errors import NoflukeError
from nofluke.readers.formats import File
from nofluke.readers.grid import Row, table_from_grid
from nofluke.table import Table
from nofluke.table.cells import parse_cell

_NAME = re.compile(r".*\.(sys|seg)\.score(\.gz)?")
_COLUMNS = {
    ("sys", 2): "system score",
    ("seg", 2): "system score",
    ("sys", 5): "metric languages test_set system score",
    ("seg", 6): "metric languages test_set system segment score",
}


def owns(file: File) -> bool:
    first = file.text.head.lstrip().partition("\n")[0].split()
    return _layout(file, first) in _COLUMNS and bool(parse_cell(first[-1]).readings)


def read(file: File) -> Table:
    rows = [Row(n, line.split()) for n, line in enumerate(file.text.whole.splitlines(), start=1)]
    level, width = _layout(file, next(row.cells for row in rows if row.cells))
    names = _COLUMNS[level, width].split()
    table = table_from_grid([Row(0, names), *rows], file.source)
    roles = {"model": "system", "score": "score"} | ({"item": "segment"} if level == "seg" else {})
    if level == "seg" and "segment" not in names:
        table = _numbered_within_systems(table)
    return table.hinting(roles=roles, choose_one=tuple(names[:3]) if width > 2 else ())


def _layout(file: File, first: Sequence[str]) -> tuple[str, int]:
    name = _NAME.fullmatch(file.path.name)
    return name[1] if name else "", len(first)


def _numbered_within_systems(table: Table) -> Table:
    """The format gives each system every segment in order, with None where there is no score."""
    counts = table.frame["system"].value_counts()["count"]
    if counts.n_unique() > 1:
        raise NoflukeError(
            f"The systems in {table.source} have between {min(counts):,} and {max(counts):,} "
            "lines, so their segments cannot be paired. Write None for each missing score."
        )
    segments = pl.int_range(1, pl.len() + 1).over("system")
    return table.with_columns(segment=segments)
