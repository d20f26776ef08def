"""Rows and columns that sum up the others, such as Average, Rank and Wins."""

import re

import numpy as np
import polars as pl

from nofluke.columns.vocabulary import is_bookkeeping, is_spread, metric_words, usual_role, words
from nofluke.core.errors import listing
from nofluke.core.results import Caveat
from nofluke.table import Table

# Nothing else is called by these. A model or task may be called mean or max, so the second kind
# counts only at the table's edge.
_SURE = re.compile(
    "average|averages|avg|overall|total|totals|subtotal|rank|ranks|ranking|wins|losses|ties"
)
_LIKELY = re.compile("mean|median|geomean|gmean|std|stdev|stddev|sd|sum|min|max|count|best|iqm|win")
_FILLERS = re.compile(
    "score|scores|accuracy|acc|error|auc|f1|value|all|of|no|number|num|dev|deviation|grand|macro|"
    "micro|weighted|geometric|arithmetic|harmonic|tie|loss|rate|datasets|tasks"
)
_TALLY = re.compile(r"\W*w\W+[tdl]\W+[tdl]\W*|[-−+=≈~ ]+(/[-−+=≈~ ]+){2}")  # W/T/L, +/-/=
_WIDE_ROWS = 20_000  # a longer table was not laid out by hand


def without_totals(table: Table) -> Table:
    if table.hints.roles or table.hints.scores:
        return table
    texts = [name for name, kind in table.frame.schema.items() if kind == pl.String]
    labels = [name for name in texts if usual_role(name) in ("dataset", "fold", "run")]
    left_out = [(name, _total_labels(table.frame[name], everywhere=True)) for name in labels]
    if len(table) <= _WIDE_ROWS:
        first = next((name for name in texts if not table.is_numeric(name)), None)
        edge = dict.fromkeys(name for name in (table.columns[0], first) if name in texts)
        left_out += [(name, _total_labels(table.frame[name], everywhere=False)) for name in edge]
    table = _without_rows(table, [(name, found) for name, found in left_out if found])
    return _without_columns(table) if len(table) <= _WIDE_ROWS else table


def _kind(name: str) -> str | None:
    found = [word for word in words(name) if not _FILLERS.fullmatch(word)]
    if _TALLY.fullmatch(name.lower()):
        return "sure"
    if found[-1:] in (["quantile"], ["percentile"]):
        return "likely"
    if not found or not all(_SURE.fullmatch(word) or _LIKELY.fullmatch(word) for word in found):
        return None
    return "sure" if any(map(_SURE.fullmatch, found)) else "likely"


def _total_labels(column: pl.Series, *, everywhere: bool) -> list[str]:
    """In a long table totals recur, once a model; in a wide one each stands once."""
    names = (column.unique() if everywhere else column).drop_nulls().to_list()
    if everywhere:
        usual = ("mean", "median", "std")
        return sorted(n for n in names if _kind(n) == "sure" or n.strip().lower() in usual)
    if len(set(names)) < len(names):  # a long table, with perhaps a grand total at its foot
        return [name for name in names[-1:] if _kind(name) == "sure" and names.count(name) == 1]
    return _totals_among(names)


def _totals_among(names: list[str]) -> list[str]:
    kinds = [_kind(name) for name in names]
    end = len(names)
    while end and kinds[end - 1]:
        end -= 1
    return [name for i, name in enumerate(names) if kinds[i] == "sure" or i >= end]


def _without_rows(table: Table, totals: list[tuple[str, list[str]]]) -> Table:
    if not totals:
        return table
    found = np.logical_or.reduce(
        [table.frame[name].is_in(labels).fill_null(False).to_numpy() for name, labels in totals]
    )
    if (~found).sum() < 2:
        return table
    names = list(dict.fromkeys(label for _, labels in totals for label in labels))
    return table.filter(~found).noting(_caveat("row", names))


def _without_columns(table: Table) -> Table:
    totals = _totals_among(list(table.columns))
    if not totals:
        return table
    roles = [usual_role(name) for name in table.columns]
    rest = [name for name in table.columns if name not in totals]
    scores = [
        name
        for name in rest
        if not (
            usual_role(name) or is_spread(name) or is_bookkeeping(name) or name in table.unnamed
        )
        and table.is_numeric(name)
    ]
    # In a long table or a summary, a column called mean or rank is a score or a setting.
    is_long = "model" in roles and not {"dataset", "run", "fold", "item"}.isdisjoint(roles)
    is_summary = any(map(is_spread, totals)) and not {"n", "runs"}.isdisjoint(map(usual_role, rest))
    # A spread with no mean beside it is one score's, as it is where other scores have theirs.
    is_summary |= all(map(is_spread, totals)) or (
        any(map(is_spread, rest)) and all(metric_words(name) - {"mean"} for name in totals)
    )
    if len(scores) < 2 or is_long or is_summary:
        return table
    return table.setting_aside(*totals).noting(_caveat("column", totals))


def _caveat(what: str, names: list[str]) -> Caveat:
    subject = (
        f"The {what}s {listing(names)} sum up the others, and are"
        if len(names) > 1
        else f"The {what} {names[0]} sums up the others, and is"
    )
    return Caveat(
        code="totals_left_out",
        message=f"{subject} not counted among the models or data sets. To count one, rename it.",
    )
