"""Which way a search went. Optuna's table calls every objective 'value', and does not say."""

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.direction import direction_of, named_direction, settled_direction
from nofluke.columns.request import Request
from nofluke.columns.values import rank_correlation, readable
from nofluke.core.arrays import Floats
from nofluke.core.questions import Choice, Question
from nofluke.designs.trials.tables import without_prefix
from nofluke.stats.central_limit import skewness
from nofluke.table import Table

CLEAR_TREND = 2.5  # in standard errors


def objective_name(table: Table, column: str) -> str:
    """An attribute that repeats the objective says what it is."""
    if named_direction(name := without_prefix(column)) is not None:
        return name
    scores = readable(table, column)
    scored = np.isfinite(scores)
    twins = (
        c
        for c in table.columns
        if c != without_prefix(c) and vocabulary.metric_words(without_prefix(c))
    )
    same = (c for c in twins if np.array_equal(readable(table, c)[scored], scores[scored]))
    return without_prefix(next(same, column))


def trend(searches: list[Floats]) -> float:
    """How clearly scores rise in the order of the trials, as a z."""
    varying = [scores for scores in searches if len(scores) >= 10 and np.ptp(scores) > 0]
    zs = [rank_correlation(np.arange(1.0 * len(s)), s) * np.sqrt(len(s) - 1) for s in varying]
    return float(sum(zs) / np.sqrt(len(zs) or 1))


def search_direction(
    table: Table, request: Request, column: str, searches: list[Floats], pruned: Floats
) -> tuple[bool, bool]:
    """Whether higher is better, and whether that is more than a guess."""
    name = objective_name(table, column)
    others = [*table.columns, *map(without_prefix, table.columns)]
    if (way := settled_direction(request, [column, name], others)) is not None:
        return way, True
    higher, is_sure = direction_of(name, table.source)
    if is_sure or not higher or named_direction(name):
        return higher, is_sure
    scores = np.concatenate(searches)
    # A sampler moves towards the good scores, a pruner stops the bad ones, and the few settings
    # that fail make a long tail on the bad side.
    if abs(z := trend(searches)) > CLEAR_TREND:
        return z > 0, False
    if len(pruned) >= 3 and abs((lower := np.mean(pruned < np.median(scores))) - 0.5) > 0.3:
        return bool(lower > 0.5), False
    if len(scores) >= 10 and np.ptp(scores) > 0 and abs(skew := skewness(scores)) > 1:
        return skew < 0, False
    if np.median(scores) > 0.7 and scores.max() <= 1:
        return True, False
    raise Question(
        f"{table.source} does not say whether the search raised or lowered '{column}'.",
        [Choice({"higher_is_better": higher}) for higher in (True, False)],
    )
