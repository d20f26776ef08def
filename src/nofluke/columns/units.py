"""What a row is, where no option or usual header says: a data set, run, fold or item."""

import re
from collections.abc import Sequence

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.keys import Key, determines, grouped, joint, key_of
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles
from nofluke.columns.score_columns import numbers_rows
from nofluke.columns.values import is_binary, is_whole
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.errors import listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.table import Labels
from nofluke.table.cells import is_number

BY_POSITION = "(row order)"  # what plays a role when nothing but the order of rows does

_FEWEST_ITEMS, _MANY, _MOST_DATASETS = 30, 100, 300
_MOSTLY = 0.9
_MEDIA = re.compile(
    r"\.(png|jpe?g|tiff?|bmp|nii|nrrd|mha|dcm|wav|flac|mp3|mp4)(\.gz)?$", re.IGNORECASE
)
_IN_FILE_NAMES = {
    "fold": r"\b(k?folds?|cv|cross ?val\w*)\b",
    "run": r"\bseeds\b|\b(per|by) (seed|run)\b",
    "item": r"\b(per|by) ?(item|example|query|topic|question|image|case|sentence)\b",
}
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
    if _tasks_are_items(roles, scores, request, wanted):
        roles.recast("dataset", "item")
    elif _problems_are_datasets(roles, scores, request, wanted):
        roles.recast("item", "dataset")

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
            _by_position(roles, known, wanted)
        return
    column, labels = found
    role = wanted or _read_role(roles, column, labels, scores)
    if role not in roles.keys:
        roles.assign(role, column, labels)


def _name_repeats(roles: Roles) -> None:
    """Rows that a design's own role does not tell apart: several series at one time, say."""
    known = joint(*map(key_of, roles.keys.values()))
    if known.size == len(roles.table):
        return
    if "dataset" not in roles.keys and (found := _row_labels(roles, known, None)):
        roles.guess("dataset", found[0])
    elif {"model", "item"}.isdisjoint(roles.keys) and all(map(roles.table.is_numeric, roles.free)):
        _by_position(roles, known, "item")


def _tasks_are_items(
    roles: Roles, scores: Sequence[str], request: Request, wanted: str | None
) -> bool:
    """Coding and agent benchmarks call their items tasks, and pass or fail each one."""
    if "item" in roles.columns or "dataset" not in roles.keys or request.dataset is not None:
        return False
    if wanted not in (None, "item") or joint(*map(key_of, roles.keys.values())).size < len(
        roles.table
    ):
        return False
    names = roles.keys["dataset"].names
    if vocabulary.stem(roles.columns["dataset"]) == "task":
        is_numbered = len(names) >= _MANY and _are_serial(names)
        return wanted == "item" or is_numbered or _all_binary(roles, scores)
    return len(names) >= _MANY and _all_binary(roles, scores)


def _problems_are_datasets(
    roles: Roles, scores: Sequence[str], request: Request, wanted: str | None
) -> bool:
    """Optimisers are run afresh on each of a few named problems, which share no scale."""
    if "dataset" in roles.keys or "item" not in roles.keys or request.item is not None:
        return False
    if vocabulary.stem(roles.columns["item"]) not in ("problem", "instance") or wanted not in (
        None,
        "dataset",
    ):
        return False
    names, values = roles.keys["item"].names, roles.table.numbers(scores[0])
    are_named = not any(is_number(name) or len(name) > 40 for name in names) and not _are_serial(
        names
    )
    is_measured = "run" in roles.keys or bool(np.any(np.abs(values) > 1))
    is_graded = is_whole(values) and not np.any(np.abs(values) > 10)
    return wanted == "dataset" or (
        len(names) < _MANY and are_named and is_measured and not is_graded
    )


def _are_serial(names: Sequence[str], most: int = 1) -> bool:
    """Whether names are a stem and a number, as ids are, but not as in dataset_7."""
    stems = {re.sub(r"\d+", "", name) for name in names}
    stem = "".join(vocabulary.words(min(stems)))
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
        if column in table.hints.settings or vocabulary.is_setting(column):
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
        if roles.keys and (
            vocabulary.names_measure(column) or vocabulary.are_measures(labels.names)
        ):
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


def _read_role(roles: Roles, column: str, labels: Labels, scores: Sequence[str]) -> str:
    table, names = roles.table, labels.names
    is_pass_or_fail = _all_binary(roles, scores)
    if is_pass_or_fail and (vocabulary.is_id(column) or len(names) >= _MANY):
        return "item"
    if (role := vocabulary.likely_role(column)) in ("dataset", "run", "fold", "item"):
        return str(role)
    if table.is_numeric(column) and not vocabulary.is_group(column):
        return _role_in_file_name(roles)
    if role := role_of_names(names):
        return role
    is_id = vocabulary.is_id(column) or vocabulary.is_group(column) or _are_serial(names)
    if (
        all(map(_MEDIA.search, names))
        or len(names) > _MOST_DATASETS
        or (len(names) >= _MANY and _are_serial(names, most=len(names) // _FEWEST_ITEMS))
        or (is_id and len(names) >= _FEWEST_ITEMS)
    ):
        roles.note_guess("item", column)
        return "item"
    models = "." if "model" in roles.keys else f"; if models, {option('model', column)}."
    roles.notes.append(
        Guess(
            code="rows_taken_as_datasets",
            message=f"The names in '{column}' ({listing(names, most=4)}) were taken as data sets. "
            f"If they are runs, folds or items, pass {option('design')}{models}",
            about="design",
            taken="datasets",
            remedy=option("design", "datasets"),
        )
    )
    return "dataset"


def _role_in_file_name(roles: Roles) -> str:
    """For rows that are only numbered: kfold_results.csv holds folds."""
    source = roles.table.source
    if {"fit_time", "score_time"} <= {*roles.table.columns}:  # as cross_validate gives them
        return "fold"
    spaced = " ".join(vocabulary.words(source))
    named = [role for role, pattern in _IN_FILE_NAMES.items() if re.search(pattern, spaced)]
    rows = len(roles.table) / (len(roles.keys["model"].names) if roles.models else 1)
    if len(named) != 1 or (named != ["item"] and rows > _MANY):
        raise needs_design(f"{source} does not say what a row is")
    design = named[0] + "s"
    roles.notes.append(
        Guess(
            code="design_from_file_name",
            message=f"Going by the name {source}, each row was taken as one {NOUNS[named[0]]}. If "
            f"it is something else, pass {option('design')}.",
            about="design",
            taken=design,
            remedy=option("design", design),
        )
    )
    return named[0]


def _by_position(roles: Roles, known: Key, wanted: str | None) -> None:
    table = roles.table
    is_long = "model" in roles.keys
    varying = (
        [column for column in roles.free if len(table.labels(column).names) > 1] if is_long else []
    )
    is_alone = is_long and "label" in roles.columns and len(roles.keys["model"].names) == 1
    if is_alone:  # its other columns describe the items, and nothing needs pairing
        varying = [c for c in varying if vocabulary.is_setting(c) or vocabulary.is_step(c)]
    if any(_is_not_a_repeat(roles, known, column) for column in varying):
        return  # refused later as duplicates, with the column in which they differ
    crossed = [column for column in varying if not table.is_numeric(column)]
    if wanted in (None, "dataset") and _pair_the_models(roles, known, crossed):
        media = [c for c in crossed if all(map(_MEDIA.search, table.labels(c).names))]
        # One image under many conditions is not many items.
        share = len(table.labels(media[0]).names) * known.size / len(table) if media else 0
        if wanted is None and len(crossed) == 2 and len(media) == 1 and share > _MOSTLY:
            roles.guess("item", media[0])
            roles.guess("dataset", crossed[crossed[0] == media[0]])
            return
        raise Question(
            f"In {table.source}, {listing(map(repr, crossed))} together tell a model's scores "
            "apart.",
            [
                Choice({"dataset": crossed}, "if each combination is a task"),
                *(
                    Choice({"model": [*roles.models, column]}, "if that is a setting")
                    for column in crossed
                ),
            ],
        )
    if wanted is None and is_long and roles.models != (FILE,):
        raise Question(
            f"{table.source} has several scores for a model, and does not say what they are.",
            [Choice({"design": "runs"}, "if each is a retraining")],
            otherwise=f"Or name the column that pairs them with {option('dataset')}, "
            f"{option('fold')} or {option('item')}."
            + f" The other columns are {listing(varying)}."
            * bool(varying),
        )
    wanted = wanted or _role_in_file_name(roles)
    if is_long and wanted != "run" and not is_alone:
        if roles.models != (FILE,):
            raise Question(
                f"No column of {table.source} says which {NOUNS[wanted]} a row is, so the models' "
                "scores cannot be paired.",
                [Choice({wanted: column}) for column in varying],
                otherwise="" if varying else f"Add a column called {wanted}.",
            )
        roles.notes.append(
            Guess(
                code="paired_by_position",
                message=f"No column names the {wanted}s, so rows were paired by their order in "
                f"each file. If the order can differ, add a column and pass {option(wanted)}.",
                about=wanted,
                taken=BY_POSITION,
                remedy=option(wanted),
            )
        )
    positions = np.empty(len(table), dtype=np.int64)
    for rows in grouped(np.arange(len(table)), known):
        positions[rows] = np.arange(len(rows))
    roles.columns[wanted] = BY_POSITION
    roles.keys[wanted] = Labels(positions, tuple(map(str, range(1, positions.max() + 2))))


def _pair_the_models(roles: Roles, known: Key, columns: Sequence[str]) -> bool:
    """Whether every model has one row for each combination of a few columns."""
    if not 1 < len(columns) <= 3:
        return False
    own = key_of(roles.table.labels(*columns))
    return own.size * known.size == joint(known, own).size == len(roles.table)


def _is_not_a_repeat(roles: Roles, known: Key, column: str) -> bool:
    """Whether a model's rows differ in a setting, a kind of score or a moment in training."""
    labels = roles.table.labels(column)
    if determines(known, key_of(labels)):
        return False
    if vocabulary.is_step(column):  # where training stopped early, models do not share their steps
        return known.size * len(labels.names) == len(roles.table)
    if column in roles.grid and not roles.table.is_numeric(column) and len(roles.grid) > 2:
        return True  # crossed with the models and with something else
    is_setting = column in roles.table.hints.settings or vocabulary.is_setting(column)
    return is_setting or vocabulary.names_measure(column) or vocabulary.are_measures(labels.names)


def needs_design(problem: str) -> Question:
    meanings = {
        "datasets": "each is a data set",
        "runs": "a retraining",
        "folds": "a cross-validation split",
        "items": "a test example",
    }
    choices = [Choice({"design": design}, meaning) for design, meaning in meanings.items()]
    return Question(f"{problem}, and that decides the test.", choices)
