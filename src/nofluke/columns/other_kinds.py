"""Signs that a table's rows are not plain, independent scores: resamples, and times."""

import math
import re

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.keys import Key, determines, joint, key_of
from nofluke.columns.lexicon import word_set
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles
from nofluke.columns.values import SAMPLE, holds_times, is_whole, readable
from nofluke.columns.windows import ORIGINS, counted_origin, holds_windows
from nofluke.core.errors import NoflukeError
from nofluke.table.labels import group_codes

_OF_A_RUN = word_set("started created finished ended submitted launched updated run job")
PERIODS = ("date", "year", "quarter", "month", "week", "day", "hour", "period")  # largest first
TICKS = word_set("t time timeidx timeindex timestep step ds")  # of a clock, beside actual values
_BOOTSTRAP = re.compile("boot(strap)?(sample|iter|iteration|rep|replicate)?(id|idx|index)?")


def refuse_other_kinds(roles: Roles, request: Request) -> None:
    """Before any score is sought, since such tables would only raise the wrong questions."""
    table = roles.table
    if request.design is not None or table.hints.is_log:
        return
    for column in (c for c in roles.free if _BOOTSTRAP.fullmatch(vocabulary.stem(c))):
        if table.frame[column].n_unique() >= 50 and is_whole(readable(table, column)):
            raise NoflukeError(
                f"'{column}' in {table.source} numbers bootstrap resamples. They all come from the "
                "same data, so with enough of them any difference would look certain. Give the "
                "scores or predictions for each item, and nofluke resamples them."
            )


def time_column(roles: Roles) -> str | None:
    """Dates that the models share, unlike the times at which runs began."""
    table = roles.table
    times = [c for c in roles.free if holds_times(table, c) or _counts_time(roles, c)]
    times = [c for c in times if _OF_A_RUN.isdisjoint(vocabulary.words(c)) or roles.named("label")]
    times.sort(
        key=lambda column: (vocabulary.stem(column) in ORIGINS, -table.frame[column].n_unique())
    )
    return next((column for column in times if orders_rows(roles, column, fewest=8)), None)


def _counts_time(roles: Roles, column: str) -> bool:
    """A spreadsheet's serial dates, or years and the like that each model has just once."""
    table, name = roles.table, vocabulary.stem(column)
    if not table.is_numeric(column):
        cells = table.frame[column].head(50)
        clock = r"|\d\d?:\d\d(:\d\d)?" if name == "time" and roles.named("label") else ""
        return all(re.fullmatch(rf"(19|20)\d\d\W?[WM]\d\d?{clock}", str(cell)) for cell in cells)
    if column == counted_origin(table) or counts_forecasts(roles, column):
        return True
    if name not in PERIODS:
        return holds_windows(table, column) and roles.keys.keys() <= {"model"}
    models = len(roles.keys["model"].names) if "model" in roles.keys else 1
    return name == "date" or table.frame[column].n_unique() * models == len(table)


def counts_forecasts(roles: Roles, column: str) -> bool:
    """t = 1, 2, 3, … beside the actual values, with one row at each for a model and series."""
    table = roles.table
    if vocabulary.stem(column) not in TICKS or not roles.named("label"):
        return False
    if roles.keys.keys() & {"item", "fold"}:
        return False
    steps = np.diff(np.unique(readable(table, column)[:SAMPLE]))
    series = math.prod(len(labels.names) for labels in roles.keys.values())
    if FILE in roles.free and "model" not in roles.keys:
        series *= len(table.inputs)
    is_even = len(steps) > 1 and np.ptp(steps) == 0
    return bool(is_even and table.frame[column].n_unique() * series == len(table))


def orders_rows(roles: Roles, column: str, *, fewest: int) -> bool:
    codes = group_codes(roles.table.frame[column])
    own = Key(codes, int(codes.max()) + 1)
    if own.size < fewest:
        return False
    if roles.keys and determines(roles.cells(), own):
        return False
    if "model" not in roles.keys or len(roles.keys["model"].names) < 2:
        return not _is_one_run_a_row(roles, own)
    models = key_of(roles.keys["model"])
    cells = joint(models, own)
    if cells.size >= 1.5 * own.size:
        return True
    # One model may cover a small part of another's period.
    each = np.bincount(models.codes[cells.members()])
    return bool(each.max() == own.size and each.min() >= fewest)


def _is_one_run_a_row(roles: Roles, own: Key) -> bool:
    """Where a column of unusual name holds the models, each row may have a time of its own."""
    table = roles.table
    texts = (c for c in roles.texts if not holds_times(table, c))
    return own.size == len(table) and any(
        1 < table.frame[c].n_unique() <= len(table) / 2
        and (vocabulary.likely_role(c) == "model" or c == FILE)
        for c in texts
    )
