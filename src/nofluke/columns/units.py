"""What a row is, where no option or usual header says: a data set, run, fold or item."""

import re
from collections.abc import Sequence

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.keys import Key, determines, grouped, joint, key_of
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles
from nofluke.columns.score_columns import numbers_rows
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.table import Labels

BY_POSITION = "(row order)"  # what plays a role when nothing but the order of rows does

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


def name_units(roles: Roles, scores: Sequence[str], request: Request, notes: list[Caveat]) -> None:
    """Make sure that some role tells a model's scores apart, if it has several."""
    table = roles.table
    wanted = request.unit
    if wanted == "model":
        return
    if "label" in roles.columns or "cluster" in roles.keys:
        wanted = wanted or "item"
    elif request.test_fraction is not None and wanted is None and not roles.keys.keys() - {"model"}:
        wanted = "fold"
    if _tasks_are_items(roles, scores, request, wanted):
        roles.recast("dataset", "item")

    if "item" in roles.keys or ("dataset" in roles.keys and wanted != "item"):
        return
    everything = Key(np.zeros(len(table), dtype=np.int64), 1)
    known = joint(everything, *(key_of(k) for role, k in roles.keys.items() if role != "cluster"))
    if known.size == len(table):
        return
    has_repeats = not {"run", "fold"}.isdisjoint(roles.keys)
    # Beside runs, a long table's unknown column may as well be a setting as a data set.
    if has_repeats and wanted not in ("dataset", "item") and (wanted or "model" in roles.keys):
        return

    found = _row_labels(roles, known, wanted)
    if found is None:
        if not has_repeats or wanted == "item":
            _by_position(roles, known, wanted, notes)
        return
    column, labels = found
    role = wanted or _read_role(roles, column, labels, scores, notes)
    if role not in roles.keys:
        roles.assign(role, column, labels)


def _tasks_are_items(
    roles: Roles, scores: Sequence[str], request: Request, wanted: str | None
) -> bool:
    """Coding and agent benchmarks call their items tasks, and pass or fail each one."""
    if "item" in roles.columns or "dataset" not in roles.keys or request.dataset is not None:
        return False
    if vocabulary.stem(roles.columns["dataset"]) != "task" or wanted not in (None, "item"):
        return False
    keys = joint(*map(key_of, roles.keys.values()))
    return keys.size == len(roles.table) and (wanted == "item" or _all_binary(roles, scores))


def _all_binary(roles: Roles, scores: Sequence[str]) -> bool:
    return all(
        np.all((values == 0) | (values == 1) | np.isnan(values))
        for values in map(roles.table.numbers, scores)
    )


def _row_labels(roles: Roles, known: Key, wanted: str | None) -> tuple[str, Labels] | None:
    """The free column that best tells rows apart, as a unit's name would."""
    table = roles.table
    is_long = "model" in roles.keys
    ranked = []
    for column in roles.free:
        if column in table.hints.settings or vocabulary.is_setting(column):
            continue
        is_text = not table.is_numeric(column)
        if not is_text and not numbers_rows(table, column):
            continue
        labels = table.labels(column)
        if len(labels.names) < 2 or (is_long and _is_private(roles, labels) and wanted != "run"):
            continue
        if not is_text and is_long and column in table.unnamed:
            continue
        if roles.keys and vocabulary.are_measures(labels.names):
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


def _read_role(
    roles: Roles, column: str, labels: Labels, scores: Sequence[str], notes: list[Caveat]
) -> str:
    table = roles.table
    if vocabulary.is_id(column) and _all_binary(roles, scores):
        return "item"
    if table.is_numeric(column):
        raise _needs_design(table.source)
    if role := role_of_names(labels.names):
        return role
    notes.append(
        Caveat(
            code="rows_taken_as_datasets",
            message=f"The names in '{column}' ({listing(labels.names, most=4)}) were taken as "
            f"data sets. If they are runs, folds or items, pass {option('design')}"
            + ("." if "model" in roles.keys else f"; if models, {option('model', column)}."),
        )
    )
    return "dataset"


def _by_position(roles: Roles, known: Key, wanted: str | None, notes: list[Caveat]) -> None:
    table = roles.table
    is_long = "model" in roles.keys
    varying = (
        [column for column in roles.free if len(table.labels(column).names) > 1] if is_long else []
    )
    if any(_is_not_a_repeat(roles, known, column) for column in varying):
        return  # refused later as duplicates, with the column in which they differ
    if wanted is None and is_long:
        others = f" The other columns are {listing(varying)}." if varying else ""
        raise NoflukeError(
            f"{table.source} has several scores for a model, and does not say what they are. Pass "
            f"{option('design', 'runs')} if each is a retraining, or name the column that pairs "
            f"them with {option('dataset')}, {option('fold')} or {option('item')}.{others}"
        )
    if wanted is None:
        raise _needs_design(table.source)
    if is_long and wanted != "run":
        if roles.models != (FILE,):
            choices = listing((option(wanted, column) for column in varying), last="or")
            remedy = f"Pass {choices}" if choices else f"Add a column called {wanted}"
            raise NoflukeError(
                f"No column of {table.source} says which {NOUNS[wanted]} a row is, so the models' "
                f"scores cannot be paired. {remedy}."
            )
        notes.append(
            Caveat(
                code="paired_by_position",
                message=f"No column names the {wanted}s, so rows were paired by their order in "
                f"each file. If the order can differ, add a column and pass {option(wanted)}.",
            )
        )
    positions = np.empty(len(table), dtype=np.int64)
    for rows in grouped(np.arange(len(table)), known):
        positions[rows] = np.arange(len(rows))
    roles.columns[wanted] = BY_POSITION
    roles.keys[wanted] = Labels(positions, tuple(map(str, range(1, positions.max() + 2))))


def _is_not_a_repeat(roles: Roles, known: Key, column: str) -> bool:
    """Whether a model's rows differ in a setting, a kind of score or a moment in training."""
    labels = roles.table.labels(column)
    if determines(known, key_of(labels)):
        return False
    if vocabulary.is_step(column):  # where training stopped early, models do not share their steps
        return known.size * len(labels.names) == len(roles.table)
    is_setting = column in roles.table.hints.settings or vocabulary.is_setting(column)
    return is_setting or vocabulary.are_measures(labels.names)


def _needs_design(source: str) -> NoflukeError:
    return NoflukeError(
        f"{source} does not say what a row is, and that decides the test. Pass "
        f"{option('design', 'datasets')} (each is a data set), runs (a retraining), folds (a "
        "cross-validation split) or items (a test example)."
    )
