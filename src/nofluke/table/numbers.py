"""Columns of text as numbers. Plain columns are cast at once; the rest go cell by cell."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from nofluke.core.arrays import Bools, Floats
from nofluke.core.remedies import option
from nofluke.table.cells import Cell, Decimal, parse_cell

_SAMPLE = 200
_ROWS_AT_ONCE = 2**18
POINT_OR_GROUP = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"  # 1.234
_VERDICTS = dict.fromkeys(
    ["pass", "passed", "correct", "right", "success", "solved", "resolved", "✓", "✔", "✅"], 1.0
)
_VERDICTS |= dict.fromkeys(
    ["fail", "failed", "failure", "incorrect", "wrong", "unsolved", "unresolved", "✗", "✘", "❌"],
    0.0,
)


class CellError(Exception):
    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


@dataclass(frozen=True, kw_only=True, eq=False)
class Numbers:
    values: Floats
    spreads: Floats | None = None
    ends: Floats | None = None  # two a row, as written
    is_percent: bool = False


def mostly_numbers(column: pl.Series) -> bool:
    """A few stray words do not make a column text: they are errors to point at."""
    texts = _sample(column)
    if len(texts) and not texts.cast(pl.Float64, strict=False).has_nulls():
        return True
    cells = {text: parse_cell(text) for text in set(texts)}
    filled = [bool(cells[text].readings) for text in texts if not cells[text].is_missing]
    return 2 * sum(filled) >= len(filled) and any(text.strip() for text in cells)


def as_verdicts(column: pl.Series, *, or_answers: bool = False) -> Floats | None:
    """1 and 0, if the whole column is of words such as pass and fail, or else yes and no."""
    known = _VERDICTS | ({"yes": 1.0, "no": 0.0} if or_answers else {})
    if column.dtype != pl.String or str(column.drop_nulls().first()).strip().lower() not in known:
        return None
    words = column.str.strip_chars().str.to_lowercase()
    marks = words.replace_strict(known, default=None, return_dtype=pl.Float64)
    others = words.filter(marks.is_null()).drop_nulls().unique()
    return marks.to_numpy() if all(parse_cell(word).is_missing for word in others) else None


def decimal_marks(columns: Iterable[pl.Series]) -> set[Decimal]:
    """The decimal marks that cells prove, as 0,5 and 1,234.5 do."""
    marks: set[Decimal] = set()
    for column in columns:
        if column.dtype == pl.String and mostly_numbers(column):
            punctuated = column.filter(column.str.contains("[.,]")).unique(maintain_order=True)
            marks |= _proved(map(parse_cell, _sample(punctuated)))
    return marks


def parse_column(column: pl.Series, table_mark: Callable[[], Decimal | None]) -> Numbers:
    """`table_mark` is asked only if the column cannot settle a number such as 1,234 itself."""
    values, odd = _as_floats(column)
    if not odd.any() and not _may_group_with_points(column):
        return Numbers(values=values)
    odd |= column.str.contains(POINT_OR_GROUP).fill_null(False).to_numpy()
    rows = np.flatnonzero(odd)
    texts = column.gather(rows).to_list()
    cells = {text: parse_cell(text) for text in dict.fromkeys(texts)}
    marks = _proved(cells.values())
    if column.filter(~odd).str.contains(".", literal=True).any():
        marks.add(".")
    mark = next(iter(marks)) if len(marks) == 1 else None
    if not marks and any(cell.is_ambiguous for cell in cells.values()):
        mark = table_mark()

    readings = {}
    for text, cell in cells.items():
        if not cell.readings or (cell.is_ambiguous and mark is None):
            raise CellError(int(rows[texts.index(text)]), _problem(cell))
        readings[text] = cell.readings[cell.decimal or mark or "."]
    spreads = np.full(len(column), np.nan)
    values[rows] = [readings[text].value for text in texts]
    spreads[rows] = [readings[text].spread for text in texts]
    ends = np.full((len(column), 2), np.nan)
    ends[rows] = np.reshape([readings[text].ends for text in texts], (-1, 2))
    percent = np.zeros(len(column), dtype=bool)
    percent[rows] = [cells[text].is_percent for text in texts]
    if percent.any() and (fraction := ~percent & (values != 0) & (np.abs(values) <= 1)).any():
        raise CellError(
            int(fraction.argmax()),
            f"has no percent sign, unlike {column[int(percent.argmax())]!r}, so it may be a "
            "fraction. Write the whole column one way.",
        )
    return Numbers(
        values=values,
        spreads=None if np.isnan(spreads).all() else spreads,
        ends=None if np.isnan(ends).all() else ends,
        is_percent=bool(percent.any()),
    )


def bounds(values: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Ends are bounds, or offsets as in 71.2 (-2.1, +1.9): whichever centres the column better."""
    given = ~np.isnan(values + ends[:, 0])
    own, (low, high) = values[given], ends[given].T
    outside = (own < low) | (own > high)
    middles = (low + high) / 2
    if np.all((low <= 0) & (high >= 0)) and (
        outside.any() or np.abs(middles).sum() < np.abs(middles - own).sum()
    ):
        return values + ends[:, 0], values + ends[:, 1]
    if outside.any():
        row = int(np.flatnonzero(given)[outside.argmax()])
        raise CellError(row, "lies outside its interval. Correct it.")
    return ends[:, 0], ends[:, 1]


def _as_floats(column: pl.Series) -> tuple[Floats, Bools]:
    """The plain numbers, and which cells hold something else. By parts, to need no second copy."""
    values, odd = np.empty(len(column)), np.empty(len(column), dtype=bool)
    for start in range(0, len(column), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        plain = column[part].cast(pl.Float64, strict=False)
        values[part] = plain.to_numpy()
        odd[part] = (plain.is_null() & column[part].is_not_null()).to_numpy()
    return values, odd


def _may_group_with_points(column: pl.Series) -> bool:
    for part in (column.head(_SAMPLE), column):
        pointed = part.filter(part.str.contains(".", literal=True))
        if not pointed.str.contains(POINT_OR_GROUP).all():
            return False
    return len(pointed) > 0


def _problem(cell: Cell) -> str:
    if not cell.readings:
        return "is not a number. Correct it, or leave the cell empty if the score is missing."
    point, comma = cell.readings["."].value, cell.readings[","].value
    choice = "is ambiguous" if point == comma else f"can mean {point:.12g} or {comma:.12g}"
    return (
        f"{choice}, and the rest of the table does not settle which mark is the decimal one. "
        f"Pass {option('decimal', '.')} or {option('decimal', ',')}"
    )


def _proved(cells: Iterable[Cell]) -> set[Decimal]:
    return {cell.decimal for cell in cells if cell.decimal}


def _sample(column: pl.Series) -> pl.Series:
    filled = column.drop_nulls() if column.has_nulls() else column
    step = len(filled) // _SAMPLE
    return filled.gather(np.arange(_SAMPLE) * step) if step > 1 else filled
