"""Parts of a test set: one task, or all but one cluster or run."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nofluke.core.arrays import Bools
from nofluke.designs.items.study import Grouping, ItemsStudy


def by_task(study: ItemsStudy) -> dict[str, ItemsStudy]:
    if study.tasks is None or len(study.tasks.names) < 2:
        return {}
    return {
        name: _as_task(_with_items(study, study.tasks.codes == task), name)
        for task, name in enumerate(study.tasks.names)
    }


def _as_task(study: ItemsStudy, name: str) -> ItemsStudy:
    score, higher_is_better = study.score_on(name)
    if study.is_negated(name):
        study = replace(study, values=tuple(-runs for runs in study.values), score_range=None)
    return replace(
        study, tasks=None, score=score, higher_is_better=higher_is_better, measures={}, failures={}
    )


def omissions(study: ItemsStudy) -> Iterator[tuple[str, ItemsStudy]]:
    groups, noun = (study.clusters, "cluster") if study.clusters else (study.tasks, "task")
    if groups is not None and len(groups.names) > 1:
        for group, name in enumerate(groups.names):
            yield f"{noun} {name}", _with_items(study, groups.codes != group)
    for model, labels in enumerate(study.runs):
        # Of two runs, one would be left, and its variance would vanish from the test.
        for run, label in enumerate(labels if len(labels) > 2 else ()):
            values, runs = list(study.values), list(study.runs)
            values[model] = np.delete(values[model], run, axis=0)
            runs[model] = labels[:run] + labels[run + 1 :]
            name = f"run {label} of {study.models[model]}"
            yield name, replace(study, values=tuple(values), runs=tuple(runs))


def _with_items(study: ItemsStudy, keep: Bools) -> ItemsStudy:
    kept = np.flatnonzero(keep)
    return replace(
        study,
        items=[study.items[item] for item in kept.tolist()],
        values=tuple(runs[:, kept] for runs in study.values),
        truth=study.truth and replace(study.truth, labels=study.truth.labels[kept]),
        clusters=_regrouped(study.clusters, keep),
        tasks=_regrouped(study.tasks, keep),
        passes=None,
        caveats=(),
    )


def _regrouped(groups: Grouping | None, keep: Bools) -> Grouping | None:
    if groups is None:
        return None
    present, codes = np.unique(groups.codes[keep], return_inverse=True)
    return Grouping(names=tuple(groups.names[group] for group in present), codes=codes)
