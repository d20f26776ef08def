"""The windows of a backtest, which are splits of one data set in time."""

import re

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.lexicon import PARTS, word_set
from nofluke.columns.roles import Roles
from nofluke.columns.values import SAMPLE, holds_times, is_whole, readable
from nofluke.table import Table

_WINDOWS = word_set("window cutoff origin backtest")
_MOMENTS = word_set("year season quarter month week period start end date")
_SPLITS = PARTS | {"fold"}
_OTHER_WORDS = _SPLITS | word_set("forecast rolling id idx index no number")
ORIGINS = word_set(
    "cutoff cutoffdate origin origindate forecastorigin forecastdate issuetime issuedate "
    "referencedate trainend"
)
LEADS = word_set("horizon h step lead leadtime stepsahead")


def counted_origin(table: Table) -> str | None:
    """The origins of forecasts that each look several steps ahead, where they are numbers."""
    return _counted(table, ORIGINS) if _counted(table, LEADS) else None


def counted_lead(roles: Roles) -> str | None:
    """The steps ahead of undated forecasts, beside such origins or beside folds."""
    table, lead = roles.table, _counted(roles.table, LEADS)
    if lead not in roles.free or "item" in roles.keys:
        return None
    if not any(map(table.is_numeric, roles.named("label"))):
        return None
    is_once = "fold" in roles.keys and roles.cells(str(lead), *roles.files).size == len(table)
    return lead if is_once or counted_origin(table) else None


def _counted(table: Table, names: frozenset[str]) -> str | None:
    named = (c for c in table.columns if vocabulary.stem(c) in names and table.is_numeric(c))
    return next((column for column in named if is_whole(readable(table, column))), None)


def holds_windows(table: Table, column: str) -> bool:
    """By name and by values, since a window may also be a length, and a cutoff a threshold."""
    found = set(vocabulary.words(column))
    is_named = bool(found & _WINDOWS or (found & _MOMENTS and found & _SPLITS))
    if not (is_named and found <= _WINDOWS | _MOMENTS | _OTHER_WORDS):
        return False
    if holds_times(table, column):
        return True
    if not table.is_numeric(column):
        cells = table.frame[column].head(50)
        return all(re.search(r"(?i)(19|20)\d\d|^w(indow)?[ _]?\d$", str(cell)) for cell in cells)
    values = readable(table, column)[:SAMPLE]
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) < 3:
        return False
    # A model called Window has grades, which do not come equally often.
    is_graded = found == {"window"} and np.ptp(counts) > 1
    is_counted = levels[0] in (0, 1) and "cutoff" not in found and not is_graded
    return bool((is_counted or levels[0] > 1900) and all(np.diff(levels) == 1))
