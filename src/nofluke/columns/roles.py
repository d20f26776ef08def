"""Which column plays which role: by option, else by the source's word, else by its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.joint_headers import headers_of_score
from nofluke.columns.keys import Key, determines, joint, key_of, subset
from nofluke.columns.request import Request
from nofluke.columns.run_names import with_repeats_from_folds, with_runs_from_names
from nofluke.columns.selection import choose_models
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.arrays import Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, guess_of
from nofluke.table import Labels, Table

KEY_ROLES = ("dataset", "item", "fold", "run", "sample", "cluster")
FILE = "file"  # the column that tells several files apart, where none has a column of models
FEWEST_STEPS = 12  # for a column that is not called a step to be taken for one
# These hold the labels, where another column holds predictions.
_BESIDE_PREDICTIONS = vocabulary.word_set("answer expected reference y observed obs real")
_OTHER_ROLES = ("score", "label", "prediction", "sd", "n", "step", "measure")


@dataclass(kw_only=True, eq=False)
class Roles:
    """What is known of the table's columns so far."""

    table: Table
    columns: dict[str, str] = field(default_factory=dict)  # role -> its column
    keys: dict[str, Labels] = field(default_factory=dict)  # the roles that tell rows apart
    taken: set[str] = field(default_factory=set)  # columns that are spoken for
    models: tuple[str, ...] = ()  # the columns that together name the model
    grid: tuple[str, ...] = ()  # columns of unusual name that complete the grid of keys
    joined: dict[str, str] = field(default_factory=dict)  # the score's columns -> their other part
    reasons: dict[str, str] = field(default_factory=dict)  # why a column was left out
    notes: list[Caveat] = field(default_factory=list)

    @property
    def free(self) -> list[str]:
        return [column for column in self.table.columns if column not in self.taken]

    @property
    def texts(self) -> list[str]:
        """The free columns that hold no numbers."""
        return [column for column in self.free if not self.table.is_numeric(column)]

    @property
    def files(self) -> list[str]:
        """The column that tells files apart, while it is free."""
        return [FILE] if FILE in self.free else []

    @property
    def has_own_key(self) -> bool:
        """Whether a design's own role tells rows apart."""
        return not self.keys.keys() <= NOUNS.keys()

    def cells(self, *columns: str, but: str = "") -> Key:
        """The combinations of the keys so far, but for one, and of these columns."""
        labels = [each for role, each in self.keys.items() if role != but]
        keys = list(map(key_of, (*labels, *map(self.table.labels, columns))))
        return joint(*keys) if keys else Key(np.zeros(len(self.table), dtype=np.int32), 1)

    def named(self, role: str) -> list[str]:
        """The free columns that have one of the role's usual names."""
        found = (column for column in self.free if vocabulary.usual_role(column) == role)
        named = vocabulary.by_preference(found)
        if role in ("label", "prediction") and not named and (pair := self._truth_and_prediction()):
            return [column for column in self.free if column == pair[role == "prediction"]]
        if role == "label" and not named and self.named("prediction"):
            return [
                column for column in self.free if vocabulary.stem(column) in _BESIDE_PREDICTIONS
            ]
        return named

    def _truth_and_prediction(self) -> tuple[str, str] | None:
        """Actual price and Predicted price, where the models have rows or files of their own."""
        columns = self.table.columns
        if "model" not in self.keys and FILE not in columns:
            return None
        truths = list(filter(vocabulary.says_truth, columns))
        predictions = list(filter(vocabulary.says_prediction, columns))
        if len(truths) != 1 or len(predictions) != 1:
            return None
        is_scored = any(vocabulary.metric_words(c) - {"error", "value"} for c in columns)
        first, second = (vocabulary.words(c)[1:] for c in (*truths, *predictions))
        return (truths[0], predictions[0]) if first == second != () and not is_scored else None

    def assign(self, role: str, column: str, labels: Labels | None = None) -> None:
        self.columns[role] = column
        self.taken.add(column)
        if labels is not None and _varies(labels):
            self.keys[role] = labels

    def assign_models(self, columns: Sequence[str], labels: Labels, request: Request) -> None:
        """Also leaves out the rows of models that --only does not name."""
        self.models = tuple(columns)
        self.columns["model"] = ", ".join(columns)
        self.taken.update(columns)
        self.keys["model"] = labels
        if request.only:
            keep = np.isin(labels.codes, choose_models(labels.names, request.only))
            self.table = self.table.filter(keep)
            kept = {role: subset(key, keep) for role, key in self.keys.items()}
            self.keys = {role: key for role, key in kept.items() if role == "model" or _varies(key)}

    def add(self, column: pl.Series) -> str:
        self.table = self.table.with_columns(column)
        return column.name

    def number_rows(self, name: str, within: Sequence[str]) -> str:
        """Add a column that counts, from 1, the rows that share their keys and these columns."""
        return self.add(pl.Series(name, places_within(self.cells(*within)) + 1))

    def guess(self, role: str, column: str) -> None:
        self.assign(role, column, self.table.labels(column))
        self.note_guess(role, column)

    def note(self, *, code: str, message: str) -> None:
        self.notes.append(Caveat(code=code, message=message))

    def note_guess(self, role: str, column: str) -> None:
        message = (
            f"Going by its values, '{column}' was taken to hold the {NOUNS[role]}s. If so, "
            f"{option(role, column)} says it; if not, give the column its role."
        )
        self.notes.append(guess_of({role: column}, code="role_guessed", message=message))

    def note_design(self, design: str, *, code: str, message: str) -> None:
        self.notes.append(guess_of({"design": design}, code=code, message=message))

    def recast(self, old: str, new: str) -> None:
        self.columns[new] = self.columns.pop(old)
        self.keys[new] = self.keys.pop(old)


def find_roles(table: Table, request: Request) -> Roles:
    table = with_repeats_from_folds(with_runs_from_names(table, request), request)
    table, request = _with_one_dataset_column(table, request)
    roles = Roles(table=table)
    if isinstance(request.score, str) and not table.has(request.score):
        numeric = list(filter(table.is_numeric, table.columns))
        roles.joined = headers_of_score(numeric, request.score)
        request = replace(request, score=None) if roles.joined else request
    stated = _stated(table, request)
    roles.taken.update(column for columns in stated.values() for column in columns)

    if "model" in stated:
        roles.assign_models(stated["model"], table.labels(*stated["model"]), request)
    elif (found := _by_name(roles, "model", roles.named("model"))) and (
        _varies(found[1]) or not _may_name_models(roles, found[0])
    ):
        roles.assign_models(found[:1], found[1], request)
    for role in KEY_ROLES:
        if role in stated:
            roles.assign(role, stated[role][0], roles.table.labels(stated[role][0]))
            if role not in roles.keys and getattr(request, role) is None:
                del roles.columns[role]
    for role in KEY_ROLES:
        if role not in stated and (found := _by_name(roles, role, _candidates(roles, role))):
            roles.assign(role, *found)
    for role in (*_OTHER_ROLES, *(own.name for own in request.own_roles)):
        if role in stated:
            roles.assign(role, stated[role][0])
    # Without another column of items, "sample" has its older meaning.
    if "sample" in roles.keys and "sample" not in stated and "item" not in roles.columns:
        roles.recast("sample", "item")
    _refuse_pooling(roles, stated)
    return roles


def _with_one_dataset_column(table: Table, request: Request) -> tuple[Table, Request]:
    """A task may be named by several columns, such as a source and a target."""
    if not isinstance(request.dataset, list | tuple):
        return table, request
    columns = list(dict.fromkeys(map(table.find, request.dataset)))
    table, name = with_joined(table, columns)
    return table, replace(request, dataset=name or None)


def with_joined(table: Table, columns: Sequence[str]) -> tuple[Table, str]:
    """With one column in the place of these, and its name."""
    name = " / ".join(columns)
    if len(columns) > 1:
        table = table.with_columns(table.labels(*columns).as_series(name)).setting_aside(*columns)
    return table, name


def _stated(table: Table, request: Request) -> dict[str, list[str]]:
    """Roles that the user gave, then those that the source gave to columns still free."""
    stated: dict[str, list[str]] = {}
    owners: dict[str, str] = {}
    for role in ("model", *KEY_ROLES, *_OTHER_ROLES, *(own.name for own in request.own_roles)):
        given = getattr(request, role, request.own.get(role))
        if given is None or (role == "n" and not isinstance(given, str)):
            continue
        names = list(given) if role == "model" and isinstance(given, list | tuple) else [given]
        if role == "model":
            _refuse_models_as_columns(table, names)
        for column in dict.fromkeys(map(table.find, names)):
            if column in owners:
                raise NoflukeError(
                    f"{option(owners[column])} and {option(role)} both name the column '{column}', "
                    "which can play only one role."
                )
            owners[column] = role
            stated.setdefault(role, []).append(column)
    for role, column in table.hints.roles.items():
        if role not in stated and column not in owners:
            stated[role] = [column]
    return stated


def _refuse_models_as_columns(table: Table, names: Sequence[object]) -> None:
    strangers = [name for name in names if isinstance(name, str) and name not in table.columns]
    for column in table.columns if strangers else ():
        if vocabulary.usual_role(column) == "model" and strangers[0] in table.labels(column).names:
            raise NoflukeError(
                f"{option('model')} names the column of models, and '{strangers[0]}' is a value "
                f"in '{column}'. To keep it, pass {option('where', {column: strangers[0]})}."
            )


def _may_name_models(roles: Roles, usual: str) -> bool:
    """Whether a less usual column varies, where the usual one has a single value."""
    table = roles.table
    if table.hints.is_log or len(table.names_ever(usual)) > 1:
        return False
    texts = filter(vocabulary.suggests_models, roles.texts)
    return any(1 < table.frame[column].n_unique() <= len(table) / 2 for column in texts)


def _candidates(roles: Roles, role: str) -> list[str]:
    named = [column for column in roles.named(role) if not _is_train_or_test(roles.table, column)]
    if role == "run" and len(named) > 1:  # beside a seed, many iterations are steps
        named = [c for c in named if not may_count_steps(roles.table, c)] or named
    if role == "fold" and len(named) > 1:  # beside numbered folds, a split's type is a protocol
        named = [c for c in named if re.search(r"\d", str(roles.table.frame[c][0]))] or named
    if role == "sample" and "item" not in roles.keys:  # the generations of an evolution
        return [column for column in named if not may_count_steps(roles.table, column)]
    if role == "item" and named and not any("id" in vocabulary.words(name) for name in named):
        # Two items can have the same question, and only their ids tell them apart.
        ids = [column for column in roles.free if vocabulary.stem(column) == "id"]
        return named + [column for column in ids if _is_shared(roles, column)]
    return named


def holds_setting(table: Table, column: str) -> bool:
    """By the source's word, or by its name."""
    return column in table.hints.settings or vocabulary.is_setting(column)


def may_count_steps(table: Table, column: str) -> bool:
    return vocabulary.is_iteration(column) and table.frame[column].n_unique() >= FEWEST_STEPS


def _is_shared(roles: Roles, column: str) -> bool:
    """Whether the column's names can pair models, unlike a number for each row of a long table."""
    return "model" not in roles.keys or len(roles.table.labels(column).names) < len(roles.table)


def _is_train_or_test(table: Table, column: str) -> bool:
    """Whether the column names parts of the data, which are neither folds nor data sets."""
    if vocabulary.stem(column) not in ("split", "fold", "data", "dataset"):
        return False
    names = table.labels(column).names
    return len(names) > 1 and all(map(vocabulary.is_part, names))


def _by_name(roles: Roles, role: str, candidates: list[str]) -> tuple[str, Labels] | None:
    """The one candidate that says all that the others say."""
    labelled = {column: roles.table.labels(column) for column in candidates}
    labelled = {
        column: labels for column, labels in labelled.items() if not looks_like_scores(labels)
    }
    roles.taken.update(labelled)
    varying = {column: labels for column, labels in labelled.items() if _varies(labels)}
    if not varying and role == "model":
        return next(((column, labels) for column, labels in labelled.items() if labels.names), None)
    if len(varying) < 2:
        return next(iter(varying.items()), None)

    keys = {column: key_of(labels) for column, labels in varying.items()}
    if role == "run":  # a seed and a unique id say the same thing within a cell
        cell = [key_of(roles.keys[r]) for r in ("model", "dataset", "fold") if r in roles.keys]
        if "model" not in roles.keys:
            texts = filter(vocabulary.suggests_models, roles.texts)
            cell += [key_of(roles.table.labels(column)) for column in texts]
        # A name for the experiment as a whole tells none of its runs apart.
        keys = {c: k for c, k in keys.items() if not (cell and determines(joint(*cell), k))} or keys
        within = {column: joint(*cell, key) for column, key in keys.items()}
        if len({key.size for key in (*within.values(), joint(*within.values()))}) == 1:
            column = min(keys, key=lambda name: keys[name].size)
            return column, varying[column]
    else:
        for column, key in keys.items():
            if all(determines(key, other) for other in keys.values()):
                return column, varying[column]

    sizes = [f"'{column}' ({counted(keys[column].size, 'value')})" for column in varying]
    choices = [Choice({role: column}) for column in varying]
    if role == "model":
        choices.append(Choice({role: list(varying)}, "to combine them"))
    raise Question(
        f"In {roles.table.source}, {listing(sizes)} could each be the {role} column.", choices
    )


def _refuse_pooling(roles: Roles, stated: dict[str, list[str]]) -> None:
    for column in roles.table.hints.choose_one:
        if any(column in columns for columns in stated.values()):
            continue
        names = roles.table.rivals(column)
        if len(names) > 1:
            choices = listing((option("where", {column: name}) for name in names), last="or")
            raise NoflukeError(
                f"{roles.table.source} holds scores under {len(names)} values of '{column}', "
                f"which must not be pooled. Pass {choices}."
            )


def places_within(key: Key) -> Ints:
    """Each row's place among those of its group, from 0."""
    places = pl.DataFrame({"group": key.codes}).select(pl.int_range(pl.len()).over("group"))
    return places.to_series().to_numpy()


def _varies(labels: Labels) -> bool:
    return len(labels.names) > 1 or (len(labels.names) == 1 and labels.codes.min() < 0)


def looks_like_scores(labels: Labels) -> bool:
    """A column of fractions that rarely repeat holds scores, even if it is headed 'model'."""
    names = labels.names
    return (
        2 * len(names) > len(labels.codes)
        and all(re.fullmatch(r"-?\d*\.\d+(e-?\d+)?|-?\d+", name) for name in names[:50])
        and any(float(name) % 1 for name in names[:50])
    )
