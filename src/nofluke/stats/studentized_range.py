"""The families of Tukey (every pair of k means) and Dunnett (each mean against a control)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.core.charts import normal_curve
from nofluke.stats.largest_t import LargestT


def range_tail(q: ArrayLike, k: int, df: ArrayLike) -> Floats:
    """The chance that the studentized range of k means exceeds q.

    >>> print(f"{range_tail(84.8528137, 3, 21):.4g}")
    1.674e-24
    """
    return all_pairs(k).tail(np.asarray(q, float) / np.sqrt(2), df)


@lru_cache(maxsize=16)
def all_pairs(k: int) -> LargestT:
    """The studentized range over √2."""

    def normal_tail(z: Floats) -> Floats:
        # Given the largest of the k values, some other lies more than `gap` below it.
        gap, step = np.sqrt(2) * z[:, None], 0.125
        largest = gap / 2 + np.arange(-7, 8, step)
        below = special.ndtr(largest)
        too_low = np.minimum(special.ndtr(largest - gap) / below, 1)
        some_too_low = -np.expm1(special.xlog1py(k - 1, -too_low))
        density = k * normal_curve(largest) * below ** (k - 1)
        return np.asarray(step * (density * some_too_low).sum(axis=1))

    return LargestT.from_normal_tail(k * (k - 1) // 2, normal_tail)


def against_control(variances: Floats, control_variance: float) -> LargestT:
    """For independent means whose variances are in these proportions."""
    distinct, repeats = np.unique(variances, return_counts=True)
    shared = np.sqrt(control_variance / (control_variance + distinct))[:, None]
    own = np.sqrt(distinct / (control_variance + distinct))[:, None]
    step = float(own.min()) / 5

    def normal_tail_at(z: float) -> float:
        # Given the control's error, the comparisons are independent. Its sign does not matter.
        control = np.arange(step / 2, z + 8, step)
        pull = shared * control
        beyond = special.ndtr((pull - z) / own) + special.ndtr((-pull - z) / own)
        none_beyond = special.xlog1py(repeats[:, None], -np.minimum(beyond, 1)).sum(axis=0)
        return float(2 * step * normal_curve(control) @ -np.expm1(none_beyond))

    return LargestT.from_normal_tail(
        len(variances), lambda z: np.array([normal_tail_at(each) for each in z])
    )
