"""Raters' labels that were counted up before they were saved."""

from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.rater_columns import may_be_a_rater
from nofluke.columns.values import is_whole, readable
from nofluke.core.arrays import Floats, Ints
from nofluke.core.limits import COUNTED_LABELS
from nofluke.table import Table

_FEWEST_ITEMS, _MANY_ITEMS = 5, 30


def with_a_row_an_item(table: Table) -> Table:
    """A cross table has one rater's classes down its side, and the other's across its top."""
    if len(table) > 2 * len(table.columns) or len(table) < 2:
        return table
    side = next((c for c in table.columns if not table.is_numeric(c)), table.columns[0])
    if vocabulary.usual_role(side) == "item" or vocabulary.is_id(side) or vocabulary.is_rater(side):
        return table  # items 1 to 3 by raters 1 to 3, or peers who rate each other
    # A reader sets a class called average aside, as it does a total.
    frame = table.frame if table.unfiltered is None else table.unfiltered
    whole = table.with_frame(frame, np.zeros(len(frame), dtype=np.int64))
    filled = (c for c in whole.frame.columns if not np.isnan(readable(whole, c)).all())
    across = {_spelling(column): column for column in filled if column != side}
    down = [across.get(_spelling(cell), str(cell)) for cell in whole.frame[side]]
    shared = {*down} & {*across.values()}
    is_class = [name in shared or not vocabulary.is_total(name) for name in down]
    down = list(compress(down, is_class))
    top = [name for name in across.values() if name in shared or not vocabulary.is_total(name)]
    # A class that one rater never gave is on one side only.
    if len(shared) < 2 or 2 * len(shared) <= max(len(down), len(top)) or len({*down}) < len(down):
        return table
    counts = np.column_stack([readable(whole, column) for column in top])
    counts[whole.frame[top].select(pl.all().is_null()).to_numpy()] = 0
    counts = counts[is_class]
    if not _are_counts(counts):
        return table
    if len(top) > 2 and all(np.array_equal(2 * c[-1], c.sum(axis=0)) for c in (counts, counts.T)):
        counts = counts[:-1, :-1]  # the margins, whatever they are called
    rows, columns = _each_label(counts, table.source)
    sides = {"rater 1": pl.Series(down).gather(rows), "rater 2": pl.Series(top).gather(columns)}
    caveats = tuple(caveat for caveat in table.caveats if caveat.code != "totals_left_out")
    table = table.with_frame(pl.DataFrame(sides), np.zeros_like(rows))
    return replace(table, caveats=caveats, unnamed=(), set_aside=())


def _spelling(name: object) -> str:
    return str(name).casefold().replace("_", " ")


def class_counts(table: Table, columns: list[str]) -> tuple[list[str], Ints, Ints] | None:
    """The classes and each label's row and class, if a column counts the votes for each class."""
    classes = [c for c in columns if table.is_numeric(c) and may_be_a_rater(table, c)]
    if len(classes) < 2 or len(table) < _FEWEST_ITEMS or any(map(vocabulary.is_rater, classes)):
        return None
    counts = np.column_stack([readable(table, column) for column in classes])
    totals = np.nansum(counts, axis=1)
    if np.ptp(totals) == 0:
        counts = np.nan_to_num(counts)  # a pivot leaves a blank where a class got no vote
    is_class = np.any(2 * counts != totals[:, None], axis=0)  # and not the sum of the others
    classes, counts = list(compress(classes, is_class)), counts[:, is_class]
    if len(classes) < 2 or not _are_counts(counts) or counts.min() > 0 or counts.max() < 2:
        return None
    # Raters' grades rise together. Votes for one class are lost to the others.
    most = 0.3 if len(table) >= _MANY_ITEMS else 0.1
    are_rivals = counts.sum(axis=1).var() < most * counts.var(axis=0).sum()
    are_ranks = np.all(np.sort(counts, axis=1) == np.arange(len(classes)))
    return (classes, *_each_label(counts, table.source)) if are_rivals and not are_ranks else None


def _are_counts(cells: Floats) -> bool:
    return bool(np.all(cells >= 0)) and is_whole(cells.ravel())


def _each_label(counts: Floats, source: str) -> tuple[Ints, Ints]:
    COUNTED_LABELS.check(int(counts.sum()), source)
    cells = np.repeat(np.arange(counts.size), counts.ravel().astype(np.int64))
    return np.divmod(cells, counts.shape[1])
