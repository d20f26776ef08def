"""Random streams."""

import numpy as np
from numpy.typing import NDArray

from nofluke.core.arrays import Ints
from nofluke.core.errors import NoflukeError

Seed = int | np.random.Generator | np.random.SeedSequence | None

# Of SplitMix64 (Steele, Lea and Flood 2014).
STRIDE = np.uint64(0x9E3779B97F4A7C15)
FIRST_MIXER = np.uint64(0xBF58476D1CE4E5B9)
SECOND_MIXER = np.uint64(0x94D049BB133111EB)
FEW_DRAWS = 4_000_000  # NumPy makes this many in less time than numba takes to load


def generator(rng: Seed) -> np.random.Generator:
    """As in SciPy: a seed repeats, a generator is used as it stands, and None draws afresh."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise NoflukeError(
            f"The random seed must be a whole number from 0, or a NumPy generator, not {rng!r}."
        ) from None


def recordable(rng: Seed) -> int:
    """A generator, or None, gives way to a seed drawn from it."""
    stream = generator(rng)
    return int(rng if isinstance(rng, int | np.integer) else stream.integers(2**32))


def new_key(rng: Seed) -> np.uint64:
    return np.uint64(generator(rng).integers(2**64, dtype=np.uint64))


def numbers_below(key: np.uint64, resamples: range, count: int, bounds: Ints | int) -> Ints:
    """Resamples × `count`: the same numbers as the kernels draw, without compiling any."""
    keys = _words(np.array([key]), np.array(resamples))
    words = _words(keys[:, None], np.arange(count))
    return np.asarray((words >> 32) * np.asarray(bounds, np.uint64) >> 32, np.int64)


def _words(keys: NDArray[np.uint64], counters: Ints) -> NDArray[np.uint64]:
    words = keys + (counters + 1).astype(np.uint64) * STRIDE
    words = (words ^ (words >> 30)) * FIRST_MIXER
    words = (words ^ (words >> 27)) * SECOND_MIXER
    return np.asarray(words ^ (words >> 31))
