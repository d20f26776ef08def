"""Means of groups that do not depend, even in the last bit, on the order of the values."""

import numpy as np

from nofluke.columns.keys import Key
from nofluke.core.arrays import Floats


def group_means(values: Floats, key: Key) -> Floats:
    """Each group's mean, to about a unit in the last place. A constant is its own mean.

    Values are cut into two slices on grids so coarse that every partial sum is exact
    (Demmel and Nguyen, "Fast reproducible floating-point summation", 2013).
    """
    least, most = np.full(key.size, np.inf), np.full(key.size, -np.inf)
    np.minimum.at(least, key.codes, values)
    np.maximum.at(most, key.codes, values)
    _, exponents = np.frexp(np.maximum(-least, most))
    rest = np.ldexp(values, -exponents[key.codes])

    counts = key.counts()
    headroom = 2.0 ** (int(counts.max()).bit_length() + 1)
    sums = np.zeros(key.size)
    for shift in (headroom, headroom**2 * 2.0**-53):
        piece = rest + shift
        piece -= shift
        sums += np.bincount(key.codes, piece, key.size)
        rest -= piece
    return np.asarray(np.clip(np.ldexp(sums / counts, exponents), least, most))
