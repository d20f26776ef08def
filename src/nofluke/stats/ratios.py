"""Division by a size, such as a count or a standard error, that may be 0."""

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """0 where `bottom` is not above 0."""
    return np.asarray(top / np.where(np.greater(bottom, 0), bottom, np.inf))


def ratio_or_nan(top: ArrayLike, bottom: ArrayLike) -> Floats:
    return np.asarray(top / np.where(np.greater(bottom, 0), bottom, np.nan))
