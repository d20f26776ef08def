"""From a table to labelled scores, checked as far as no design is needed."""

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.completeness import refuse_blank_labels
from nofluke.columns.duplicates import refuse_duplicates
from nofluke.columns.failures import account_for_failures
from nofluke.columns.layout import ACROSS, find_layout
from nofluke.columns.observations import Observations
from nofluke.columns.percentages import noting_mixed_units
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, find_roles
from nofluke.columns.spelling import similar_names
from nofluke.columns.truth import read_predictions
from nofluke.core.checks import squarable
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.table import Table


def observe(table: Table, request: Request) -> Observations:
    layout = find_layout(find_roles(table, request), request)
    if (scored := table.scored_by(layout.columns[0])) is not table:
        layout = find_layout(find_roles(scored, request), request)
    truth, score, direction = None, layout.score, request.higher_is_better
    if "label" in layout.roles:
        truth, values = read_predictions(layout, request)
        score, known = truth.metric.name, truth.metric.higher_is_better
    else:
        values, known = layout.numbers(), layout.table.hints.higher_is_better.get(layout.columns[0])
    if direction is None:
        direction = vocabulary.higher_is_better(score) if known is None else known
    typed = {
        layout.roles[role]: layout.keys[role].names
        for role in ("model", "dataset", "cluster")
        if role in layout.keys and layout.roles[role] != ACROSS
    }
    return Observations(
        layout=layout,
        keys=layout.keys,
        values=squarable(values, f"{layout.table.source}, {score!r},"),
        truth=truth,
        score=score,
        higher_is_better=bool(direction),
        caveats=(*layout.table.caveats, *layout.caveats, *similar_names(typed)),
    )


def checked(found: Observations, request: Request) -> Observations:
    """Every score has labels of its own, and there are models to compare."""
    found = _without_absent_columns(found)
    refuse_blank_labels(found)
    _refuse_one_model(found, request)
    found = account_for_failures(found, request)
    if (
        "item" in found.keys
        and "fold" in found.keys
        and (not request.design or request.unit == "item")
    ):
        found = _pool_folds(found)
    if "item" not in found.keys:
        found = found.without("cluster")
    refuse_duplicates(found)
    if found.truth is None and not np.isnan(found.values).all():
        found = noting_mixed_units(found)
    return found


def _without_absent_columns(found: Observations) -> Observations:
    """Stacking files that each hold their own models' columns leaves blanks that are no gaps."""
    table = found.layout.table
    if found.layout.model_columns or FILE not in table.columns or len(table.inputs) < 2:
        return found
    files = table.labels(FILE)
    filled = ~np.isnan(found.values).reshape(-1, len(table))
    present = [
        np.bincount(files.codes, own)[files.codes] > 0 if own.any() else ~own for own in filled
    ]
    return found.keeping(np.concatenate(present))


def _refuse_one_model(found: Observations, request: Request) -> None:
    if len(found.models) > 1 or found.layout.table.hints.is_log:
        return
    if request.only:
        remedy = f"Repeat {option('only')} for each model to compare."
    elif request.where:
        remedy = f"Widen {option('where')}, or name another column with {option('model')}."
    else:
        remedy = f"Add another, or name the column of models with {option('model')}."
    raise NoflukeError(
        f"A comparison needs at least two models, and {found.source} gives only one, "
        f"'{found.models[0]}'. {remedy}"
    )


def _pool_folds(found: Observations) -> Observations:
    """Out-of-fold predictions cover each item once, so together they are one test set."""
    return found.without("fold").noting(
        "folds_pooled",
        f"The items of all folds in '{found.layout.roles['fold']}' were pooled as one test set, "
        "which leaves out how much training varies. To count that, compare a score for each fold.",
    )
