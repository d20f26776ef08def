"""Rows that no column names: what they are, and how they pair."""

import re
from collections.abc import Sequence

from nofluke.columns import vocabulary
from nofluke.columns.keys import Key, determines, joint, key_of
from nofluke.columns.roles import FILE, Roles, holds_setting, places_within
from nofluke.columns.sweeps import is_swept, sweep_question
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.errors import listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.table import Labels

BY_POSITION = "(row order)"  # what plays a role when nothing but the order of rows does

MANY = 100  # rows, which are then no folds, runs or data sets
_MOSTLY = 0.9
MEDIA = re.compile(
    r"\.(png|jpe?g|tiff?|bmp|nii|nrrd|mha|dcm|wav|flac|mp3|mp4)(\.gz)?$", re.IGNORECASE
)
_IN_FILE_NAMES = {
    "fold": r"\b(k?folds?|cv|cross ?val\w*)\b",
    "run": r"\bseeds\b|\b(per|by) (seed|run)\b",
    "item": r"\b(per|by) ?(item|example|query|topic|question|image|case|sentence)\b",
}


def role_in_file_name(roles: Roles) -> str:
    """For rows that are only numbered: kfold_results.csv holds folds."""
    source = roles.table.source
    if {"fit_time", "score_time"} <= {*roles.table.columns}:  # as cross_validate gives them
        return "fold"
    spaced = " ".join(vocabulary.words(source))
    named = [role for role, pattern in _IN_FILE_NAMES.items() if re.search(pattern, spaced)]
    rows = len(roles.table) / (len(roles.keys["model"].names) if roles.models else 1)
    if len(named) != 1 or (named != ["item"] and rows > MANY):
        refuse_a_sweep(roles)
        raise needs_design(f"{source} does not say what a row is")
    design = named[0] + "s"
    roles.note_design(
        design,
        code="design_from_file_name",
        message=f"Going by the name {source}, each row was taken as one {NOUNS[named[0]]}. If "
        f"it is something else, pass {option('design')}.",
    )
    return named[0]


def by_position(roles: Roles, known: Key, wanted: str | None) -> None:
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
        media = [c for c in crossed if all(map(MEDIA.search, table.labels(c).names))]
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
        refuse_a_sweep(roles)
        if len(roles.keys) == 1 and any(map(vocabulary.is_spread, roles.free)):
            return  # as duplicates too: a mean with its spread is no repeat
        raise Question(
            f"{table.source} has several scores for a model, and does not say what they are.",
            [Choice({"design": "runs"}, "if each is a retraining")],
            otherwise=f"Or name the column that pairs them with {option('dataset')}, "
            f"{option('fold')} or {option('item')}."
            + f" The other columns are {listing(varying)}."
            * bool(varying),
        )
    wanted = wanted or role_in_file_name(roles)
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
    positions = places_within(known)
    roles.columns[wanted] = BY_POSITION
    roles.keys[wanted] = Labels(positions, tuple(map(str, range(1, positions.max() + 2))))


def refuse_a_sweep(roles: Roles) -> None:
    """Where every model is scored at the same levels of a setting."""
    table, models = roles.table, roles.keys.get("model")
    swept = (column for column in roles.free if is_swept(table, column))
    for column in sorted(swept, key=lambda c: vocabulary.usual_role(c) == "n"):  # n may be a count
        levels = table.labels(column)
        if models is None or joint(key_of(models), key_of(levels)).size >= 1.5 * len(levels.names):
            raise sweep_question(table, column, levels.names)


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
    return holds_setting(roles.table, column) or vocabulary.lists_measures(column, labels.names)


def needs_design(problem: str) -> Question:
    meanings = {
        "datasets": "each is a data set",
        "runs": "a retraining",
        "folds": "a cross-validation split",
        "items": "a test example",
    }
    choices = [Choice({"design": design}, meaning) for design, meaning in meanings.items()]
    return Question(f"{problem}, and that decides the test.", choices)
