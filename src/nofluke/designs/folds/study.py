"""The study of a cross-validation, and its builder."""

from dataclasses import dataclass

import numpy as np

from nofluke.columns.completeness import complete
from nofluke.columns.observations import Observations, score_matrix
from nofluke.columns.request import Request
from nofluke.columns.splits import folds_are_countable, stated_fraction, without_private_runs
from nofluke.columns.unlabelled_rows import BY_POSITION
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.inference.study import Study


@dataclass(frozen=True, kw_only=True, eq=False)
class FoldsStudy(Study):
    """Cross-validation on one data set, with the same splits for every model."""

    design = "folds"

    scores: Floats  # splits × models, repeat by repeat
    repeats: int  # 1 where the table does not tell repeats from folds
    test_fraction: float
    test_fraction_given: bool  # by the user or the source, rather than read off the fold count


def folds_study(found: Observations, request: Request) -> FoldsStudy:
    found = without_private_runs(found)
    given = stated_fraction(found, request)
    fraction = given or _fraction_of_structure(found)
    if given is None and "run" not in found.keys and not _says_folds(found):
        count = round(1 / fraction)
        found = found.guessing(
            Guess(
                code="test_fraction_assumed",
                message=f"The {count} splits were taken as one {count}-fold cross-validation. If "
                f"they are repeats or random splits, pass {option('test_fraction')}.",
                about="test_fraction",
                taken=f"{fraction:g}",
                remedy=option("test_fraction", fraction),
            )
        )
    found = complete(found, ("run", "fold", "item"), drop=request.missing == "drop")
    return FoldsStudy(
        **found.study_fields(),
        scores=score_matrix(found, "run", "fold"),
        repeats=found.key("run").size if "fold" in found.keys else 1,
        test_fraction=fraction,
        test_fraction_given=given is not None,
        searched=found.layout.table.hints.searched,
    )


def _says_folds(found: Observations) -> bool:
    if found.layout.table.hints.design == FoldsStudy.design:  # scikit-learn only numbers its splits
        return False
    is_unlabelled = found.layout.roles["fold"] == BY_POSITION
    name = found.source if is_unlabelled else found.layout.roles["fold"]
    return "fold" in (name + found.keys["fold"].names[0]).lower()


def _fraction_of_structure(found: Observations) -> float:
    split = found.key("run", "fold")
    count = int(np.bincount(found.key("run").codes[split.members()]).max())
    if not folds_are_countable(found, count):
        raise NoflukeError(
            f"{found.source} has {split.size:,} splits, and does not say what share of the data "
            f"each one tests on, which the test needs. Pass {option('test_fraction')}: 0.1 for "
            "ten folds, however often repeated, or 0.2 for 80/20 splits."
        )
    return 1 / count
