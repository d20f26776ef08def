"""Benchmarks whose tasks are scored by different measures, each with its own direction."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.direction import by_company, direction_guess, direction_of, settled_direction
from nofluke.columns.keys import grouped, subset
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.core.arrays import Floats
from nofluke.core.errors import listing
from nofluke.core.measures import Measure
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option


class SeveralMeasures(Question):
    """The measures do not go by task, so each is a score of its own."""


def with_measures(found: Observations, request: Request) -> Observations:
    """Where directions differ by task, losses are negated, so that higher is better throughout."""
    names, shown_by = _names(found, request)
    if not names:
        return found
    task = found.key("dataset")
    by_task = grouped(found.values, task)
    measures = {}
    for name in dict.fromkeys(names):
        own = np.concatenate([v for v, each in zip(by_task, names, strict=True) if each == name])
        found, measures[name] = _measure(found, name, own, names, request)
    ways = {measure.higher_is_better for measure in measures.values()}
    found = replace(found, higher_is_better=max(ways), direction_guess=None)
    if len(measures) == 1:
        return replace(found, score=names[0])
    by_name = dict(zip(found.keys["dataset"].names, map(measures.__getitem__, names), strict=True))
    found = replace(found, measures=by_name)
    if len(ways) > 1:
        signs = np.array([1.0 if each.higher_is_better else -1.0 for each in by_name.values()])
        found = replace(found, values=found.values * signs[task.codes])
    if request.normalize:
        return found
    return found.noting(
        "unlike_measures",
        f"{shown_by}, the tasks are scored by {listing(measures, most=4)}, whose differences are "
        f"not in one unit. {option('normalize', 'range')} puts them on one scale.",
    )


def _names(found: Observations, request: Request) -> tuple[list[str], str]:
    """Each task's measure, and what shows it. Unasked, only measures that differ are of note."""
    table, stated = found.layout.table, found.layout.roles.get("measure")
    if stated is not None:
        if not (names := _of_each_task(found, stated)):
            raise SeveralMeasures(
                f"'{stated}' must name one measure for each task, and it does not.",
                [Choice({"by": stated}, "to compare the models by each measure")],
            )
        return names, f"By '{stated}'"
    is_named = not all(map(vocabulary.is_neutral, vocabulary.metric_words(found.score)))
    if "dataset" not in found.keys or found.truth is not None or is_named:
        return [], ""
    free = found.layout.unused
    for column in (column for column in free if not table.is_numeric(column)):
        cells = table.frame[column].drop_nulls()
        # One cell rules out most columns, and spares the cost of labelling a long one.
        may_be = len(cells) > 0 and _is_a_measure(str(cells[0]))
        if vocabulary.names_measure(column) or (
            may_be and all(map(_is_a_measure, table.labels(column).names))
        ):
            names = _of_each_task(found, column)
            if len(set(names)) > 1:
                return names, f"By '{column}'"
    names = _copied(found, [c for c in free if _is_a_measure(c) and table.is_numeric(c)])
    return (names, "Going by the other columns") if len(set(names)) > 1 else ([], "")


def _is_a_measure(name: str) -> bool:
    name = name.removeprefix("neg_")
    return vocabulary.is_metric(name) and not vocabulary.is_neutral(name)


def _of_each_task(found: Observations, column: str) -> list[str]:
    """Empty unless each task has one. The row of a failed fit may leave it blank."""
    labels, task = subset(found.layout.table.labels(column), found.rows()), found.key("dataset")
    codes = np.full(task.size, -1)
    np.maximum.at(codes, task.codes, labels.codes)
    is_own = (labels.codes == codes[task.codes]) | (labels.codes < 0)
    return [labels.names[code] for code in codes] if is_own.all() and codes.min() >= 0 else []


def _copied(found: Observations, columns: list[str]) -> list[str]:
    """A column of results may repeat the AUC column on some tasks, and log loss on the others."""
    task, names = found.key("dataset"), np.full(len(found.keys["dataset"].names), "", dtype=object)
    for column in columns if len(columns) > 1 and len(found.layout.columns) == 1 else ():
        other = found.layout.table.numbers(column)[found.rows()]
        both = ~np.isnan(other + found.values)
        for name, sign in ((column, 1), (f"negative {column}", -1)):
            differs = both & ~np.isclose(found.values, sign * other, rtol=1e-5, atol=0)
            is_copy = (np.bincount(task.codes, both) > 0) & (np.bincount(task.codes, differs) == 0)
            if is_copy.all():
                return []
            names[is_copy & (names == "")] = name
    return names.tolist() if all(names) else []


def _measure(
    found: Observations, name: str, scores: Floats, others: Iterable[str], request: Request
) -> tuple[Observations, Measure]:
    table, column = found.layout.table, found.layout.roles.get("measure")
    known = [*others, *table.columns, *(table.names_ever(column) if column else ())]
    way = settled_direction(request, [name, found.score], known, by_company(name, known))
    if way is not None:
        return found, Measure(name=name, higher_is_better=way)
    higher_is_better, is_sure = direction_of(name, "")
    if not higher_is_better and np.any(scores < 0) and not np.any(scores > 0):
        higher_is_better, is_sure = True, False  # a loss that was negated already
    if not is_sure:
        found = found.guessing(direction_guess(name, higher_is_better))
    return found, Measure(name=name, higher_is_better=higher_is_better)
