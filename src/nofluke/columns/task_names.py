"""Names of files or runs that hold both a model and a task: resnet_cifar10, ppo_Hopper-v4."""

import re
from collections.abc import Collection, Sequence
from itertools import product

import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.direction import names_a_score
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE
from nofluke.columns.run_names import is_training_log, names_runs, without_stamp
from nofluke.columns.vocabulary import is_step, share_of_models, stem, usual_role, word_set, words
from nofluke.core.errors import listing
from nofluke.core.options import as_list
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import guess_of
from nofluke.table import Table
from nofluke.table.table import folded

TASK = "task"
_PART = re.compile(r"[^_/ -]+(?:-v\d+\b|-v\d+(?=_))?")  # Hopper-v4 is one part
_ENVIRONMENT = re.compile(r"(.+)-v\d+")
_OF_MODELS = word_set("scratch pretrained base chat instruct")
_OF_AGENTS = word_set("reward rew return returns success episode episodic")
_CAPITALISED = re.compile(r"[A-Z][A-Za-z\d]*-v\d")
_SPANS = list(product((0, 1, 2, 3, -1, -2, -3), (1, 2, 3, 4, -1, -2, None)))
_MOST_NAMES = 10_000
_LEAST_FILL = 0.6  # of the grid of models by tasks; two models with a task each fill half


def with_tasks_from_names(table: Table, request: Request, baseline: object = None) -> Table:
    """Move the tasks to a column of their own, unless the options use the names as they are."""
    column = _column_of_names(table, request)
    if column is None:
        return table
    if not 0 < len(names := table.frame[column].drop_nulls().unique()) <= _MOST_NAMES:
        return table
    whole = sorted(names.cast(pl.String))
    split = models_and_tasks(whole, _logs_agents(table, whole))
    if split is None or _share_items(table, column) or _are_used(column, whole, request, baseline):
        return table
    if _has_other_models(table, column, request):
        return table
    models, tasks = split
    as_models = {"model": column}
    if len(set(models)) == 1:
        if request.alone:
            return table
        raise Question(
            f"In {table.source}, {listing(whole, most=3)} seem to be one model on several tasks.",
            [Choice(as_models, "if they are models, and all were tested on one task")],
        )
    guess = guess_of(
        {"dataset": TASK},
        code="paths_taken_as_roles",
        message=f"Names such as {whole[0]} were taken as a model and a task ({tasks[0]}). If each "
        f"is a model, and all were tested on one task, pass {option('model', column)}.",
    )
    text = pl.col(column).cast(pl.String)
    parts = (
        text.replace(whole, _without_common_ends(models)),
        text.replace(whole, tasks).alias(TASK),
    )
    return table.with_columns(parts).noting(guess)


def models_and_tasks(names: Sequence[str], are_logs: bool) -> tuple[list[str], list[str]] | None:
    """The cut at which familiar tasks best fill a grid with what is left of the names."""
    grids, bare = [], list(map(without_stamp, names))
    for start, stop in _SPANS:
        models, tasks = zip(*(_cut(name, start, stop) for name in bare), strict=True)
        rows, columns = set(models), set(tasks)
        fill = len(set(zip(models, tasks, strict=True))) / (len(rows) * len(columns))
        are_models = all(rows) and (len(rows) > 1 or share_of_models(models[:1]) > 0)
        if are_models and fill >= _LEAST_FILL and _are_tasks(columns, are_logs):
            shortest = -sum(map(len, tasks))
            grids.append(((len(rows) > 1, fill, shortest), list(models), list(tasks)))
    return max(grids)[1:] if grids else None


def _cut(name: str, start: int, stop: int | None) -> tuple[str, str]:
    """What is left of the name, and its parts from `start` to `stop`."""
    parts = list(_PART.finditer(name))[start:stop]
    if not parts:
        return name, ""
    before, after = name[: parts[0].start()], name[parts[-1].end() :]
    rest = before.rstrip("_/ -") + after if before else after.lstrip("_/ -")
    return rest, name[parts[0].start() : parts[-1].end()]


def _without_common_ends(names: list[str]) -> list[str]:
    """Such as the last part of svm_results and knn_results."""
    for end in ((0, 1), (-1, None)):
        rests, ends = zip(*(_cut(name, *end) for name in names), strict=True)
        if len(set(ends)) == 1 and all(rests) and not share_of_models(ends[:1]):
            return _without_common_ends(list(rests))
    return names


def _are_tasks(names: Collection[str], are_logs: bool) -> bool:
    """Two are known data sets or, in training logs, named as Gym names its environments."""
    votes = [share_of_models([name]) for name in names]
    environments = {found[1] for name in names if (found := _ENVIRONMENT.fullmatch(name))}
    are_familiar = sum(votes) <= -2 or (are_logs and len(environments) > 1)
    are_variants = any(_OF_MODELS.intersection(words(name)[:1]) for name in names)
    return are_familiar and all(names) and max(votes) <= 0 and not are_variants


def _logs_agents(table: Table, names: Sequence[str]) -> bool:
    """Elsewhere, small-v1 is a version of a model."""
    has_rewards = any(_OF_AGENTS.intersection(words(column)) for column in table.columns)
    return is_training_log(table) and (has_rewards or any(map(_CAPITALISED.search, names)))


def _has_other_models(table: Table, column: str, request: Request) -> bool:
    """In a column or across the top. The names are then those of data sets: mnist_noisy."""
    others = [c for c in table.columns if c != column]
    cells = table.frame.n_unique(column)
    if any(
        vocabulary.suggests_models(c) and table.frame.n_unique([column, c]) > cells for c in others
    ):
        return True
    if request.score is not None or is_training_log(table):
        return False
    numbers = [c for c in others if table.is_numeric(c) and not usual_role(c)]
    if sum(share_of_models([c]) > 0 for c in numbers) > 1:
        return True
    unknown = [c for c in numbers if not vocabulary.is_bookkeeping(c)]
    is_scored = any(names_a_score(c) or usual_role(c) == "label" for c in others)
    return len(unknown) > 1 and not is_scored


def _column_of_names(table: Table, request: Request) -> str | None:
    """A column that its author headed 'model' holds models, except in a training log."""
    usual = {usual_role(column): column for column in table.columns}
    has_tasks = "dataset" in usual or "dataset" in table.hints.roles or table.has(TASK)
    is_said = request.model or request.labels is not None or set(as_list(request.dataset)) - {TASK}
    if has_tasks or is_said or table.hints.is_log:
        return None
    if "model" in usual:
        return usual["model"] if any(map(is_step, table.columns)) else None
    texts = [c for c in table.columns if table.frame[c].dtype == pl.String]
    return next((c for c in texts if c == FILE or names_runs(c)), None)


def _share_items(table: Table, column: str) -> bool:
    """Models that were trained on several data sets can be tested on one."""
    ids = [c for c in table.columns if usual_role(c) == "item" or stem(c) == "id"]
    telling = [c for c in ids if not table.is_numeric(c)]  # any test set may count from 0
    telling += [c for c in table.columns if usual_role(c) == "label"]
    return any(table.frame.group_by(column).agg(c)[c].n_unique() == 1 for c in telling)


def _are_used(column: str, names: Sequence[str], request: Request, baseline: object) -> bool:
    filtered = (text.partition("=")[0] for text in as_list(request.where))
    said = [*as_list(request.only), baseline, request.fill_from, *filtered]
    return not {folded(column), *map(folded, names)}.isdisjoint(folded(str(s)) for s in said)
