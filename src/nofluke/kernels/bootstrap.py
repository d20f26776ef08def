"""Draws with replacement. Resample b is the same whichever kernel or chunk draws it.

Units are numbered stratum by stratum; stratum h holds those from `edges[h]` to `edges[h + 1]`.
A long stratum is visited a window at a time, so that the units in use stay in the cache.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nofluke.core.arrays import Floats, Ints
from nofluke.kernels.compile import kernel
from nofluke.kernels.random_bits import random_below, random_binomial, random_word

_BLOCK = 512  # drawing a block and then using it lets the compiler vectorise the drawing
_WINDOW = 2**12
_FOUR_PICKS = np.uint64((_WINDOW - 1) * 0x0001_0001_0001_0001)


@kernel(inline="always")
def _draw(picks: NDArray[np.uint16], key: np.uint64, counter: int, count: int, bound: int) -> None:
    """Put `count` numbers below `bound` in `picks`: two from each random word, or four where the
    bound is a whole window, since that is a power of two."""
    if bound == _WINDOW:
        words = picks.view(np.uint64)
        for four in range((count + 3) // 4):
            words[four] = random_word(key, counter + four) & _FOUR_PICKS
        return
    half, mask = np.uint64(32), np.uint64(2**32 - 1)
    scale = np.uint64(bound) & mask  # the mask lets the compiler multiply in 32 bits
    for pair in range((count + 1) // 2):
        word = random_word(key, counter + pair)
        picks[2 * pair] = ((word >> half) * scale) >> half
        picks[2 * pair + 1] = ((word & mask) * scale) >> half


@kernel
def _windows(key: np.uint64, edges: Ints, draws: Ints) -> list[tuple[int, int, int, int]]:
    """Where each window's units and draws start and stop. A stratum's draws fall multinomially."""
    windows, total = [], 0
    for stratum in range(len(edges) - 1):
        first, end, drawn, total = edges[stratum], edges[stratum + 1], total, total + draws[stratum]
        while end - first > _WINDOW:
            # The draws use counters from 0 up, so a negative one is independent of them.
            count = random_binomial(key, -1 - first, total - drawn, _WINDOW / (end - first))
            windows.append((first, first + _WINDOW, drawn, drawn + count))
            first, drawn = first + _WINDOW, drawn + count
        windows.append((first, end, drawn, total))
    return windows


@kernel
def count_draws(
    key: np.uint64, start: int, edges: Ints, draws: Ints, pool: Ints, counts: NDArray[Any]
) -> None:
    """Add to `counts` how often the resamples from `start` on draw each of its columns.

    `pool` has each unit's column. `draws` is resamples × strata, or has one row for them all.
    """
    picks = np.empty(_BLOCK, np.uint16)
    for resample in range(len(counts)):
        own_key, row = random_word(key, start + resample), counts[resample]
        own_draws = draws[resample % len(draws)]
        for first, last, first_draw, last_draw in _windows(own_key, edges, own_draws):
            members = pool[first:last]
            for drawn in range(first_draw, last_draw, _BLOCK):
                count = min(_BLOCK, last_draw - drawn)
                _draw(picks, own_key, drawn, count, len(members))
                for place in range(count):
                    row[np.uint64(members[picks[place]])] += 1


@kernel
def drawn_sums(key: np.uint64, start: int, stop: int, edges: Ints, values: Floats) -> Floats:
    """The sum of the drawn units' values, with no record of which were drawn."""
    sums, picks = np.empty(stop - start), np.empty(_BLOCK, np.uint16)
    sizes = edges[1:] - edges[:-1]
    for resample in range(start, stop):
        own_key, total = random_word(key, resample), 0.0
        for first, last, first_draw, last_draw in _windows(own_key, edges, sizes):
            members = values[first:last]
            for drawn in range(first_draw, last_draw, _BLOCK):
                count = min(_BLOCK, last_draw - drawn)
                _draw(picks, own_key, drawn, count, len(members))
                for four in range(count // 4):  # so that additions need not wait on each other
                    total += (members[picks[4 * four]] + members[picks[4 * four + 1]]) + (
                        members[picks[4 * four + 2]] + members[picks[4 * four + 3]]
                    )
                for place in range(count - count % 4, count):
                    total += members[picks[place]]
        sums[resample - start] = total
    return sums


@kernel
def growing_sums(key: np.uint64, start: int, stop: int, values: Floats, sizes: Ints) -> Floats:
    """The sum, and the sum of squares, of each resample as it passes each of the rising `sizes`."""
    sums = np.empty((2, len(sizes), stop - start))
    for resample in range(start, stop):
        own_key, drawn, total, squares = random_word(key, resample), 0, 0.0, 0.0
        for stage, size in enumerate(sizes):
            for draw in range(drawn, size):
                value = values[random_below(own_key, draw, len(values))]
                total += value
                squares += value * value
            drawn = size
            sums[0, stage, resample - start] = total
            sums[1, stage, resample - start] = squares
    return sums
