"""Several samples an item, where benchmarks call their items tasks and their samples much else."""

import re

from nofluke.columns import vocabulary
from nofluke.columns.keys import Key, joint, key_of
from nofluke.columns.request import Request
from nofluke.columns.roles import Roles
from nofluke.stats.metrics import metric_of
from nofluke.table.table import folded

SAMPLE = "(repeated rows)"
_DRAWS = re.compile("(completion|rollout|response|solution|candidate|gen)(id|idx|index|num)?")
_MANY_TASKS = 30


def assign_samples(roles: Roles, request: Request) -> None:
    counts_passes = metric_of(request.metric).pass_rate is not None
    if request.dataset is None and "dataset" in roles.keys and "sample" not in roles.keys:
        is_open = request.item is None and request.unit in (None, "item")
        if is_open and (counts_passes or _are_problems(roles)):
            _as_samples_of_tasks(roles)
    if counts_passes:
        _as_samples(roles, request)


def _are_problems(roles: Roles) -> bool:
    """Many tasks that are merely numbered, as HumanEval/7 is."""
    names = roles.keys["dataset"].names
    is_many = vocabulary.stem(roles.columns["dataset"]) == "task" and len(names) >= _MANY_TASKS
    return is_many and len({re.sub(r"\d+", "", name) for name in names}) == 1


def _as_samples_of_tasks(roles: Roles) -> None:
    table = roles.table
    draws = [c for c in roles.free if _DRAWS.fullmatch(folded(c)) and table.is_numeric(c)]
    if "item" in roles.keys and vocabulary.usual_role(roles.columns["item"]) == "sample":
        roles.recast("item", "sample")
    elif draws and "item" not in roles.keys:
        roles.assign("sample", draws[0], table.labels(draws[0]))
    if "sample" in roles.keys:
        roles.recast("dataset", "item")


def _as_samples(roles: Roles, request: Request) -> None:
    """For pass@K, whatever repeats an item for one model is a sample of it."""
    if "item" not in roles.keys and "dataset" in roles.keys and request.dataset is None:
        roles.recast("dataset", "item")
    if "sample" in roles.keys or "item" not in roles.keys:
        return
    files = [] if "model" in roles.keys else roles.files
    cell = roles.cells(*files)
    if cell.size == len(roles.table):
        if "run" in roles.keys and request.run is None:
            roles.recast("run", "sample")
    elif not any(_splits_evenly(roles, column, cell) for column in roles.free):
        roles.number_rows(SAMPLE, files)
        roles.assign("sample", SAMPLE, roles.table.labels(SAMPLE))


def _splits_evenly(roles: Roles, column: str, cell: Key) -> bool:
    """As a temperature or a model's name does: every item has several rows under each value."""
    own = key_of(roles.table.labels(column))
    counts = joint(cell, own).counts()
    is_crossed = own.size > 1 and len(counts) == own.size * cell.size
    return bool(is_crossed and counts.min() == counts.max() > 1)
