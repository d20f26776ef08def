"""Put each data set's scores on one scale."""

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Floats


def normalized(score: str) -> str:
    return f"range-normalised {score}"


def in_range(scores: Floats, means: Floats, sign: int) -> Floats:
    """From 0 at the worst of the models' `means` to 1 at the best; ½ where they all tie.

    The models lie along the last axis of `means`.
    """
    worst, best = (end(sign * means, axis=-1, keepdims=True) for end in (np.min, np.max))
    is_flat = best - worst <= ties.tolerance(worst, best)
    return np.where(is_flat, 0.5, (sign * scores - worst) / np.where(is_flat, 1, best - worst))
