"""Array types, and the numbering of distinct values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def numbered(values: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The distinct values in order, and each entry's place among them. Counters need no sorting."""
    is_counter = values.dtype.kind in "iu" and len(values) and values.min() >= 0
    if not is_counter or (high := int(values.max())) > 4 * len(values) + 1000:
        return np.unique(values, return_inverse=True)
    present = np.zeros(high + 1, dtype=bool)
    present[values] = True
    return np.flatnonzero(present), values if present.all() else (np.cumsum(present) - 1)[values]
