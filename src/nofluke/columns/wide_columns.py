"""Which columns of a wide table are compared, and what is said of the rest."""

from collections.abc import Sequence

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.descriptions import descriptions, refuse_tallies, unlike_the_models
from nofluke.columns.direction import is_a_score, names_a_score
from nofluke.columns.joint_headers import crossed_with_models, joined_scores, paired_headers
from nofluke.columns.other_kinds import PERIODS
from nofluke.columns.prediction_columns import holds_predictions
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles
from nofluke.columns.score_columns import measures, metric_columns, numbers_rows, which_score
from nofluke.columns.values import holds_times, is_whole, lies_apart, readable
from nofluke.columns.vocabulary import canonical
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing, marked
from nofluke.core.options import as_list
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.stats.metrics import metric_of
from nofluke.table import Table
from nofluke.table.cells import is_number

_HEAD = 200  # rows enough to tell what a column holds


def model_columns(roles: Roles, request: Request) -> list[str]:
    """The columns that are models, in a table without a column that names them."""
    table = roles.table
    for role in ("score", "prediction"):
        if role in roles.columns:
            raise _no_model_column(roles, f"'{roles.columns[role]}' holds the {role}s")
    if "label" in roles.columns:
        candidates = _prediction_columns(roles, request)
    else:
        candidates = measures(roles)
    # A blank column is a model without scores, which must not vanish unremarked.
    candidates += [c for c in roles.free if table.is_blank(c) and _is_plain(table, c)]
    if request.only:  # which may name a model that is called like a setting, or coded otherwise
        candidates += as_list(request.only) if "label" in roles.columns else []
        candidates += [c for c in roles.free if vocabulary.is_setting(c) and table.is_numeric(c)]
        return [column for column in roles.free if column in candidates]
    if not roles.joined and (scores := joined_scores(candidates)):
        raise which_score(table.source, scores)
    pure = list(filter(is_a_score, candidates))
    metrics = metric_columns(candidates) or (pure if 2 * len(pure) > len(candidates) > 2 else [])
    if not roles.joined and metrics:
        raise _no_model_column(roles, f"its scores are headed {listing(map(repr, metrics))}")
    if not roles.joined and "label" not in roles.columns:
        _refuse_wins_and_losses(table)
        _refuse_models_down_the_rows(roles, candidates)
        _refuse_the_truth_as_a_model(table, candidates)
        _refuse_tasks_in_headers(table, candidates)
    if not candidates:
        raise NoflukeError(
            f"{table.source} has no column of scores among {listing(table.columns, most=12)}. "
            "Give numbers, or put the true labels in a column beside the predictions."
        )
    models = without_descriptions(roles, candidates, are_models=True)
    details = [column for column in candidates if column not in models]
    unlike = [] if "label" in roles.columns else unlike_the_models(table, candidates, details)
    if (takes := metric_of(request.metric).takes) in ("numbers", "probabilities"):
        unlike = _unlike_the_truth(roles, models, takes)
    models = [column for column in models if column not in unlike]
    if unlike:
        roles.reasons |= dict.fromkeys(unlike, "unlike the models' scores in kind or scale")
        roles.notes.append(
            Guess(
                code="columns_left_out",
                message=f"Left out {listing(map(repr, unlike), most=12)}, whose values seem to "
                "describe the rows rather than score a model. To compare one, name it with "
                f"{option('only')}.",
                about="model",
                taken=f"{len(models)} columns",
                remedy=option("only", models),
            )
        )
    return models


def _unlike_the_truth(roles: Roles, columns: Sequence[str], takes: str) -> list[str]:
    """Inputs or errors beside the forecasts. By its values alone, one could be a broken model."""
    table, label = roles.table, roles.columns["label"]
    far = [c for c in columns if lies_apart(readable(table, c), readable(table, label))]
    if takes == "probabilities":
        values = {column: readable(table, column) for column in columns}
        far = [c for c, own in values.items() if is_whole(own) or np.any(np.abs(own - 0.5) > 0.5)]
    near = [column for column in columns if column not in far]
    sure = [c for c in far if names_a_score(c) or vocabulary.stem(c) in PERIODS]
    unsure = [c for c in far if c not in sure and not vocabulary.says_prediction(c)]
    unsure = [c for c in unsure if vocabulary.share_of_models([c]) <= 0]
    unsure = [c for c in unsure if not vocabulary.interval_end(c)]
    if len(near) < 2 or all(map(vocabulary.says_prediction, near)):
        return [*sure, *unsure] if len(near) > 1 else []
    if unsure:
        raise Question(
            f"In {table.source}, the values of {listing(map(repr, unsure))} are unlike predictions "
            f"of '{label}', and may describe the rows instead.",
            [Choice({"only": [c for c in columns if c not in sure + unsure]}, "to leave them out")],
            otherwise=f"If they are models, name them too with {option('only')}.",
        )
    return sure


def _refuse_models_down_the_rows(roles: Roles, headers: Sequence[str]) -> None:
    """Several columns such as 'strategy' recur, beside headers that are not those of models."""
    rivals = sorted(recurring_models(roles), key=lambda c: len(roles.table.labels(c).names))
    if len(rivals) > 1 and vocabulary.share_of_models(headers) <= 0:
        raise Question(
            f"In {roles.table.source}, {listing(map(repr, rivals))} could each name the models.",
            [Choice({"model": column}) for column in rivals],
            otherwise=f"If the models are columns, name each with {option('only')}.",
        )


def _refuse_wins_and_losses(table: Table) -> None:
    if {"wins", "losses"} <= set(map(vocabulary.stem, table.frame.columns)):
        raise NoflukeError(
            f"{table.source} counts wins and losses, so its columns are no models. Name the two "
            f"sides with {option('first')} and {option('second')}, or the column of models with "
            f"{option('model')}."
        )


def _refuse_the_truth_as_a_model(table: Table, headers: Sequence[str]) -> None:
    """gold_match beside svm_match and knn_match, where all hold classes."""
    for column in headers:
        first, *rest = vocabulary.words(column) or ("",)
        is_named = first in ("gold", "true", "truth", "actual") and rest
        twins = [
            c for c in headers if c != column and vocabulary.words(c)[-len(rest) :] == (*rest,)
        ]
        if is_named and len(twins) > 1 and is_whole(readable(table, column)):
            raise Question(
                f"In {table.source}, '{column}' may be the truth that {listing(twins, most=3)} "
                "predict.",
                [Choice({"label": column, "only": twins})],
                otherwise=f"If all hold models' scores, name each with {option('only')}.",
            )


def _refuse_tasks_in_headers(table: Table, headers: Sequence[str]) -> None:
    """iris|svm, iris|knn, wine|svm, wine|knn, where the tasks' scores do not even overlap."""
    for tasks in crossed_with_models(headers):
        heads = np.nan_to_num([[readable(table, c)[:_HEAD] for c in own] for own in tasks.values()])
        means = heads.mean(axis=2)
        if means.min(axis=1).max() - means.max(axis=1).min() > heads.std(axis=2).mean():
            raise Question(
                f"The headers of {table.source} join each model to {listing(tasks, most=4)}, whose "
                "scores lie apart, as those of different tasks do.",
                [Choice({"score": task}) for task in tasks],
                otherwise=f"If each header is a model, name them with {option('only')}.",
                any_one=True,
            )


def recurring_models(roles: Roles) -> list[str]:
    """The columns such as 'solver' whose names recur."""
    table = roles.table
    named = filter(vocabulary.suggests_models, roles.texts)
    return [column for column in named if 2 <= len(table.labels(column).names) <= len(table) / 2]


def _is_plain(table: Table, column: str) -> bool:
    remark = vocabulary.stem(column) in ("note", "notes", "comment", "comments", "remarks")
    return (
        column not in (*table.unnamed, FILE)
        and not remark
        and vocabulary.usual_role(column) is None
    )


def _prediction_columns(roles: Roles, request: Request) -> list[str]:
    table, label = roles.table, roles.columns["label"]
    if table.is_numeric(label):
        return _one_output_a_model(roles, request)
    numeric = measures(roles)
    classes = {canonical(name).casefold() for name in table.labels(label).names}
    names = {column: table.labels(column).names for column in roles.free}
    like_labels = [c for c in names if any(canonical(n).casefold() in classes for n in names[c])]
    if metric_of(request.metric).takes_scores or not like_labels:
        return numeric
    # Classes coded as 0, 1, … are predictions too, and are refused for how they are written.
    coded = [c for c in numeric if set(names[c]) <= set(map(str, range(len(classes))))]
    return list(dict.fromkeys([*like_labels, *coded]))


def _one_output_a_model(roles: Roles, request: Request) -> list[str]:
    """Without residuals. Where each model has both classes and scores, the metric chooses."""
    table, columns = roles.table, measures(roles)
    if request.only or not columns:
        return columns
    truth = readable(table, roles.columns["label"])
    errors = _residuals(table, columns, truth)
    roles.reasons |= dict.fromkeys(errors, "the error of another column")
    columns = [column for column in columns if column not in errors]

    def hold_classes(own: Sequence[str]) -> bool:
        values = np.concatenate([readable(table, column)[:_HEAD] for column in own])
        return is_whole(values) and bool(np.all(np.isin(values, truth) | np.isnan(values)))

    for pair in paired_headers(columns):
        for classes, scores in (pair, pair[::-1]):
            if hold_classes(classes) and not hold_classes(scores):
                unused = classes if metric_of(request.metric).takes_scores else scores
                roles.reasons |= dict.fromkeys(unused, "an output that the metric does not take")
                return [column for column in columns if column not in unused]
    return columns


def _residuals(table: Table, columns: Sequence[str], truth: Floats) -> list[str]:
    """Columns that are, but for sign and rounding, the truth minus a nearer column."""
    heads = np.array([readable(table, column)[:_HEAD] for column in columns])
    errors = np.nan_to_num(np.abs(heads - truth[:_HEAD]))
    sizes = errors.mean(axis=1)
    return [
        column
        for column, own, size in zip(columns, np.nan_to_num(heads), sizes, strict=True)
        if np.any((np.abs(np.abs(own) - errors).mean(axis=1) < sizes / 100) & (sizes < size))
    ]


def without_descriptions(roles: Roles, columns: Sequence[str], *, are_models: bool) -> list[str]:
    if "label" not in roles.columns:
        refuse_tallies(roles.table, columns)
    if aside := descriptions(roles.table, columns, are_models=are_models):
        remedy = (
            f"To compare one, name it with {option('only')}."
            if are_models
            else "Rename any that holds scores."
        )
        roles.reasons |= aside
        roles.note(
            code="columns_left_out",
            message=f"Left out {listing(map(repr, aside))}, as totals, spreads or details "
            f"rather than scores. {remedy}",
        )
    return [column for column in columns if column not in aside]


def note_unused_columns(roles: Roles) -> None:
    """A model whose column is mostly words, such as OOM, must not vanish unremarked."""
    table = roles.table
    unused = [column for column in roles.free if _is_plain(table, column)]
    unused = [c for c in unused if c not in roles.reasons and not vocabulary.names_measure(c)]
    texts = [column for column in unused if not table.is_numeric(column)]
    if "label" in roles.columns:
        texts = [c for c in unused if c in texts or not numbers_rows(table, c)]
    else:
        for column in texts:
            _refuse_stray_text(table, column)
        texts += [c for c in unused if c not in texts and vocabulary.is_setting(c)]
    if texts:
        kind = "predictions" if "label" in roles.columns else "scores"
        message = f"Left out {listing(map(repr, texts))}, as not holding a model's {kind}."
        roles.note(code="columns_left_out", message=message)


def note_mostly_text(roles: Roles) -> None:
    """Nor must a data set on which most models say OOM."""
    if mixed := [column for column in roles.texts if _has_numbers(roles.table, column)]:
        message = f"Left out {listing(map(repr, mixed))}, as holding more words than scores."
        roles.note(code="columns_left_out", message=message)


def _has_numbers(table: Table, column: str) -> bool:
    return any(map(is_number, table.labels(column).names[:200]))


def _refuse_stray_text(table: Table, column: str) -> None:
    if _has_numbers(table, column):
        try:
            table.numbers(column)
        except NoflukeError as error:
            raise NoflukeError(
                f"{marked(error)} If it is no model, choose models with {option('only')}."
            ) from None


def _no_model_column(roles: Roles, reason: str) -> NoflukeError:
    table = roles.table
    texts = [column for column in roles.texts if not table.is_blank(column)]
    if holds_predictions(roles):
        texts = [column for column in texts if 2 * len(table.labels(column).names) <= len(table)]
        texts = [column for column in texts if vocabulary.usual_role(column) is None]
    texts = [column for column in texts if not holds_times(table, column)]
    texts = [c for c in texts if table.frame[c].n_unique() < len(table)] or texts
    remedy = "" if texts else f"Name it with {option('model')}, or give one file a model."
    if "score" in roles.columns:
        remedy += f" If each column is a model, leave out {option('score')}."
    elif len(measures(roles)) > 1:
        remedy += f" If those columns are models, name each with {option('only')}."
    return Question(
        f"No column of {table.source} names the models, and {reason}.",
        [Choice({"model": column}) for column in texts],
        otherwise=remedy.strip(),
    )
