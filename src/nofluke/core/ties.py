"""The one tie rule: values within a few units in the last place of their operands are equal.

0.57 − 0.56 and 0.73 − 0.72 differ in binary. Ranking them apart would let rounding decide a test.
"""

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats

ULPS = 4


def is_single_precision(values: ArrayLike) -> bool:
    """Whether the values were rounded to float32, whatever type holds them now."""
    array = np.asarray(values, dtype=np.float64)
    with np.errstate(over="ignore"):
        # The first few values settle it for nearly all float64 data.
        for part in (array.flat[:64], array):
            if not np.array_equal(part.astype(np.float32), part):
                return False
    # Counts, halves and the like fit float32 exactly, and carry no rounding from it.
    mantissa, _ = np.frexp(array)
    return bool(np.any((mantissa * 2**20 % 1 != 0) & (array * 2**8 % 1 != 0)))


def keep_precision(derived: Floats, source: ArrayLike) -> Floats:
    """Round averages of float32 scores back to float32, so that the rule still sees it."""
    return derived.astype(np.float32).astype(np.float64) if is_single_precision(source) else derived


def tolerance(*operands: ArrayLike) -> Floats:
    """Element by element, how far rounding may have moved a sum or difference of the operands."""
    slack: Floats = np.zeros(())
    for operand in operands:
        epsilon = np.finfo(np.float32 if is_single_precision(operand) else np.float64).eps
        size = np.abs(np.asarray(operand, dtype=np.float64))
        slack = np.maximum(slack, ULPS * float(epsilon) * size)
    return slack


def snap(values: Floats, slack: ArrayLike) -> Floats:
    """Along the last axis, give values that lie within `slack` of a neighbour one shared value."""
    order = np.argsort(values, axis=-1, kind="stable")
    ordered = np.take_along_axis(values, order, axis=-1)
    allowed = np.take_along_axis(np.broadcast_to(slack, values.shape), order, axis=-1)
    starts_group = np.ones(values.shape, dtype=bool)
    starts_group[..., 1:] = np.diff(ordered) > np.maximum(allowed[..., 1:], allowed[..., :-1])
    first = np.maximum.accumulate(np.where(starts_group, np.arange(values.shape[-1]), 0), axis=-1)
    snapped = np.empty_like(values)
    np.put_along_axis(snapped, order, np.take_along_axis(ordered, first, axis=-1), axis=-1)
    return snapped


def differences(x: Floats, y: Floats, shift: float = 0.0) -> Floats:
    """x − y − shift, in which zeros are exactly 0 and tied sizes are exactly equal."""
    return tidied(x - y - shift, tolerance(x, y, shift))


def tidied(raw: Floats, slack: Floats) -> Floats:
    """As `differences`, for ones already taken, which rounding may have moved by `slack`."""
    size = np.where(np.abs(raw) <= slack, 0.0, np.abs(raw))
    # A zero has had its own test; its slack must not swallow a real difference of smaller scores.
    return np.where(size == 0, 0.0, np.copysign(snap(size, np.where(size == 0, 0.0, slack)), raw))


def is_constant(values: Floats, slack: ArrayLike | None = None) -> bool:
    """Whether the values vary by no more than rounding: their own, unless `slack` is given."""
    return bool(np.ptp(values) <= np.max(tolerance(values) if slack is None else slack))


def midranks(values: Floats, slack: ArrayLike | None = None) -> Floats:
    """Ranks from 1 along the last axis, smallest first, with ties sharing their mean rank."""
    snapped = snap(values, tolerance(values) if slack is None else slack)
    # A stable sort from each end puts a tied group in opposite orders; the mean is its middle.
    upward = np.argsort(np.argsort(snapped, axis=-1, kind="stable"), axis=-1)
    backward = np.argsort(np.argsort(snapped[..., ::-1], axis=-1, kind="stable"), axis=-1)
    return np.asarray((upward + backward[..., ::-1]) / 2 + 1)
