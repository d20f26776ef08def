"""A document's tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from nofluke.core.charts import Tone
from nofluke.report import numbers


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # what the column sorts by
    strong: bool = False
    tone: Tone = "plain"

    @classmethod
    def fixed(cls, value: float | None, places: int, *, signed: bool = False) -> Self:
        return cls(numbers.fixed(value, places, signed=signed), value)

    @classmethod
    def significant(cls, value: float | None, digits: int = 3) -> Self:
        return cls(numbers.significant(value, digits), value)

    @classmethod
    def span(cls, low: float, high: float, places: int, *, signed: bool = False) -> Self:
        return cls(numbers.span(low, high, places, signed=signed), low)

    @classmethod
    def pvalue(cls, p: float | None, alpha: float = 0.05) -> Self:
        return cls(numbers.pvalue(p, alpha), p)

    @classmethod
    def count(cls, n: int) -> Self:
        return cls(f"{n:,}", n)


@dataclass(frozen=True, eq=False)  # two columns may share a title
class Column:
    title: str
    numeric: bool = False  # aligned right and never wrapped
    optional: bool = False  # left out, last first, where a narrow terminal needs the room
    prose: bool = False  # phrases, which wrap more readily than names


def numeric(title: str, *, optional: bool = False) -> Column:
    return Column(title, numeric=True, optional=optional)


Row = Sequence[Cell | str]
Columns = dict[Column, Sequence[Cell | str]]


@dataclass(frozen=True, kw_only=True)
class Grid:
    name: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    caption: str = ""  # under the table, in every format
    foot: int = 0  # how many of the last rows sum up the others
    # Its bold cells carry a finding, and where it is too wide, its columns go into panels.
    is_matrix: bool = False

    @classmethod
    def by_row(cls, name: str, columns: Iterable[Column], rows: Iterable[Row], *notes: str) -> Self:
        caption = " ".join(filter(None, notes))
        return cls(name=name, columns=tuple(columns), rows=tuple(rows), caption=caption)

    @classmethod
    def by_column(
        cls, name: str, columns: Mapping[Column, Sequence[Cell | str]], *notes: str
    ) -> Self:
        return cls.by_row(name, columns, zip(*columns.values(), strict=True), *notes)

    @cached_property
    def cells(self) -> list[list[Cell]]:
        return [
            [Cell(each) if isinstance(each, str) else each for each in row] for row in self.rows
        ]

    def panels(self, widths: Sequence[float], room: float) -> list[Self]:
        """The fewest tables of about equal size that fit, each with the first column."""
        others = range(1, len(widths))
        for count in others if self.is_matrix else ():
            groups = [[0, *part.tolist()] for part in np.array_split(others, count)]
            widest = max(sum(widths[place] for place in group) for group in groups)
            if widest <= room or count == len(others):
                return list(map(self._with_columns, groups))
        return [self]

    def _with_columns(self, places: Sequence[int]) -> Self:
        rows = [[row[place] for place in places] for row in self.rows]
        return replace(self, columns=[self.columns[place] for place in places], rows=rows)


@dataclass(frozen=True, kw_only=True)
class MatrixCell:
    """The row's model against the column's."""

    verdict: str  # better, worse, equivalent or inconclusive
    difference: str
    record: str  # wins–ties–losses, or empty
    detail: str  # one sentence, with the interval and p


@dataclass(frozen=True, kw_only=True)
class Matrix:
    """Every pair at a glance. Only pages show it; the pairs' grid holds the same facts."""

    names: tuple[str, ...]
    cells: tuple[tuple[MatrixCell | None, ...], ...]
    caption: str = ""
