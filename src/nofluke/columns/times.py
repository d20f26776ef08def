"""Dates and times in their usual spellings, put in order."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from nofluke.columns.values import holds_times
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.table import Labels, Table

DAY = 86_400
_PARTS = (
    r"^(?<date>.+?)(?:[t ,_]+(?<hour>\d\d?)[:.-](?<minute>\d\d)(?:[:.-](?<second>\d\d(?:\.\d+)?))?"
    r" ?(?<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?<ahead>[+-]\d\d):?(?<and>\d\d)?)?)?$"
)
_COMPACT = r"^([12]\d{3})(0[1-9]|1[0-2])([0-3]\d)$"
# Spellings in one group can be mistaken for each other. A month is read as its first day.
_SPELLINGS = (
    ("%d %m %y", "%m %d %y"),
    ("%Y %m %d",),
    ("%d %m %Y", "%m %d %Y"),
    ("%d %b %y",),
    ("%d %b %Y",),
    ("%b %d %y",),
    ("%b %d %Y",),
)
_REWRITTEN = {
    _COMPACT: "$1 $2 $3",
    r"([a-z]{3})[a-z]*": "$1",
    r"[-/., ]+": " ",
    **{rf"^(\d{{4}}) ?q{quarter + 1}$": f"$1 {3 * quarter + 1}" for quarter in range(4)},
    r"^\d{4} \d\d?$": "$0 1",
    r"^(\d{4}) ([a-z]{3})$": "$2 $1",
    r"^([a-z]{3} \d+|\d\d? \d{4})$": "1 $0",
}


@dataclass(frozen=True, eq=False)
class Times(Labels):
    """Labels in order of time. Two spellings of one moment are one label."""

    moments: Floats  # for each name: seconds since 1970 if `are_dates`, else its number
    are_dates: bool


def time_labels(table: Table, column: str) -> Times:
    cells = table.frame[column]
    is_compact = all(re.fullmatch(_COMPACT, str(cell)) for cell in cells.head(50))
    if not is_compact and (table.is_numeric(column) or not holds_times(table, column)):
        return _counted(table, column)
    distinct = cells.drop_nulls().unique(maintain_order=True)
    texts = distinct.cast(pl.String).str.strip_chars()
    seconds = _seconds(texts, f"In {table.source}, column '{column}'")
    texts = texts.str.replace(r"(:\d\d)\.0+(\+|$)", "$1$2")
    if texts.str.ends_with(" 00:00:00").all():  # days, as data frames save them
        texts = texts.str.strip_suffix(" 00:00:00")
    if (unread := np.isnan(seconds)).any():
        row = cells.index_of(distinct[int(unread.argmax())]) or 0
        raise NoflukeError(
            f"{table.place(row)}, column '{column}': {cells[row]!r} is no date, or is not written "
            "as the others are."
        )
    moments, first, codes = np.unique(seconds, return_index=True, return_inverse=True)
    if len(distinct) < len(cells):
        codes = cells.replace_strict(distinct, codes, default=-1).to_numpy()
    return Times(codes.astype(np.int32), tuple(texts.gather(first).to_list()), moments, True)


def _counted(table: Table, column: str) -> Times:
    """Numbers, or names that differ only in their numbers, as 2024-W07 and 'day 3' do."""
    labels = table.labels(column)
    if table.is_numeric(column):
        moments = np.empty(len(labels.names) + 1)  # the last is for blanks
        moments[labels.codes] = table.numbers(column)
        return Times(labels.codes, labels.names, moments[:-1], False)
    shapes = {re.sub(r"\d+", "0", name) for name in labels.names}
    # Natural order is that of time only if the largest unit comes first.
    if len(shapes) > 1 or any(re.search(r"\d\D+\d{4}", name) for name in labels.names[:1]):
        raise NoflukeError(
            f"In {table.source}, the values of '{column}', such as {labels.names[0]!r}, have no "
            "clear order in time. Give numbers, or dates such as 2024-01-31."
        )
    return Times(labels.codes, labels.names, np.arange(float(len(labels.names))), False)


def _seconds(texts: pl.Series, where: str) -> Floats:
    parts = texts.str.to_lowercase().str.extract_groups(_PARTS).struct.unnest()
    hour, minute, second, ahead, more = (
        parts[name].cast(pl.Float64).fill_null(0).to_numpy()
        for name in ("hour", "minute", "second", "ahead", "and")
    )
    half = parts["half"].fill_null("")
    hour = np.where((half == "").to_numpy(), hour, hour % 12 + 12 * (half == "pm").to_numpy())
    clock = 3600 * (hour - ahead) + 60 * (minute - np.copysign(more, ahead)) + second
    dates = parts["date"].fill_null("")
    distinct = dates.unique(maintain_order=True)
    days = dates.replace_strict(distinct, _days(distinct, where), return_dtype=pl.Float64)
    return np.asarray(DAY * days.to_numpy() + clock)


def _days(dates: pl.Series, where: str) -> Floats:
    """Since 1970, by the spelling that fits most of the dates. NaN for those that it does not."""
    plain = dates
    for pattern, replacement in _REWRITTEN.items():
        plain = plain.str.replace_all(pattern, replacement)
    groups = [
        [plain.str.to_date(each, strict=False).cast(pl.Float64).to_numpy() for each in group]
        for group in _SPELLINGS
    ]
    fewest = min(np.isnan(days).sum() for group in groups for days in group)
    fitting = ([days for days in group if np.isnan(days).sum() == fewest] for group in groups)
    best, *rivals = sorted(next(filter(None, fitting)), key=lambda d: (_unevenness(d), np.ptp(d)))
    for rival in rivals if not fewest else ():
        is_as_even = _unevenness(rival) == _unevenness(best)
        if is_as_even and not np.array_equal(rival.argsort(), best.argsort()):
            raise NoflukeError(
                f"{where} has dates such as {dates[len(dates) // 2]}, which could begin with the "
                "day or the month. Write the year first, as in 2024-01-31."
            )
    return best


def _unevenness(days: Floats) -> int:
    """How many steps are unlike the usual one. Months differ in length by up to a tenth."""
    steps = np.diff(np.unique(days))
    return int(np.sum(np.abs(steps / np.median(steps) - 1) > 0.15)) if len(steps) else 0
