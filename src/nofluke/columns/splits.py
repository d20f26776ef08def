"""The splits of a cross-validation, and the share of the rows that each tests on."""

import math
import re

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.keys import determines
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option

# More splits than this, with no column of repeats, are likelier repeats than one k-fold split.
MOST_PLAIN_FOLDS = 10


def stated_fraction(
    found: Observations, request: Request, dataset: str | None = None
) -> float | None:
    """The user's word, else the source's, which may differ from one data set to the next."""
    table = found.layout.table
    if request.test_fraction or table.hints.split_sizes is None:
        return request.test_fraction or table.hints.test_fraction
    rows = found.rows()
    if dataset is not None:
        datasets = found.keys["dataset"]
        rows = rows[datasets.codes == datasets.names.index(dataset)]
    train, test = (table.numbers(column)[rows] for column in table.hints.split_sizes)
    if not (sound := (train > 0) & (test > 0)).all():
        raise NoflukeError(
            f"{table.place(rows[sound.argmin()])}: {listing(table.hints.split_sizes)} must count "
            f"the split's rows. Mend them, or pass {option('test_fraction')}."
        )
    return mean_fraction(train, test)


def mean_fraction(train: Floats, test: Floats) -> float:
    """k folds give exactly 1 / k, however unevenly they divide the rows."""
    fraction = float(np.mean(test / (train + test)))
    folds = round(1 / fraction)
    return 1 / folds if math.isclose(fraction * folds, 1) else fraction


def without_private_runs(found: Observations) -> Observations:
    """A run id that no two models share does not number the repeats of shared splits."""
    if "run" not in found.keys or "fold" not in found.keys:
        return found
    is_private = determines(found.key("run"), found.key("model"))
    others = [role for role in found.keys if role != "run"]
    if is_private and found.key(*others).size == len(found.values):
        return found.without("run")
    return found


def folds_are_countable(found: Observations, count: int) -> bool:
    """Whether `count` folds a repeat can be trusted to mean a test share of 1 / count."""
    if "fold" not in found.keys or count < 2:
        return False
    first = found.keys["fold"].names[0]
    is_any_split = vocabulary.stem(found.layout.roles["fold"]) in ("split", "resample")
    if is_any_split and not re.match("(?i)fold|cv", first):
        return False
    if len(re.findall(r"\d+", first)) > 1 and not re.search(r"(19|20)\d\d", first):  # 1_2, no date
        return False
    return "run" in found.keys or count <= MOST_PLAIN_FOLDS
