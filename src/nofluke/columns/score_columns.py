"""Which columns hold scores."""

from collections.abc import Sequence

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.roles import Roles
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.table import Table


def measures(roles: Roles) -> list[str]:
    """The free columns of numbers, but for row numbers and settings."""
    table = roles.table
    numeric = [
        column
        for column in roles.free
        if column not in table.hints.settings
        and table.is_numeric(column)
        and not numbers_rows(table, column)
    ]
    plain = [column for column in numeric if not vocabulary.is_setting(column)]
    if "model" in roles.keys or metric_columns(plain):
        return plain
    return [c for c in numeric if c in plain or _resembles(table, c, plain)]


def _resembles(table: Table, column: str, models: Sequence[str]) -> bool:
    """Whether a column named like a setting is a model, as LR and Momentum can be."""
    if not models:
        return False
    own = readable(table, column)[:1000]
    others = np.concatenate([readable(table, model)[:1000] for model in models])
    own, others = own[~np.isnan(own)], others[~np.isnan(others)]
    if np.isin(own, others).all() or not len(others):
        return True
    overlaps = own.max() >= others.min() and own.min() <= others.max()
    return bool(overlaps) and 2 * len(np.unique(own)) > len(own)


def numbers_rows(table: Table, column: str) -> bool:
    """Whether a column of numbers is an index. A model's column may lack a header too."""
    if column not in table.unnamed and vocabulary.is_row_number(column):
        return True
    if vocabulary.is_id(column) or vocabulary.is_group(column):
        values = readable(table, column)
        return is_whole(values) and bool(np.any(values > 1))
    if column != table.columns[0]:
        return False
    if column in table.unnamed:
        return all(map(str.isdigit, table.labels(column).names))
    # Under any other header: 1, 2, 3, … in front of at least two columns of fractions.
    if len(table.columns) < 3 or len(table) < 3:
        return False
    values = readable(table, column)
    if not np.array_equal(np.sort(values) - (values.min() == 1), np.arange(len(table))):
        return False
    return not any(is_whole(readable(table, other)) for other in table.columns[1:3])


def readable(table: Table, column: str) -> Floats:
    """All blank if a cell is faulty: that is an error only once the column is used."""
    try:
        return table.numbers(column) if table.is_numeric(column) else np.full(len(table), np.nan)
    except NoflukeError:
        return np.full(len(table), np.nan)


def is_whole(values: Floats) -> bool:
    return not np.any(values[:1000] % 1 > 0)


def choose_score(roles: Roles, request: Request) -> str:
    """The score column of a table that has a column of models."""
    table = roles.table
    candidates = [column for column in table.hints.scores if column not in roles.taken]
    if not candidates:
        numeric = measures(roles)
        plausible = [
            column
            for column in numeric
            if not vocabulary.is_bookkeeping(column)
            and not vocabulary.is_spread(column)
            and vocabulary.usual_role(column) not in ("n", "runs", "label")
        ]
        # A score column that is mostly text is still the score, and its text is the fault.
        candidates = plausible or list(filter(vocabulary.is_metric, _unread(roles))) or numeric
        if any("mean" in vocabulary.words(column) for column in candidates):
            candidates = [column for column in candidates if not vocabulary.is_statistic(column)]
        if len(candidates) > 1:
            candidates = _likely_scores(table, candidates) or candidates
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise NoflukeError(
            f"{table.source} has no column of scores among {listing(table.columns, most=12)}. "
            f"Name one with {option('score')}, or pass {option('label')} and "
            f"{option('prediction')}."
        )
    is_summary = request.n is not None or roles.named("n") or roles.named("runs")
    is_lone = len(table) == len(roles.keys["model"].names) and not is_summary
    if is_lone and all(table.spreads(column) is None for column in candidates):
        unnamed = [column for column in candidates if not vocabulary.metric_words(column)]
        raise one_score_a_model(table.source, several=unnamed if len(unnamed) > 1 else ())
    if len(table.inputs) > 1 and not table.hints.is_log and _never_in_one_row(table, candidates):
        raise NoflukeError(
            f"The files head their scores differently: {listing(candidates, most=12)}. Give that "
            "column the same name in each."
        )
    likeliest = max(
        candidates, key=lambda c: len({"test", "acc", "accuracy"} & {*vocabulary.words(c)})
    )
    raise NoflukeError(
        f"{table.source} has several columns that could be the score: "
        f"{listing(candidates, most=12)}. Choose one, as in {option('score', likeliest)}."
    )


def _never_in_one_row(table: Table, columns: Sequence[str]) -> bool:
    filled = np.array([~np.isnan(readable(table, column)) for column in columns])
    return bool(filled.any(axis=1).all() and filled.sum(axis=0).max() == 1)


def _unread(roles: Roles) -> list[str]:
    return [column for column in roles.free if vocabulary.stem(column) != "metric"]


def _likely_scores(table: Table, columns: Sequence[str]) -> list[str]:
    """Without constants, and without whole numbers that stand beside a metric's fractions."""
    values = {column: readable(table, column) for column in columns}
    named = [column for column in columns if vocabulary.metric_words(column)]
    fractions = any(not is_whole(values[column]) for column in named)
    return [
        column
        for column, own in values.items()
        if column in named
        or not (np.ptp(own) == 0 or (fractions and is_whole(own) and not np.isnan(own).all()))
    ]


def metric_columns(columns: Sequence[str]) -> list[str]:
    """Those named as metrics, unless they are so few that they must be models, such as EM."""
    plausible = [column for column in columns if not vocabulary.is_bookkeeping(column)]
    worded = [column for column in plausible if vocabulary.metric_words(column)]
    kinds = {vocabulary.metric_words(column) for column in worded}
    if len(kinds) > 1 and 2 * len(worded) > len(plausible):
        return worded
    metrics = [column for column in worded if vocabulary.is_metric(column)]
    return metrics if len(metrics) > 1 or len(plausible) < 3 else []


def one_score_a_model(source: str, *, several: Sequence[str] = ()) -> NoflukeError:
    columns = (
        f" If the columns ({listing(several, most=3)}) are data sets, pass "
        f"{option('design', 'datasets')}."
        if several
        else ""
    )
    return NoflukeError(
        f"{source} has one score for each model. That shows nothing of how scores vary, so no "
        "test is possible. Give scores for several runs, folds, data sets or items; or, if the "
        "score is a rate such as accuracy, pass the size of the test set with "
        f"{option('n')}.{columns}"
    )
