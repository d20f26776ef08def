"""Tests for scores from folds of one data set, whose training sets overlap."""

import math

from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, TestResult
from nofluke.core.ties import differences
from nofluke.stats.t_tests import TTestResult, mean_and_spread, student_result


def corrected_t_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    test_fraction: float,
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> TTestResult:
    """The corrected resampled t test of paired scores, one a fold, from all repeats together.

    Parameters
    ----------
    x, y
        Paired scores. Without `y`, `x` holds their differences.
    test_fraction
        n_test / (n_train + n_test): 0.1 for ten folds.
    alternative
        "two-sided", "less" or "greater": what the test looks for in x against y.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Nadeau and Bengio (2003), Inference for the generalization error, Machine Learning 52.

    Examples
    --------
    >>> folds = [0.02, 0.01, 0.03, -0.01, 0.02]
    >>> round(corrected_t_test(folds, test_fraction=0.2).pvalue, 3)
    0.241
    """
    first, second = checks.paired_arrays(x, y, at_least=2)
    fraction = checks.probability(test_fraction, "test_fraction")
    n = len(first)
    estimate, spread = mean_and_spread(first, second)
    error = spread / math.sqrt(independent_splits(n, fraction))
    return student_result(estimate, error, n - 1.0, n, alternative, confidence)


def independent_splits(splits: int, test_fraction: float) -> float:
    """How many independent splits these overlapping ones are worth (Nadeau and Bengio 2003)."""
    return 1 / (1 / splits + split_overlap(test_fraction))


def split_overlap(test_fraction: float) -> float:
    """The share of one split's variance that no number of splits removes from their mean."""
    return test_fraction / (1 - test_fraction)


def five_by_two_t_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    confidence: float = 0.95,
) -> TTestResult:
    """Dietterich's test of five repeats (rows) of two-fold cross-validation.

    Its estimate is the first fold's difference alone, so it depends on the order of the folds.

    Parameters
    ----------
    x, y
        Paired scores, five repeats × two folds. Without `y`, `x` holds their differences.
    alternative
        "two-sided", "less" or "greater": what the test looks for in x against y.
    confidence
        The interval's confidence level, between 0 and 1.

    References
    ----------
    Dietterich (1998), Approximate statistical tests for comparing supervised classification
    learning algorithms, Neural Computation 10.

    Examples
    --------
    >>> gains = [[0.03, 0.01], [0.02, 0.04], [0.01, 0.02], [0.03, 0.02], [0.02, 0.02]]
    >>> round(five_by_two_t_test(gains).statistic, 2)
    3.0
    """
    d, spread = _differences_and_spread(x, y)
    return student_result(float(d[0]), spread, 5.0, 10, alternative, confidence)


def five_by_two_f_test(x: ArrayLike, y: ArrayLike | None = None) -> TestResult:
    """Alpaydin's F test, on 10 and 5 degrees of freedom, which uses all ten differences.

    Parameters
    ----------
    x, y
        Paired scores, five repeats × two folds. Without `y`, `x` holds their differences.

    References
    ----------
    Alpaydin (1999), Combined 5×2cv F test, Neural Computation 11.

    Examples
    --------
    >>> gains = [[0.03, 0.01], [0.02, 0.04], [0.01, 0.02], [0.03, 0.02], [0.02, 0.02]]
    >>> round(five_by_two_f_test(gains).statistic, 2)
    5.6
    """
    d, spread = _differences_and_spread(x, y)
    # F is the mean of the ten squared t statistics.
    root = student_result(math.hypot(*d) / math.sqrt(10), spread, 5.0, 10, "two-sided", 0.95)
    f = root.statistic**2
    return TestResult(
        statistic=f,
        pvalue=float(special.fdtrc(10, 5, f)) if spread else 1.0,
        alternative="two-sided",
        n=10,
        method="f",
        caveats=root.caveats,
    )


def _differences_and_spread(x: ArrayLike, y: ArrayLike | None) -> tuple[Floats, float]:
    """The ten differences, and their pooled standard deviation within a repeat."""
    first, second = checks.paired_arrays(x, y, ndim=2)
    if first.shape != (5, 2):
        rows, columns = first.shape
        raise NoflukeError(f"A 5×2cv test needs 5 repeats × 2 folds, not {rows} × {columns}.")
    d = differences(first.ravel(), second.ravel())
    return d, math.hypot(*(d[::2] - d[1::2])) / math.sqrt(10)
