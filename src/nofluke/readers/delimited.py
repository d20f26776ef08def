"""CSV, TSV and their kin. A long, clean file goes to polars whole; any other is read row by row."""

import csv
import dataclasses
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import polars as pl

from nofluke.core.errors import NoflukeError
from nofluke.readers.columns import table_of
from nofluke.readers.content import HEAD, Text
from nofluke.readers.formats import File
from nofluke.readers.grid import (
    Row,
    check_width,
    find_header,
    has_plain_header,
    skipped,
    table_from_grid,
)
from nofluke.table import Table
from nofluke.table.cells import is_number
from nofluke.table.places import Places

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_COUNTER = re.compile(r"0|[1-9][0-9]{0,8}")
_MEASUREMENT = re.compile(r"-?([0-9]{1,3}\.[0-9]{4,}|[0-9]{4,7}\.[0-9]{6,})")  # unlike 2301.07040
_END = "\uffff"
_SAMPLE_LINES = 40
_HUGE = 2**24  # bytes, from which a table's memory matters


def owns(file: File) -> bool:
    return True  # any text is at least one column


def read(file: File) -> Table:
    text, source = file.text, file.source
    delimiter = _delimiter("\n".join(text.head.splitlines()[:_SAMPLE_LINES]))
    table = _read_long(text, delimiter, source) if len(text.content) > HEAD else None
    if table is None:
        table = table_from_grid(list(_rows(text.whole, delimiter, source)), source)
    # Semicolons come from places where 1.234 is often a thousand and more.
    return dataclasses.replace(table, usual_decimal=None) if delimiter == ";" else table


def _delimiter(sample: str) -> str:
    rivals = [mark for mark in ";\t|" if mark in sample]
    if not rivals:
        return ","
    import clevercsv  # a quarter of a short command's time

    dialect = clevercsv.Detector().detect(sample, delimiters=[",", *rivals])
    return (dialect and dialect.delimiter) or ","  # a single column has none


def _rows(text: str, delimiter: str, source: str) -> Iterator[Row]:
    # An unclosed quote gives itself away by swallowing the line that is added here.
    lines = chain((line[0] for line in _LINE.finditer(text)), [_END])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                raise csv.Error("a quote is opened and never closed")
            if line > 1 or not re.match(r"sep=.\s", text):  # Excel's own first line
                yield Row(line, [cell.strip() for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        raise NoflukeError(f"{source}, line {line}: {error}. Check the quotes there.") from None


def _read_long(text: Text, delimiter: str, source: str) -> Table | None:
    """None if the file holds anything but a header and rows."""
    # The head is enough, unless its rows are long or a quoted cell may run past its end.
    top = text.head if text.head.count("\n") > 100 and '"' not in text.head else text.whole
    rows = [row for row in islice(_rows(top, delimiter, source), 100) if any(row.cells)]
    if len(rows) < 2:
        return None
    start = find_header(rows)
    header = rows[start]
    if not has_plain_header(rows, start):
        return None
    frame = _read_body(text, delimiter, header, rows[start + 1 :])
    if frame is None or (frame[:, -1].has_nulls() and not _is_full(text, frame, header, delimiter)):
        # A ragged line is named now, before every row has been stored.
        for row in _rows(text.whole, delimiter, source):
            if row.number > header.number:
                check_width(row, header, source, "line")
        return None
    if frame.width == 1 and frame[:, 0].has_nulls():  # blank lines, or missing scores
        return None
    last, name = frame[:, -1], header.cells[-1]
    if (last.dtype == pl.String or is_number(name)) and (last.cast(pl.String) == name).any():
        return None  # the header again, as in files joined by cat
    below, content = frame.height, text.utf8
    if b'"' in content:
        below = content.count(b"\n") + (not content.endswith(b"\n")) - header.number
    if below == frame.height:
        places = Places.within(source, "line", range(header.number + 1, header.number + 1 + below))
    else:  # some cells have several lines
        places = Places.within(source, "row", range(1, frame.height + 1))
    columns = zip(header.cells, frame.iter_columns(), strict=True)
    table = table_of(
        [(name, cells) for name, cells in columns if name or cells.null_count() < len(cells)],
        source,
        places=places,
    )
    if frame[:, -1].has_nulls():
        table = table.filter(~_blank(frame).to_numpy())
    return table.noting(*skipped(rows[:start], source, "line"))


def _read_body(text: Text, delimiter: str, header: Row, top: Sequence[Row]) -> pl.DataFrame | None:
    head = text.head
    if f'{delimiter} "' in head or "\n" not in head:  # polars reads neither
        return None
    cells = pl.scan_csv(
        text.utf8,
        separator=delimiter,
        has_header=False,
        skip_lines=header.number,
        infer_schema=False,
    )
    if f"{delimiter} " in head:
        cells = cells.select(pl.all().str.strip_chars().replace("", None))
    numbers = list(_plain_numbers(top)) if len(text.content) > _HUGE else []
    for query in (cells.with_columns(numbers), cells) if numbers else (cells,):
        with suppress(pl.exceptions.PolarsError):
            frame = query.collect(engine="streaming")
            return frame if frame.width == len(header.cells) else None
    return None


def _plain_numbers(top: Sequence[Row]) -> Iterator[pl.Expr]:
    """Casts for counters and measurements, which take two to four times the memory as text.

    A cast fails if a later cell is unlike those at the top.
    """
    for place, column in enumerate(zip(*(row.cells for row in top), strict=False)):
        filled, cells = list(filter(None, column)), pl.nth(place)
        if filled and all(map(_COUNTER.fullmatch, filled)):
            is_spelled = (cells < "1") & (cells != "0")  # as 007 and +7 are
            yield pl.when(is_spelled).then(pl.lit("?")).otherwise(cells).cast(pl.Int32).name.keep()
        elif 2 * len(set(filter(_MEASUREMENT.fullmatch, filled))) > max(len(filled), 10):
            yield cells.cast(pl.Float64)


def _blank(frame: pl.DataFrame) -> pl.Series:
    return frame.select(pl.all_horizontal(pl.all().is_null())).to_series()


def _is_full(text: Text, frame: pl.DataFrame, header: Row, delimiter: str) -> bool:
    """polars pads a short line with nulls, so only counting delimiters finds one."""
    above = sum(line.count(delimiter) for line in text.head.split("\n")[: header.number])
    texts = (column for column in frame if column.dtype == pl.String)
    quoted = sum(int(column.str.count_matches(delimiter, literal=True).sum()) for column in texts)
    rows = frame.height - int(_blank(frame).sum())
    return text.utf8.count(delimiter.encode()) - above - quoted == rows * (frame.width - 1)
