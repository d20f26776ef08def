"""Names of training runs that hold both the model and the seed: ppo_seed1, PPO_2, lr3-s7."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from nofluke.columns.request import Request
from nofluke.columns.vocabulary import is_metric, is_step, stem, usual_role, word_set
from nofluke.core.errors import listing
from nofluke.core.results import Guess, guess_of
from nofluke.table import Labels, Table

_STAMP = re.compile(r"\d{4}-?\d\d-?\d\d[T_ -]\d\d[\d:_-]*|\d{10}(\.\d+)?")
_WORDED = re.compile(r"(.*?)(?<![a-z])(?:seed|run|rep|version|trial|s)[ _=-]*(\d+)(.*)", re.I)
_BARE = re.compile(r"(.*[^\d.])(\d+)([^\d.]*)")
_SEEDED = re.compile(r"(?<![a-z])(seed|run|rep)[ _=-]*\d", re.I)
_OF_RUNS = word_set("name experiment exp expname experimentname config dir dirname logdir path")
_KEYS = ("model", "dataset", "run", "fold", "item")
_EDGES = " _-/."


def is_training_log(table: Table) -> bool:
    return any(table.frame[column].n_unique() > 2 for column in filter(is_step, table.columns))


def names_runs(column: str) -> bool:
    return usual_role(column) == "run" or stem(column) in _OF_RUNS


def without_stamp(name: str) -> str:
    return _STAMP.sub("", name).strip(_EDGES)


def models_and_runs(names: Sequence[str]) -> tuple[list[str], list[str], tuple[Guess, ...]] | None:
    """None unless the names make at least two models, of which some has several runs."""
    stamped = list(map(without_stamp, names))
    for pattern in (_WORDED, _BARE):
        matches = [match for name in stamped if (match := pattern.fullmatch(name))]
        if len(matches) < len(names):
            continue
        models = [
            "_".join(filter(None, (match[1].rstrip(_EDGES + "(["), match[3].lstrip(_EDGES + ")]"))))
            for match in matches
        ]
        runs = [match[2] for match in matches]
        if not 1 < len(set(models)) < len(set(zip(models, runs, strict=True))) == len(names):
            continue
        if pattern is _WORDED and "version" not in names[0]:  # a version may differ in settings
            return models, runs, ()
        if _are_seeds(models, runs):
            return models, runs, (runs_guess(names),)
    return None


def with_runs_from_names(table: Table, request: Request) -> Table:
    """Where nothing else repeats a model, a column of names such as ppo_seed1 becomes two."""
    usual = {column: usual_role(column) for column in table.columns}
    if (
        request.model
        or request.run
        or request.n
        or table.hints.roles.keys() - {"model"}
        or "sd" in usual.values()
    ):
        return table
    named = [c for c in table.columns if usual[c] == "model" or names_runs(c)]
    # Without a score, the other columns may be the models.
    if request.score is not None or any(map(is_metric, table.columns)):
        named += [column for column in table.columns[:1] if usual[column] is None]
    else:
        named = [column for column in named if usual[column] == "model"]
    for column in list(table.hints.roles.values()) or named:
        first = table.frame[column].head(1).cast(pl.String).item()
        if not first or not _SEEDED.search(first):
            continue
        others = [c for c in table.columns if c != column and usual[c] in _KEYS]
        others = [c for c in others if table.frame[c].n_unique() > 1]
        labels = table.labels(column)
        tasks = [c for c in others if usual[c] == "dataset"]
        others = [c for c in others if c not in tasks]
        is_once = len(table.labels(column, *tasks).names) == len(table) or is_training_log(table)
        if not is_once or any(usual[c] != "run" for c in others):
            continue
        if all(map(_SEEDED.search, labels.names)) and (split := models_and_runs(labels.names)):
            roles = {role: f"{column} ({role})" for role in ("model", "run")[: 2 - bool(others)]}
            parts = (
                Labels(labels.codes, tuple(names)).as_series(name)
                for name, names in zip(roles.values(), split[:2], strict=False)
            )
            return table.with_columns(parts).setting_aside(column).hinting(roles=roles)
    return table


def with_repeats_from_folds(table: Table, request: Request) -> Table:
    """caret's Fold03.Rep2 names a fold and a repeat, and so says how many folds there are."""
    usual = {usual_role(column): column for column in table.columns}
    is_said = request.fold or request.run or request.test_fraction or table.hints.roles
    if is_said or "run" in usual or "fold" not in usual:
        return table
    column, pattern = usual["fold"], r"(?i)^(fold\d+)[._ -](rep\d+)$"
    if not re.match(pattern, str(table.frame[column][0])):
        return table
    roles = {role: f"{column} ({role})" for role in ("fold", "run")}
    parts = table.frame[column].cast(pl.String).str.extract_groups(pattern).struct.unnest()
    parts = parts.rename(dict(zip("12", roles.values(), strict=True)))
    return table.with_columns(parts).setting_aside(column).hinting(roles=roles)


def _are_seeds(models: Sequence[str], numbers: Sequence[str]) -> bool:
    """Each model's count up, or are customary seeds. resnet_18 and resnet_50 are two models."""
    counts, least = Counter(models), dict[str, int]()
    for model, number in zip(models, map(int, numbers), strict=True):
        least[model] = min(least.get(model, number), number)
    return all(
        int(number) < least[model] + 2 * counts[model] or int(number) in (42, 123, 1234, 1337)
        for model, number in zip(models, numbers, strict=True)
    )


def runs_guess(names: Sequence[str]) -> Guess:
    return guess_of(
        {"run": "run"},
        code="paths_taken_as_roles",
        message=f"Names such as {listing(list(dict.fromkeys(names))[:2])} were taken as runs of "
        "one model, and not as settings.",
    )
