"""The table that every reader delivers."""

import dataclasses
import difflib
import hashlib
import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, SupportsInt

import numpy as np
import polars as pl

from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.table.cells import Decimal
from nofluke.table.hints import Hints
from nofluke.table.labels import Labels, combine, labels_of
from nofluke.table.numbers import (
    CellError,
    Numbers,
    as_verdicts,
    bounds,
    decimal_marks,
    mostly_numbers,
    parse_column,
)
from nofluke.table.places import Places


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Table:
    """Text stays text until a column is asked for as numbers, so a model may be called 007."""

    frame: pl.DataFrame
    source: str  # a name for messages
    places: Places
    hints: Hints = field(default_factory=Hints)
    caveats: tuple[Caveat, ...] = ()
    unnamed: tuple[str, ...] = ()  # columns whose header was blank
    set_aside: tuple[str, ...] = ()  # totals and metadata: not in `columns`, but `find` has them
    inputs: tuple[Path | bytes, ...] = ()  # what was read; nothing for data in memory
    decimal: Decimal | None = None  # the mark that the user named
    usual_decimal: Decimal | None = "."  # how to take 1.234 when no cell settles it
    unfiltered: pl.DataFrame | None = None  # rows that were left out still settle the mark
    failed: pl.DataFrame | None = None  # a tracker's unfinished runs, which `frame` leaves out
    _parsed: dict[str, Numbers] = field(default_factory=dict, init=False)
    _numeric: dict[str, bool] = field(default_factory=dict, init=False)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in self.frame.columns if name not in self.set_aside)

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return f"Table({self.source}: {len(self):,} rows; {listing(self.columns, most=12)})"

    def fingerprint(self) -> str:
        """SHA-256 of the file, of several files' sorted digests, or of a frame as CSV."""
        digests = sorted(map(_digest, self.inputs or (self._whole.write_csv().encode(),)))
        return digests[0] if len(digests) == 1 else _digest("".join(digests).encode())

    def find(self, name: str) -> str:
        """The column that the user means, whatever the letter case, spaces and underscores."""
        if not isinstance(name, Hashable):
            raise NoflukeError(f"Give one column's name, not a {type(name).__name__}.")
        known, wanted = self.frame.columns, folded(str(name))
        if name in known:
            return name
        alike = [column for column in known if folded(column) == wanted] or [
            column for column in known if _unprefixed(folded(column)) == _unprefixed(wanted)
        ]
        # A nested field goes by any end of its path.
        alike = alike or [column for column in known if folded(column).endswith(f".{wanted}")]
        if len(alike) == 1:
            return alike[0]
        close = alike or difflib.get_close_matches(str(name), known, n=3)
        guess = f" Did you mean {listing(map(repr, close), last='or')}?" if close else ""
        raise NoflukeError(
            f"{self.source} has no column {name!r}.{guess} "
            f"Its columns are {listing((*self.columns, *self.set_aside), most=20)}."
        )

    def has(self, name: str) -> bool:
        """Whether `find` would find it."""
        try:
            return bool(self.find(name))
        except NoflukeError:
            return False

    def is_numeric(self, column: str) -> bool:
        """Whether at least half of the filled cells are numbers. A blank column is not."""
        if column not in self._numeric:
            series = self.frame[column]
            self._numeric[column] = (
                mostly_numbers(series)
                if series.dtype == pl.String
                else _holds_numbers(series) and series.null_count() < len(series)
            )
        return self._numeric[column]

    def holds_verdicts(self, column: str) -> bool:
        """Words such as pass and fail, which `numbers` reads. They are as often a run's status."""
        return as_verdicts(self.frame[column]) is not None

    def is_blank(self, column: str) -> bool:
        return self.frame[column].null_count() == len(self)

    def is_percent(self, column: str) -> bool:
        """Whether cells carry a percent sign. 93.12% reads as 93.12."""
        return self._numbers(column).is_percent

    def numbers(self, column: str, *others: str) -> Floats:
        """Numbers, with NaN for what is missing. Several columns of one score go end to end."""
        if not others:
            return self._numbers(column).values
        parts = {name: self._numbers(name) for name in (column, *others)}
        if signed := [name for name, part in parts.items() if part.is_percent]:
            for name, part in parts.items():
                size = np.abs(part.values)
                if not part.is_percent and (size > 0).any() and not (size > 1).any():
                    raise NoflukeError(
                        f"In {self.source}, {signed[0]!r} is in percent and {name!r} seems to be "
                        "in fractions. Write every score one way."
                    )
        return np.concatenate([part.values for part in parts.values()])

    def spreads(self, column: str) -> Floats | None:
        """The part after ± or in brackets, if any cell has one."""
        return self._numbers(column).spreads

    def intervals(self, column: str) -> tuple[Floats, Floats] | None:
        """The low and high bounds after each number, or alone in the next column: +1.9/-2.1."""
        numbers = self._numbers(column)
        try:
            ends = self._ends_beside(column) if numbers.ends is None else numbers.ends
            return None if ends is None else bounds(numbers.values, ends)
        except CellError as error:
            raise self._fault(column, error) from None

    def labels(self, column: str, *others: str) -> Labels:
        parts = [labels_of(self.frame[name]) for name in (column, *others)]
        return combine(parts) if others else parts[0]

    def names_ever(self, column: str) -> tuple[str, ...]:
        """The column's values, with those of rows that were left out."""
        return labels_of((self._whole if column in self._whole else self.frame)[column]).names

    def place(self, row: SupportsInt) -> str:
        """Such as 'results.csv, line 12'."""
        return self.places.describe(int(row))

    def filter(self, mask: Bools) -> "Table":
        return dataclasses.replace(
            self,
            frame=self.frame.filter(pl.Series(mask, dtype=pl.Boolean)),
            places=self.places.take(mask),
            unfiltered=self._whole,
        )

    def with_frame(self, frame: pl.DataFrame, rows: Ints | None = None) -> "Table":
        """With other cells, forgetting rows left out. Each new row stems from one of `rows`."""
        places = self.places if rows is None else self.places.take(rows)
        return dataclasses.replace(self, frame=frame, places=places, unfiltered=None)

    def with_columns(self, *columns: Any, **named: Any) -> "Table":
        return dataclasses.replace(self, frame=self.frame.with_columns(*columns, **named))

    def setting_aside(self, *columns: str) -> "Table":
        return dataclasses.replace(self, set_aside=(*self.set_aside, *columns))

    def hinting(self, **hints: Any) -> "Table":
        return dataclasses.replace(self, hints=dataclasses.replace(self.hints, **hints))

    def rivals(self, column: str) -> list[str]:
        """The values of a `choose_one` column that share a task, and so must not be pooled."""
        labels = self.labels(column)
        pairs = pl.DataFrame({"task": self._task_codes(), "code": labels.codes}).unique()
        shared = pairs.filter(pl.col("code") >= 0).filter(pl.len().over("task") > 1)
        return [labels.names[code] for code in shared["code"].unique().sort()]

    def with_other_tasks(self, chosen: Bools) -> Bools:
        """These rows, and the tasks that have none of them: a filter belongs to its task."""
        tasks = self._task_codes()
        return chosen | ~np.isin(tasks, tasks[chosen])

    def _task_codes(self) -> Ints:
        column = self.hints.roles.get("dataset")
        return self.labels(column).codes if column else np.zeros(len(self), dtype=np.int64)

    def scored_by(self, score: str) -> "Table":
        """The rows that this score is meant for: a log's tasks and items can differ in metrics."""
        return self._tasks_with(score)._items_with(score)

    def _items_with(self, score: str) -> "Table":
        if not self.hints.partial_scores or self.find(score) not in self.hints.partial_scores:
            return self
        item = [self.hints.roles[role] for role in ("dataset", "item")]
        has_score = pl.col(self.find(score)).is_not_null().any().over(item)
        meant = self.frame.select(has_score).to_series().to_numpy()
        if meant.all() or not meant.any():
            return self
        left_out = self.frame.filter(~meant).n_unique(item)
        message = f"Left out {counted(left_out, 'item')} for which no log records {score!r}."
        return self.filter(meant).noting(Caveat(code="items_left_out", message=message))

    def _tasks_with(self, score: str) -> "Table":
        if (
            not self.hints.tasks_without
            or (score := self.find(score)) not in self.hints.tasks_without
        ):
            return self
        tasks = self.frame[self.hints.roles["dataset"]]
        lacking = tasks.is_in(self.hints.tasks_without[score])
        if not lacking.any():
            return self
        problem = f"{score!r} is not recorded for {listing(tasks.filter(lacking).unique().sort())}"
        if lacking.all():
            raise NoflukeError(f"{self.source}: {problem}. Choose another {option('score')}.")
        return self.filter(~lacking.to_numpy()).noting(
            Caveat(
                code="tasks_left_out",
                message=f"{problem}, so those items are left out. Another {option('score')} covers "
                "them.",
            )
        )

    def noting(self, *caveats: Caveat) -> "Table":
        return dataclasses.replace(self, caveats=(*self.caveats, *caveats))

    @property
    def _whole(self) -> pl.DataFrame:
        return self.frame if self.unfiltered is None else self.unfiltered

    def _numbers(self, column: str) -> Numbers:
        if column not in self._parsed:
            series = self.frame[column]
            try:
                parsed = self._parse(series)
                if (infinite := np.isinf(parsed.values)).any():
                    raise CellError(
                        int(infinite.argmax()),
                        "is infinite. Replace it, or leave the cell empty if the score is missing.",
                    )
            except CellError as error:
                raise self._fault(column, error) from None
            parsed.values.flags.writeable = False
            self._parsed[column] = parsed
        return self._parsed[column]

    def _fault(self, column: str, error: CellError) -> NoflukeError:
        cell = str(self.frame[column][error.row])
        shown = cell if len(cell) <= 60 else cell[:59] + "…"
        return NoflukeError(
            f"{self.place(error.row)}, column {column!r}: {shown!r} {error.problem}"
        )

    def _ends_beside(self, column: str) -> Floats | None:
        beside = self.frame[:, self.frame.get_column_index(column) + 1 :]
        if not beside.width or beside.dtypes[0] != pl.String:
            return None
        cells = beside.to_series()
        is_interval = cells.str.contains(r"^[(\[].*\d.*[)\]]$|^[-+−].*/ ?[-+−]")
        if 2 * is_interval.sum() <= cells.count():
            return None
        return self._parse("0 " + cells.set(~is_interval.fill_null(False), None)).ends

    def _parse(self, series: pl.Series) -> Numbers:
        if _holds_numbers(series):
            return Numbers(values=series.cast(pl.Float64).to_numpy())
        if (verdicts := as_verdicts(series, or_answers=True)) is not None:
            return Numbers(values=verdicts)
        return parse_column(series.cast(pl.String), lambda: self._decimal_mark(series))

    def _decimal_mark(self, series: pl.Series) -> Decimal | None:
        if self.decimal:
            return self.decimal
        if marks := decimal_marks(self._whole.iter_columns()):
            return marks.pop() if len(marks) == 1 else None
        return None if series.str.contains(",", literal=True).any() else self.usual_decimal


def _holds_numbers(series: pl.Series) -> bool:
    return series.dtype.is_numeric() or series.dtype == pl.Boolean


def folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())


def _unprefixed(name: str) -> str:
    return re.sub(r"^(metrics|params|tags|doc|metadata)\.", "", name)


def _digest(content: Path | bytes) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
