"""For pass@K, whatever repeats an item for one model is a sample of it."""

from dataclasses import replace

import polars as pl

from nofluke.columns.keys import Key, joint, key_of
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles

SAMPLE = "(repeated rows)"


def assign_samples(roles: Roles, request: Request) -> None:
    """Benchmarks call their items tasks and their samples trials, or leave them unnumbered."""
    if "item" not in roles.keys and "dataset" in roles.keys and request.dataset is None:
        roles.recast("dataset", "item")
    if "sample" in roles.keys or "item" not in roles.keys:
        return
    keys = [key_of(labels) for labels in roles.keys.values()]
    if "model" not in roles.keys and FILE in roles.free:
        keys.append(key_of(roles.table.labels(FILE)))
    cell = joint(*keys)
    if cell.size == len(roles.table):
        if "run" in roles.keys and request.run is None:
            roles.recast("run", "sample")
    elif not any(_splits_evenly(roles, column, cell) for column in roles.free):
        numbers = pl.DataFrame({"cell": cell.codes}).select(pl.int_range(pl.len()).over("cell"))
        frame = roles.table.frame.with_columns(numbers.to_series().alias(SAMPLE))
        roles.table = replace(roles.table, frame=frame)
        roles.assign("sample", SAMPLE, roles.table.labels(SAMPLE))


def _splits_evenly(roles: Roles, column: str, cell: Key) -> bool:
    """As a temperature or a model's name does: every item has several rows under each value."""
    own = key_of(roles.table.labels(column))
    counts = joint(cell, own).counts()
    is_crossed = own.size > 1 and len(counts) == own.size * cell.size
    return bool(is_crossed and counts.min() == counts.max() > 1)
