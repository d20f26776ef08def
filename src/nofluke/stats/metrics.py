"""The metrics of predictions, a record each.

Most are functions of sums over items, and so can be found for thousands of resamples at once. Each
agrees with scikit-learn. An empty ratio is 0, and a macro average is over the classes that the
whole test set has as labels, whatever a model predicts or a resample draws.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from nofluke.core import checks
from nofluke.core.arrays import Bools, Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.stats import fit_metrics, ordered_metrics, text_metrics
from nofluke.stats.pass_rates import PassRate
from nofluke.stats.ratios import ratio
from nofluke.stats.roc import placements

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MetricFunction = Callable[[NDArray[Any], NDArray[Any]], float]

_SUREST = float(np.finfo(np.float64).eps)  # how near to 0 or 1 log loss lets a probability come


@dataclass(frozen=True)
class SummedMetric:
    tallies: Callable[[Floats, Floats], "csr_array"]  # items × what each adds to the sums
    from_sums: Callable[[Floats], Floats]  # along the last axis

    def __call__(self, labels: Floats, predictions: Floats) -> float:
        return float(self.from_sums(self.tallies(labels, predictions).sum(axis=0)))


@dataclass(frozen=True, kw_only=True)
class Metric:
    """It has one formula: `item_score`, `sums`, `placements`, `weighted` or `function`."""

    name: str
    # classes: indices. positive_class: 1 for that class, else 0. either: indices, unless the user
    # names a positive class. scores and probabilities: of the positive class. anything: as given.
    # samples: whether each passed, with no labels.
    takes: (
        Literal["classes", "positive_class", "either", "scores", "probabilities", "numbers"]
        | Literal["anything", "samples", "text", "rankings"]
    )
    higher_is_better: bool | None = True
    range: tuple[float, float] = (0.0, 1.0)
    item_score: Callable[[Floats, Floats], Floats] | None = None  # the metric is its mean
    sums: SummedMetric | None = None
    placements: Callable[[Bools, Floats], Floats] | None = None  # DeLong's, for the AUC
    # From labels, predictions and rows of weights on the items, a value for each row.
    weighted: Callable[[Floats, Floats, Floats], Floats] | None = None
    function: MetricFunction | None = None  # the user's own
    pass_rate: PassRate | None = None
    measure: str | None = None  # of rankings, as ir-measures names it
    text: text_metrics.TextMetric | None = None  # once texts are counted, it has `sums` too
    signature: str | None = None  # what counted them, and how
    bias: Callable[[Floats], float] | None = None  # the most that noise adds, from units × tallies
    curve: Literal["roc", "precision_recall", "reliability"] | None = None  # what it sums up
    # The items that decide it, which may be few however large the test set is.
    rests_on: Literal["all", "positives", "positive_predictions", "rarer_class"] = "all"
    divides_by_label: bool = False

    @property
    def has_classes(self) -> bool:
        return self.takes not in ("numbers", "anything", "text")

    @property
    def takes_scores(self) -> bool:
        """Whether a prediction is a number that speaks for the positive class."""
        return self.takes in ("scores", "probabilities")

    @property
    def finite_range(self) -> tuple[float, float] | None:
        return self.range if np.isfinite(self.range).all() else None


@dataclass(frozen=True, kw_only=True)
class MetricFamily:
    """Metrics whose names end in a number, as pinball@0.9 does."""

    parameter: str  # the letter that stands for the number
    check: Callable[[float, str], Any]  # of the number, from `core.checks`
    member: Callable[[str, Any], Metric]  # from the full name and the checked number


def _sparse(columns: list[Floats], values: list[Floats], width: int) -> "csr_array":
    from scipy.sparse import csr_array

    starts = np.arange(len(columns[0]) + 1) * len(columns)
    places = np.column_stack(columns).astype(np.int64).ravel()
    return csr_array((np.column_stack(values).ravel(), places, starts), (len(starts) - 1, width))


def _class_tallies(labels: Floats, predictions: Floats) -> "csr_array":
    """For each class: hits, then labels, then predictions."""
    classes, ones = int(max(labels.max(), predictions.max(), 1)) + 1, np.ones_like(labels)
    columns = [labels, classes + labels, 2 * classes + predictions]
    return _sparse(columns, [ones * (labels == predictions), ones, ones], 3 * classes)


def _label_class_tallies(labels: Floats, predictions: Floats) -> "csr_array":
    """Likewise, for the labels' classes only. To predict another is a miss, and no more."""
    classes, own = np.unique(labels, return_inverse=True)
    count, known = len(classes), np.isin(predictions, classes)
    called = np.searchsorted(classes, predictions) * known
    columns = np.array([own, count + own, 2 * count + called], float)
    values = np.array([labels == predictions, np.ones(len(own)), known], float)
    return _sparse(list(columns), list(values), 3 * count)


def _sum_and_count(values: Floats) -> "csr_array":
    ones = np.ones_like(values)
    return _sparse([0 * ones, ones], [values, ones], 2)


def _mean_ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(ratio(top, bottom).mean(axis=-1))


def _mcc(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    n = actual.sum(axis=-1)
    covariance = n * hits.sum(axis=-1) - (actual * predicted).sum(axis=-1)
    variances = (n * n - (actual**2).sum(axis=-1)) * (n * n - (predicted**2).sum(axis=-1))
    return ratio(covariance, np.sqrt(variances))


def _kappa(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    n, by_chance = actual.sum(axis=-1), (actual * predicted).sum(axis=-1)
    return ratio(n * hits.sum(axis=-1) - by_chance, n * n - by_chance)


def _log_loss(labels: Floats, predictions: Floats) -> Floats:
    given = np.where(labels == 1, predictions, 1 - predictions)
    return np.asarray(-np.log(np.clip(given, _SUREST, 1 - _SUREST)))


def _is_right(labels: Floats, predictions: Floats) -> Floats:
    return np.asarray(labels == predictions, dtype=float)


def _absolute_error(labels: Floats, predictions: Floats) -> Floats:
    return np.abs(labels - predictions)


def _squared_error(labels: Floats, predictions: Floats) -> Floats:
    return (labels - predictions) ** 2


def _relative_error(labels: Floats, predictions: Floats) -> Floats:
    return np.abs((labels - predictions) / labels)


def _symmetric_error(labels: Floats, predictions: Floats) -> Floats:
    return ratio(2 * np.abs(labels - predictions), np.abs(labels) + np.abs(predictions))


def _pinball_loss(quantile: float, labels: Floats, predictions: Floats) -> Floats:
    errors = labels - predictions
    return np.maximum(quantile * errors, (quantile - 1) * errors)


def _pinball(name: str, quantile: float) -> Metric:
    return _loss(name=name, takes="numbers", item_score=partial(_pinball_loss, quantile))


def _sensitivity(name: str, specificity: float) -> Metric:
    formula = partial(ordered_metrics.sensitivity_at, specificity)
    return Metric(name=name, takes="scores", weighted=formula, curve="roc")


def _of_samples(every: bool, name: str, k: int) -> Metric:
    return Metric(name=name, takes="samples", pass_rate=PassRate(k, every))


def _of_rankings(measure: str, name: str, cutoff: int | None = None) -> Metric:
    return Metric(name=name, takes="rankings", measure=f"{measure}@{cutoff}" if cutoff else measure)


def _of_text(name: str, formula: Callable[[Floats], Floats], kind: str | None = None) -> Metric:
    """`kind` is sacrebleu's class, whose scores are percentages."""
    count = text_metrics.sacrebleu_counts if kind else text_metrics.jiwer_counts
    text = text_metrics.TextMetric(partial(count, kind or name), formula)
    record = _loss if name.endswith("er") else partial(Metric, range=(0.0, 100.0))
    return record(name=name, takes="text", text=text)


def _up_to_k(member: Callable[..., Metric], first: object) -> MetricFamily:
    check = partial(checks.whole_number, at_least=1)
    return MetricFamily(parameter="K", check=check, member=partial(member, first))


def _balanced_accuracy(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return _mean_ratio(hits, actual)


def _macro_f1(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return _mean_ratio(2 * hits, actual + predicted)


def _f1(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return ratio(2 * hits, actual + predicted)[..., 1]


def _precision(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return ratio(hits, predicted)[..., 1]


def _recall(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return ratio(hits, actual)[..., 1]


def _of_classes(formula: Callable[[Floats, Floats, Floats], Floats]) -> SummedMetric:
    return SummedMetric(_class_tallies, partial(_by_class, formula))


def _macro(formula: Callable[[Floats, Floats, Floats], Floats]) -> SummedMetric:
    return SummedMetric(_label_class_tallies, partial(_by_class, formula))


def _by_class(formula: Callable[[Floats, Floats, Floats], Floats], sums: Floats) -> Floats:
    return formula(*np.split(sums, 3, axis=-1))


def _score_tallies(labels: Floats, scores: Floats) -> "csr_array":
    return _sum_and_count(scores)


def _squared_error_tallies(labels: Floats, predictions: Floats) -> "csr_array":
    return _sum_and_count(_squared_error(labels, predictions))


def _mean(sums: Floats) -> Floats:
    return np.asarray(sums[..., 0] / sums[..., 1])


def _root_mean(sums: Floats) -> Floats:
    return np.sqrt(np.maximum(_mean(sums), 0))


MEAN = SummedMetric(_score_tallies, _mean)
_loss = partial(Metric, higher_is_better=False, range=(0.0, np.inf))
_of_probabilities = partial(_loss, takes="probabilities", curve="reliability")
_correlation = partial(Metric, takes="numbers", range=(-1.0, 1.0))
_of_moments = partial(SummedMetric, fit_metrics.moment_tallies)

METRICS = {
    metric.name: metric
    for metric in (
        Metric(name="accuracy", takes="classes", item_score=_is_right),
        Metric(name="balanced_accuracy", takes="classes", sums=_macro(_balanced_accuracy)),
        Metric(name="macro_f1", takes="classes", sums=_macro(_macro_f1)),
        Metric(name="f1", takes="positive_class", sums=_of_classes(_f1)),
        Metric(
            name="precision",
            takes="positive_class",
            sums=_of_classes(_precision),
            rests_on="positive_predictions",
        ),
        Metric(
            name="recall", takes="positive_class", sums=_of_classes(_recall), rests_on="positives"
        ),
        Metric(name="mcc", takes="either", sums=_of_classes(_mcc), range=(-1.0, 1.0)),
        Metric(name="kappa", takes="either", sums=_of_classes(_kappa), range=(-1.0, 1.0)),
        Metric(
            name="auc", takes="scores", placements=placements, rests_on="rarer_class", curve="roc"
        ),
        Metric(
            name="average_precision",
            takes="scores",
            weighted=ordered_metrics.average_precision,
            curve="precision_recall",
        ),
        _of_probabilities(name="log_loss", item_score=_log_loss),
        _of_probabilities(name="brier", item_score=_squared_error, range=(0.0, 1.0)),
        _of_probabilities(
            name="ece",
            sums=SummedMetric(fit_metrics.calibration_tallies, fit_metrics.calibration_error),
            bias=fit_metrics.calibration_bias,
            range=(0.0, 1.0),
        ),
        Metric(name="r2", takes="numbers", sums=_of_moments(fit_metrics.r2), range=(-np.inf, 1.0)),
        _correlation(name="pearson", sums=_of_moments(fit_metrics.pearson)),
        _correlation(name="spearman", weighted=ordered_metrics.spearman),
        _loss(name="rmse", takes="numbers", sums=SummedMetric(_squared_error_tallies, _root_mean)),
        _loss(name="mae", takes="numbers", item_score=_absolute_error),
        _loss(name="mse", takes="numbers", item_score=_squared_error),
        _loss(name="mape", takes="numbers", item_score=_relative_error, divides_by_label=True),
        _loss(name="smape", takes="numbers", item_score=_symmetric_error, range=(0.0, 2.0)),
        _of_text("bleu", text_metrics.bleu, "BLEU"),
        _of_text("chrf", text_metrics.chrf, "CHRF"),
        _of_text("ter", partial(text_metrics.edit_rate, 100), "TER"),
        _of_text("wer", partial(text_metrics.edit_rate, 1)),
        _of_text("cer", partial(text_metrics.edit_rate, 1)),
        *(_of_rankings(measure, measure.lower()) for measure in ("nDCG", "AP", "RR")),
    )
}
# By what comes before the number.
FAMILIES = {
    "pinball@": MetricFamily(parameter="Q", check=checks.probability, member=_pinball),
    "sensitivity@": MetricFamily(
        parameter="SPECIFICITY", check=checks.probability, member=_sensitivity
    ),
    "pass@": _up_to_k(_of_samples, False),
    "pass^": _up_to_k(_of_samples, True),
    **{f"{name.lower()}@": _up_to_k(_of_rankings, name) for name in ("nDCG", "AP", "RR", "P")},
    "recall@": _up_to_k(_of_rankings, "R"),
}
# scikit-learn's and SciPy's names, less any neg_ before them and _score after.
_ALIASES = {
    "roc_auc": "auc",
    "f1_macro": "macro_f1",
    "f1_micro": "accuracy",
    "recall_macro": "balanced_accuracy",
    "sensitivity": "recall",
    "matthews_corrcoef": "mcc",
    "cohen_kappa": "kappa",
    "brier_score_loss": "brier",
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "mean_absolute_error": "mae",
    "mean_absolute_percentage_error": "mape",
    "pearsonr": "pearson",
    "spearmanr": "spearman",
    "map": "ap",
    "mrr": "rr",
}


def metric_of(given: str | MetricFunction | None) -> Metric:
    """The record of a name, or of the user's own function. The default is accuracy."""
    if not callable(given):
        return _named(given or "accuracy")
    name = getattr(given, "__name__", "metric").replace("<lambda>", "metric")
    return Metric(
        name=name, takes="anything", higher_is_better=None, range=(-np.inf, np.inf), function=given
    )


def _named(name: str) -> Metric:
    bare = str(name).lower().removeprefix("neg_").removesuffix("_score")
    if known := METRICS.get(_ALIASES.get(bare, bare)):
        return known
    name = re.sub("^m(ap|rr)@", r"\1@", bare).replace("precision@", "p@") if "@" in bare else name
    for start, family in FAMILIES.items():
        if str(name).lower().startswith(start):
            subject, text = (
                f"The {family.parameter} of {start}{family.parameter}",
                name[len(start) :],
            )
            try:
                number = float(text)
            except ValueError:
                raise NoflukeError(f"{subject} must be a number, not {text!r}.") from None
            return family.member(f"{start}{number:g}", family.check(number, subject))
    patterns = [start + family.parameter for start, family in FAMILIES.items()]
    return METRICS[checks.one_of(name, [*METRICS, *patterns], option("metric"))]
