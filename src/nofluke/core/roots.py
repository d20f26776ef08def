"""Root finding."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Bools, Floats


def bisect(
    is_below: Callable[[Floats], Bools | bool],
    low: ArrayLike,
    high: ArrayLike,
    *,
    steps: int = 100,
    rtol: float = 0.0,
    atol: float = 0.0,
) -> tuple[Floats, Floats]:
    """Narrow many brackets at once, each around the point where `is_below` turns false.

    It stops after `steps` halvings, or when no bracket is wider than `atol` + `rtol` × |high|.

    >>> low, high = bisect(lambda x: x**2 < [2, 9], [0, 0], [4, 4])
    >>> high.round(6).tolist()
    [1.414214, 3.0]
    """
    low, high = np.asarray(low, np.float64), np.asarray(high, np.float64)
    for _ in range(steps):
        if (high - low <= atol + rtol * np.abs(high)).all():
            break
        middle = (low + high) / 2
        below = is_below(middle)
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return low, high
