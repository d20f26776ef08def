"""A reading is checked against the values before it is believed.

What nofluke inferred and the values contradict is refused. What the user said gets a caveat.
"""

import math
from collections.abc import Iterator

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.direction import names_a_score
from nofluke.columns.keys import Key, determines
from nofluke.columns.layout import UNNAMED
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.columns.roles import FEWEST_STEPS
from nofluke.columns.unlabelled_rows import BY_POSITION
from nofluke.columns.values import (
    SAMPLE,
    SENTINELS,
    holds_times,
    is_binary,
    is_counter,
    is_whole,
    readable,
    serial_correlation,
)
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.table.cells import is_number

DOUBTS = ("reading_in_doubt", "items_in_order")  # caveats that advice must not lead to
_MANY_ITEMS = 100
_SPLITS = ("split", "set", "subset", "phase", "partition", "dataset", "stage")
_SURELY_RUNS = ("seed", "randomseed", "randomstate", "run", "repeat", "repetition", "rep")


def checked_against_values(found: Observations, request: Request) -> Observations:
    _refuse_signed_errors(found, request)
    if request.slice is None:
        _refuse_training_rows(found, request)
    for problem, vouched in _contradictions(found, request):
        if not vouched:
            raise NoflukeError(problem)
        found = found.noting("reading_in_doubt", problem)
    return _noting_sentinels(found)


def _refuse_signed_errors(found: Observations, request: Request) -> None:
    """The lowest of them is the forecast that falls shortest, and not the best."""
    name = found.score if found.score != UNNAMED else found.source
    is_said = request.higher_is_better is not None or request.direction
    if found.truth is not None or is_said or not vocabulary.is_error(name):
        return
    if min(np.mean(found.values < 0), np.mean(found.values > 0)) > 0.1:
        raise Question(
            f"The errors in {found.source} have both signs, so the lowest is not the best.",
            [Choice({"score": None, "metric": loss}) for loss in ("mae", "rmse")],
            otherwise=f"If it is, pass {option('higher_is_better', False)}.",
        )


def _noting_sentinels(found: Observations) -> Observations:
    """A few scores of −1 or −999, among others that are never negative, mark failures."""
    least = np.fmin.reduce(found.values)
    if found.truth is not None or least not in SENTINELS:
        return found
    is_marked, rest = found.values == least, found.values[found.values > least]
    is_signed = least == -1 and is_binary(rest) and not vocabulary.is_share(found.score)
    if is_signed or len(rest) < 4 * is_marked.sum() or rest.min() < 0:
        return found
    return found.noting(
        "possible_sentinels",
        f"{counted(int(is_marked.sum()), 'score')} of {least:g} counted as real, first at "
        f"{found.place(int(is_marked.argmax()))}, though no other is negative. If that marks a "
        "failure, leave those cells empty.",
    )


def _contradictions(found: Observations, request: Request) -> Iterator[tuple[str, bool]]:
    roles, table = found.layout.roles, found.layout.table
    if (
        "score" in roles
        and not vocabulary.metric_words(roles["score"])
        and (kind := _no_score(found))
    ):
        problem = f"In {found.source}, '{roles['score']}' {kind}, unlike a score."
        yield (
            f"{problem} Name the column of scores with {option('score')}.",
            request.score is not None,
        )
    if (
        found.truth is None
        and "label" not in roles
        and ("score" in roles or found.having("item", "time"))
        and all(map(_only_predicts, found.layout.columns))
        and not names_a_score(table.source)
    ):
        yield (
            f"{found.source} holds predictions, and no true values to score them by. Add a column "
            f"called actual, or pass {option('label')} or {option('labels')}.",
            bool(request.score or request.direction) or request.higher_is_better is not None,
        )
    if "model" in roles and roles["model"] in table.columns and holds_times(table, roles["model"]):
        yield f"The models in '{roles['model']}' are dates or times.", True
    for role in found.having("run", "sample", "dataset"):
        if "step" not in found.keys and is_ordered(found, role):
            what = "the rows" if roles[role] == BY_POSITION else f"the values of '{roles[role]}'"
            yield (
                f"In {found.source}, scores follow on from each other along {what}, as they do "
                "over the steps of training or over time. They are not independent "
                f"{NOUNS[role]}s, and a test that took them so would find false wins. Name "
                f"their column with {option('step')} or {option('time')}.",
                bool(request.design or getattr(request, role)),
            )
    if found.having("dataset", "item", "fold") != ["dataset"]:
        return
    if (datasets := len(found.keys["dataset"].names)) >= _MANY_ITEMS and is_binary(found.values):
        yield (
            f"The {datasets:,} data sets are each scored 0 or 1, as test items are. If they are "
            f"items, pass {option('design', 'items')}.",
            True,
        )


def _only_predicts(column: str) -> bool:
    is_scored = vocabulary.metric_words(column) or names_a_score(column)
    return vocabulary.says_prediction(column) and not is_scored and "oof" not in column.casefold()


def _refuse_training_rows(found: Observations, request: Request) -> None:
    """Predictions on the rows that a model was fitted to say nothing of new ones."""
    table = found.layout.table
    for column in (c for c in table.columns if found.truth and vocabulary.stem(c) in _SPLITS):
        if not vocabulary.is_part(str(table.frame[column][0])):
            continue
        parts = table.labels(column).names
        held_out = [name for name in parts if not vocabulary.is_training(name)]
        is_mixed = 0 < len(held_out) < len(parts) and all(map(vocabulary.is_part, parts))
        if is_mixed and column.casefold() not in str(request.where).casefold():
            raise Question(
                f"{found.source} has predictions for training rows too, by '{column}'.",
                [Choice({"where": {column: name}}) for name in held_out],
                otherwise=f"To pool them, repeat {option('where')} for each.",
            )


def _no_score(found: Observations) -> str:
    """What the score column is instead, if the values show it."""
    table, column, values = found.layout.table, found.layout.roles["score"], found.values
    if holds_times(table, column):
        return "holds times"
    if len(values) <= len(found.models) or len(values) > 100 * SAMPLE or np.isnan(values).any():
        return ""
    distinct, codes = np.unique(values, return_inverse=True)
    if (
        len(distinct) > 1
        and determines(found.key("model"), Key(codes, len(distinct)))
        and is_whole(values)
        and distinct[-1] > 1
    ):
        return "is a whole number that is fixed for each model"
    return "counts the rows" if len(distinct) == len(values) > 20 and is_counter(values) else ""


def is_ordered(found: Observations, role: str) -> bool:
    """Whether neighbours along a numbered role have scores far more alike than chance allows."""
    column, labels = found.layout.roles[role], found.keys[role]
    is_named = vocabulary.usual_role(column) == role and (
        role != "run" or vocabulary.stem(column) in _SURELY_RUNS
    )
    if is_named or len(labels.names) < FEWEST_STEPS or not all(map(is_number, labels.names[:50])):
        return False
    if found.truth is not None or vocabulary.is_id(column):
        return False
    # Each model's mean at each of the first levels.
    levels = min(len(labels.names), SAMPLE)
    used = (labels.codes >= 0) & (labels.codes < levels) & ~np.isnan(found.values)
    used &= found.keys["model"].codes >= 0
    cells = found.keys["model"].codes[used].astype(np.int64) * levels + labels.codes[used]
    sums, counts = (
        np.bincount(cells, weights, len(found.models) * levels)
        for weights in (found.values[used], None)
    )
    series = (sums / np.where(counts > 0, counts, np.nan)).reshape(-1, levels)[:20]
    is_curve = column == BY_POSITION and _has_a_sweep(found)
    if role not in ("run", "sample", "step") and len(series) > 1 and not is_curve:
        series = np.diff(series, axis=0)  # items may well be listed from easy to hard
    # A curve that soon levels out is mostly noise by its ranks.
    ways = (True, False) if role == "step" else (True,)
    medians = (np.median([serial_correlation(row, by_rank=way) for row in series]) for way in ways)
    return float(max(medians)) > max(0.5, 3 / math.sqrt(levels))


def _has_a_sweep(found: Observations) -> bool:
    """Whether an unused column rises in equal steps, as sizes do but row numbers do not."""
    table = found.layout.table
    unused = (column for column in table.columns if column not in found.layout.columns)
    steps = (np.diff(readable(table, column)[:FEWEST_STEPS]) for column in unused)
    return any(
        own.size and own[0] > 0 and own[0] != 1 and np.allclose(own, own[0]) for own in steps
    )
