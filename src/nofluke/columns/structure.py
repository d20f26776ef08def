"""Roles from the table's structure, where names fail: the columns that form a complete grid."""

import math
from collections.abc import Sequence
from itertools import combinations, product

import numpy as np
from scipy import special

from nofluke.columns import vocabulary
from nofluke.columns.direction import names_a_score
from nofluke.columns.keys import Key, determines, joint, key_of
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles, holds_setting
from nofluke.columns.score_columns import measures
from nofluke.columns.sweeps import is_swept
from nofluke.columns.units import role_of_names
from nofluke.columns.values import holds_times, is_binary, is_counter, is_whole, readable
from nofluke.columns.windows import holds_windows
from nofluke.core.arrays import Floats
from nofluke.table import Table

_MOST_CANDIDATES = 10
_COMPLETE = 0.7  # the share of a grid's cells that must be there
_FEWEST_DATASETS = 4  # fewer unknown names are likelier a setting's values
_FEWEST_ITEMS = 20
_CLEAR = 0.3  # a lead in `share_of_models`


def assign_grid(roles: Roles, request: Request) -> None:
    """Find the free columns that complete the grid, and give roles to those that suggest one."""
    roles.grid = _grid(roles)
    for column in roles.grid:
        if _says_what_is_scored(roles, column):
            continue
        labels = roles.table.labels(column)
        role = vocabulary.likely_role(column) or role_of_names(labels.names)
        if _names_targets(roles.table, column):
            role = "dataset"
        elif (len(roles.grid) > 1 or len(roles.keys) > 1) and holds_windows(roles.table, column):
            role = "fold"
        is_wanted = (
            request.unit is None
            or role == request.unit
            or len(roles.grid) > 1
            or len(roles.keys) > 1
        )
        if role in ("dataset", "run", "fold", "item") and role not in roles.columns and is_wanted:
            roles.assign(role, column, labels)
        elif _are_item_ids(roles, column) and request.unit in (None, "item"):
            roles.guess("item", column)
    if roles.keys.keys() == {"model"} and not roles.grid and request.unit in (None, "fold"):
        _assign_named_folds(roles)


def _are_item_ids(roles: Roles, column: str) -> bool:
    in_tasks = "dataset" in roles.keys and not roles.table.is_numeric(column)
    return (
        (len(roles.grid) > 1 or in_tasks)
        and "model" in roles.keys
        and "item" not in roles.columns
        and vocabulary.stem(column) == "id"
        and len(roles.table.labels(column).names) >= _FEWEST_ITEMS
    )


def _assign_named_folds(roles: Roles) -> None:
    """Fold1, Fold2, … are folds under any header, even where the grid is ragged."""
    for column in roles.free:
        if role_of_names([str(roles.table.frame[column][0])]) == "fold":
            labels = roles.table.labels(column)
            if role_of_names(labels.names) == "fold" and 2 * len(labels.names) <= len(roles.table):
                roles.assign("fold", column, labels)
                return


def are_counted(headers: Sequence[str]) -> bool:
    """0, 1, 2, … or 1, 2, 3, …"""
    is_numbered = len(headers) > 2 and all(map(str.isdecimal, headers))
    return is_numbered and is_counter(np.array(list(map(float, headers))))


def grid_model_column(roles: Roles) -> str | None:
    """The grid's column of text that names the models, if the evidence points to one."""
    table = roles.table
    texts = [c for c in roles.grid if c in roles.free and not table.is_numeric(c)]
    texts = [c for c in texts if not _says_what_is_scored(roles, c)]
    if len(named := [c for c in texts if vocabulary.likely_role(c) == "model"]) == 1:
        return named[0]
    if len(texts) != 2:
        return texts[0] if len(texts) == 1 else None
    first, second = (vocabulary.share_of_models(table.labels(c).names) for c in texts)
    return texts[first < second] if abs(first - second) >= _CLEAR else None


def rows_are_models(roles: Roles, column: str, headers: Sequence[str]) -> bool:
    """Whether a wide table has been turned, with the models down its side."""
    lead = vocabulary.share_of_models(
        roles.table.labels(column).names
    ) - vocabulary.share_of_models(headers)
    return lead >= (0 if vocabulary.suggests_models(column) else _CLEAR)


def files_are_models(roles: Roles, request: Request) -> bool:
    """Whether files with the same headers are one for each model, and not for each data set."""
    table, headers = roles.table, measures(roles)
    files = table.labels(FILE)
    has_truth = "label" in roles.columns or roles.named("label")
    if roles.joined or has_truth or request.only or role_of_names(files.names):
        return False
    if any(np.isnan(readable(table, header)[files.codes == 0]).all() for header in headers):
        return False  # each file has its own columns
    down, across = map(vocabulary.share_of_models, (files.names, headers))
    if down < 0 or across > 0:
        return False
    texts = (table.labels(c) for c in roles.texts if c != FILE)
    has_same_items = any(
        len(each.names) >= _FEWEST_ITEMS and len(each.names) * len(files.names) == len(table)
        for each in (*texts, *(roles.keys[role] for role in ("item",) if role in roles.keys))
    )
    if are_counted(headers) and any(column != FILE for column in roles.texts):
        return True  # a row of resamples for each data set
    scores = sum(map(names_a_score, headers))
    return down > 0 or 2 * scores > len(headers) or (has_same_items and scores > 0)


def guess_grid_roles(roles: Roles, scores: Sequence[str], request: Request) -> None:
    """What is left of the grid: names may be data sets, and a counter within them repeats."""
    table = roles.table
    left = [c for c in roles.grid if c in roles.free and not _says_what_is_scored(roles, c)]
    left = [c for c in left if not holds_setting(table, c)]
    counters = [c for c in left if table.is_numeric(c) and is_counter(readable(table, c))]
    counters = [c for c in counters if len(c) == 1 or not is_swept(table, c)]  # k may be either
    texts = [
        c for c in left if not (table.is_numeric(c) or (is_swept(table, c) and not request.unit))
    ]
    has_repeats = bool(counters) or not {"run", "fold"}.isdisjoint(roles.keys)
    if len(texts) == 1 and has_repeats and {"dataset", "item"}.isdisjoint(roles.keys):
        names = table.labels(texts[0]).names
        could_be = len(names) >= _FEWEST_DATASETS and not vocabulary.varies_models(texts[0])
        share = vocabulary.share_of_models(names)
        if (share < 0 or (share == 0 and could_be)) and request.unit in (None, "dataset"):
            roles.guess("dataset", texts[0])
    if (
        len(counters) == 1
        and "dataset" in roles.keys
        and {"run", "item", "fold"}.isdisjoint(roles.keys)
    ):
        values = table.numbers(scores[0])
        if is_binary(values):
            roles.guess("item", counters[0])
        elif request.unit in (None, "dataset") and not _shifts_scores(roles, counters[0], values):
            roles.guess("run", counters[0])


def _says_what_is_scored(roles: Roles, column: str) -> bool:
    names = roles.table.labels(column).names
    return vocabulary.is_step(column) or vocabulary.lists_measures(column, names)


def _shifts_scores(roles: Roles, column: str, values: Floats) -> bool:
    """A setting moves the scores the same way in every cell, and a repeat does not."""
    cell, level = roles.cells(), key_of(roles.table.labels(column))
    values = np.nan_to_num(values)
    above = np.sign(values - (np.bincount(cell.codes, values) / cell.counts())[cell.codes])
    chi2 = np.sum(np.bincount(level.codes, above - above.mean()) ** 2 / level.counts())
    return bool(special.chdtrc(level.size - 1, chi2) < 0.001)


def _grid(roles: Roles) -> tuple[str, ...]:
    """The fewest free columns that, crossed with the known keys, give each row its own cell."""
    table = roles.table
    candidates = [c for c in roles.free if _may_be_a_key(table, c)] if len(roles.free) > 1 else []
    if not candidates or (not roles.keys and all(map(table.is_numeric, candidates))):
        return ()
    keys = {role: key_of(labels) for role, labels in roles.keys.items() if role != "cluster"}
    everything = Key(np.zeros(len(table), dtype=np.int32), 1)
    # A seed drawn afresh for each fit tells rows apart, but is no part of a grid.
    for ignored in ((), ("run",)) if "run" in keys else ((),):
        known = joint(everything, *(key for role, key in keys.items() if role not in ignored))
        if known.size == len(table) and (ignored or "model" in keys or "run" not in keys):
            return ()
        levels = {column: key_of(table.labels(column)) for column in candidates}
        useful = [
            c
            for c, key in levels.items()
            if 2 * key.size <= len(table) and not determines(known, key)
        ]
        useful.sort(key=lambda c: (vocabulary.likely_role(c) is None, table.is_numeric(c)))
        # Measured counts can tell rows apart by accident, so they are tried last.
        plain = [c for c in useful if not _may_be_measured(table, c)]
        for pool, size in product((plain, useful), (1, 2, 3)):
            for columns in combinations(pool[:_MOST_CANDIDATES], size):
                cells = known.size * math.prod(levels[column].size for column in columns)
                is_near = len(table) <= cells <= len(table) / _COMPLETE
                if is_near and joint(known, *map(levels.__getitem__, columns)).size == len(table):
                    return columns
    return ()


def _may_be_measured(table: Table, column: str) -> bool:
    is_plain = vocabulary.likely_role(column) not in (None, "n") or not table.is_numeric(column)
    return not (is_plain or is_counter(readable(table, column)))


def _names_targets(table: Table, column: str) -> bool:
    """Beside a score such as rmse, a target is a quantity to predict, and no item's class."""
    if vocabulary.stem(column) != "target" or table.is_numeric(column):
        return False
    scores = filter(vocabulary.is_metric, table.columns)
    return any(not is_whole(readable(table, score)) for score in scores)


def _may_be_a_key(table: Table, column: str) -> bool:
    is_output = vocabulary.usual_role(column) in ("label", "prediction")
    if table.frame[column].has_nulls() or (is_output and not _names_targets(table, column)):
        return False
    if not table.is_numeric(column):
        return not holds_times(table, column)
    return not vocabulary.metric_words(column) and is_whole(readable(table, column))
