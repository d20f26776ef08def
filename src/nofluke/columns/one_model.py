"""One model's scores, as one number for each independent unit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.averages import group_means
from nofluke.columns.gold import partial_gold
from nofluke.columns.keys import Key, joint, key_of
from nofluke.columns.layout import Layout
from nofluke.columns.prediction_columns import holds_predictions
from nofluke.columns.request import OwnRole, Request
from nofluke.columns.roles import Roles, find_roles
from nofluke.columns.score_columns import choose_score, measures
from nofluke.columns.selection import select_rows
from nofluke.columns.truth import read_predictions
from nofluke.columns.values import is_whole, readable
from nofluke.core import checks
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.core.ties import keep_precision
from nofluke.table import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class Scores:
    name: str
    model: str  # empty where the table does not say
    source: str
    roles: dict[str, str]
    unit: str  # item, dataset, run, fold or row
    rows: int  # more than there are values, where a unit's rows were averaged
    values: Floats
    clusters: Ints | None
    caveats: tuple[Caveat, ...]
    gold: Floats | None = None  # NaN where only the judge's score is known


def one_models_scores(table: Table, request: Request) -> Scores:
    checks.one_of(request.missing, ("error", "drop"), option("missing"))
    request = replace(request, own_roles=(OwnRole("gold"),))
    roles = find_roles(select_rows(table, request.where), request)
    model = _only_model(roles)
    if "score" not in roles.columns and _has_only_predictions(roles):
        return one_models_scores(
            _marked(roles, request), replace(request, score="accuracy", where=None)
        )
    score = roles.columns.get("score") or choose_score(roles, request)
    kept, dropped = _usable_rows(roles.table, score, request)
    if dropped:
        roles = find_roles(kept, request)
    roles.taken.add(score)

    unit, key = _units(roles)
    values = checks.squarable(kept.numbers(score), f"{table.source}, {score!r},")
    gold = roles.columns.get("gold")
    if not gold and (unused := partial_gold(kept, score)):
        message = (
            f"'{unused}' has trusted scores for some rows. If '{score}' is an automatic judge's, "
            f"pass {option('gold', unused)} to correct it."
        )
        dropped.append(Caveat(code="gold_left_out", message=message))
    return Scores(
        gold=np.bincount(key.codes, kept.numbers(gold)) / key.counts() if gold else None,
        name=gold or score,
        model=model,
        source=table.source,
        roles={role: roles.columns[role] for role in roles.keys if role != "model"},
        unit=unit,
        rows=len(kept),
        values=keep_precision(group_means(values, key), values),
        clusters=_clusters(roles, key),
        caveats=(*table.caveats, *dropped, *_caveats(roles, unit, key)),
    )


def _only_model(roles: Roles) -> str:
    table = roles.table
    for column in (*roles.models, *table.hints.settings):
        labels = table.labels(column)
        if key_of(labels).size > 1:
            raise NoflukeError(
                f"{table.source} holds several models, which must not be pooled: '{column}' is "
                f"{listing(labels.names, last='or')}. Choose one, as in "
                f"{option('where', {column: labels.names[0]})}, or use nofluke compare."
            )
    return "".join(roles.keys["model"].names) if "model" in roles.keys else ""


def _has_only_predictions(roles: Roles) -> bool:
    scored = roles.table.hints.scores or any(map(vocabulary.metric_words, measures(roles)))
    return holds_predictions(roles) and not scored


def _marked(roles: Roles, request: Request) -> Table:
    """The table with a column `accuracy`: 1 where the prediction is the label, and 0 where not."""
    table = roles.table
    label = roles.named("label")[0]
    prediction = (roles.named("prediction") or roles.named("probability"))[0]
    columns = (label, prediction)
    if any(table.is_numeric(c) and not is_whole(readable(table, c)) for c in columns):
        raise NoflukeError(
            f"{table.source} holds predictions in '{prediction}' that are not classes, so it has "
            f"no accuracy. Choose a {option('metric')}, or name a column of losses with "
            f"{option('score')}."
        )
    layout = Layout(
        table=table,
        columns=(prediction,),
        keys=roles.keys,
        roles={"label": label},
        model_columns=(),
        score="accuracy",
        caveats=(),
    )
    truth, predicted = read_predictions(layout, request)
    right = np.where(np.isnan(predicted), np.nan, predicted == truth.labels)
    return table.with_frame(table.frame.with_columns(accuracy=right))


def _usable_rows(table: Table, score: str, request: Request) -> tuple[Table, list[Caveat]]:
    missing = np.isnan(table.numbers(score))
    if missing.all():
        raise NoflukeError(
            f"{table.source} has no scores in '{score}'. Choose another {option('score')}."
        )
    if not missing.any():
        return table, []
    gaps = f"{counted(int(missing.sum()), 'row')} without a score in '{score}'"
    first = table.place(int(missing.argmax()))
    if request.missing == "error":
        raise NoflukeError(
            f"{table.source} has {gaps}, first at {first.removeprefix(table.source + ', ')}. Fill "
            f"in the scores, or pass {option('missing', 'drop')}."
        )
    message = f"Left out {gaps}, first at {first}. If they are failures, the estimate is biased."
    return table.filter(~missing), [Caveat(code="missing_dropped", message=message)]


def _units(roles: Roles) -> tuple[str, Key]:
    """Samples and runs on one item, or on one data set, are not independent of each other."""
    keys = {role: key_of(labels) for role, labels in roles.keys.items()}
    unit = next((role for role in ("item", "dataset", "fold", "run") if role in keys), "row")
    if unit == "row" or (unit != "item" and "cluster" in keys):
        return "row", Key(np.arange(len(roles.table)), len(roles.table))
    blank = roles.keys[unit].codes < 0
    if blank.any():
        raise NoflukeError(
            f"{roles.table.place(int(blank.argmax()))}: '{roles.columns[unit]}' is blank. "
            "Fill it in, or remove the row."
        )
    # Items may be numbered afresh in each data set or cluster, and folds in each repeat.
    within = {"item": ("dataset", "cluster"), "fold": ("run",)}.get(unit, ())
    return unit, joint(*(keys[role] for role in (*within, unit) if role in keys))


def _clusters(roles: Roles, units: Key) -> Ints | None:
    if "cluster" not in roles.columns:
        return None
    column = roles.columns["cluster"]
    labels = roles.table.labels(column)
    if (labels.codes < 0).any():
        place = roles.table.place(int(labels.codes.argmin()))
        raise NoflukeError(f"{place}: '{column}' is blank. Give every row its cluster.")
    if len(labels.names) < 2:
        raise NoflukeError(f"'{column}' holds one cluster, which cannot show how clusters vary.")
    return labels.codes[units.members()].astype(np.int64)


def _caveats(roles: Roles, unit: str, units: Key) -> Iterator[Caveat]:
    if unit == "fold":
        yield Caveat(
            code="folds_overlap",
            message="Folds share training data, so their scores are not independent and this "
            "interval is too narrow. nofluke compare corrects for the overlap.",
        )
    if unit == "item" and "run" in roles.keys:
        yield Caveat(
            code="runs_fixed",
            message=f"The interval is for the runs in '{roles.columns['run']}' as they stand: it "
            "leaves out how another run would differ. nofluke compare counts that too.",
        )
    mixed = [roles.columns["dataset"]] if unit != "dataset" and "dataset" in roles.keys else []
    # One row for each named item cannot hide several models.
    if not (unit == "item" and units.size == len(roles.table)):
        mixed += [column for column in roles.free if _may_group(roles, column)]
    if mixed:
        example = option("where", {mixed[0]: roles.table.labels(mixed[0]).names[0]})
        yield Caveat(
            code="rows_pooled",
            message=f"Rows that differ in {listing(map(repr, mixed))} were pooled. If they belong "
            f"to different models or tasks, choose one, as in {example}. If they form groups of "
            f"related rows, name the column with {option('cluster')}.",
        )


def _may_group(roles: Roles, column: str) -> bool:
    table = roles.table
    if vocabulary.usual_role(column) in ("label", "prediction"):
        return False
    if table.is_numeric(column) and not (
        vocabulary.is_setting(column) or vocabulary.is_group(column)
    ):
        return False
    return 1 < len(table.labels(column).names) <= len(table) / 2
