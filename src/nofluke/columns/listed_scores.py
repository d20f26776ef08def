"""Cells that list a model's scores on each fold or run, as in fold_scores = [0.79, 0.76, 0.80]."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.lexicon import word_set
from nofluke.columns.request import Request
from nofluke.columns.values import SAMPLE
from nofluke.table import Table
from nofluke.table.table import folded

_ROLES = {"fold": word_set("fold folds cv"), "run": word_set("seed seeds run runs")}
_PLURALS = word_set("values accuracies accs aucs f1s folds")
_OTHER_UNITS = word_set("class classes label labels epoch epochs step steps history curve ci")
_NUMBER = r"-?\d+\.?\d*(?:e[-+]?\d+)?"
_LIST = re.compile(rf"\[[\s']*{_NUMBER}([,\s']+{_NUMBER})+[\s']*\]")


def with_a_row_a_repeat(table: Table, request: Request) -> tuple[Table, Request]:
    """Other numbers only sum the lists up, and are set aside unless an option names them."""
    if len(table) > SAMPLE or request.n or request.sd or request.unit == "model":
        return table, request
    cells = {c: table.frame[c] for c in table.columns if table.frame[c].dtype == pl.String}
    lists = [c for c, own in cells.items() if all(_LIST.fullmatch(cell or "") for cell in own)]
    scores = [column for column in lists if _lists_scores(column, cells[column][0])]
    scores = [column for column in scores if _role(column)] or scores
    if request.score is not None:
        wanted = str(request.score)
        meant = [c for c in scores if folded(wanted) in folded(c)][:1]
        scores = [c for c in scores if c == table.find(wanted)] if table.has(wanted) else meant
    role = next(filter(None, map(_role, (*scores, *lists))), None)
    is_summed_up = any(map(vocabulary.is_spread, table.columns))
    has_units = {"fold", "run", "item"} & set(map(vocabulary.usual_role, table.columns))
    is_history = not _OTHER_UNITS.isdisjoint(map(str.casefold, lists))
    if not scores or has_units or is_history or not (role or is_summed_up or request.design):
        return table, request
    listed = [cells[column].str.extract_all(_NUMBER) for column in scores]
    counts = listed[0].list.len().to_numpy().astype(np.int64)
    if any(not np.array_equal(own.list.len(), counts) for own in listed):
        return table, request
    rows = np.repeat(np.arange(len(table)), counts)
    frame = table.frame[rows].with_columns(own.explode().cast(pl.Float64) for own in listed)
    if role := request.unit if request.unit in ("fold", "run", "item") else role:
        frame = frame.with_columns(pl.Series(role, np.concatenate([*map(np.arange, counts)]) + 1))
    if len(scores) == 1 and (name := _name_beside(table, scores[0])):
        frame, scores = frame.with_columns(pl.col(scores[0]).alias(name)), [name]
    aside = [
        column
        for column in table.columns
        if column not in scores
        and (column in lists or table.is_numeric(column))
        and not (vocabulary.is_setting(column) or vocabulary.usual_role(column) == "dataset")
    ]
    table = table.with_frame(frame, rows).setting_aside(*aside)
    return table, replace(request, score=request.score and scores[0])


def _name_beside(table: Table, column: str) -> str | None:
    """rmse, for a list called folds that stands beside mean_rmse."""
    means = [c for c in table.columns if "mean" in vocabulary.words(c)]
    if len(means) != 1 or not all(map(vocabulary.is_neutral, vocabulary.metric_words(column))):
        return None
    name = "_".join(vocabulary.subject(means[0]))
    return name if vocabulary.is_metric(name) and name not in table.columns else None


def _lists_scores(column: str, cell: str) -> bool:
    found = set(vocabulary.words(column))
    is_named = vocabulary.metric_words(column) or found & _PLURALS
    return bool(is_named) and "." in cell and not found & _OTHER_UNITS


def _role(column: str) -> str | None:
    found = vocabulary.words(column)
    return next((role for role, words in _ROLES.items() if not words.isdisjoint(found)), None)
