"""Columns of a table as points, a row each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.selection import Where, select_rows
from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.table import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class Points:
    columns: tuple[str, ...]
    values: Floats  # rows × columns
    table: Table  # the rows that were kept
    caveats: tuple[Caveat, ...]


def points_in(table: Table, columns: Sequence[str], where: Where | None, missing: str) -> Points:
    checks.one_of(missing, ("error", "drop"), option("missing"))
    table = select_rows(table, where)
    names = tuple(map(table.find, columns)) or (_only_measure(table),)
    if len(set(names)) < len(names):
        raise NoflukeError(
            f"{option('columns')} names {max(names, key=names.count)!r} twice. Give it once."
        )
    values = np.column_stack([table.numbers(name) for name in names])
    blank = np.isnan(values)
    has_gap, dropped = np.asarray(blank.any(axis=1)), []
    if has_gap.all():
        raise NoflukeError(
            f"No row of {table.source} has a number for {listing(map(repr, names))}. Choose "
            f"another {option('columns')}."
        )
    if has_gap.any():
        row, column = np.argwhere(blank)[0]
        gaps = f"{counted(int(has_gap.sum()), 'row')} with a missing value"
        first = f"{table.place(row)}, column {names[column]!r}"
        if missing == "error":
            raise NoflukeError(
                f"{first}: this is the first of {gaps}. Fill them in, or pass "
                f"{option('missing', 'drop')}."
            )
        message = f"Left out {gaps}, first at {first}. If they are failures, the shares are biased."
        dropped = [Caveat(code="missing_dropped", message=message)]
        table, values = table.filter(~has_gap), values[~has_gap]
    caveats = (*table.caveats, *dropped, *_pooled(table, names))
    return Points(columns=names, values=values, table=table, caveats=caveats)


def _only_measure(table: Table) -> str:
    numeric = [name for name in table.columns if table.is_numeric(name)]
    measures = [
        name
        for name in numeric
        if vocabulary.usual_role(name) is None
        and not (vocabulary.is_bookkeeping(name) or name in table.unnamed)
    ] or numeric
    if not measures:
        raise NoflukeError(
            f"{table.source} has no column of numbers among {listing(table.columns, most=12)}."
        )
    if len(measures) > 1:
        raise NoflukeError(
            f"{table.source} has numbers in {listing(map(repr, measures), most=12)}. Choose one "
            f"or more with {option('columns')}."
        )
    return measures[0]


def _pooled(table: Table, chosen: Sequence[str]) -> Iterator[Caveat]:
    for name in table.columns:
        if name in chosen or vocabulary.usual_role(name) not in ("model", "dataset"):
            continue
        if 1 < len(levels := table.labels(name).names) < len(table):
            example = option("where", {name: levels[0]})
            yield Caveat(
                code="rows_pooled",
                message=f"Rows that differ in {name!r} were pooled, so the components may only "
                f"mirror that column. To look within one, pass {example}.",
            )
