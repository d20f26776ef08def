"""Trusted scores for some rows: in a column, beside each model's own, or in a file apart."""

from dataclasses import replace

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.joint_headers import a_row_a_model, crossings
from nofluke.columns.labels_file import is_id_column, rows_of
from nofluke.columns.lexicon import word_set
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE
from nofluke.columns.values import SENTINELS, readable
from nofluke.core.arrays import Bools, Floats
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.options import as_list
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.table import Table
from nofluke.table.numbers import as_verdicts
from nofluke.table.table import folded

_GOLD = word_set(
    "gold human hand my expert manual annotator annotated rater reviewer verified reviewed "
    "adjudicated truth"
)
_KEYS = ("model", "run", "sample")


def _says_gold(name: str) -> bool:
    return not _GOLD.isdisjoint(vocabulary.words(name))


def partial_gold(table: Table, score: str) -> str | None:
    """A column of trusted scores, filled for some rows only."""
    for column in table.columns:
        if column != score and _says_gold(column):
            answers = as_verdicts(table.frame[column], or_answers=True)
            values = readable(table, column) if answers is None else answers
            # A third of −1 may well be a class, as in sentiment.
            if 0.2 < np.mean(np.isnan(values)) < 1 or np.mean(_unlabelled(table, values)) > 0.5:
                return column
    return None


def _unlabelled(table: Table, gold: Floats) -> Bools:
    """Where no cell is blank, −1 beside 0 and 1 stands for no label, unless judges give it too."""
    least = gold.min(initial=0)
    rest = gold[gold > least]
    is_mark = least in SENTINELS and len(rest) and 0 <= rest.min() < rest.max()
    if is_mark and least == -1:
        judges = (readable(table, column) for column in table.columns if not _says_gold(column))
        shares = (np.mean(own == -1) for own in judges if not np.array_equal(own, gold))
        is_mark = max(shares, default=0) < np.mean(gold == -1) / 3
    return np.isin(gold, [least] if is_mark else [])


def without_placeholders(table: Table, request: Request) -> Table:
    if not (gold := request.own.get("gold")) or not table.has(gold):
        return table
    values = readable(table, column := table.find(gold))
    if not (marked := _unlabelled(table, values)).any():
        return table
    message = (
        f"In '{column}', {counted(int(marked.sum()), 'cell')} of {values.min():g} counted as "
        "having no label. If that is a score, no judge is needed: pass "
        f"{option('score', column)} alone."
    )
    blanked = pl.Series(column, np.where(marked, np.nan, values), nan_to_null=True)
    table = table.with_frame(table.frame.with_columns(blanked))
    return table.noting(Caveat(code="possible_sentinels", message=message))


def with_gold_from(table: Table, labelled: Table, request: Request) -> tuple[Table, Request]:
    """Join on a table that has only the labelled rows."""
    in_table = {folded(column): column for column in table.columns}
    named = (c for c in table.columns if vocabulary.usual_role(c) == "model" or c == FILE)
    models = next(map(table.find, as_list(request.model)), next(named, None))
    keys = {}
    for column in labelled.columns:
        role = vocabulary.usual_role(column)
        own = in_table.get(folded(column), models if role == "model" else None)
        if own and (
            role in _KEYS or own in (FILE, models, request.item) or is_id_column(labelled, column)
        ):
            keys[column] = own
    rest = [column for column in labelled.columns if column not in keys]
    new = [column for column in rest if folded(column) not in in_table]
    new = [c for c in new if not vocabulary.is_rater(c) and not vocabulary.is_id(c)] or new
    scores = (
        [c for c in new if _says_gold(c)] or list(filter(labelled.is_numeric, new)) or new or rest
    )
    if not keys or len(scores) != 1:
        raise NoflukeError(
            f"{labelled.source} needs the columns that name the models and items in "
            f"{table.source}, and one of trusted scores. It has {listing(labelled.columns)}."
        )
    known, wanted = table.labels(*keys.values()), labelled.labels(*keys)
    for each, labels in ((table, known), (labelled, wanted)):
        if len(labels.names) < len(each):
            raise NoflukeError(
                f"In {each.source}, rows are not told apart by {listing(map(repr, keys))}. A gold "
                "label is for one model's answer, so both files need columns that say whose."
            )
    rows = rows_of(labelled, wanted, known, lambda name: f"{table.source} has no row for {name}.")
    gold = np.full(len(table), np.nan)
    gold[rows] = labelled.numbers(scores[0])
    name = scores[0] if new else f"gold {scores[0]}"
    frame = table.frame.with_columns(pl.Series(name, gold, nan_to_null=True))
    request = replace(request, own={**request.own, "gold": name})
    return without_placeholders(table.with_frame(frame), request), request


def with_gold_in_rows(table: Table, request: Request) -> Table:
    """A row for each model, where each has a judge's column and a partly filled one of gold."""
    gold = request.own.get("gold")
    is_chosen = request.score is not None or request.only
    unnamed = None if gold or is_chosen else partial_gold(table, "")
    if table.has(gold) if gold else not unnamed:
        return table
    for parts in crossings(table.columns):
        if not gold:
            trusted = [p for p, own in parts.items() if unnamed in own.values()]
            if trusted and _says_gold(trusted[0]):
                raise Question(
                    f"{table.source} has trusted scores for some of each model's items.",
                    [Choice({"score": p, "gold": trusted[0]}) for p in parts if p != trusted[0]],
                )
        elif gold in parts and request.score in parts and "model" not in table.columns:
            return a_row_a_model(table, "model", parts)
    return table
