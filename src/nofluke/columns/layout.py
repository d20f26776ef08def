"""Where the scores are: in one column, a column a model, or a row a model."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.descriptions import descriptions
from nofluke.columns.direction import go_both_ways, is_a_score, names_a_score
from nofluke.columns.joint_headers import joined_scores
from nofluke.columns.model_column import (
    find_unusual_model_column,
    holds_one_models_scores,
    numbered_columns,
)
from nofluke.columns.prediction_columns import find_predictions
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles
from nofluke.columns.run_names import models_and_runs
from nofluke.columns.score_columns import (
    choose_score,
    measures,
    metric_columns,
    sd_beside,
    sole_measure,
)
from nofluke.columns.selection import choose_models
from nofluke.columns.structure import (
    are_counted,
    assign_grid,
    guess_grid_roles,
)
from nofluke.columns.sweeps import are_levels, sweep_question
from nofluke.columns.units import name_units, role_of_word
from nofluke.columns.unlabelled_rows import BY_POSITION, needs_design
from nofluke.columns.wide_columns import (
    model_columns,
    note_mostly_text,
    note_unused_columns,
    without_descriptions,
)
from nofluke.core.arrays import Floats
from nofluke.core.errors import listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.table import Labels, Table
from nofluke.table.labels import labels_of

ACROSS = "(columns)"  # what plays a role when the headers do
SOLE_MODEL = "the model"  # where there is just one, and nothing names it
UNNAMED = "score"  # what a score is called where the table does not name it


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """The cells of `columns`, laid end to end, and each one's label in every role."""

    table: Table
    columns: tuple[str, ...]
    keys: Mapping[str, Labels]  # the model, and each other role that varies
    roles: Mapping[str, str]
    model_columns: tuple[str, ...]
    score: str
    caveats: tuple[Caveat, ...]
    is_named: bool = True  # whether a column or the user names the score, rather than the headers
    reasons: Mapping[str, str] = field(default_factory=dict)  # why columns were left out

    @property
    def unused(self) -> list[str]:
        used = {*self.roles.values(), *self.model_columns, *self.columns}
        return [column for column in self.table.columns if column not in used]

    def numbers(self) -> Floats:
        parts = [self.table.numbers(column) for column in self.columns]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def place(self, cell: int) -> str:
        column, row = divmod(int(cell), len(self.table))
        where = self.table.place(row)
        return where if len(self.columns) == 1 else f"{where}, column '{self.columns[column]}'"


def role_in_words(role: str, column: str) -> str:
    """Such as 'run = Seed', or 'a column for each model'."""
    noun = vocabulary.NOUNS[role]
    if column == ACROSS:
        return f"a column for each {noun}"
    if column == BY_POSITION:
        return f"{noun}s in the order of the rows"
    return column if column == role else f"{role} = {column}"


def find_layout(roles: Roles, request: Request) -> Layout:
    assign_grid(roles, request)
    if "model" not in roles.keys:
        find_unusual_model_column(roles, request)
    if request.alone and "model" not in roles.keys and holds_one_models_scores(roles, request):
        name, roles.columns["model"] = roles.columns.get("prediction", SOLE_MODEL), ACROSS
        roles.keys["model"] = Labels(np.zeros(len(roles.table), dtype=np.int32), (name,))
    find_predictions(roles, request)
    if "model" not in roles.keys:
        return _column_a_model(roles, request)
    if roles.joined and len(roles.keys) > 1:
        roles.table.find(str(request.score))  # the headers' other parts have no role left to play
    if "score" not in roles.columns and "prediction" not in roles.columns:
        if layout := _row_a_model(roles, request):
            return layout
        roles.assign("score", choose_score(roles, request))
    column = roles.columns["prediction" if "label" in roles.columns else "score"]
    _name_units(roles, [column], request)
    return _laid_out(roles, [column], {}, _score_name(roles, column))


def _name_units(roles: Roles, scores: Sequence[str], request: Request) -> None:
    if "label" not in roles.columns:
        guess_grid_roles(roles, scores, request)
    name_units(roles, scores, request)


def _column_a_model(roles: Roles, request: Request) -> Layout:
    columns = model_columns(roles, request)
    across = {"model": [roles.joined.get(column, column) for column in columns]}
    series = vocabulary.numbered(across["model"])
    if series is not None and len(columns) > len(set(series[2])) > 1:  # a_seed0, a_seed1, b_seed0
        word, numbers, models = series
        if role_of_word(word) not in roles.keys:
            across = {"model": models, role_of_word(word): numbers}
    elif roles.keys.keys() == {"step"} and (split := models_and_runs(across["model"])):
        across = {"model": split[0], "run": split[1]}  # ppo_0, ppo_1, sac_0, sac_1
        roles.notes += split[2]
    if request.only:
        models = list(dict.fromkeys(across["model"]))
        chosen = {models[place] for place in choose_models(models, request.only)}
        kept = [place for place, model in enumerate(across["model"]) if model in chosen]
        columns = [columns[place] for place in kept]
        across = {role: [names[place] for place in kept] for role, names in across.items()}
    roles.taken.update(columns)
    if len(across) == 1 and (len(columns) > 1 or request.alone):
        _name_units(roles, columns, request)
    if not request.only:
        note_unused_columns(roles)
    return _across_headers(roles, columns, across, request)


def _row_a_model(roles: Roles, request: Request) -> Layout | None:
    """Headers that name folds, seeds or data sets, if that is what they name."""
    numeric = measures(roles)
    in_series = numbered_columns(numeric)
    if series := vocabulary.numbered(in_series):
        word, numbers, rests = series
        role = role_of_word(word)
        if len(set(rests)) == 1 and role not in roles.keys:
            return _laid_out(roles, in_series, {role: numbers}, rests[0] or UNNAMED)

    if are_counted(numeric) and roles.keys.keys() <= {"model", "dataset"}:
        if roles.models == (FILE,):
            name_units(roles, numeric, request)
        if "dataset" in roles.keys and request.unit in (None, "dataset"):
            roles.note_design(
                "datasets",
                code="role_guessed",
                message=f"The columns {listing(numeric, most=3)} were taken as runs on each "
                f"data set. If they are not, choose one with {option('score')}.",
            )
            return _laid_out(roles, numeric, {"run": numeric}, UNNAMED)

    is_summary = request.n is not None or request.unit == "model" or "sd" in roles.columns
    if is_summary or roles.table.hints.scores or roles.cells().size < len(roles.table):
        return None
    if not {"dataset", "item", "fold"}.isdisjoint(roles.keys):
        return None
    if any(map(vocabulary.interval_end, numeric)) or (not roles.joined and joined_scores(numeric)):
        return None
    aside = descriptions(roles.table, numeric, are_models=False)
    columns = [column for column in numeric if column not in aside]
    if len([c for c in columns if not vocabulary.is_spread(c)]) < 2 or all(
        map(vocabulary.is_statistic, columns)
    ):
        return None
    if any(sd_beside(column, columns) for column in numeric):
        return None
    role = (request.design and request.unit) or "dataset"
    if len(roles.keys) > 1 and (role != "dataset" or not request.design):
        return None  # beside a column of runs, they may as well be several metrics
    if request.design is None:
        if are_levels([roles.joined.get(column, column) for column in columns]):
            raise sweep_question(roles.table, None, columns)
        if _are_merely_numbered(columns):
            raise needs_design(
                f"{roles.table.source} has a row for each model, but its headers "
                f"({listing(columns, most=3)}) do not say what a column is"
            )
        if not roles.joined and (
            metric_columns(columns)
            or any(map(vocabulary.is_metric, columns))
            or 2 * sum(map(is_a_score, columns)) > len(columns)
            or (go_both_ways(columns) and 3 * sum(map(names_a_score, columns)) > len(columns))
        ):
            return None
        roles.note_design(
            "datasets",
            code="columns_taken_as_datasets",
            message=f"The columns {listing(columns, most=4)} were taken as data sets. If they "
            f"are runs, folds or items, pass {option('design')}.",
        )
    without_descriptions(roles, numeric, are_models=False)
    note_mostly_text(roles)
    return _across_headers(
        roles, columns, {role: [roles.joined.get(c, c) for c in columns]}, request
    )


def _across_headers(
    roles: Roles, columns: Sequence[str], across: Mapping[str, Sequence[str]], request: Request
) -> Layout:
    if name := str(request.score) if roles.joined else sole_measure(roles):
        return _laid_out(roles, columns, across, name)
    return dataclasses.replace(
        _laid_out(roles, columns, across, _shared_metric(columns)), is_named=False
    )


def _are_merely_numbered(columns: Sequence[str]) -> bool:
    """As 0, 1, 2 and Accuracy-1, Accuracy-2 are, but not pass@1 and pass@10."""
    parts = [vocabulary.words(column) for column in columns]
    if not all(part and part[-1].isdigit() and part[:-1] == parts[0][:-1] for part in parts):
        return False
    numbers = [int(part[-1]) for part in parts]
    counts_up = max(numbers) - min(numbers) == len(numbers) - 1
    prefix = "".join(parts[0][:-1])
    are_datasets = prefix in ("d", "ds") or vocabulary.usual_role(prefix) == "dataset"
    return not prefix or (counts_up and len(columns) > 2 and not are_datasets)


def _laid_out(
    roles: Roles,
    columns: Sequence[str],
    across: Mapping[str, Sequence[str]],
    score: str,
) -> Layout:
    keys = dict(roles.keys)
    if len(columns) > 1:
        for role, labels in keys.items():
            keys[role] = dataclasses.replace(labels, codes=np.tile(labels.codes, len(columns)))
    for role, headers in across.items():
        labels = labels_of(pl.Series(headers))
        keys[role] = Labels(np.repeat(labels.codes, len(roles.table)), labels.names)
    return Layout(
        table=roles.table,
        columns=tuple(columns),
        keys=keys,
        roles=dict.fromkeys(across, ACROSS) | roles.columns,
        model_columns=roles.models,
        score=score,
        caveats=tuple(roles.notes),
        is_named=score != UNNAMED
        or (roles.columns.get("score") == UNNAMED and not roles.table.hints.is_score_unnamed),
        reasons=roles.reasons,
    )


def _score_name(roles: Roles, column: str) -> str:
    """A column headed 'value' takes its name from a column of metrics that names just one."""
    is_value = vocabulary.words(column)[-1:] in (("value",), ("estimate",))
    if (is_value or vocabulary.is_neutral(column)) and (name := sole_measure(roles)):
        return name
    return UNNAMED if column.casefold() == "mean" else column


def _shared_metric(columns: Sequence[str]) -> str:
    """'rmse' for the columns ridge_rmse and lasso_rmse."""
    shared = frozenset.intersection(*map(vocabulary.metric_words, columns))
    if all(map(vocabulary.is_neutral, shared)):
        return UNNAMED
    common = set.intersection(*({*vocabulary.words(column)} for column in columns))
    return " ".join(word for word in vocabulary.words(min(columns)) if word in common)
