"""Labels and predictions, in the form that the metric takes."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from nofluke.columns.class_names import refuse_other_codings
from nofluke.columns.keys import subset
from nofluke.columns.layout import Layout
from nofluke.columns.request import Request
from nofluke.columns.texts import counted_texts
from nofluke.columns.vocabulary import (
    canonical,
)
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.stats.metrics import METRICS, Metric, metric_of
from nofluke.table import Labels, Table
from nofluke.table.labels import labels_of, name_of

_ROWS_TO_NAME = 50_000
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*(e-?\d+)?")


@dataclass(frozen=True, kw_only=True, eq=False)
class Truth:
    """What predictions are scored against. Both are coded as `metric.takes` says."""

    labels: Floats
    classes: tuple[str, ...]
    metric: Metric


def read_predictions(layout: Layout, request: Request) -> tuple[Truth, Floats]:
    """The truth for each row of the table, and the prediction in each cell of the layout."""
    table, column = layout.table, layout.roles["label"]
    metric = metric_of(request.metric)
    is_numeric = all(map(table.is_numeric, layout.columns))
    if request.positive is not None and metric.takes in ("classes", "numbers", "text"):
        raise NoflukeError(
            f"{option('positive')} has no use with {metric.name}. Leave it out, or pass a "
            f"{option('metric')} such as f1."
        )
    takes_numbers = metric.takes == "anything" and is_numeric
    if metric.text:
        metric, labels, predictions = counted_texts(layout, metric)
        truth = Truth(labels=labels, classes=(), metric=metric)
    elif metric.takes == "numbers" or (
        takes_numbers and table.is_numeric(column) and request.positive is None
    ):
        truth = Truth(labels=table.numbers(column), classes=(), metric=metric)
        predictions = layout.numbers()
    elif metric.takes_scores or takes_numbers:
        truth, predictions = _scores_for_a_class(layout, metric, request.positive)
    else:
        truth, predictions = _classes(layout, metric, request)

    if metric.divides_by_label and (zero := truth.labels == 0).any():
        raise Question(
            f"{table.place(int(zero.argmax()))}, column '{column}': the actual value is 0, and "
            f"{metric.name} divides by it.",
            [Choice({"metric": name}) for name in ("mae", "smape")],
        )
    unlabelled = np.isnan(truth.labels)
    if unlabelled.any():
        if request.missing != "drop":
            own = " Each file of predictions needs its own labels." if len(table.inputs) > 1 else ""
            raise NoflukeError(
                f"{table.place(int(unlabelled.argmax()))}, column '{column}': the label is "
                f"missing.{own} Fill it in, or pass {option('missing', 'drop')}."
            )
        predictions = np.where(np.tile(unlabelled, len(layout.columns)), np.nan, predictions)
    return truth, predictions


def _scores_for_a_class(layout: Layout, metric: Metric, positive: object) -> tuple[Truth, Floats]:
    labels = _class_labels(layout, layout.roles["label"], metric)
    spelled = {canonical(name): name for name in labels.names}
    for column in layout.columns:
        words = () if layout.table.is_numeric(column) else layout.table.labels(column).names
        if not set(words).isdisjoint(labels.names):
            raise NoflukeError(
                f"{metric.name} needs a score for the positive class, and '{column}' holds "
                f"classes. Name a column of probabilities with {option('prediction')}, or pass "
                f"{option('metric', 'f1')}."
            )
    chosen = _positive_class(layout, spelled, metric, positive)
    predictions = layout.numbers()
    outside = (predictions < 0) | (predictions > 1)
    if metric.takes == "probabilities" and outside.any():
        cell = int(outside.argmax())
        raise NoflukeError(
            f"{layout.place(cell)}: {predictions[cell]:g} is not a probability between 0 and 1, "
            f"which {metric.name} needs. For other scores, pass {option('metric', 'auc')}."
        )
    codes = {name: float(name == chosen) for name in spelled}
    truth = Truth(labels=_coded(labels, codes), classes=_two(spelled, chosen), metric=metric)
    return truth, predictions


def _classes(layout: Layout, metric: Metric, request: Request) -> tuple[Truth, Floats]:
    labels = _class_labels(layout, layout.roles["label"], metric)
    true = {canonical(name): name for name in labels.names}
    predicted = [_class_labels(layout, column, metric) for column in layout.columns]
    refuse_other_codings(layout, labels, predicted)
    spelled = {canonical(name): name for own in predicted for name in own.names} | true
    ordered = labels_of(pl.Series(list(spelled), dtype=pl.String)).names

    unasked = request.positive is None and metric.takes in ("anything", "either")
    if metric.takes == "classes" or unasked:
        codes = {name: float(code) for code, name in enumerate(ordered)}
        classes = tuple(spelled[name] for name in ordered)
    else:
        chosen = _positive_class(layout, spelled, metric, request.positive)
        codes, classes = {name: float(name == chosen) for name in spelled}, _two(spelled, chosen)
    truth = Truth(labels=_coded(labels, codes), classes=classes, metric=metric)
    return truth, np.concatenate([_coded(own, codes) for own in predicted])


def _class_labels(layout: Layout, column: str, metric: Metric) -> Labels:
    table, truth = layout.table, layout.roles["label"]
    # Naming millions of numbers takes minutes, and some of them show as much.
    is_long = len(table) >= _ROWS_TO_NAME and table.is_numeric(column)
    if is_long and table.frame[column].head(_ROWS_TO_NAME).n_unique() > _ROWS_TO_NAME / 10:
        some = table.filter(np.arange(len(table)) % (len(table) // _ROWS_TO_NAME + 1) == 0)
        _refuse_fractions(some, some.labels(column), column, truth, metric)
    labels = table.labels(column)
    _refuse_fractions(table, labels, column, truth, metric)
    # A spreadsheet's word for a blank is not a class. "None" may well be one.
    missing = [
        code for code, name in enumerate(labels.names) if name in ("nan", "NaN", "NA", "N/A")
    ]
    codes = np.where(np.isin(labels.codes, missing), -1, labels.codes)
    return subset(Labels(codes, labels.names), np.arange(len(codes))) if missing else labels


def _refuse_fractions(table: Table, own: Labels, column: str, truth: str, metric: Metric) -> None:
    """Fractions are not classes, and are never cut at a threshold that nobody chose."""
    fraction = next(filter(_FRACTION.fullmatch, own.names), None)
    if fraction is None or not table.is_numeric(column):
        return
    truths = table.labels(truth).names
    if fraction not in truths or len(truths) > max(2, len(table) / 2):
        fitting = ("auc", "log_loss", "brier") if len(truths) <= 2 else ("rmse", "mae")
        raise Question(
            f"Column '{column}' of {table.source} holds numbers such as {fraction}, not the "
            f"classes that {metric.name} needs.",
            [Choice({"metric": name}) for name in fitting],
        )


def _positive_class(
    layout: Layout, spelled: dict[str, str], metric: Metric, positive: object
) -> str:
    names = listing(spelled.values(), most=10)
    if positive is not None:
        chosen = canonical(name_of(positive))
        if chosen not in spelled:
            raise NoflukeError(
                f"{option('positive')}: there is no class '{positive}'. The classes are {names}."
            )
        return chosen
    if set(spelled) <= {"0", "1"}:
        return "1"
    choices = [Choice({"positive": name}) for name in list(spelled.values())[::-1][:3]]
    if (macro := f"macro_{metric.name}") in METRICS and len(spelled) > 2:
        choices.append(Choice({"metric": macro}, "for all classes"))
    raise Question(
        f"{metric.name} needs to know which class is the positive one, and the classes in "
        f"'{layout.roles['label']}' are {names}.",
        choices,
    )


def _two(spelled: dict[str, str], chosen: str) -> tuple[str, str]:
    others = [name for key, name in spelled.items() if key != chosen]
    positive = spelled.get(chosen, chosen)
    return others[0] if len(others) == 1 else f"not {positive}", positive


def _coded(labels: Labels, codes: dict[str, float]) -> Floats:
    return np.array([*(codes[canonical(name)] for name in labels.names), np.nan])[labels.codes]
