"""Tables with a column for each date, or for each step of training."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.roles import FEWEST_STEPS, FILE
from nofluke.columns.values import is_date
from nofluke.core.errors import listing
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.table import Table

_NUMBERED = re.compile(r"(\D*?)[ _=-]*(\d+)")
_FEWEST_DATES, _FEWEST_NAMED_STEPS = 8, 5
_MOST_UNKNOWN_MODELS = 30
_LEAST_STRIDE = 10  # numbers that count by less are as likely items, runs or a setting's levels


def with_a_row_a_moment(table: Table, request: Request) -> Table:
    if request.score is not None or any(map(vocabulary.is_step, table.columns)):
        return table
    dates = {column: column for column in table.columns if is_date(column)}
    if len(dates) >= _FEWEST_DATES and request.unit in (None, "time") and not table.has("date"):
        return _lengthened(table, "date", dates, request)
    matches = [match for column in table.columns if (match := _NUMBERED.fullmatch(column))]
    worded = {match[0]: match[2] for match in matches if vocabulary.is_step(match[1])}
    if len(worded) == len(set(worded.values())) >= _FEWEST_NAMED_STEPS:
        return _lengthened(table, "step", worded, request)
    bare = {match[0]: match[2] for match in matches if match[0].isdecimal()}
    strides = set(np.diff(list(map(float, bare))))
    has_runs = request.run or "run" in map(vocabulary.usual_role, table.columns)
    is_even = len(bare) >= FEWEST_STEPS and len(strides) == 1 and min(strides) >= _LEAST_STRIDE
    if not (is_even and has_runs) or request.design:
        return table
    guess = Guess(
        code="role_guessed",
        message=f"The columns {listing(list(bare), most=3)} were taken as steps of training. If "
        f"they are not, choose one with {option('score')}.",
        about="step",
        taken="step",
        remedy=option("step", "step"),
    )
    return _lengthened(table, "step", bare, request, guess)


def _lengthened(
    table: Table, name: str, moments: dict[str, str], request: Request, *guesses: Guess
) -> Table:
    """Unless the moments are what is compared, as checkpoints on the same items are."""
    others = [column for column in table.columns if column not in moments]
    if not request.model and not _rows_are_models(table, others):
        return table
    rows = np.repeat(np.arange(len(table)), len(moments))
    summaries = [c for c in others if table.is_numeric(c) and _sums_up(c)]
    values = np.column_stack([table.numbers(column) for column in moments]).ravel()
    frame = table.frame.drop(list(moments))[rows].with_columns(
        pl.Series(name, list(moments.values())).gather(np.arange(len(rows)) % len(moments)),
        pl.Series("value", values, nan_to_null=True),
    )
    return replace(
        table,
        frame=frame,
        places=table.places.take(rows),
        set_aside=(*table.set_aside, *summaries),
        caveats=(*table.caveats, *guesses),
        unfiltered=None,
    )


def _rows_are_models(table: Table, columns: list[str]) -> bool:
    roles = set(map(vocabulary.usual_role, columns))
    if "model" in roles or FILE in columns:
        return True
    texts = [table.labels(column).names for column in columns if not table.is_numeric(column)]
    return roles.isdisjoint(("dataset", "item")) and any(
        vocabulary.share_of_models(names) > 0
        or (len(names) <= _MOST_UNKNOWN_MODELS and vocabulary.share_of_models(names) == 0)
        for names in texts
    )


def _sums_up(column: str) -> bool:
    return vocabulary.is_statistic(column) or vocabulary.is_metric(column)
