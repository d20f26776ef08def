"""The study of a suite, and its builder."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nofluke.columns.completeness import complete
from nofluke.columns.keys import grouped
from nofluke.columns.normalizing import in_range, normalized
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.core.arrays import Floats
from nofluke.inference.study import Study

Aggregate = Literal["iqm", "mean", "median"]


@dataclass(frozen=True, kw_only=True, eq=False)
class SuiteStudy(Study):
    """Runs on each task of a fixed suite."""

    design = "suite"

    tasks: tuple[str, ...]
    scores: tuple[tuple[Floats, ...], ...]  # by model, then task: its runs' scores, at least one
    aggregate: Aggregate


def suite_study(found: Observations, request: Request) -> SuiteStudy:
    found = complete(found, ["dataset"], drop=request.missing == "drop")
    # Runs of different tasks are unrelated, so their labels give no order worth keeping.
    cells = [np.sort(own) for own in grouped(found.values, found.key("model", "dataset"))]
    tasks = found.keys["dataset"].names
    fields = found.study_fields()
    if request.normalize:
        sign, count = 1 if found.higher_is_better else -1, len(tasks)
        means = np.reshape([own.mean() for own in cells], (-1, count))
        cells = [np.sort(in_range(own, means[:, at % count], sign)) for at, own in enumerate(cells)]
        fields.update({"score": normalized(found.score), "higher_is_better": True, "measures": {}})
    return SuiteStudy(
        **fields,
        tasks=tasks,
        scores=tuple(tuple(cells[at : at + len(tasks)]) for at in range(0, len(cells), len(tasks))),
        aggregate=request.own.get("aggregate", "iqm"),
    )
