"""Find the table in a grid of cells, among titles, blank lines and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.results import Caveat, guess_of
from nofluke.readers.columns import table_of
from nofluke.readers.headers import (
    first_value,
    joined_header,
    names_without_header,
    with_index_names,
)
from nofluke.table import Table
from nofluke.table.cells import is_number, parse_cell
from nofluke.table.places import Places

_UNIT = re.compile(r"[(\[][^\d]*[)\]]|[-%↑↓ ]+")
_COMMENT = re.compile("#+ |```")  # but not #N/A or #DIV/0!
_SAMPLE = 1000  # rows that show what the columns hold
_LOOK_AHEAD = 60  # rows in which to find the header


class Row(NamedTuple):
    number: int  # where the user finds it
    cells: Sequence[str]  # stripped; blank ones are ""

    @property
    def filled(self) -> set[int]:
        return {place for place, cell in enumerate(self.cells) if cell}

    @property
    def text(self) -> str:
        words = " ".join(filter(None, self.cells))
        return repr(words if len(words) <= 40 else words[:39] + "…")


def table_from_grid(rows: Sequence[Row], source: str, unit: str = "line") -> Table:
    rows = [row for row in rows if any(row.cells)]
    if len(rows) < 2:
        raise NoflukeError(f"{source} has no rows of scores.")
    start = find_header(rows)
    if _first_score(rows[start], rows[start + 1 :]):
        return _without_header(rows, start, source, unit)
    start, end, header = whole_header(rows, start)
    body = [row for row in rows[end:] if all(row.cells != own.cells for own in rows[start:end])]
    return _table(rows[:start], header, body, source, unit)


def _table(
    titles: Sequence[Row], header: Row, body: Sequence[Row], source: str, unit: str
) -> Table:
    notes = _notes(body, header)
    lines = [header, *body]
    body = [row for row in body if row.number not in notes]
    for row in body:
        check_width(row, header, source, unit)
    columns = [
        (name, [row.cells[place] or None if place < len(row.cells) else None for row in body])
        for place, name in enumerate(header.cells)
    ]
    table = table_of(
        [
            (name, pl.Series(cells, dtype=pl.String))
            for name, cells in columns
            if name or any(cells)
        ],
        source,
        places=Places.within(source, unit, np.array([row.number for row in body])),
    )
    if len(table.columns) == 1:
        table = table.noting(*_blanks_in_one_column(lines, source, unit))
    return table.noting(*skipped([*titles, *notes.values()], source, unit))


def find_header(rows: Sequence[Row]) -> int:
    """The first row that spans the table's columns, unless a likelier header follows it."""
    rows = rows[:_LOOK_AHEAD]
    width = Counter(max(row.filled) for row in rows[1:] if len(row.filled) > 1)
    if not width:
        return _header_of_one_column(rows)
    common = Counter(place for row in rows[1:] for place in row.filled)
    used = sorted(place for place, count in common.items() if 4 * count >= max(common.values()))
    heads = set(used[1:] or used)  # the labels' own header is often blank
    spans = [len(heads & row.filled) for row in rows]
    start = next((i for i, span in enumerate(spans) if 2 * span > len(heads)), 0)
    for later in range(start + 1, len(rows) - 1):
        if any(is_number(cell) for cell in rows[later].cells) and spans[later] == len(heads):
            break
        apart = rows[later].number > rows[later - 1].number + 1 or rows[start].cells[0][:1] == "#"
        fuller = spans[later] > spans[start] or (apart and spans[later] == len(heads))
        if fuller and _heads_numbers(rows[later], rows[later + 1 :]):
            return later
    # A header with too few cells is no title: it is the rows below it that are at fault.
    above = rows[start - 1]
    adjoins = (
        start and rows[start].number == above.number + 1 and not _COMMENT.match(above.cells[0])
    )
    below = rows[start + 1 :] or rows[start:]
    return start - 1 if adjoins and _first_score(rows[start], below) else start


def whole_header(rows: Sequence[Row], start: int) -> tuple[int, int, Row]:
    """Where the header starts and ends, and its rows as one."""
    cells = [row.cells for row in rows[: start + _LOOK_AHEAD]]
    names = list(filter(None, cells[start]))
    # A row above names that differ already is only a caption.
    tops = [start, start - 1] if start and len(set(names)) < len(names) else [start]
    for top in tops:
        below = cells[top + 2 :]
        if below and (joined := joined_header(cells[top], cells[top + 1], below)):
            indexed = with_index_names(joined, cells[top], below)
            return top, top + (3 if indexed else 2), Row(rows[top + 1].number, indexed or joined)
    return start, start + 1, rows[start]


def has_plain_header(rows: Sequence[Row], start: int) -> bool:
    return (
        not _first_score(rows[start], rows[start + 1 :])
        and whole_header(rows, start)[2] is rows[start]
    )


def _without_header(rows: Sequence[Row], start: int, source: str, unit: str) -> Table:
    first = rows[start]
    body = [row for row in rows[start:] if not _is_remark(row, first)]
    width = 1 + max(max(row.filled) for row in body)
    names = names_without_header([row.cells[:width] for row in body])
    if names is None:
        raise NoflukeError(
            f"{source}, {unit} {first.number} holds values such as "
            f"{_first_score(first, rows[start + 1 :])!r} where the header should be. Add a row of "
            "column names above it. If these are the names, call the first column dataset, fold "
            "or seed."
        )
    table = _table(rows[:start], Row(first.number, names), rows[start:], source, unit)
    if len(names) == 1:
        return table
    message = (
        "There is no header, so the last column was taken as the score, and the rest as labels."
    )
    return table.noting(guess_of({"score": names[-1]}, code="no_header", message=message))


def check_width(row: Row, header: Row, source: str, unit: str) -> None:
    """Blank cells past the last column are only padding; any other mismatch shifts the scores."""
    if len(row.cells) == len(header.cells) or not any(row.cells) or _is_remark(row, header):
        return
    if len(row.cells) <= max(header.filled) or any(row.cells[len(header.cells) :]):
        raise NoflukeError(
            f"{source}, {unit} {row.number} has {counted(len(row.cells), 'cell')}, but the header "
            f"on {unit} {header.number} has {len(header.cells)}. Give every row one cell a "
            "column, and put quotes round a cell that holds the delimiter."
        )


def skipped(rows: Sequence[Row], source: str, unit: str) -> list[Caveat]:
    if not rows:
        return []
    shown = listing((f"{unit} {row.number} ({row.text})" for row in rows), most=4)
    message = f"In {source}, titles and notes are not read as part of the table: {shown}."
    return [Caveat(code="text_skipped", message=message)]


def _blanks_in_one_column(rows: Sequence[Row], source: str, unit: str) -> list[Caveat]:
    """With no other cell in its row, a missing score looks like a blank line."""
    blanks = [a.number + 1 for a, b in pairwise(rows) if b.number > a.number + 1]
    message = (
        f"In {source}, blank {unit}s were skipped ({listing(blanks, most=4)}). If they stand for "
        "missing scores, write N/A there."
    )
    return [Caveat(code="blanks_skipped", message=message)] if blanks else []


def _header_of_one_column(rows: Sequence[Row]) -> int:
    """Every line spans a single column, so titles are known by a # or the gap below them."""
    start = 0
    for place, (above, row) in enumerate(pairwise(rows), start=1):
        if any(parse_cell(cell).readings for cell in row.cells if cell):
            break
        if row.number > above.number + 1 or _COMMENT.match(above.cells[0]):
            start = place
    return start


def _first_score(header: Row, body: Sequence[Row]) -> str | None:
    """None unless the supposed header is a row of scores."""
    return first_value(header.cells, [row.cells for row in body[:_SAMPLE]])


def _heads_numbers(row: Row, below: Sequence[Row]) -> bool:
    return not any(parse_cell(cell).readings for cell in row.cells if cell) and any(
        is_number(cell) for other in below for cell in other.cells
    )


def _notes(body: Sequence[Row], header: Row) -> dict[int, Row]:
    """Lines of prose. A name followed by blank cells is a row without scores, and stays."""
    if len(header.cells) < 2:
        return {row.number: row for row in body if _COMMENT.match(row.cells[0])}
    notes = {row.number: row for row in body if _is_remark(row, header)}
    if len(body) > 1 and _is_units(body[0]):
        notes[body[0].number] = body[0]
    # A spreadsheet pads its footnotes like any row, so these are known by the gap above them.
    tail = len(body)
    while tail > 1 and len(body[tail - 1].filled) == 1:
        tail -= 1
    apart = False
    for above, row in zip(body[tail - 1 :], body[tail:], strict=False):
        apart = apart or row.number > above.number + 1
        if apart or len(row.cells[min(row.filled)].split()) > 3:
            notes[row.number] = row
    return dict(sorted(notes.items()))


def _is_units(row: Row) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row.cells if cell)


def _is_remark(row: Row, header: Row) -> bool:
    if len(row.cells) >= len(header.cells):
        return False
    return row.cells[0].startswith("#") or (len(row.cells) == 1 and not is_number(row.cells[0]))
