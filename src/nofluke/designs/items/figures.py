"""ROC, precision-recall and reliability curves, for predictions that speak for one class."""

from collections.abc import Iterator

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart, Line
from nofluke.designs.items.study import ItemsStudy
from nofluke.inference.charts import MOST_LINES, SquareChart, cut_note, thinned
from nofluke.stats.fit_metrics import BINS, bin_of
from nofluke.stats.ordered_metrics import true_and_false_positives
from nofluke.stats.proportions import proportion_bounds


def classifier_charts(study: ItemsStudy, order: Ints, confidence: float) -> Iterator[Chart]:
    """The first is the one that the metric sums up."""
    if study.truth is None or not study.truth.metric.curve or np.ptp(study.truth.labels) == 0:
        return
    labels, shown = study.truth.labels, order[:MOST_LINES]
    scores = {study.models[model]: study.values[model][0] for model in shown}
    note = cut_note(len(order))
    note += " Each model's first run is drawn." * any(len(runs) > 1 for runs in study.values)
    counts = {name: _counts(labels, own) for name, own in scores.items()}
    roc = [
        Line(label=name, x=np.append(0, alarms / alarms[-1]), y=np.append(0, hits / hits[-1]))
        for name, (hits, alarms) in counts.items()
    ]
    charts = [
        SquareChart(
            name="roc",
            caption=f"ROC curves: the positives found against the false alarms.{note}",
            lines=tuple(roc),
            diagonal="Chance",
            x_axis="False positive rate (1 − specificity)",
            y_axis="True positive rate (sensitivity)",
        ),
        SquareChart(
            name="precision_recall",
            caption=f"Precision against recall. The area is the average precision.{note}",
            lines=tuple(_precision_recall(name, *own) for name, own in counts.items()),
            x_axis="Recall",
            y_axis="Precision",
            steps=True,
            y_marks=((float(labels.mean()), "Chance"),),
        ),
    ]
    if all(0 <= own.min() <= own.max() <= 1 for own in scores.values()):
        lines = [_reliability(name, labels, own, confidence) for name, own in scores.items()]
        charts.append(
            SquareChart(
                name="reliability",
                caption=f"How often items are positive, in {BINS} bins of predicted probability. "
                f"Bands are {100 * confidence:g}% Wilson intervals for independent items.{note}",
                lines=tuple(lines),
                diagonal="Calibrated",
                x_axis="Mean predicted probability",
                y_axis="Share of positives",
            )
        )
    first = study.truth.metric.curve
    yield from sorted(charts, key=lambda chart: chart.name != first)


def _counts(labels: Floats, scores: Floats) -> tuple[Floats, Floats]:
    hits, alarms = true_and_false_positives(labels, scores, np.ones((1, len(labels))))
    kept = thinned(hits.shape[1])
    return hits[0, kept], alarms[0, kept]


def _precision_recall(name: str, hits: Floats, alarms: Floats) -> Line:
    """A step holds the precision at its right end."""
    precisions = hits / (hits + alarms)
    return Line(
        label=name, x=np.append(0, hits / hits[-1]), y=np.append(precisions, precisions[-1])
    )


def _reliability(name: str, labels: Floats, probabilities: Floats, confidence: float) -> Line:
    _, bins, sizes = np.unique(bin_of(probabilities), return_inverse=True, return_counts=True)
    positives = np.bincount(bins, labels)
    low, high = proportion_bounds(positives, sizes, confidence=confidence)
    means = np.bincount(bins, probabilities) / sizes
    return Line(label=name, x=means, y=positives / sizes, low=low, high=high)
