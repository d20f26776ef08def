"""Rows that claim to be the same measurement, or that are not repeats of one."""

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.direction import is_a_score
from nofluke.columns.keys import Key, determines, joint, key_of, name_at, subset
from nofluke.columns.observations import Observations
from nofluke.columns.roles import FEWEST_STEPS, holds_setting, looks_like_scores
from nofluke.columns.sweeps import is_swept, names_levels
from nofluke.columns.values import is_binary, is_counter, is_whole, readable
from nofluke.columns.vocabulary import lists_measures
from nofluke.columns.windows import holds_windows
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.table import Labels, Table


def refuse_duplicates(found: Observations) -> None:
    """Every score must have labels of its own."""
    key = found.key(*found.keys)
    if key.size == len(found.values):
        return
    repeated = np.flatnonzero(key.counts() > 1)
    entries = np.flatnonzero(key.codes == repeated[0])
    table, rows = found.layout.table, found.rows()
    first, second = rows[entries[:2]]
    if first == second:
        columns = [found.layout.columns[found.cell(e) // len(table)] for e in entries[:2]]
        raise NoflukeError(f"{found.source}: {listing(map(repr, columns))} name the same thing.")
    problem = (
        f"There are {len(entries):,} scores for {found.describe(entries[0], found.key_roles)} "
        f"({table.place(first)} and {table.place(second).removeprefix(found.source + ', ')})"
    )
    if len(repeated) > 1:
        problem += f", one of {len(repeated):,} such cases"

    apart = _telling_apart(found, key)
    if _are_samples(found, key, apart):
        choice = Choice({"metric": "pass@1"}, "if they are samples, or another pass@K")
        raise Question(f"{problem}.", [choice])
    if apart:
        raise _question(problem, found, apart, entries[0])
    if found.values[entries[0]] == found.values[entries[1]]:
        raise NoflukeError(f"{problem}. They have the same score. Remove the copies.")
    column = found.layout.columns[found.cell(entries[0]) // len(table)]
    repeat = "sample" if "item" in found.keys else "run"
    number = "" if repeat in found.keys else f", or number them in a column called {repeat}"
    raise NoflukeError(
        f"{problem}. They differ only in the score, '{column}'. "
        f"Remove the rows that do not belong{number}."
    )


def _are_samples(found: Observations, key: Key, apart: dict[str, Labels]) -> bool:
    """Every item passes or fails several times, and nothing but the outputs tells those apart."""
    counts = key.counts()
    return (
        bool(found.having("item", "dataset"))
        and "sample" not in found.keys
        and found.truth is None
        and counts.min() > 1
        and is_binary(found.values)
        and (not apart or any(len(labels.names) > counts.max() for labels in apart.values()))
        and key.size < joint(key, Key((found.values == 1) * 1, 2)).size
    )


def refuse_mixed_settings(found: Observations, *, vouched: bool) -> Observations:
    """Runs of one model must share its hyperparameters, unless the user named them as runs."""
    table = found.layout.table
    if "run" not in found.keys:
        return found
    unused = [c for c in found.layout.unused if not (found.curves and c in found.layout.reasons)]
    settings = [c for c in unused if _is_setting(found, c) or seems_swept(table, c)]
    if not settings:
        return found
    # A search inside each fold rightly ends in different settings.
    cell, rows = found.key("model", "dataset", "fold"), found.rows()
    labels = {column: subset(table.labels(column), rows) for column in settings}
    mixed = {c: each for c, each in labels.items() if not determines(cell, key_of(each))}
    if not mixed:
        return found
    problem = f"The runs of one model differ in {listing(map(repr, mixed))}"
    if vouched or not any(_is_setting(found, column) for column in mixed):
        return found.noting(
            "runs_differ_in_settings",
            f"{problem}, so their spread is not that of seeds alone. Choose one setting with "
            f"{option('where')}, or add these columns to {option('model')}.",
        )
    choices = as_settings(found, mixed, 0)
    if "fold" in found.keys and (runs := found.layout.roles["run"]) in table.columns:
        choices.append(Choice({"run": runs}, "if each run tunes itself"))
    raise Question(f"{problem}, so they are not repeats of one experiment.", choices)


def seems_swept(table: Table, column: str) -> bool:
    """An unknown hyperparameter is known by its few values, which several runs share."""
    if (
        vocabulary.usual_role(column)
        or vocabulary.metric_words(column)
        or (is_a_score(column) and not names_levels(column))
        or vocabulary.is_bookkeeping(column)
        or not {"epoch", "step", "best", "file"}.isdisjoint(vocabulary.words(column))
    ):
        return False
    if 2 * table.frame[column].n_unique() > len(table):
        return False
    counts = table.frame[column].unique_counts().to_numpy()
    return bool(3 * counts.min() > counts.max())  # an outcome's values come unevenly


def _is_setting(found: Observations, column: str) -> bool:
    return holds_setting(found.layout.table, column) and vocabulary.usual_role(column) is None


def _telling_apart(found: Observations, key: Key) -> dict[str, Labels]:
    """A few unused columns that between them tell the duplicates apart, as far as any do."""
    table, rows = found.layout.table, found.rows()
    unused = [
        column
        for column in (*table.columns, *table.set_aside)
        if column not in (*found.layout.columns, *found.layout.model_columns, *table.hints.scores)
        and not (_may_be_a_score(table, column) and table.is_numeric(column))
    ]
    labels = {column: subset(table.labels(column), rows) for column in unused}
    apart, start = dict[str, Labels](), key
    # A column that differs in every row would tell any rows apart, and so explains least.
    for column in sorted(
        unused,
        key=lambda c: (
            not _is_setting(found, c),
            len(labels[c].names),
            not vocabulary.usual_role(c),
            not is_whole(readable(table, c)),
        ),
    ):
        if looks_like_scores(table.labels(column)) or (apart and _is_unique(found, labels[column])):
            continue
        finer = joint(key, key_of(labels[column]))
        if finer.size > key.size:
            apart[column], key = labels[column], finer
    # An outcome with few values tells some rows apart by chance, and the true cause all of them.
    for column in list(apart):
        if _is_setting(found, column) or lists_measures(column, apart[column].names):
            continue
        rest = [each for other, each in apart.items() if other != column]
        if joint(start, *map(key_of, rest)).size == key.size:
            del apart[column]
    return apart


def _may_be_a_score(table: Table, column: str) -> bool:
    return (
        bool(vocabulary.metric_words(column))
        or vocabulary.is_spread(column)
        or column in table.set_aside
    )


def _is_unique(found: Observations, labels: Labels) -> bool:
    return len(labels.names) == len(found.layout.table)


def _question(problem: str, found: Observations, apart: dict[str, Labels], entry: int) -> Question:
    differ = f"{problem}. They differ in {listing(map(repr, apart))}"
    column = next((c for c in apart if lists_measures(c, apart[c].names)), next(iter(apart)))
    names, repeat = apart[column].names, "sample" if "item" in found.keys else "run"
    if lists_measures(column, names):
        values = sorted(names, key=lambda name: (name != "test", vocabulary.is_training(name)))
        choices = [Choice({"where": {column: value}}) for value in values]
        problem = (
            f"{found.source} holds several kinds of score, by '{column}': "
            f"{listing(names, most=12)}."
        )
        return Question(problem, choices, any_one=True)
    subjects = [c for c in apart if vocabulary.is_group(c) and len(apart[c].names) > 2]
    if subjects and not found.having("dataset", "item"):
        return Question(
            f"{differ}.", [Choice({"dataset": subjects[0]}, "if each is a case of its own")]
        )
    table = found.layout.table
    if "item" in found.keys and (raters := list(filter(vocabulary.is_rater, apart))):
        return Question(f"{differ}.", [Choice({"sample": raters[0]}, "to average their ratings")])
    if len(apart) == 1 and found.layout.model_columns and vocabulary.varies_models(column):
        return Question(f"{differ}.", as_settings(found, apart, entry))
    if len(apart) > 1 or _is_setting(found, column):
        # A counter that is crossed with the settings numbers the units.
        named = {
            c: s
            for c, s in apart.items()
            if _is_setting(found, c)
            or is_swept(table, c)
            or len(s.names) < 3
            or not is_counter(readable(table, c))
        }
        choices = as_settings(found, named or apart, entry)
        if "dataset" not in found.keys and not any(
            _is_setting(found, c) or is_swept(table, c) or vocabulary.usual_role(c) for c in apart
        ):
            choices.append(Choice({"dataset": list(apart)}, "if each combination is a data set"))
        if found.keys.keys() == {"model"} and _is_setting(found, column):
            choices.append(Choice({"design": "trials"}, "if each model's rows are its search"))
        return Question(f"{differ}, so they are not repeats.", choices)
    if holds_windows(table, column) and not found.having("fold", "item"):
        return Question(f"{differ}.", [Choice({"fold": column}, "if they are a backtest's")])
    as_repeats = Choice({repeat: column}, "if they are repeats")
    if _is_unique(found, apart[column]) and found.layout.model_columns and repeat not in found.keys:
        return Question(f"{differ}.", [as_repeats], otherwise="If they are not, remove one.")
    if vocabulary.is_step(column):
        return Question(f"{differ}.", [Choice({"where": {column: names[-1]}}, "to keep the last")])
    choices = as_settings(found, apart, entry)[::-1]
    is_a_curve = "step" not in found.keys and len(names) >= FEWEST_STEPS
    if is_swept(found.layout.table, column) and not is_a_curve:
        each = f"To compare the models at each level, pass {option('by', column)}."
        return Question(f"{differ}.", choices, otherwise=each)
    if (role := vocabulary.usual_role(column)) and role in found.keys:
        return Question(f"{differ}.", [Choice({role: column}, "to tell them apart"), choices[0]])
    if "dataset" not in found.keys:
        choices.insert(1, Choice({"dataset": column}, "if they are data sets"))
    elif column == "subset" and found.layout.roles["dataset"] in found.layout.table.columns:
        tasks = Choice({"dataset": [found.layout.roles["dataset"], column]}, "if each is a task")
        return Question(f"{differ}.", [tasks, choices[0]])
    if repeat not in found.keys and not _sum_up_repeats(found):
        choices.insert(1, as_repeats)
    if not found.layout.model_columns and not found.layout.table.is_numeric(column):
        choices.append(Choice({"model": column}, "if they are the models"))
    if is_a_curve:
        choices.insert(0, Choice({"step": column}, "if they are steps of training"))
    return Question(f"{differ}.", choices)


def _sum_up_repeats(found: Observations) -> bool:
    return len(found.keys) == 1 and any(map(vocabulary.is_spread, found.layout.table.columns))


def as_settings(found: Observations, settings: dict[str, Labels], entry: int) -> list[Choice]:
    keep = Choice({"where": {c: name_at(s, entry) for c, s in settings.items()}}, "to keep one")
    if not found.layout.model_columns:
        return [keep]
    return [
        Choice({"model": [*found.layout.model_columns, *settings]}, "to compare them all"),
        keep,
    ]
