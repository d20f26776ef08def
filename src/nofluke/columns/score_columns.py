"""Which columns hold scores."""

from collections.abc import Mapping, Sequence

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.direction import names_a_score
from nofluke.columns.gold import partial_gold
from nofluke.columns.joint_headers import joined_scores
from nofluke.columns.keys import determines, joint, key_of
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles
from nofluke.columns.sweeps import names_levels
from nofluke.columns.values import SAMPLE, holds_times, is_counter, is_whole, readable
from nofluke.columns.windows import holds_windows
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.table import Labels, Table
from nofluke.table.cells import is_number

_MARKS = vocabulary.word_set("verdict grade correctness judgement judgment")


def measures(roles: Roles) -> list[str]:
    """The free columns of numbers, but for row numbers and settings."""
    table = roles.table
    if roles.joined:
        return list(roles.joined)
    numeric = [
        column
        for column in roles.free
        if column not in (*table.hints.settings, *roles.grid)
        and table.is_numeric(column)
        and not numbers_rows(table, column)
    ]
    if "model" in roles.keys:
        numeric = [column for column in numeric if not _holds_answers(table, column)]
    if all(map(vocabulary.is_bookkeeping, numeric)):
        numeric += verdict_columns(roles)
    plain = [column for column in numeric if not vocabulary.is_setting(column)]
    if "model" in roles.keys or metric_columns(plain):
        return plain
    return [c for c in numeric if c in plain or _resembles(table, c, plain)]


def _holds_answers(table: Table, column: str) -> bool:
    """With two values, correct_answer may say whether an answer was."""
    return vocabulary.holds_answers(column) and table.frame[column].drop_nulls().n_unique() > 2


def verdict_columns(roles: Roles) -> list[str]:
    """Words such as pass and fail. Beside labels they may be classes, so the header decides."""
    found = [c for c in roles.free if vocabulary.stem(c) not in ("status", "state")]
    if _has_labels(roles):
        found = [c for c in found if "model" in roles.keys and vocabulary.stem(c) in _MARKS]
    return list(filter(roles.table.holds_verdicts, found))


def _has_labels(roles: Roles) -> bool:
    return (
        "label" in roles.columns
        or any(map(vocabulary.says_prediction, roles.free))
        or bool(roles.named("label"))
    )


def _resembles(table: Table, column: str, models: Sequence[str]) -> bool:
    """Whether a column named like a setting is a model, as LR and Momentum can be."""
    if not models:
        return False
    own = readable(table, column)[:1000]
    others = np.concatenate([readable(table, model)[:1000] for model in models])
    own, others = own[~np.isnan(own)], others[~np.isnan(others)]
    if np.isin(own, others).all() or not len(others):
        return True
    overlaps = own.max() >= others.min() and own.min() <= others.max()
    return bool(overlaps) and 2 * len(np.unique(own)) > len(own)


def numbers_rows(table: Table, column: str) -> bool:
    """Whether a column of numbers is an index. A model's column may lack a header too."""
    if column not in table.unnamed and vocabulary.is_row_number(column):
        return True
    if holds_windows(table, column):
        return True
    if vocabulary.is_id(column) or vocabulary.is_group(column) or column.endswith("_seed"):
        values = readable(table, column)
        return is_whole(values) and bool(np.any(values > 1))
    is_first = column in table.columns[: 1 + (table.columns[0] == FILE)]
    if is_first and column in table.unnamed:
        return all(map(str.isdigit, table.labels(column).names))
    if is_first and names_levels(column):  # a sweep's levels come in order
        steps = np.diff(readable(table, column)[:SAMPLE])
        if len(steps) > 1 and (np.all(steps > 0) or np.all(steps < 0)):
            return True
    # Under any other header: 1, 2, 3, … beside at least two columns of fractions.
    if (
        len(table.columns) < 3
        or len(table) < (3 if is_first else 8)
        or vocabulary.metric_words(column)
    ):
        return False
    values = readable(table, column)
    if not (
        is_whole(values) and np.max(values) in (len(table) - 1, len(table)) and is_counter(values)
    ):
        return False
    others = [other for other in table.columns if other != column and table.is_numeric(other)]
    return len(others) > 1 and not any(is_whole(readable(table, other)) for other in others[:2])


def choose_score(roles: Roles, request: Request) -> str:
    """The score column of a table that has a column of models."""
    table = roles.table
    candidates = [column for column in table.hints.scores if column not in roles.taken]
    if not candidates:
        numeric = measures(roles)
        plausible = [
            column
            for column in numeric
            if not vocabulary.is_bookkeeping(column)
            and not _belongs_to_a_summary(column)
            and vocabulary.usual_role(column) != "label"
            and not (vocabulary.usual_role(column) == "prediction" and roles.named("label"))
        ]
        if not any(map(vocabulary.metric_words, plausible)):
            plausible += [
                column for column in roles.named("label") if _differs_by_model(roles, column)
            ]
        # A score column that is mostly text is still the score, and its text is the fault.
        candidates = plausible or list(filter(vocabulary.is_metric, _unread(roles))) or numeric
        # A mean time with its sd is the score, where no other score is named.
        if len(means := [c for c in numeric if sd_beside(c, numeric)]) == 1:
            others = [c for c in plausible if not _is_about(c, means[0])]
            if all(vocabulary.is_neutral(w) for c in others for w in vocabulary.metric_words(c)):
                candidates = means + others
        if any("mean" in vocabulary.words(column) for column in candidates):
            candidates = [column for column in candidates if not vocabulary.is_statistic(column)]
        if len(candidates) > 1:
            candidates = _likely_scores(roles, candidates) or candidates
        if len(candidates) == 1:
            _refuse_predictions(roles, candidates[0], plausible)
    if len(candidates) > 1:  # a judge's column, beside gold for some rows
        candidates = [column for column in candidates if column != partial_gold(table, "")]
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise NoflukeError(
            f"{table.source} has no column of scores among {listing(table.columns, most=12)}. "
            f"Name one with {option('score')}, or pass {option('label')} and "
            f"{option('prediction')}."
        )
    is_summary = request.n is not None or any(map(_belongs_to_a_summary, roles.free))
    if scores := joined_scores(candidates) if len(roles.keys) == 1 else ():
        raise which_score(table.source, scores)
    is_lone = len(table) == len(roles.keys["model"].names) and not is_summary
    if is_lone and not any(_has_spread(table, column) for column in candidates):
        unnamed = [column for column in candidates if not vocabulary.metric_words(column)]
        could_be_datasets = len(unnamed) > 1 and not metric_columns(candidates)
        raise one_score_a_model(table.source, several=unnamed if could_be_datasets else ())
    is_sparse = table.hints.is_log or "step" in roles.keys
    if len(table.inputs) > 1 and not is_sparse and _never_in_one_row(table, candidates):
        raise NoflukeError(
            f"The files head their scores differently: {listing(candidates, most=12)}. Give that "
            "column the same name in each."
        )
    raise which_score(table.source, candidates)


def _refuse_predictions(roles: Roles, score: str, columns: Sequence[str]) -> None:
    """A vaguely named column that follows one which is the same for every model."""
    table, own = roles.table, readable(roles.table, score)[:SAMPLE]
    if vocabulary.metric_words(score) - {"mean", "value"} or names_a_score(score) or is_whole(own):
        return
    for column in (column for column in columns if column != score):
        other = readable(table, column)[:SAMPLE]
        is_near = np.nansum(np.abs(own - other)) < np.nansum(np.abs(own - np.nanmean(own))) / 2
        if is_near and fixed_by(roles.keys, table, column) not in (None, "model"):
            raise Question(
                f"In {table.source}, '{score}' looks like a prediction of '{column}'.",
                [
                    Choice({"label": column, "prediction": score, "metric": "mae"}),
                    Choice({"score": score}, "if it is a score"),
                ],
            )


def holds_measures(table: Table, column: str) -> bool:
    """Whether it says which score a row holds: by its name, or as a log's tags do."""
    if vocabulary.stem(column) not in ("tag", "variable", "key"):
        return vocabulary.names_measure(column)
    return any(names_a_score(str(name)) for name in table.frame[column].head(SAMPLE).unique())


def sole_measure(roles: Roles) -> str | None:
    """What a column of metrics calls the score, if it names just one."""
    named = (roles.table.labels(c).names for c in roles.free if holds_measures(roles.table, c))
    return next((names[0] for names in named if len(names) == 1 and not is_number(names[0])), None)


def sd_beside(mean: str, columns: Sequence[str]) -> str | None:
    """sd_seconds beside mean_seconds. Alone, a name that begins with SD may be a model's."""
    first, *rest = vocabulary.words(mean) or ("",)
    twins = (c for c in columns if vocabulary.words(c) in (("sd", *rest), ("std", *rest)))
    return next(twins, None) if rest and first in ("mean", "avg") else None


def _is_about(column: str, mean: str) -> bool:
    own = tuple(word for word in vocabulary.subject(column) if not word.isdigit())
    is_statistic = vocabulary.is_statistic(column) and own[-1:] == vocabulary.subject(mean)[-1:]
    return own == vocabulary.subject(mean) or is_statistic or column == mean


def which_score(source: str, candidates: Sequence[str]) -> Question:
    likely = {"test", "val", "acc", "accuracy", "main", "gold", "reward", "rew", "return", "ret"}
    ranked = sorted(
        candidates,
        key=lambda name: (
            not vocabulary.metric_words(name),
            -len(likely & {*vocabulary.words(name)}),
        ),
    )
    return Question(
        f"{source} has several columns that could be the score: {listing(candidates, most=12)}.",
        [Choice({"score": name}) for name in ranked],
        any_one=True,
    )


def _has_spread(table: Table, column: str) -> bool:
    return table.spreads(column) is not None or table.intervals(column) is not None


def _never_in_one_row(table: Table, columns: Sequence[str]) -> bool:
    filled = np.array([~np.isnan(readable(table, column)) for column in columns])
    return bool(filled.any(axis=1).all() and filled.sum(axis=0).max() == 1)


def _unread(roles: Roles) -> list[str]:
    return [column for column in roles.free if vocabulary.stem(column) != "metric"]


def _likely_scores(roles: Roles, columns: Sequence[str]) -> list[str]:
    """Without constants, settings, and whole numbers that stand beside a metric's fractions."""
    table = roles.table
    values = {column: readable(table, column) for column in columns}
    named = [column for column in columns if vocabulary.metric_words(column)]
    fractions = any(not is_whole(values[column]) for column in named)
    is_told = "score" in map(str.casefold, named)
    held_out = {vocabulary.metric_words(c) for c in named if not vocabulary.is_training(c)}
    trained = [
        c for c in named if vocabulary.is_training(c) and vocabulary.metric_words(c) in held_out
    ]
    named = [column for column in named if column not in trained]
    finest = max((table.frame[column].n_unique() for column in named), default=0)
    return [
        column
        for column, own in values.items()
        if column in named
        or not (
            column in trained
            or (_is_balanced(own) and 3 * table.frame[column].n_unique() <= finest)
            or (names_levels(column) and 2 * table.frame[column].n_unique() <= len(table))
            or np.ptp(own) == 0
            or (fractions and is_whole(own) and not np.isnan(own).all())
            or (is_told and is_whole(own) and not (names_a_score(column) or np.isnan(own).any()))
            or vocabulary.words(column)[-1:] in (("epoch",), ("confidence",))
            or holds_times(table, column)
            or fixed_by(roles.keys, table, column)
        )
    ]


def _is_balanced(values: Floats) -> bool:
    """Whether each value comes equally often, as a setting's do in a sweep."""
    return bool(np.ptp(np.unique(values, return_counts=True)[1]) == 0)


def fixed_by(keys: Mapping[str, Labels], table: Table, column: str) -> str | None:
    """The role, if any, each of whose members has one value of the column in all its rows."""
    own = key_of(table.labels(column))
    repeated = (role for role, labels in keys.items() if 2 * len(labels.names) <= len(table))
    return next((role for role in repeated if determines(key_of(keys[role]), own)), None)


def _differs_by_model(roles: Roles, column: str) -> bool:
    """An item's true label is the same for every model, so this is a grade of their answers."""
    if not roles.table.is_numeric(column) or "item" not in roles.keys:
        return False
    units = joint(*(key_of(roles.keys[role]) for role in ("dataset", "item") if role in roles.keys))
    return not determines(units, key_of(roles.table.labels(column)))


def _belongs_to_a_summary(column: str) -> bool:
    is_count = vocabulary.usual_role(column) in ("n", "runs")
    return is_count or vocabulary.is_spread(column) or bool(vocabulary.interval_end(column))


def metric_columns(columns: Sequence[str]) -> list[str]:
    """Those named as metrics, unless they are so few that they must be models, such as EM."""
    plausible = [column for column in columns if not vocabulary.is_bookkeeping(column)]
    worded = [column for column in plausible if vocabulary.metric_words(column)]
    kinds = {vocabulary.metric_words(column) for column in worded}
    if len(kinds) > 1 and 2 * len(worded) > len(plausible):
        return worded
    metrics = [column for column in worded if vocabulary.is_metric(column)]
    return metrics if len(metrics) > 1 or len(plausible) < 3 else []


def one_score_a_model(source: str, *, several: Sequence[str] = ()) -> NoflukeError:
    meaning = f"if {listing(several, most=3)} are data sets"
    return Question(
        f"{source} has one score for each model. That shows nothing of how scores vary, so no "
        "test is possible.",
        [Choice({"design": "datasets"}, meaning)] if several else [],
        otherwise="Give scores for several runs, folds, data sets or items; or, if the score is a "
        f"rate such as accuracy, pass the size of the test set with {option('n')}.",
    )
