"""The study of many data sets, and its builder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.completeness import complete
from nofluke.columns.keys import Key, grouped
from nofluke.columns.normalizing import in_range, normalized
from nofluke.columns.observations import Observations, score_matrix
from nofluke.columns.request import Request
from nofluke.columns.splits import folds_are_countable, stated_fraction, without_private_runs
from nofluke.core import ties
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.designs.folds.study import FoldsStudy
from nofluke.inference.study import Study

_VERY_DIFFERENT_SCALES = 30  # the largest tenth of the data sets' scores over the smallest tenth


@dataclass(frozen=True, kw_only=True, eq=False)
class DatasetsStudy(Study):
    """Models on many data sets."""

    design = "datasets"

    datasets: tuple[str, ...]
    scores: Floats  # data sets × models, with runs and folds averaged
    averaged: tuple[int, int] = (1, 1)  # fewest and most scores behind a cell
    folds: Mapping[str, FoldsStudy] = field(default_factory=dict)  # by data set
    # The scores behind each cell, row by row, sorted out only if they are asked for.
    cells: Callable[[], Sequence[Floats]] | None = field(default=None, repr=False)
    has_runs: bool = False  # whether those are independent runs
    unscaled: "DatasetsStudy | None" = None  # before --normalize

    @property
    def unlike_sizes(self) -> tuple[float, float] | None:
        """The smallest and largest of the data sets' scales, if they are very different."""
        sizes = np.sort(np.abs(self.scores).max(axis=1))
        sizes = sizes[sizes > 0]
        tenth = len(sizes) // 10
        differ = len(sizes) and sizes[-1 - tenth] > _VERY_DIFFERENT_SCALES * sizes[tenth]
        return (sizes[0], sizes[-1]) if differ else None

    @property
    def has_one_scale(self) -> bool:
        """Rates share a scale, however small some are."""
        sizes = self.unlike_sizes
        return not self.measures and (sizes is None or sizes[1] <= 1)


def datasets_study(found: Observations, request: Request) -> DatasetsStudy:
    if request.dataset is None and request.design is None:
        _refuse_measures(found)
    found = without_private_runs(found)
    drop = request.missing == "drop"
    has_splits = "fold" in found.keys or (
        "run" in found.keys and stated_fraction(found, request) is not None
    )
    fold_counts = _fold_counts(found) if has_splits else {}
    # Means over different folds or items are not comparable; means over different seeds are.
    shared = [*(("run", "fold") if has_splits else ()), *found.having("item")]
    found = complete(found, ["dataset", *shared], drop=drop)
    if len(found.keys["dataset"].names) == 1:
        only = {found.layout.roles["dataset"]: found.keys["dataset"].names[0]}
        raise NoflukeError(
            f"Only one data set in {found.source} has scores for every model. To compare them on "
            f"it alone, pass {option('where', only)}."
        )
    cell = found.key("dataset", "model")
    counts = cell.counts()
    study = DatasetsStudy(
        **found.study_fields(),
        datasets=found.keys["dataset"].names,
        scores=score_matrix(found, "dataset"),
        averaged=(int(counts.min()), int(counts.max())),
        folds=_folds_by_dataset(found, request, fold_counts) if has_splits else {},
        cells=partial(_sorted_cells, found.values, cell),
        has_runs=not shared,
    )
    return _normalized(study) if request.normalize else study


def _sorted_cells(values: Floats, cell: Key) -> list[Floats]:
    return [np.sort(own) for own in grouped(values, cell)]


def _normalized(study: DatasetsStudy) -> DatasetsStudy:
    means = ties.snap(study.scores, ties.tolerance(study.scores))  # or rescaling would break ties
    if len(study.models) == 2:
        message = (
            "With two models, each data set's scores become 0 and 1, so only who won is left. The "
            "difference and its interval say nothing of how large a lead is."
        )
        study = replace(
            study, caveats=(*study.caveats, Caveat(code="only_wins_left", message=message))
        )
    return replace(
        study,
        scores=in_range(means, means, study.sign),
        score=normalized(study.score),
        higher_is_better=True,
        measures={},
        unscaled=study,
    )


def _refuse_measures(found: Observations) -> None:
    names = found.keys["dataset"].names
    if vocabulary.are_measures(names):
        raise NoflukeError(
            f"In {found.source}, {listing(names)} read like kinds of score, which no test can "
            "take as independent. Give a score for each run, data set or item, or a row for each "
            "model with its mean, sd and n. If they are data sets, pass "
            f"{option('design', 'datasets')}."
        )


def _fold_counts(found: Observations) -> dict[str, int]:
    """Each data set's folds a repeat, counted before any is dropped."""
    repeat = found.key("dataset", "run")
    folds = np.bincount(repeat.codes[found.key("dataset", "run", "fold").members()])
    most = np.zeros(len(found.keys["dataset"].names), dtype=np.int64)
    np.maximum.at(most, found.keys["dataset"].codes[repeat.members()], folds)
    return dict(zip(found.keys["dataset"].names, most.tolist(), strict=True))


def _folds_by_dataset(
    found: Observations, request: Request, fold_counts: dict[str, int]
) -> dict[str, FoldsStudy]:
    """Empty unless every data set has several splits and a known test share."""
    given = stated_fraction(found, request)
    datasets = found.keys["dataset"]
    owner = Key(datasets.codes[found.key("dataset", "run", "fold").members()], len(datasets.names))
    known = given or all(folds_are_countable(found, fold_counts[name]) for name in datasets.names)
    if not known or owner.counts().min() < 2:
        return {}
    repeats = np.bincount(datasets.codes[found.key("dataset", "run").members()])
    matrices = grouped(score_matrix(found, "dataset", "run", "fold"), owner)
    fields = found.study_fields()
    fields.update({"caveats": (), "failures": {}})
    studies = {
        name: FoldsStudy(
            **fields,
            scores=scores,
            repeats=int(count) if "fold" in found.keys else 1,
            test_fraction=stated_fraction(found, request, name) or 1 / fold_counts[name],
            test_fraction_given=given is not None,
        )
        for name, scores, count in zip(datasets.names, matrices, repeats, strict=True)
    }
    return {name: _by_own_measure(study, name) for name, study in studies.items()}


def _by_own_measure(study: FoldsStudy, name: str) -> FoldsStudy:
    score, higher_is_better = study.score_on(name)
    scores = -study.scores if study.is_negated(name) else study.scores
    return replace(
        study, scores=scores, score=score, higher_is_better=higher_is_better, measures={}
    )
