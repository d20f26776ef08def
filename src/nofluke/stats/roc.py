"""The area under the ROC curve, and DeLong's test."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks, ties
from nofluke.core.arrays import Bools, Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, Caveat, TestResult
from nofluke.core.tails import pvalue_from_tails
from nofluke.stats.ratios import ratio_or_nan


def delong(
    labels: ArrayLike, a: ArrayLike, b: ArrayLike, *, alternative: Alternative = "two-sided"
) -> TestResult:
    """DeLong's z test that two scores have the same AUC on the same items.

    Parameters
    ----------
    labels
        For each item, 1 for the positive class and 0 for the rest.
    a, b
        Each model's score for each item, higher for the positive class.
    alternative
        "two-sided", "less", or "greater" to look for a larger AUC of a.

    References
    ----------
    DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44.

    Examples
    --------
    >>> labels = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> round(delong(labels, [1, 2, 3, 5, 4, 6, 7, 8], [1, 6, 3, 7, 2, 4, 5, 8]).statistic, 3)
    1.837
    """
    classes = checks.finite_array(labels, "labels")
    first, second = checks.finite_array(a, "a"), checks.finite_array(b, "b")
    if not len(classes) == len(first) == len(second):
        raise NoflukeError(
            f"labels, a and b must match, but have {len(classes)}, {len(first)} and {len(second)} "
            "values."
        )
    if not np.all((classes == 0) | (classes == 1)):
        raise NoflukeError("labels must be 0 and 1, or boolean, with 1 for the positive class.")
    positive = classes == 1
    check_both_classes(positive)
    gaps = placements(positive, first) - placements(positive, second)
    sides = gaps[positive], gaps[~positive]
    z, less, greater = 0.0, 1.0, 1.0
    caveats: tuple[Caveat, ...] = ()
    if all(ties.is_constant(side, ties.tolerance(1.0)) for side in sides):
        message = "The two scores differ alike on every item, so there is no error to test against."
        caveats = (Caveat(code="no_variation", message=f"{message} Score more items."),)
    else:
        z = float(sides[0].mean() / np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides)))
        less, greater = special.ndtr([z, -z])
    return TestResult(
        statistic=z,
        pvalue=pvalue_from_tails(less, greater, alternative),
        alternative=alternative,
        n=len(classes),
        method="normal",
        caveats=caveats,
    )


def check_both_classes(positive: Bools) -> None:
    positives = int(positive.sum())
    if min(positives, len(positive) - positives) < 2:
        raise NoflukeError(
            f"AUC needs at least 2 items of each class, and there are {positives:,} positive and "
            f"{len(positive) - positives:,} negative. Check which label is the positive one."
        )


def placements(positive: Bools, scores: Floats) -> Floats:
    """The share of the other class that each item is rightly ordered against; a tie is half.

    The mean over either class is the AUC.
    """
    _, level = np.unique(scores, return_inverse=True)
    above = _share_below(np.bincount(level, weights=~positive).astype(float))
    below = 1 - _share_below(np.bincount(level, weights=positive).astype(float))
    return np.where(positive, above[level], below[level])


def weighted_auc(labels: Floats | Bools, scores: Floats, weights: Floats) -> Floats:
    """The AUC for each row of weights on the items; NaN where a class has no weight."""
    positive = labels == 1
    negatives = np.flatnonzero(~positive)[np.argsort(scores[~positive])]
    passed = np.zeros((len(weights), len(negatives) + 1))
    np.cumsum(weights[:, negatives], axis=1, out=passed[:, 1:])
    beaten = passed[:, np.searchsorted(scores[negatives], scores[positive], side="left")]
    beaten += passed[:, np.searchsorted(scores[negatives], scores[positive], side="right")]
    held = weights[:, positive]
    pairs = held.sum(axis=1) * passed[:, -1]
    return ratio_or_nan((held * beaten).sum(axis=1), 2 * pairs)


def _share_below(counts: Floats) -> Floats:
    return np.asarray((np.cumsum(counts) - counts / 2) / counts.sum())
