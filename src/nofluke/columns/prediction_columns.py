"""Which columns hold labels and predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.roles import Roles
from nofluke.columns.score_columns import measures, numbers_rows, verdict_columns
from nofluke.columns.values import (
    SAMPLE,
    holds_times,
    is_whole,
    lies_apart,
    rank_correlation,
    readable,
)
from nofluke.core.errors import NoflukeError
from nofluke.core.questions import Choice, Question, sole_column
from nofluke.core.remedies import option
from nofluke.stats.metrics import metric_of
from nofluke.table import Table

_FEWEST_PREDICTIONS = 10
_PROBABILITY = vocabulary.word_set("prob proba probability")


def find_predictions(roles: Roles, request: Request) -> None:
    """Give out the label and prediction roles, if the table is one of predictions."""
    if metric_of(request.metric).pass_rate:
        request = replace(request, metric=None)
    asked = [
        name
        for name in ("label", "prediction", "metric", "positive")
        if getattr(request, name) is not None
    ]
    if request.score is not None and asked:
        raise NoflukeError(
            f"{option('score')} takes scores as they stand, and {option(asked[0])} is for scoring "
            "predictions against labels. Pass one or the other."
        )
    if {"model", "score", "label"}.isdisjoint(roles.columns) and not (
        roles.joined or roles.named("label")
    ):
        _find_truth_among_models(roles, request)
    is_unscored = asked or not (request.score or any(map(vocabulary.metric_words, roles.free)))
    is_open = is_unscored and "label" not in roles.columns and not roles.named("label")
    if is_open and request.takes_predictions and (shared := _shared_by_the_models(roles)):
        roles.assign("label", shared)
        roles.note_guess("label", shared)
    if not asked and "label" not in roles.columns and not _looks_like_predictions(roles, request):
        return
    roles.columns.pop("score", None)
    if "label" not in roles.columns:
        labels = roles.named("label") or [c for c in roles.free if c.casefold() in ("y", "class")]
        if not labels and request.metric in ("mae", "mse", "rmse"):
            labels = _zero_beside_errors(roles)
        if not labels:
            named = isinstance(request.metric, str) and request.metric in roles.table.columns
            remedy = f", or pass {option('score', str(request.metric))}" if named else ""
            raise NoflukeError(
                f"{option(asked[0])} needs the true labels, and no column of {roles.table.source} "
                f"has a usual name for them. Name it with {option('label')}{remedy}."
            )
        roles.assign("label", sole_column(roles.table.source, "label", labels))
    if "model" in roles.keys and "prediction" not in roles.columns:
        found = roles.named("prediction") or roles.named("probability") or roles.free
        if metric_of(request.metric).takes_scores:  # prob_positive, rather than a class
            worded = (c for c in roles.free if _PROBABILITY.intersection(vocabulary.words(c)))
            found = roles.named("probability") or list(worded) or found
        roles.assign("prediction", sole_column(roles.table.source, "prediction", found))


def _zero_beside_errors(roles: Roles) -> list[str]:
    """Errors are scored as predictions of 0."""
    columns = measures(roles)
    if "model" in roles.keys:
        errors = list(filter(vocabulary.is_error, columns))
        if len(errors) != 1 or "prediction" in roles.columns:
            return []
        roles.assign("prediction", errors[0])
    elif not vocabulary.is_error(roles.table.source) and not all(map(_says_error, columns)):
        return []
    return [roles.add(pl.Series("(zero)", np.zeros(len(roles.table))))]


def _says_error(column: str) -> bool:
    return any(map(vocabulary.is_error, vocabulary.words(column)))


def _shared_by_the_models(roles: Roles) -> str | None:
    """The one column that the predictions follow, and that is the same for each model."""
    table, predicted = roles.table, roles.named("prediction")
    if len(predicted) != 1 or "model" not in roles.keys or len(roles.keys["model"].names) < 2:
        return None
    own, found = readable(table, predicted[0])[:SAMPLE], []
    for column in (column for column in measures(roles) if column != predicted[0]):
        values = readable(table, column)
        sums = np.bincount(roles.keys["model"].codes + 1, np.nan_to_num(values))[1:]
        if np.allclose(sums, sums[0]) and rank_correlation(own, values[:SAMPLE]) > 0.2:
            found.append(column)
    return found[0] if len(found) == 1 else None


def _find_truth_among_models(roles: Roles, request: Request) -> None:
    """Among predictions, the truth has an unusual name, or stands apart by its values."""
    table = roles.table
    are_scores = "dataset" in roles.keys and not roles.has_own_key
    if are_scores or (request.only and not request.metric) or not request.takes_predictions:
        return
    columns = [
        c
        for c in roles.free
        if not (vocabulary.is_row_number(c) or vocabulary.is_id(c) or holds_times(table, c))
    ]
    named = [c for c in columns if vocabulary.says_truth(c) or c.casefold() == "y"]
    # Only as text, since Expected SARSA is a model.
    named += [c for c in columns if "expected" in vocabulary.words(c) and not table.is_numeric(c)]
    unpredicted = [
        c for c in columns if not vocabulary.says_prediction(c) and not numbers_rows(table, c)
    ]
    if len(named) != 1 and len(outputs := list(filter(vocabulary.says_prediction, columns))) > 1:
        output = readable(table, outputs[0])
        near = [c for c in unpredicted if not lies_apart(readable(table, c), output)]
        named = next((own for own in (unpredicted, near) if len(own) == 1), named)
    numeric = measures(roles)
    if (
        len(named) == 1
        and len(table) >= _FEWEST_PREDICTIONS
        and _is_predicted(table, named[0], columns)
    ):
        roles.assign("label", named[0])
    elif (
        request.higher_is_better is None
        and not request.direction
        and _look_like_forecasts(table, numeric)
    ):
        # By their values alone, the truth and a poor forecaster look the same.
        possible = _unlike_models(numeric) or numeric
        if request.metric is None or len(possible) > 1:
            scoring = {} if request.metric else {"metric": "mae"}
            subject = "one of them" if len(possible) > 1 else f"'{possible[0]}'"
            raise Question(
                f"In {table.source}, the columns look like predictions of {subject}, not like "
                "scores.",
                [Choice({"label": column} | scoring) for column in possible],
                otherwise=f"If all are scores, pass {option('higher_is_better', True)} or "
                f"{option('higher_is_better', False)}." * bool(scoring),
            )
        roles.assign("label", possible[0])
        roles.note_guess("label", possible[0])


def _unlike_models(columns: Sequence[str]) -> list[str]:
    """Those whose names could be the truth's. A lone letter is one of several rivals."""
    return [c for c in columns if len(c) > 1 and vocabulary.share_of_models([c]) <= 0]


def _is_predicted(table: Table, truth: str, columns: Sequence[str]) -> bool:
    others = [c for c in columns if c != truth and table.is_numeric(c) == table.is_numeric(truth)]
    if not table.is_numeric(truth):
        return any(
            not {*table.labels(truth).names}.isdisjoint(table.labels(c).names) for c in others
        )
    values = readable(table, truth)[:SAMPLE]
    return any(rank_correlation(values, readable(table, c)[:SAMPLE]) > 0.2 for c in others)


def _look_like_forecasts(table: Table, columns: Sequence[str]) -> bool:
    """Predictions have the truth's mean, vary less than it, and lie nearer to each other."""
    if len(columns) < 3 or len(table) < 5 * _FEWEST_PREDICTIONS:
        return False
    values = np.column_stack([readable(table, column)[:SAMPLE] for column in columns])
    values = values[~np.isnan(values).any(axis=1)]
    if not len(values) or 0 <= values.min() <= values.max() <= 1 or is_whole(values):
        return False
    sds, widest = values.std(axis=0), int(values.std(axis=0).argmax())
    unlike_models = _unlike_models(columns)
    is_named = len(unlike_models) == 1  # the names then single it out
    widest = columns.index(unlike_models[0]) if is_named else widest
    others = np.delete(values, widest, axis=1)
    errors = (others - values[:, [widest]]).std(axis=0)
    is_apart = np.diff(others).std(axis=0).mean() < 0.9 * errors.mean() < 0.7 * sds.max()
    is_apart = is_apart or (is_named and errors.mean() < 0.7 * sds.max())
    return bool(is_apart and np.ptp(values.mean(axis=0)) < 0.15 * sds.max())


def _looks_like_predictions(roles: Roles, request: Request) -> bool:
    labels = roles.named("label")
    if not labels or "score" in roles.columns or (request.design and not request.takes_predictions):
        return False
    worded = list(filter(vocabulary.metric_words, measures(roles)))
    # Beside numbered classes, svm_score is a classifier's output.
    is_wide = "model" not in roles.keys and roles.table.is_numeric(labels[0])
    if is_wide and any(_is_a_models_output(roles.table, column) for column in worded):
        worded = [column for column in worded if vocabulary.metric_words(column) != {"score"}]
    if roles.table.hints.scores or worded or verdict_columns(roles):
        return False
    if "model" in roles.keys:
        return bool(roles.named("prediction") or roles.named("probability"))
    # A different word in every row is the row's name, not its class.
    table = roles.table
    return table.is_numeric(labels[0]) or len(table.labels(labels[0]).names) < len(table)


def _is_a_models_output(table: Table, column: str) -> bool:
    is_named = vocabulary.metric_words(column) == {"score"} and not vocabulary.is_metric(column)
    return is_named and not is_whole(readable(table, column))


def holds_predictions(roles: Roles) -> bool:
    """Whether there is a column of labels, and one of predictions to score against them."""
    given = {*roles.columns, *map(vocabulary.usual_role, roles.free)}
    return "label" in given and not given.isdisjoint(("prediction", "probability"))
