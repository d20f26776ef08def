"""Tables with a column for each date, or for each step of training."""

import re

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.direction import names_a_score
from nofluke.columns.request import Request
from nofluke.columns.roles import FEWEST_STEPS, FILE
from nofluke.columns.values import is_date
from nofluke.core.errors import listing
from nofluke.core.options import as_list
from nofluke.core.remedies import option
from nofluke.core.results import Guess, guess_of
from nofluke.table import Table

_NUMBERED = re.compile(r"(\D*?)[ _=-]*(\d+)")
_FEWEST_DATES, _FEWEST_NAMED_STEPS = 8, 5
_MOST_UNKNOWN_MODELS = 30
_OF_DATA = vocabulary.word_set("category subset slice class")
_LEAST_STRIDE = 10  # numbers that count by less are as likely items, runs or a setting's levels


def with_a_row_a_moment(table: Table, request: Request) -> Table:
    if request.score is not None or any(map(vocabulary.is_step, table.columns)):
        return table
    if any(table.has(str(name)) for name in as_list(request.only)):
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
    is_even = len(bare) >= FEWEST_STEPS and len(strides) == 1 and min(strides) >= _LEAST_STRIDE
    if not (is_even and _has_runs(table, request)) or request.design:
        return table
    guess = guess_of(
        {"step": "step"},
        code="role_guessed",
        message=f"The columns {listing(list(bare), most=3)} were taken as steps of training. If "
        f"they are not, choose one with {option('score')}.",
    )
    return _lengthened(table, "step", bare, request, guess)


def _lengthened(
    table: Table, name: str, moments: dict[str, str], request: Request, *guesses: Guess
) -> Table:
    """Unless the moments are what is compared, as checkpoints on the same items are."""
    others = [column for column in table.columns if column not in moments]
    if not all(table.is_numeric(column) or table.is_blank(column) for column in moments):
        return table
    # Unfamiliar names pass for models only where that leaves something to test.
    is_testable = _has_runs(table, request) if name == "step" else len(table) < len(moments)
    if not request.model and not _rows_are_models(table, others, request, is_testable):
        return table
    rows = np.repeat(np.arange(len(table)), len(moments))
    summaries = [c for c in others if table.is_numeric(c) and _sums_up(c)]
    is_scored = any(names_a_score(c) and not vocabulary.is_bookkeeping(c) for c in summaries)
    if name == "step" and is_scored and not (request.at or request.step):
        return table  # beside test_accuracy, the steps may well hold a loss
    values = np.column_stack([table.numbers(column) for column in moments]).ravel()
    frame = table.frame.drop(list(moments))[rows].with_columns(
        pl.Series(name, list(moments.values())).gather(np.arange(len(rows)) % len(moments)),
        pl.Series("(value)" if table.has("value") else "value", values, nan_to_null=True),
    )
    return table.with_frame(frame, rows).setting_aside(*summaries).noting(*guesses)


def _has_runs(table: Table, request: Request) -> bool:
    return bool(request.run) or "run" in map(vocabulary.usual_role, table.columns)


def _rows_are_models(table: Table, columns: list[str], request: Request, is_testable: bool) -> bool:
    roles = set(map(vocabulary.usual_role, columns))
    if "model" in roles:
        return True
    texts = (c for c in columns if not table.is_numeric(c) and _may_name_models(c, request))
    for column in texts:
        names = table.labels(column).names
        if (seeded := vocabulary.numbered(names)) and len(set(seeded[2])) == 1:
            continue  # seed1, seed2
        share = vocabulary.share_of_models(names)
        is_plausible = (is_testable or seeded) and len(names) <= _MOST_UNKNOWN_MODELS
        are_models = (
            share > 0 or (share == 0 and is_plausible) or vocabulary.suggests_models(column)
        )
        if column == FILE or (are_models and roles.isdisjoint(("dataset", "item"))):
            return True
    return False


def _may_name_models(column: str, request: Request) -> bool:
    said = (*as_list(request.dataset), request.item, request.fold, request.run)
    is_of_data = vocabulary.is_group(column) or vocabulary.stem(column) in _OF_DATA
    is_free = vocabulary.likely_role(column) in (None, "model") and column not in said
    return is_free and not is_of_data


def _sums_up(column: str) -> bool:
    return vocabulary.is_statistic(column) or vocabulary.is_metric(column)
