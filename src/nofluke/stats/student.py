"""Student's t: critical values, half-widths, power and degrees of freedom.

The arguments broadcast and are not checked. An infinite `df` gives the normal distribution.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.stats.noncentral import t_tail
from nofluke.stats.ratios import ratio


def t_critical(df: ArrayLike, area: ArrayLike) -> Floats:
    """The value that t exceeds with probability `area`."""
    return np.asarray(-special.stdtrit(df, area))


def t_half_width(error: ArrayLike, df: ArrayLike, area: float) -> Floats:
    """From an estimate to the bound that leaves `area` beyond it, given its standard error.

    A standard error of 0 means that no variation was seen, which bounds nothing.
    """
    error = np.asarray(error, np.float64)
    return np.where((error > 0) & (area > 0), t_critical(df, area or 0.5) * error, np.inf)


def t_power(distance: ArrayLike, error: ArrayLike, df: ArrayLike, level: float) -> Floats:
    """The power of a one-sided t test whose null lies `distance` from the truth."""
    return t_tail(t_critical(df, level), df, ratio(distance, error))


def satterthwaite_df(shares: Iterable[ArrayLike], dfs: Iterable[ArrayLike]) -> Floats:
    """The degrees of freedom of a variance whose independent parts have these shares of it.

    Where every share is 0, the result is infinite.
    """
    inverse = sum(np.divide(np.square(share), df) for share, df in zip(shares, dfs, strict=True))
    with np.errstate(divide="ignore"):
        return np.asarray(1 / inverse)


def welch_difference(
    error_a: Floats, df_a: ArrayLike, error_b: Floats, df_b: ArrayLike
) -> tuple[Floats, Floats]:
    """The standard error of a difference of independent estimates, and its degrees of freedom."""
    error = np.hypot(error_a, error_b)
    share = ratio(error_a, error) ** 2
    return error, satterthwaite_df([share, 1 - share], [df_a, df_b])
