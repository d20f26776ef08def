"""From a table to labelled scores, checked as far as no design is needed."""

from dataclasses import replace
from itertools import chain

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.completeness import refuse_blank_labels
from nofluke.columns.curves import at_one_step
from nofluke.columns.direction import (
    by_company,
    direction_guess,
    direction_of,
    file_words,
    settled_direction,
)
from nofluke.columns.duplicates import refuse_duplicates
from nofluke.columns.extra_rows import without_extra_rows
from nofluke.columns.failures import account_for_failures
from nofluke.columns.gold import partial_gold
from nofluke.columns.layout import ACROSS, UNNAMED, Layout, find_layout
from nofluke.columns.measures import with_measures
from nofluke.columns.observations import Observations
from nofluke.columns.other_kinds import refuse_other_kinds
from nofluke.columns.percentages import noting_mixed_units
from nofluke.columns.probabilities import with_one_prediction
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, find_roles
from nofluke.columns.samples import assign_samples
from nofluke.columns.soundness import checked_against_values
from nofluke.columns.spelling import similar_names
from nofluke.columns.steps import assign_step, reconsidered
from nofluke.columns.structures import assign_structures
from nofluke.columns.truth import Truth, read_predictions
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.checks import squarable
from nofluke.core.errors import NoflukeError
from nofluke.core.options import as_list
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.stats.metrics import METRICS, metric_of
from nofluke.table import Table


def observe(table: Table, request: Request) -> Observations:
    chosen = list(map(str, as_list(request.only)))
    if chosen and request.fill_from not in (None, *chosen):
        found = observe(table, replace(request, only=[*chosen, str(request.fill_from)]))
        return replace(found, lends_only=True)
    layout = _layout(table, request)
    if (scored := table.scored_by(layout.columns[0])) is not table:
        layout = _layout(scored, request)
    if (plain := without_extra_rows(layout)) is not layout.table:
        layout = _layout(plain, request)
    truth, score, metric = None, layout.score, metric_of(request.metric)
    if metric.pass_rate and "label" in layout.roles:
        marked, values = read_predictions(layout, replace(request, metric="accuracy"))
        labels = np.tile(marked.labels, len(layout.columns))
        values = np.where(np.isnan(values), np.nan, values == labels)
    elif "label" in layout.roles:
        truth, values = read_predictions(layout, request)
        score = truth.metric.name
    else:
        values = layout.numbers()
    higher_is_better, is_known = _direction(layout, truth, request)
    if metric.pass_rate:
        score, is_known = metric.name, True
    guess = None if is_known else direction_guess(score, higher_is_better)
    typed = {
        layout.roles[role].replace(ACROSS, "the header"): layout.keys[role].names
        for role in ("model", "dataset", "cluster")
        if role in layout.keys
    }
    found = Observations(
        layout=layout,
        keys=layout.keys,
        values=squarable(values, f"{layout.table.source}, {score!r},"),
        truth=truth,
        score=score,
        higher_is_better=higher_is_better,
        direction_guess=guess,
        caveats=(*layout.table.caveats, *layout.caveats, *similar_names(typed)),
        fill_from=request.fill_from,
        fill_worst=request.missing == "worst",
    )
    if other := reconsidered(found, request):
        return observe(table, other)
    found = with_measures(found, request)
    if found.direction_guess and not higher_is_better:  # the less usual way is said twice
        found = found.guessing(found.direction_guess)
    return checked_against_values(_minding_gold(found, request), request)


def _layout(table: Table, request: Request) -> Layout:
    roles = find_roles(with_one_prediction(table, request), request)
    assign_samples(roles, request)
    assign_step(roles, request)
    refuse_other_kinds(roles, request)
    for own in request.own_roles:
        own.assign(roles, request)
    assign_structures(roles, request)
    return find_layout(roles, request)


def _direction(layout: Layout, truth: Truth | None, request: Request) -> tuple[bool, bool]:
    """Whether higher is better, and whether that is more than a guess."""
    table = layout.table
    names = [truth.metric.name] if truth else [layout.score, layout.roles.get("score", "")]
    stated = layout.roles.get("measure")
    measures = [
        table.names_ever(c) for c in table.columns if vocabulary.names_measure(c) or c == stated
    ]
    others = chain(table.frame.columns, METRICS, *measures)
    known = (
        truth.metric.higher_is_better
        if truth
        else table.hints.higher_is_better.get(layout.columns[0])
    )
    known = by_company(layout.score, chain(table.columns, *measures)) if known is None else known
    if (way := settled_direction(request, names, list(others), known)) is not None:
        return way, True
    if truth is not None:  # a function's name is weak evidence: my_error may return an accuracy
        return direction_of(truth.metric.name, "")[0], False
    if layout.is_named:
        return direction_of(layout.score, file_words(table))
    if layout.score == UNNAMED:
        return direction_of("value", file_words(table))
    # Models may be named for the loss that they were trained on, and scored by accuracy.
    higher_is_better, is_sure = direction_of(layout.score, table.source)
    return higher_is_better, is_sure and higher_is_better


def _minding_gold(found: Observations, request: Request) -> Observations:
    roles = found.layout.roles
    if "gold" in roles:  # the estimates are on gold's scale, and go its way
        names = [roles["gold"], found.score]
        said = settled_direction(request, names, found.layout.table.frame.columns)
        ways = [direction_of(name, found.source) for name in names]
        higher, is_sure = (said, True) if said is not None else max(ways, key=lambda way: way[1])
        guess = None if is_sure else direction_guess(names[0], higher)
        return replace(found, score=names[0], higher_is_better=higher, direction_guess=guess)
    if "score" not in roles or (gold := partial_gold(found.layout.table, roles["score"])) is None:
        return found
    problem = (
        f"'{gold}' has trusted scores for some rows. If '{roles['score']}' comes from an automatic "
        "judge, its bias does not shrink with more items."
    )
    corrected = Choice({"score": roles["score"], "gold": gold}, "to correct the judge by them")
    if request.score is None:
        raise Question(problem, [corrected, Choice({"score": roles["score"]}, "to do without")])
    return found.noting("gold_left_out", f"{problem} Pass {option('gold', gold)} to correct it.")


def checked(found: Observations, request: Request) -> Observations:
    """Every score has labels of its own, and there are models to compare."""
    found = _without_absent_columns(found)
    refuse_blank_labels(found)
    _refuse_one_model(found, request)
    found = at_one_step(found, request)
    found = account_for_failures(found, request)
    are_items = request.unit == "item" if request.design else found.keys.keys() <= NOUNS.keys()
    if are_items and "item" in found.keys and "fold" in found.keys:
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
    if len(found.models) > 1 or request.alone or found.layout.table.hints.is_log:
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
