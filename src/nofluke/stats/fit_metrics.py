"""R², Pearson's correlation and the calibration error, from sums over items."""

from typing import TYPE_CHECKING

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.stats.ratios import ratio_or_nan

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BINS = 10
_ROUNDING = 1e-12  # a sum of squares that centring cuts to this share was all rounding


def moment_tallies(labels: Floats, predictions: Floats) -> "csr_array":
    """Centred first, or values far from 0 would lose their digits in the squares."""
    from scipy.sparse import csr_array

    x, y = labels - labels.mean(), predictions - predictions.mean()
    terms = [np.ones_like(x), x, y, x * x, y * y, x * y, (labels - predictions) ** 2]
    return csr_array(np.column_stack(terms))


def r2(sums: Floats) -> Floats:
    n, x, _, xx, _, _, errors = np.moveaxis(sums, -1, 0)
    return 1 - ratio_or_nan(errors, _about_the_mean(n, x, xx))


def pearson(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy, _ = np.moveaxis(sums, -1, 0)
    return ratio_or_nan(
        xy - x * y / n, np.sqrt(_about_the_mean(n, x, xx) * _about_the_mean(n, y, yy))
    )


def _about_the_mean(n: Floats, total: Floats, squares: Floats) -> Floats:
    centred = squares - total**2 / n
    return np.where(centred > _ROUNDING * squares, centred, 0.0)


def bin_of(probabilities: Floats) -> Ints:
    """Of equal width, each with its upper edge."""
    return np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], probabilities)


def calibration_tallies(labels: Floats, probabilities: Floats) -> "csr_array":
    """Each bin's sum of label − probability, and then the count."""
    from scipy.sparse import csr_array

    gaps = np.eye(BINS)[bin_of(probabilities)] * (labels - probabilities)[:, None]
    return csr_array(np.column_stack([gaps, np.ones_like(labels)]))


def calibration_error(sums: Floats) -> Floats:
    return np.asarray(np.abs(sums[..., :-1]).sum(axis=-1) / sums[..., -1])


def calibration_bias(tallies: Floats) -> float:
    """The most that noise adds on average: a normal gap's mean size is √(2/π) of its sd."""
    sds = np.sqrt(len(tallies) * tallies[:, :-1].var(axis=0))
    return float(np.sqrt(2 / np.pi) * sds.sum() / tallies[:, -1].sum())
