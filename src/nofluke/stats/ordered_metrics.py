"""Metrics that depend on the order of the predictions, and so are no sums over items.

Each takes labels, predictions and rows of weights on the items, and gives a value for each row:
NaN where it is undefined.
"""

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.stats.ratios import ratio_or_nan


def true_and_false_positives(
    labels: Floats, scores: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Rows × thresholds, from the highest score down. Tied scores pass together."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    ordered = weights.take(order, axis=1)
    hits = np.cumsum(ordered * labels[order], axis=1).take(ends, axis=1)
    return hits, np.cumsum(ordered, axis=1).take(ends, axis=1) - hits


def average_precision(labels: Floats, scores: Floats, weights: Floats) -> Floats:
    hits, alarms = true_and_false_positives(labels, scores, weights)
    precisions = hits / np.maximum(hits + alarms, 1)
    return ratio_or_nan((np.diff(hits, prepend=0) * precisions).sum(axis=1), hits[:, -1])


def sensitivity_at(specificity: float, labels: Floats, scores: Floats, weights: Floats) -> Floats:
    """At the lowest threshold that has at least this specificity."""
    hits, alarms = true_and_false_positives(labels, scores, weights)
    allowed = 1 - ratio_or_nan(alarms, alarms[:, -1:]) >= specificity - 1e-12
    return ratio_or_nan((hits * allowed).max(axis=1), hits[:, -1] * (alarms[:, -1] > 0))


def spearman(labels: Floats, predictions: Floats, weights: Floats) -> Floats:
    x, y = _centred_ranks(labels, weights), _centred_ranks(predictions, weights)
    xy, xx, yy = (np.einsum("ri,ri,ri->r", weights, *pair) for pair in ((x, y), (x, x), (y, y)))
    return ratio_or_nan(xy, np.sqrt(xx * yy))


def _centred_ranks(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values)
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    passed = np.cumsum(weights.take(order, axis=1), axis=1).take(np.cumsum(sizes) - 1, axis=1)
    ranks = passed - np.diff(passed, prepend=0) / 2 - passed[:, -1:] / 2
    return np.asarray(ranks.take(level, axis=1))
