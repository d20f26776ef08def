"""A column of probabilities for each class, as predict_proba gives them, is one prediction."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.values import is_whole, readable
from nofluke.columns.vocabulary import canonical
from nofluke.core.arrays import Floats
from nofluke.stats.metrics import metric_of
from nofluke.table import Table
from nofluke.table.labels import name_of


def with_one_prediction(table: Table, request: Request) -> Table:
    """The likeliest class or, for a metric such as auc, the positive one's probability."""
    usual = {vocabulary.usual_role(column): column for column in table.columns}
    label = table.find(request.label) if isinstance(request.label, str) else usual.get("label")
    metric = metric_of(request.metric)
    role = "probability" if metric.takes_scores and "prediction" in usual else "prediction"
    if label is None or request.score or request.prediction or role in usual:
        return table
    if not 1 < table.frame[label].drop_nulls().n_unique() < len(table.columns):
        return table
    classes = table.labels(label).names
    endings = [canonical(name).casefold() for name in classes]
    positive = canonical(name_of(1 if request.positive is None else request.positive)).casefold()
    groups = _columns_by_class(table, endings)
    for prefix, columns in groups.items():
        values = np.column_stack([readable(table, column) for column in columns])
        name = prefix.strip(" _.-") if len(groups) > 1 else role
        is_output = _are_probabilities(values) or ("logit" in prefix and not metric.takes_scores)
        if metric.takes == "numbers" or name in table.columns or not is_output:
            continue
        if metric.takes_scores:  # without a positive class, one is asked for later
            predicted = table.frame[columns[endings.index(positive) if positive in endings else 0]]
        else:
            likeliest = np.where(np.isnan(values).any(axis=1), len(classes), values.argmax(axis=1))
            predicted = pl.Series([*classes, None]).gather(likeliest)
        table = table.with_columns(predicted.alias(name)).setting_aside(*columns)
    return table


def _columns_by_class(table: Table, endings: Sequence[str]) -> dict[str, list[str]]:
    """Headers that are one prefix and each class in turn: p_cat, p_dog."""
    headers = {column.casefold(): column for column in table.columns}
    firsts = [own for folded, own in headers.items() if folded.endswith(endings[0])]
    prefixes = [column[: -len(endings[0])] for column in firsts]
    groups = {p: [headers.get(p.casefold() + end, "") for end in endings] for p in prefixes}
    return {p: own for p, own in groups.items() if all(c and table.is_numeric(c) for c in own)}


def _are_probabilities(values: Floats) -> bool:
    """Two columns that do not sum to 1 may be two models, m0 and m1."""
    values = values[~np.isnan(values).any(axis=1)]
    if is_whole(values) or np.any((values < 0) | (values > 1)):
        return False
    return values.shape[1] > 2 or np.allclose(values.sum(axis=1), 1, atol=0.02)
