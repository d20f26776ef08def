"""Root finding."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Bools, Floats, Ints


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


def secant(
    miss: Callable[[Floats, Ints], Floats],
    start: Floats,
    slope: ArrayLike,
    *,
    low: ArrayLike = -np.inf,
    high: ArrayLike = np.inf,
    tolerance: float,
) -> Floats:
    """The roots of many rising functions that are nearly straight, in a few steps each.

    `miss(x, rows)` evaluates those that are still unsolved, and `slope` is a first guess at theirs.
    Each takes one last step once it is within `tolerance` of 0. A step that would leave what is
    known to bracket the root halves the bracket instead.

    >>> secant(lambda x, rows: x**2 - 2, np.ones(1), 2, tolerance=1e-9).round(6).tolist()
    [1.414214]
    """
    roots, rows = np.empty(len(start)), np.arange(len(start))
    at, slope, low, high = np.broadcast_arrays(start, slope, low, high)
    last = last_error = np.full(len(start), np.nan)
    for _ in range(60):
        error = miss(at, rows)
        low, high = np.where(error < 0, at, low), np.where(error < 0, high, at)
        with np.errstate(all="ignore"):
            rise = (error - last_error) / (at - last)
            slope = np.where((rise > 0) & (rise < np.inf), rise, slope)
            aim = at - error / slope
            solved = (np.abs(error) < tolerance) | (aim == at)
            fallback = np.where(solved, at, (low + high) / 2)
        roots[rows] = np.where((low < aim) & (aim < high), aim, fallback)
        rows, last, last_error, slope, low, high = (
            each[~solved] for each in (rows, at, error, slope, low, high)
        )
        if not rows.size:
            break
        at = roots[rows]
    return roots
