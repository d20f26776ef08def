"""What a column's values show, whatever its name."""

import re

import numpy as np

from nofluke.columns import vocabulary
from nofluke.core import ties
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.table import Table

SAMPLE = 1000  # rows enough to tell a column's kind
SENTINELS = (-1, -99, -100, -999, -9999)  # that stand for no value
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d{4}[- ]?Q[1-4]"
    rf"|\d{{4}}[- ]{_MONTH}"
    rf"|(\d\d?\.?[- ])?{_MONTH}"
    r"\.?[- ](\d\d?,? )?(\d\d){1,2})"
    r"([T ,_]+\d\d?[:.-]\d\d.*)?",
    re.IGNORECASE,
)
_UNIX_TIMES = (1e9, 2.2e9)  # seconds, from 2001 to 2039


def readable(table: Table, column: str) -> Floats:
    """All blank if a cell is faulty: that is an error only once the column is used."""
    try:
        return (
            table.numbers(column)
            if table.is_numeric(column) or table.holds_verdicts(column)
            else np.full(len(table), np.nan)
        )
    except NoflukeError:
        return np.full(len(table), np.nan)


def is_whole(values: Floats) -> bool:
    return not np.any(values[:SAMPLE] % 1 > 0)


def is_binary(values: Floats) -> bool:
    return bool(np.all((values == 0) | (values == 1) | np.isnan(values)))


def is_counter(values: Floats) -> bool:
    """Whether the distinct values are 0, 1, 2, … or 1, 2, 3, …"""
    distinct = np.unique(values)
    return bool(np.array_equal(distinct - (distinct[0] == 1), np.arange(len(distinct))))


def is_date(text: object) -> bool:
    return _DATE.fullmatch(str(text).strip()) is not None


def holds_times(table: Table, column: str) -> bool:
    """Dates and time stamps, in their usual spellings."""
    series = table.frame[column].head(SAMPLE).drop_nulls()
    if series.is_empty():
        return False
    if not table.is_numeric(column):
        return all(map(is_date, series.head(50)))
    if not {"time", "timestamp", "date", "created"} & {*vocabulary.words(column)}:
        return False
    first = readable(table, column)[0]
    return any(_UNIX_TIMES[0] < first / unit < _UNIX_TIMES[1] for unit in (1, 1e3, 1e6, 1e9))


def lies_apart(values: Floats, truth: Floats) -> bool:
    """Whether these are of another size altogether than the quantity that is predicted."""
    both = ~np.isnan(values[:SAMPLE] + truth[:SAMPLE])
    own, true = values[:SAMPLE][both], truth[:SAMPLE][both]
    if not both.any() or not np.ptp(true):
        return False
    is_far = np.median(np.abs(own - true)) > 2 * true.std()
    return bool(is_far and not 0.5 < np.abs(own).mean() / (np.abs(true).mean() or 1) < 2)


def rank_correlation(x: Floats, y: Floats) -> float:
    """Over the rows where both have a value; 0 where either does not vary."""
    both = ~np.isnan(x + y)
    return _correlation(ties.midranks(x[both]), ties.midranks(y[both])) if both.any() else 0.0


def serial_correlation(series: Floats, *, by_rank: bool = True) -> float:
    """Of neighbours."""
    series = series[~np.isnan(series)]
    correlation = rank_correlation if by_rank or len(series) < 2 else _correlation
    return correlation(series[:-1], series[1:])


def _correlation(x: Floats, y: Floats) -> float:
    x, y = x - x.mean(), y - y.mean()
    return float(x @ y / (np.sqrt((x @ x) * (y @ y)) or np.inf))
