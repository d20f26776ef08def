"""Rows that stand among the data sets or folds, and are none: overall, or the final fit."""

import re

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.layout import Layout
from nofluke.columns.lexicon import word_set
from nofluke.core.errors import listing
from nofluke.core.results import Caveat
from nofluke.table import Table

_OVERALL = word_set("overall average avg total mean all macro micro weighted std")
_MOST_LABELS = 1000


def without_extra_rows(layout: Layout) -> Table:
    """The table itself, if it has none."""
    table = layout.table
    if "item" in layout.keys:
        return table  # they are the units, however they are grouped
    for role in ("dataset",) if "time" in layout.keys else ("dataset", "fold"):
        column = layout.roles.get(role)
        if role not in layout.keys or column not in table.columns:
            continue
        names = layout.keys[role].names
        extra = _extra(role, names) if len(names) < _MOST_LABELS else []
        if extra and len(names) > 2 * len(extra):
            labels = table.labels(column)
            message = (
                f"The rows with {listing(map(repr, extra))} in '{column}' are not counted among "
                f"the {vocabulary.NOUNS[role]}s. To count them, rename them."
            )
            keep = ~np.isin(labels.codes, [labels.names.index(name) for name in extra])
            return table.filter(keep).noting(Caveat(code="totals_left_out", message=message))
    return table


def _extra(role: str, names: tuple[str, ...]) -> list[str]:
    if role == "fold":
        numbered = [name for name in names if re.fullmatch(r"(?i)(fold|split)?[ _]*\d+", name)]
        if 2 * len(numbered) > len(names):
            return [name for name in names if name not in numbered]
    # ALL, in capitals, is a data set of leukaemias.
    worded = (name for name in names if name != "ALL" and vocabulary.words(name))
    return [name for name in worded if _OVERALL.issuperset(vocabulary.words(name))]
