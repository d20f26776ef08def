"""What a row is, where no option or usual header says: a data set, run, fold or item."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.keys import Key, determines, joint, key_of
from nofluke.columns.request import Request
from nofluke.columns.roles import Roles, holds_setting, with_joined
from nofluke.columns.score_columns import numbers_rows
from nofluke.columns.sweeps import are_levels, is_swept, sweep_question
from nofluke.columns.unlabelled_rows import (
    MANY,
    MEDIA,
    by_position,
    refuse_a_sweep,
    role_in_file_name,
)
from nofluke.columns.values import holds_times, is_binary, is_whole
from nofluke.columns.windows import holds_windows
from nofluke.core.arrays import Floats
from nofluke.core.errors import listing
from nofluke.core.remedies import option
from nofluke.table import Labels
from nofluke.table.cells import is_number

_FEWEST_ITEMS, _MOST_DATASETS = 30, 300
_COUNTED = re.compile(r"([^\W\d_]+)[ _#=.:/-]*\d+")
_FOLD = re.compile(r"(?<![a-z])(fold|cv)[ _#=.-]*\d|\d(st|nd|rd|th)?[ _-]*fold$", re.IGNORECASE)


def role_of_word(word: str) -> str:
    return vocabulary.usual_role(word) or "run"


def role_of_names(names: Sequence[str]) -> str | None:
    """'fold' for names such as Fold 3, 'run' for seed_42, 'item' for question-7."""
    if all(_FOLD.search(name) for name in names):
        return "fold"
    found = set()
    for name in names:
        match = _COUNTED.fullmatch(name)
        found.add(match and vocabulary.usual_role(match[1]))
        if len(found) > 1 or None in found:
            return None
    role = found.pop()
    return {"run": "run", "fold": "fold", "item": "item", "sample": "item"}.get(role or "")


def name_units(roles: Roles, scores: Sequence[str], request: Request) -> None:
    """Make sure that some role tells a model's scores apart, if it has several."""
    table = roles.table
    wanted = request.unit
    if wanted == "model" or "step" in roles.keys:
        return
    if roles.has_own_key:
        _name_repeats(roles)
        return
    if "label" in roles.columns or "cluster" in roles.keys:
        wanted = wanted or "item"
    elif request.test_fraction is not None and wanted is None and not roles.keys.keys() - {"model"}:
        wanted = "fold"
    if wanted in (None, "dataset") and roles.keys.keys() - {"model"} == {"run"}:
        _name_tasks_of_runs(roles)
    if _tasks_are_items(roles, scores, request, wanted):
        roles.recast("dataset", "item")
    elif _problems_are_datasets(roles, scores, request, wanted):
        roles.recast("item", "dataset")

    if wanted is None and request.dataset is None and "item" not in roles.keys:
        _refuse_levels_as_datasets(roles)
    if wanted is None and roles.keys.keys() - {"model"} == {"dataset"}:
        _name_rows_within_datasets(roles)
    if "item" in roles.keys or ("dataset" in roles.keys and wanted != "item"):
        return
    known = roles.cells(but="cluster")
    if known.size == len(table):
        return
    has_repeats = not {"run", "fold"}.isdisjoint(roles.keys)
    # Beside runs, a long table's unknown column may as well be a setting as a data set.
    if has_repeats and wanted not in ("dataset", "item") and (wanted or "model" in roles.keys):
        return

    found = _row_labels(roles, known, wanted)
    if found is None:
        if not has_repeats or wanted == "item":
            by_position(roles, known, wanted)
        return
    column, labels = found
    role = wanted or _read_role(roles, column, labels, scores)
    if role not in roles.keys:
        roles.assign(role, column, labels)


def _name_tasks_of_runs(roles: Roles) -> None:
    """Where each task has seeds of its own, the runs alone would tell the rows apart."""
    for column in roles.texts:
        if vocabulary.likely_role(column) == "dataset":
            labels = roles.table.labels(column)
            models = key_of(roles.keys.get("model", labels))
            cells = joint(models, key_of(labels)).size
            is_shared = "model" not in roles.keys or cells == models.size * len(labels.names)
            if is_shared and 1 < len(labels.names) < len(roles.keys["run"].names):
                roles.assign("dataset", column, labels)
                return


def _name_rows_within_datasets(roles: Roles) -> None:
    """Files or folds, each under a name that no other data set has."""
    known = roles.cells()
    if known.size == len(roles.table) or not (found := _row_labels(roles, known, None)):
        return
    column, labels = found
    if joint(known, key_of(labels)).size < len(roles.table):
        return
    if role_of_names(labels.names) == "fold":
        roles.assign("fold", column, labels)
    elif vocabulary.likely_role(column) == "item" or all(map(MEDIA.search, labels.names)):
        roles.guess("item", column)


def _refuse_levels_as_datasets(roles: Roles) -> None:
    labels, column = roles.keys.get("dataset"), roles.columns.get("dataset", "")
    if labels and are_levels(labels.names, column):
        raise sweep_question(roles.table, column, labels.names)


def _name_repeats(roles: Roles) -> None:
    """Rows that a design's own role does not tell apart: several series at one time, say."""
    known = roles.cells()
    if known.size == len(roles.table):
        return
    if "dataset" not in roles.keys and _name_series(roles, known):
        roles.table, column = with_joined(roles.table, roles.grid)
        roles.assign("dataset", column, roles.table.labels(column))
    elif "dataset" not in roles.keys and (found := _row_labels(roles, known, None)):
        roles.guess("dataset", found[0])
    elif {"model", "item"}.isdisjoint(roles.keys) and not roles.texts:
        by_position(roles, known, "item")


def _name_series(roles: Roles, known: Key) -> bool:
    """Whether the truth differs along each of the grid's columns, as it does not by a setting."""
    if len(roles.grid) < 2 or "label" not in roles.columns or not {*roles.grid} <= {*roles.free}:
        return False
    table = roles.table
    keys = [key_of(table.labels(column)) for column in roles.grid]
    truth = key_of(table.labels(roles.columns["label"]))
    rests = combinations(keys, len(keys) - 1)
    return not any(determines(joint(known, *rest), truth) for rest in rests)


def _tasks_are_items(
    roles: Roles, scores: Sequence[str], request: Request, wanted: str | None
) -> bool:
    """Coding and agent benchmarks call their items tasks, and pass or fail each one."""
    if "item" in roles.columns or "dataset" not in roles.keys or request.dataset is not None:
        return False
    if wanted not in (None, "item") or roles.cells().size < len(roles.table):
        return False
    names = roles.keys["dataset"].names
    is_task = vocabulary.stem(roles.columns["dataset"]) == "task"
    if is_task or vocabulary.usual_role(roles.columns["dataset"]) is None:
        is_rank = "rank" in vocabulary.words(scores[0]) or len(scores) > 1
        if _are_serial(names) and not is_rank and _are_grades(roles.table.numbers(scores[0])):
            return True
    if is_task:
        is_numbered = len(names) >= MANY and _are_serial(names)
        return wanted == "item" or is_numbered or _all_binary(roles, scores)
    return len(names) >= MANY and _all_binary(roles, scores)


def _problems_are_datasets(
    roles: Roles, scores: Sequence[str], request: Request, wanted: str | None
) -> bool:
    """Optimisers are run afresh on each of a few named problems, which share no scale."""
    if "dataset" in roles.keys or "item" not in roles.keys or request.item is not None:
        return False
    is_problem = vocabulary.stem(roles.columns["item"]) in ("problem", "instance")
    if not is_problem or wanted not in (None, "dataset"):
        return False
    names, values = roles.keys["item"].names, roles.table.numbers(scores[0])
    are_known = vocabulary.share_of_models(names) < 0  # as data sets
    are_words = not any(is_number(name) or len(name) > 40 for name in names)
    are_named = are_words and (are_known or not _are_serial(names))
    are_named |= "run" in roles.keys and bool(np.any(np.abs(values) > 100))  # beyond any grade
    has_runs = "run" in roles.keys or roles.table.spreads(scores[0]) is not None
    is_measured = has_runs or are_known or bool(np.any(np.abs(values) > 1))
    return wanted == "dataset" or (
        len(names) < MANY and are_named and is_measured and not _are_grades(values)
    )


def _are_grades(values: Floats) -> bool:
    return is_whole(values) and not np.any(np.abs(values) > 10)


def _are_serial(names: Sequence[str], most: int = 1) -> bool:
    """Whether names are a stem and a number, as ids are, but not as in dataset_7."""
    stems = {re.sub(r"\d+", "", name) for name in names}
    stem = vocabulary.bare(min(stems))
    is_dataset = stem in ("d", "ds", "f", "set") or vocabulary.likely_role(stem) == "dataset"
    return len(stems) <= most and not is_dataset


def _all_binary(roles: Roles, scores: Sequence[str]) -> bool:
    return all(is_binary(roles.table.numbers(column)) for column in scores)


def _row_labels(roles: Roles, known: Key, wanted: str | None) -> tuple[str, Labels] | None:
    """The free column that best tells rows apart, as a unit's name would."""
    table = roles.table
    is_long = "model" in roles.keys
    ranked = []
    for column in roles.free:
        if holds_setting(table, column):
            continue
        is_text = not table.is_numeric(column)
        is_key = column in roles.grid and not vocabulary.is_step(column)
        if not (is_text or is_key or numbers_rows(table, column)):
            continue
        labels = table.labels(column)
        if len(labels.names) < 2 or (is_long and _is_private(roles, labels) and wanted != "run"):
            continue
        if not is_text and is_long and column in table.unnamed:
            continue
        if roles.keys and vocabulary.lists_measures(column, labels.names):
            continue
        distinct = joint(known, key_of(labels)).size
        is_id = vocabulary.is_id(column)
        if distinct == len(table) or (is_text and not is_long and distinct > len(table) / 2):
            ranked.append(((distinct, is_id and wanted == "item", is_text), column, labels))
    if not ranked:
        return None
    best = max(rank for rank, _, _ in ranked)
    return next((column, labels) for rank, column, labels in ranked if rank == best)


def _is_private(roles: Roles, labels: Labels) -> bool:
    """Whether no two models share a label, as with time stamps."""
    key = key_of(labels)
    return len(roles.keys["model"].names) > 1 and (
        joint(key_of(roles.keys["model"]), key).size == key.size
    )


def _are_query_ids(roles: Roles, column: str, scores: Sequence[str]) -> bool:
    """Many numbers that count nothing, beside a measure of one ranking."""
    is_ranked = {"ndcg", "map", "mrr", "recip", "bpref"} & {*vocabulary.words(scores[0])}
    ids = np.unique(roles.table.numbers(column)) if is_ranked else np.empty(0)
    return len(ids) >= _FEWEST_ITEMS and bool(np.ptp(np.diff(ids)))


def _read_role(roles: Roles, column: str, labels: Labels, scores: Sequence[str]) -> str:
    table, names = roles.table, labels.names
    is_pass_or_fail = _all_binary(roles, scores)
    if is_pass_or_fail and (vocabulary.is_id(column) or len(names) >= MANY):
        return "item"
    if holds_windows(table, column) or (holds_times(table, column) and ":" not in names[0]):
        return "fold"
    if is_swept(table, column):
        refuse_a_sweep(roles)  # another column may be the setting that this one follows
        raise sweep_question(table, column, names)
    if (role := vocabulary.likely_role(column)) in ("dataset", "run", "fold", "item"):
        return str(role)
    is_numbered = table.is_numeric(column) and not vocabulary.is_group(column)
    if is_numbered and not _are_query_ids(roles, column, scores):
        return role_in_file_name(roles)
    if role := role_of_names(names):
        return role
    is_id = vocabulary.is_id(column) or vocabulary.is_group(column) or _are_serial(names)
    if (
        all(map(MEDIA.search, names))
        or 2 * sum(name.endswith("?") or name.count(" ") > 7 for name in names) > len(names)
        or len(names) > _MOST_DATASETS
        or (len(names) >= MANY and _are_serial(names, most=len(names) // _FEWEST_ITEMS))
        or ((is_id or is_numbered) and len(names) >= _FEWEST_ITEMS)
    ):
        roles.note_guess("item", column)
        return "item"
    models = "." if "model" in roles.keys else f"; if models, {option('model', column)}."
    roles.note_design(
        "datasets",
        code="rows_taken_as_datasets",
        message=f"The names in '{column}' ({listing(names, most=4)}) were taken as data sets. "
        f"If they are runs, folds or items, pass {option('design')}{models}",
    )
    return "dataset"
