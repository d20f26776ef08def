"""The study of one test set, and its builder."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.averages import group_means
from nofluke.columns.completeness import complete
from nofluke.columns.keys import Key, counts_up, determines, grouped, joint, key_of, name_at, subset
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.columns.roles import find_roles
from nofluke.columns.selection import select_rows
from nofluke.columns.truth import Truth
from nofluke.core import checks
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.ties import keep_precision
from nofluke.designs.items.order import noting_order
from nofluke.designs.items.passes import Passes, pass_rates
from nofluke.inference.judges import check_labelled
from nofluke.inference.study import Study
from nofluke.stats.metrics import metric_of
from nofluke.table import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class Grouping:
    """Which group each item belongs to."""

    names: tuple[str, ...]
    codes: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class ItemsStudy(Study):
    """Models on the same items of one test set."""

    design = "items"

    items: Sequence[str]
    # Each model's runs × items: scores with samples averaged, or predictions if `truth` is set.
    values: tuple[Floats, ...]
    truth: Truth | None = None
    gold: Floats | None = None  # models × items, NaN where only a judge's score is known
    clusters: Grouping | None = None
    tasks: Grouping | None = None
    equal_tasks: bool = False  # each task weighs the same, rather than each item
    samples: float = 1  # mean number of samples behind a score
    sample_variances: Floats | None = None  # each model's mean variance among an item's samples
    passes: Passes | None = None  # where the scores are pass@K or pass^K
    runs: tuple[tuple[str, ...], ...] = ()  # each model's run labels, where there is such a column

    @property
    def rests_on_scores_alone(self) -> bool:
        return self.gold is None


def has_tasks(table: Table, request: Request) -> bool:
    """Whether the rows are items of several tasks."""
    keys = find_roles(select_rows(table, request.where), request).keys
    return "dataset" in keys and "item" in keys


def _check_aggregate(found: Observations, aggregate: str) -> None:
    if aggregate != "mean":
        raise Question(
            f"{option('aggregate', aggregate)} is for runs, and {found.source} holds items.",
            [Choice({"aggregate": "mean"}, "to weigh the tasks equally")],
        )
    metric = found.truth and found.truth.metric
    # These have a variance that needs no resampling, and so can be summed over tasks.
    adds_up = not metric or metric.item_score or metric.placements or metric.sums
    if "gold" in found.layout.roles or not adds_up or (metric and (metric.text or metric.bias)):
        subject = metric.name if metric else option("gold")
        raise NoflukeError(
            f"{option('aggregate', 'mean')} has no test for {subject}. Leave it out, or judge each "
            f"task with {option('by')}."
        )


def items_study(found: Observations, request: Request) -> ItemsStudy:
    truth = found.truth
    if "aggregate" in request.own:
        _check_aggregate(found, request.own["aggregate"])
    if truth is not None and "sample" in found.keys:
        column = found.layout.roles["sample"]
        raise NoflukeError(
            f"Predictions cannot be averaged over the samples in '{column}'. Pass "
            f"{option('run', column)} to score each on its own, or give a score for each sample."
        )
    units = ["dataset", "item"]
    if request.cluster is not None and "cluster" not in found.keys:
        raise NoflukeError(
            f"'{request.cluster}' holds only one cluster. Leave out {option('cluster')}."
        )
    if "cluster" in found.keys and _numbered_within_clusters(found):
        units.insert(1, "cluster")
    found = complete(found, units, within=["run"], drop=request.missing == "drop")

    owner, item = found.key("model", "run"), found.key(*units)
    examples = item.members()
    values, variances = _matrix(found, owner, item)
    samples, passes = len(found.values) / values.size, None
    if rate := metric_of(request.metric).pass_rate:
        rates, passes = pass_rates(found, joint(owner, item), rate)
        values = rates.reshape(values.shape)
        variances = passes.sample_variances(samples) if samples > 1 else None
    speakers = owner.members()
    model = Key(found.keys["model"].codes[speakers], len(found.models))
    ends = np.cumsum(model.counts())[:-1]
    if truth is not None:
        truth = _by_item(truth, found, item, examples, units)
        found = _refuse_single_class(truth, found)
    found = _noting_possible_clusters(found, item)
    first_runs = np.append(0, ends)[:8]
    found = noting_order(found, values[first_runs], truth.labels if truth else None, examples)
    study = ItemsStudy(
        **found.study_fields(),
        items=_names(found, examples, units),
        values=tuple(np.split(values, ends)),
        truth=truth,
        clusters=_grouping(found, "cluster", examples),
        tasks=_grouping(found, "dataset", examples),
        samples=samples,
        passes=passes,
        equal_tasks="aggregate" in request.own,
        sample_variances=variances,
        runs=tuple(
            tuple(name_at(found.keys["run"], entry) for entry in entries)
            for entries in (grouped(speakers, model) if "run" in found.keys else ())
        ),
    )
    return _with_gold(study, found, item) if "gold" in found.layout.roles else study


def _with_gold(study: ItemsStudy, found: Observations, item: Key) -> ItemsStudy:
    """An item with several samples counts as labelled only if they all are."""
    layout, column = found.layout, found.layout.roles["gold"]
    if found.truth is not None or len(layout.columns) > 1:
        raise NoflukeError(
            f"{option('gold')} needs a row for each model and item, with the judge's score beside "
            f"the trusted one. Name the judge's column with {option('score')}."
        )
    if any(len(runs) > 1 for runs in study.values):
        runs = layout.roles["run"]
        raise Question(
            f"{option('gold')} cannot add how the runs in '{runs}' vary.",
            [Choice({"where": {runs: study.runs[0][0]}}, "to keep one")],
        )
    cell, labels = joint(found.key("model"), item), layout.table.numbers(column)[found.rows()]
    gold = np.bincount(cell.codes, checks.squarable(labels, repr(column))) / cell.counts()
    by_model = gold.reshape(len(study.models), -1)
    check_labelled(study.models, by_model, study.clusters.codes if study.clusters else None)
    return dataclasses.replace(
        study,
        roles={**study.roles, "judge": layout.columns[0]},
        gold=by_model,
        score_range=(float(np.fmin.reduce(gold)), float(np.fmax.reduce(gold))),
    )


def _numbered_within_clusters(found: Observations) -> bool:
    """Whether item ids start again in each cluster. If not, an item must keep to one cluster."""
    item, cluster = found.key("dataset", "item"), found.key("cluster")
    if determines(item, cluster):
        return False
    if not determines(found.key("model", "run", "sample", "dataset", "item"), cluster):
        return True
    example = item.members()[item.codes]
    entry = int(np.argmax(cluster.codes != cluster.codes[example]))
    clusters = found.keys["cluster"]
    raise NoflukeError(
        f"{found.place(entry)} puts {found.describe(entry, ['dataset', 'item'])} in cluster "
        f"{name_at(clusters, entry)}, but {found.place(example[entry])} puts it in "
        f"{name_at(clusters, example[entry])}. An item can belong to only one cluster."
    )


def _matrix(found: Observations, owner: Key, item: Key) -> tuple[Floats, Floats | None]:
    """Runs × items with samples averaged, and each model's mean variance among samples."""
    cell = joint(owner, item)
    if counts_up(cell.codes, cell.size):
        return found.values.reshape(owner.size, item.size), None
    if len(found.values) == cell.size:
        matrix = np.empty(cell.size)
        matrix[cell.codes] = found.values
        return matrix.reshape(owner.size, item.size), None
    means, counts = group_means(found.values, cell), cell.counts()
    squares = group_means((found.values - means[cell.codes]) ** 2, cell)
    several = counts > 1
    model = Key(found.keys["model"].codes[cell.members()[several]], len(found.models))
    variances = None
    if model.counts().all():
        variances = group_means(squares[several] * counts[several] / (counts[several] - 1), model)
    return keep_precision(means, found.values).reshape(owner.size, item.size), variances


def _refuse_single_class(truth: Truth, found: Observations) -> Observations:
    """Checked on the items that are left, once gaps are dropped."""
    if not truth.classes or np.ptp(truth.labels) > 0:
        return found
    problem = (
        f"Every item's label in '{found.layout.roles['label']}' is "
        f"{truth.classes[int(truth.labels[0])]}"
    )
    if truth.metric.item_score:
        return found.noting("single_class", f"{problem}, so the result holds for that class only.")
    raise NoflukeError(
        f"{problem}, and {found.score} says nothing on a single class. Add items of another class."
    )


def _by_item(
    truth: Truth, found: Observations, item: Key, examples: Ints, units: list[str]
) -> Truth:
    rows = found.rows()
    labels = truth.labels[rows]
    by_item = labels[examples]
    clash = labels != by_item[item.codes]
    if clash.any():
        entry = int(clash.argmax())
        both = sorted(rows[[entry, examples[item.codes[entry]]]])
        table, column = found.layout.table, found.layout.roles["label"]
        said = [f"{name_at(table.labels(column), row)} at {table.place(row)}" for row in both]
        raise NoflukeError(
            f"The true label of {found.describe(entry, units)} is {' but '.join(said)}. Models "
            "must be scored on the same items: check that an id means the same item for each."
        )
    return dataclasses.replace(truth, labels=by_item)


def _names(found: Observations, examples: Ints, units: list[str]) -> tuple[str, ...]:
    if len(examples) == len(found.keys["item"].names) and len(found.having(*units)) == 1:
        return found.keys["item"].names
    parts = [found.keys[role] for role in found.having(*units)]
    words = ([part.names[code] for code in part.codes[examples].tolist()] for part in parts)
    return tuple(map(" / ".join, zip(*words, strict=True)))


def _grouping(found: Observations, role: str, examples: Ints) -> Grouping | None:
    if role not in found.keys or (role == "dataset" and len(found.keys[role].names) < 2):
        return None
    labels = found.keys[role]
    return Grouping(names=labels.names, codes=labels.codes[examples].astype(np.int64))


def _noting_possible_clusters(found: Observations, item: Key) -> Observations:
    """Items that share a patient or a passage are seldom independent."""
    table = found.layout.table
    if "cluster" in found.keys:
        return found
    for column in found.layout.unused:
        if vocabulary.is_group(column):
            group = key_of(subset(table.labels(column), found.rows()))
            if 1 < group.size < item.size and determines(item, group):
                return found.noting(
                    "possible_clusters",
                    f"Items were taken as independent, though '{column}' puts them in "
                    f"{group.size:,} groups. If items of a group are related, pass "
                    f"{option('cluster', column)}.",
                )
    return found
