"""Whether a column of unusual name holds the models, or the headers do."""

import re
from collections.abc import Sequence

from nofluke.columns import vocabulary
from nofluke.columns.direction import is_a_score
from nofluke.columns.joint_headers import joined_scores
from nofluke.columns.keys import determines, key_of
from nofluke.columns.prediction_columns import holds_predictions
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles
from nofluke.columns.score_columns import measures, metric_columns
from nofluke.columns.structure import (
    files_are_models,
    grid_model_column,
    rows_are_models,
)
from nofluke.columns.units import role_of_names
from nofluke.columns.values import holds_times
from nofluke.columns.wide_columns import (
    recurring_models,
)
from nofluke.core.options import as_list


def find_unusual_model_column(roles: Roles, request: Request) -> None:
    """Take a column of text for the models where the table's structure says so."""
    table, is_long = roles.table, holds_one_models_scores(roles, request)
    if (
        FILE in roles.free
        and len(table.inputs) > 1
        and (is_long or files_are_models(roles, request))
    ):
        roles.assign_models([FILE], table.labels(FILE), request)
        return
    has_units = not {"dataset", "item"}.isdisjoint(roles.keys)
    column = grid_model_column(roles)
    if column is None or not (is_long or (has_units and vocabulary.likely_role(column) == "model")):
        column = _repeating_models(roles) or _only_text_column(roles, is_long)
    if column is None and is_long and _runs_are_named(roles, request):
        column = roles.columns.pop("run")
        del roles.keys["run"]
    if column is not None and not _cannot_name_models(roles, column):
        roles.assign_models([column], table.labels(column), request)
        if (
            vocabulary.likely_role(column) != "model"
            and vocabulary.share_of_models(roles.keys["model"].names) < 0.5
        ):
            roles.note_guess("model", column)


def _cannot_name_models(roles: Roles, column: str) -> bool:
    """The truth, or series whose truth differs at one time."""
    if vocabulary.likely_role(column) in ("model", "run"):
        return False
    if column in roles.named("label") and holds_predictions(roles):
        return True
    if "label" not in roles.columns or not roles.has_own_key or len(measures(roles)) < 2:
        return False
    truth = key_of(roles.table.labels(roles.columns["label"]))
    return roles.cells(column).size == len(roles.table) and not determines(roles.cells(), truth)


def _runs_are_named(roles: Roles, request: Request) -> bool:
    """Where each run has a name of its own and scores the same units, it is what is compared."""
    if "run" not in roles.keys or request.run or request.alone or len(roles.keys) < 2:
        return False
    names, column = roles.keys["run"].names, roles.columns["run"]
    stems = {re.sub(r"[\d\W_]+", "", name) for name in names}
    are_words = all(re.search("[g-z]", name.casefold()) for name in names)  # and no hashes
    return vocabulary.stem(column) == "run" and are_words and len(stems) > 1


def _repeating_models(roles: Roles) -> str | None:
    """A column such as 'solver' whose names recur, beside headers that are not those of models."""
    named = recurring_models(roles)
    is_clear = len(named) == 1 and not roles.joined and not roles.named("label")
    return named[0] if is_clear and vocabulary.share_of_models(measures(roles)) <= 0 else None


def _only_text_column(roles: Roles, is_long: bool) -> str | None:
    table, others = roles.table, bool(roles.keys)
    if others and roles.cells().size == len(table):
        return None  # the rows are told apart already
    texts = [c for c in roles.texts if not (vocabulary.usual_role(c) or holds_times(table, c))]
    labelled = {column: table.labels(column) for column in texts}
    varying = [column for column, labels in labelled.items() if len(labels.names) > 1]
    repeating = [column for column in varying if len(labelled[column].names) < len(table)]
    if others and is_long:  # beside a unit's column, a text for every row is a remark or an output
        varying = repeating or varying
    is_board = not others and is_long and any(map(vocabulary.is_spread, roles.free))
    if is_board and varying[:1] == [*table.unnamed[:1]] and varying[:1] != repeating[:1]:
        varying = varying[:1]  # a leaderboard's index, beside the entries' traits
    if not varying or (repeating and len(varying) > 1 and (is_long or varying[0] in repeating)):
        return None
    column, names = varying[0], labelled[varying[0]].names
    if holds_predictions(roles) and 2 * len(names) > len(table):
        return None  # the items' own text: a model makes more than one prediction
    is_uneven = "label" in roles.columns and len(set(key_of(labelled[column]).counts())) > 1
    may_be_models = vocabulary.suggests_models(column) or vocabulary.share_of_models(names) > 0
    if is_uneven and not (others or may_be_models):
        return None  # a trait of the items: models predict the same ones
    if role_of_names(names) or vocabulary.lists_measures(column, names):
        return None
    if is_long:
        return column
    headers = [roles.joined.get(header, header) for header in measures(roles)]
    is_turned = (
        column not in repeating
        and not roles.named("label")
        and rows_are_models(roles, column, headers)
    )
    return column if is_turned else None


def holds_one_models_scores(roles: Roles, request: Request) -> bool:
    """Whether a row does, so that the columns cannot be models."""
    if roles.joined:
        return False
    if "score" in roles.columns or "prediction" in roles.columns or roles.table.hints.scores:
        return True
    numeric = [column for column in measures(roles) if not vocabulary.is_bookkeeping(column)]
    if "label" in roles.columns or roles.named("label"):
        rest = set(roles.free) - {FILE, *roles.named("label")}
        rest = {column for column in rest if not vocabulary.is_row_number(column)}
        if roles.named("prediction") or roles.named("probability") or len(rest) == 1:
            return True
        if "label" in roles.columns or not metric_columns(numeric):
            return False
    if series := vocabulary.numbered(numbered_columns(numeric)):
        return all(map(vocabulary.is_metric, filter(None, series[2])))
    if not set(numeric).isdisjoint(as_list(request.only)):
        return False
    if column := grid_model_column(roles):
        if any(map(vocabulary.is_metric, numeric)) and vocabulary.suggests_models(column):
            return True
        parts = [name for name in numeric if not vocabulary.is_total(name)]
        if "item" in roles.keys and 2 * sum(map(is_a_score, parts)) > len(parts) > 1:
            return True
        if any(map(vocabulary.is_metric, numeric)) and _are_bounds(numeric):
            return True
    if len(numeric) == 1:  # under a name each, it may as well be one model on many data sets
        return FILE in roles.free or bool(vocabulary.metric_words(numeric[0])) or _repeats(roles)
    return bool(metric_columns(numeric)) and not joined_scores(numeric)


def _are_bounds(columns: Sequence[str]) -> bool:
    """One interval in a row is that of one score."""
    return sorted(filter(None, map(vocabulary.interval_end, columns))) == ["high", "low"]


def _repeats(roles: Roles) -> bool:
    table = roles.table
    return any(1 < len(table.labels(column).names) < len(table) for column in roles.texts)


def numbered_columns(columns: Sequence[str]) -> list[str]:
    """The numbered columns, if the rest sum them up or are few."""
    numbered = [column for column in columns if vocabulary.is_numbered(column)]
    rest = (column for column in columns if column not in numbered)
    sums_up = (vocabulary.is_total, vocabulary.is_spread, vocabulary.is_bookkeeping)
    unexplained = [column for column in rest if not any(test(column) for test in sums_up)]
    return numbered if 2 * len(unexplained) < len(numbered) else []
