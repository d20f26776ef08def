"""What the paths of several files say: model/task.json, model/seed_3/results.csv."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from nofluke.columns.roles import FILE
from nofluke.columns.run_names import is_training_log, models_and_runs, runs_guess
from nofluke.columns.vocabulary import (
    is_part,
    is_step,
    numbered,
    share_of_models,
    usual_role,
    words,
)
from nofluke.core.errors import listing
from nofluke.core.remedies import option, options
from nofluke.core.results import Caveat, guess_of
from nofluke.readers.formats import stem_of
from nofluke.table import Table
from nofluke.table.table import folded

Level = list[str]  # a name for each file
FOLDER, TAG = "folder", "tag"

_ROLES = ("model", "dataset", "run", "fold")
_ASSIGNED = re.compile(r"([^\W\d]\w*)=(.+)")  # lr=0.1
_COUNTED = re.compile(r"([^\W\d_]+)[ _-]?(\d+)")  # seed_3
_RAY_TRIAL = re.compile(r"^.+?_[0-9a-f]{5,8}(_\d+)+_(?=\D)|_\d{4}(-\d\d){2}_\d\d(-\d\d){2}$")
_TAGGED = re.compile(r"run[-_](.+)-tag-(.+)")  # as TensorBoard names a download
_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[\dT_ :.-]*")


@dataclass(frozen=True, kw_only=True)
class Levels:
    """Columns that tell tables apart, and the roles that their place in a tree gives them."""

    columns: dict[str, Level]
    roles: dict[str, str] = field(default_factory=dict)
    caveats: tuple[Caveat, ...] = ()


def may_name_models(paths: Sequence[Path]) -> bool:
    """Not if the files differ only as seed_1.json and seed_2.json do."""
    return not all(usual_role(_named(level)[0]) in ("run", "fold") for level in _levels(paths))


def levels_of(paths: Sequence[Path], tables: Sequence[Table]) -> Levels:
    """A column for each level that varies, unless the tables say the same already."""
    has = {role for role in _ROLES if any(column_of(table, role) for table in tables)}
    levels = _levels(paths)
    if "model" in has and _have_own_models(tables):
        return Levels(
            columns={}, caveats=_misnamed(short_names(paths), _constants(tables, "model"))
        )
    if not has and all(map(is_training_log, tables)) and (logs := _training_runs(levels)):
        return logs
    if len(levels) < 2 and "model" not in has:
        return Levels(columns={FILE: short_names(paths)})
    if len(levels) > 1 and len(set(_constants(tables, "model") or ())) == 1:
        has.discard("model")  # one name in every file tells nothing apart
    columns, unknown = _sorted_out(levels, has, tables)
    has |= {usual_role(name) or name for name in columns}
    caveats = []
    runs = next(filter(_are_serial, unknown), None)
    if runs and len(levels) > 1 and "run" not in has:
        unknown.remove(runs)
        columns["run"] = runs
        remedy = f"If they are settings, add {option('model', 'run')} to the column of models."
        caveats.append(
            path_guess(f"The names {_some(runs)} were taken as runs. {remedy}", run="run")
        )
    if len(unknown) == len(levels) and not _is_grid(unknown, has):
        return Levels(columns={FILE: short_names(paths)})
    found = _placed(unknown, columns, has, tables) if unknown else Levels(columns={})
    return replace(found, columns=found.columns | columns, caveats=(*found.caveats, *caveats))


def _training_runs(levels: Sequence[Level]) -> Levels | None:
    """A training log is one run, as in PPO_1/progress.csv and ppo/1/progress.csv."""
    tags = {name: values for name, values in map(_named, levels) if name == TAG}
    if tags:  # a file for each tag of a run
        names = _joined([level for level in levels if _named(level)[0] != TAG])
        runs = list(dict.fromkeys(names))
        if found := _training_runs([runs]):
            rows = list(map(runs.index, names))
            columns = {name: [level[row] for row in rows] for name, level in found.columns.items()}
            return replace(found, columns=columns | tags)
    if len(levels) > 2 or any(_named(level)[0] for level in levels):
        return None  # the names say what they are, or there are data sets too
    split = models_and_runs(_joined(levels))
    if split is None and len(levels) == 2 and not _crossed(*levels):
        split = levels[0], levels[1], (runs_guess(levels[1]),)
    if split is None:
        return None
    models, runs, guesses = split
    is_folder = len(levels) == 2 and _determines(levels[0], models)
    return Levels(
        columns={"model": levels[0] if is_folder else models, "run": runs}, caveats=guesses
    )


def _sorted_out(
    levels: Sequence[Level], has: set[str], tables: Sequence[Table]
) -> tuple[dict[str, Level], list[Level]]:
    """The levels whose names say what they are, and the others that no column explains."""
    held = {role: own for role in has if (own := _constants(tables, role))}
    taken = {folded(name) for table in tables for name in table.frame.columns}
    columns: dict[str, Level] = {}
    unknown = []
    for level in levels:
        name, values = _named(level)
        if _is_explained(level, usual_role(name), held):
            continue
        if name and folded(name) not in taken and name not in columns:
            columns[name] = values
        else:
            unknown.append(level)
    return columns, unknown


def _is_explained(level: Level, role: str | None, held: dict[str, Level]) -> bool:
    """Whether the columns that have one value a file say what this level says."""
    if "model" in held:
        return _determines(_joined(list(held.values())), level)
    return any(
        _determines(own, level) and (role == own_role or _determines(level, own))
        for own_role, own in held.items()
    )


def _placed(
    unknown: Sequence[Level], known: dict[str, Level], has: set[str], tables: Sequence[Table]
) -> Levels:
    """The same names under every model are data sets. Any other names join to tell files apart."""
    *outer, inner = unknown
    if _is_grid(unknown, has):
        return _models_and_datasets(_joined(outer), inner, tables)
    models = known.get("model") or _constants(tables, "model")
    if outer or "dataset" in has or not (models and _crossed(models, inner)):
        return Levels(columns={FILE: _joined(unknown)})
    both = option("model", [column_of(tables[0], "model") or "model", FILE])
    guess = f"The names {_some(inner)} were taken as data sets. If they are variants, pass {both}."
    return Levels(
        columns={FILE: inner}, roles={"dataset": FILE}, caveats=(path_guess(guess, dataset=FILE),)
    )


def _is_grid(levels: Sequence[Level], has: set[str]) -> bool:
    is_open = len(levels) > 1 and has.isdisjoint(("model", "dataset"))
    return is_open and _crossed(_joined(levels[:-1]), levels[-1])


def short_names(paths: Sequence[Path]) -> list[str]:
    """The parts in which paths differ: runs/svm/scores.csv and runs/knn/scores.csv are svm, knn."""
    if len(set(stems := list(map(stem_of, paths)))) == len(paths):
        return stems
    parts = [list(path.absolute().parts) for path in paths]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({part[end] for part in parts}) == 1:
            for part in parts:
                del part[end]
    return ["/".join(part) for part in parts]


def column_of(table: Table, role: str) -> str | None:
    usual = (name for name in table.columns if usual_role(name) == role)
    return table.hints.roles.get(role) or next(usual, None)


def constant(table: Table, column: str | None) -> str | None:
    """The value of a column that has only one."""
    if column not in table.frame.columns or table.frame[column].n_unique() > 1:
        return None
    return next(iter(table.labels(column).names), None)


def _models_and_datasets(folders: Level, files: Level, tables: Sequence[Table]) -> Levels:
    """A folder a model is the custom. The names, or a field, can confirm or reverse it."""
    columns = {FOLDER: folders, FILE: files}
    usual, turned = {"model": FOLDER, "dataset": FILE}, {"model": FILE, "dataset": FOLDER}
    for column in tables[0].columns:
        for role in {"model", "dataset"} & set(map(usual_role, words(column))):
            values = [constant(table, column) for table in tables]
            for roles in (usual, turned):
                if values == columns[roles[role]]:
                    return Levels(columns=columns, roles=roles)
    outer, inner = "models", "data sets"
    if share_of_models(sorted(set(files))) > share_of_models(sorted(set(folders))):
        usual, turned, outer, inner = turned, usual, inner, outer
    guess = (
        f"The folders ({_some(folders)}) were taken as {outer}, and the files in them "
        f"({_some(files)}) as {inner}. For the reverse, pass {options(turned)}."
    )
    return Levels(columns=columns, roles=usual, caveats=(path_guess(guess, **usual),))


def _misnamed(files: Level, models: Level | None) -> tuple[Caveat, ...]:
    for file, model in zip(files, models or (), strict=False):
        if folded(file) != folded(model) and folded(file) in map(folded, models or ()):
            message = f"The file {file} holds the model {model!r}. That name was used; check it."
            return (Caveat(code="file_misnamed", message=message),)
    return ()


def _have_own_models(tables: Sequence[Table]) -> bool:
    """Whether a column names the models, and no two files share one."""
    columns = [(table, column_of(table, "model")) for table in tables]
    names = [name for table, column in columns if column for name in table.labels(column).names]
    return len(set(names)) == len(names)


def path_guess(message: str, **roles: str) -> Caveat:
    return guess_of(roles, code="paths_taken_as_roles", message=message)


def _levels(paths: Sequence[Path]) -> list[Level]:
    """From the outermost in, without any that follows from those above it."""
    parts = [(*path.absolute().parent.parts, stem_of(path)) for path in paths]
    if len(set(map(len, parts))) > 1 or len(set(parts)) < len(parts):
        return [short_names(paths)]
    levels: list[Level] = []
    for level in map(list, zip(*parts, strict=True)):
        if levels:
            level = _without_names_of(levels[-1], level)
        if len(set(level)) > 1 and not (levels and _determines(_joined(levels), level)):
            levels += _split(level)
    return levels


def _without_names_of(above: Level, level: Level) -> Level:
    """svm/svm_iris.csv and knn/knn_iris.csv are both iris."""
    bare = [
        re.sub(rf"^{re.escape(folder)}[_.-]+|[_.-]+{re.escape(folder)}$", "", name)
        for folder, name in zip(above, level, strict=True)
    ]
    return bare if all(map(str.__ne__, bare, level)) else level


def _are_serial(level: Level) -> bool:
    """Seeds or times, but not round numbers, which are sizes or steps of training."""
    if all(map(str.isdecimal, level)):
        return all(any(int(name) % base for name in level) for base in (8, 10))
    return all(map(_TIME.fullmatch, level))


def _split(level: Level) -> list[Level]:
    """svm_seed1 is two levels in one name, and so is algo=ppo,seed=1."""
    tagged = [match for name in level if (match := _TAGGED.fullmatch(name))]
    if len(tagged) == len(level) and all(len({m[part] for m in tagged}) > 1 for part in (1, 2)):
        return [*_split([m[1] for m in tagged]), [f"{TAG}={m[2]}" for m in tagged]]
    settings = [_RAY_TRIAL.sub("", name).split(",") for name in level]
    if len(set(map(len, settings))) == 1:
        parts = [list(part) for part in zip(*settings, strict=True)]
        varying = [part for part in parts if len(set(part)) > 1]
        is_whole = varying and _determines(_joined(varying), level)
        if is_whole and len(parts) > 1 and all(_named(part)[0] for part in parts):
            return varying
    if (series := numbered(level)) and all(series[2]):
        word, numbers, rests = series
        if len(set(level)) > len(set(rests)) > 1:
            return [rests, [f"{word}={number}" for number in numbers]]
    return [level]


def _named(level: Level) -> tuple[str, Level]:
    """The column's name and values, if the names say what they are."""
    if all(map(is_part, level)):
        return "split", level
    for pattern in (_ASSIGNED, _COUNTED):
        matches = [match for name in level if (match := pattern.fullmatch(name))]
        if len(matches) == len(level) and len({match[1].lower() for match in matches}) == 1:
            word = matches[0][1].lower()
            if pattern is _ASSIGNED or usual_role(word) in ("run", "fold") or is_step(word):
                return word, [match[2] for match in matches]
            if usual_role(word) in ("model", "dataset"):
                return usual_role(word) or word, level
    return "", level


def _constants(tables: Sequence[Table], role: str) -> Level | None:
    values = [constant(table, column_of(table, role)) for table in tables]
    return [value for value in values if value] if all(values) else None


def _joined(levels: Sequence[Level]) -> Level:
    return ["/".join(names) for names in zip(*levels, strict=True)]


def _determines(one: Level, other: Level) -> bool:
    return len(set(zip(one, other, strict=True))) == len(set(one))


def _crossed(one: Level, other: Level) -> bool:
    return not _determines(one, other) and not _determines(other, one)


def _some(level: Level) -> str:
    return listing(dict.fromkeys(level), most=3)
