"""The signed-rank test of many pairs of models at once.

Without ties, every pair has the same null distribution, and the ends of its interval are the same
two order statistics of its Walsh averages. Pairs with ties go one by one.
"""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from scipy import special

from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.chunks import chunks
from nofluke.core.tails import tail_areas
from nofluke.core.working import Hypothesis, Step
from nofluke.stats.inversion import MOST_SUMS_HELD, open_at_zero
from nofluke.stats.rank_nulls import exact_signed_rank_tails, largest_rejected_t
from nofluke.stats.rank_working import SignedRanks
from nofluke.stats.signed_ranks import inverted_bounds, is_exact, signed_rank_tails, walsh_averages

_CELLS_A_CHUNK = 2**18


class SignedRankPairs:
    """Column `a[i]` of `scores`, which is units × models, against column `b[i]`."""

    def __init__(self, scores: Floats, a: Ints, b: Ints) -> None:
        self.rows, self.a, self.b = np.ascontiguousarray(scores.T), a, b
        self.n = len(scores)
        self._sums = self.n * (self.n + 1) // 2

    @cached_property
    def _slack(self) -> Floats:
        return np.array([ties.tolerance(row) for row in self.rows])

    def differences(self, label: str, shift: float = 0.0) -> Iterator[tuple[int, Floats]]:
        """Pairs × units, a chunk at a time, each after the number of its first pair."""
        for chunk in chunks(len(self.a), _CELLS_A_CHUNK // min(self._sums, MOST_SUMS_HELD), label):
            a, b = self.a[chunk], self.b[chunk]
            slack = np.maximum(np.maximum(self._slack[a], self._slack[b]), ties.tolerance(shift))
            yield chunk.start, ties.tidied(self.rows[a] - self.rows[b] - shift, slack)

    def estimates(self) -> Floats:
        """Hodges and Lehmann's."""
        middle = sorted({(self._sums - 1) // 2, self._sums // 2})
        found = (self._averages_at(d, middle) for _, d in self.differences("Finding shifts"))
        return np.concatenate([each.mean(axis=1) for each in found])

    def tails(self, shift: float) -> tuple[Floats, Floats]:
        tails, ranks = np.empty((len(self.a), 2)), np.arange(1, self.n + 1)
        for first, d in self.differences("Testing pairs", shift):
            ordered = np.take_along_axis(d, np.argsort(np.abs(d)), axis=1)
            is_plain = np.diff(np.abs(ordered), prepend=0).all(axis=1) & is_exact(self.n)
            sums, which = np.unique((ordered[is_plain] > 0) @ ranks, return_inverse=True)
            known = np.reshape([exact_signed_rank_tails(ranks, w) for w in sums.tolist()], (-1, 2))
            tails[first + np.flatnonzero(is_plain)] = known[which]
            for pair in np.flatnonzero(~is_plain):
                tails[first + pair] = SignedRanks.of(d[pair], "pratt").tails(is_exact(self.n))
        return tails[:, 0], tails[:, 1]

    def bounds(self, confidence: float) -> tuple[Floats, Floats]:
        areas, ends = tail_areas(confidence, "two-sided"), np.empty((len(self.a), 2))
        rank = largest_rejected_t(self.n, areas[0]) if self._sums <= MOST_SUMS_HELD else -1
        for first, d in self.differences("Finding intervals"):
            is_plain = np.diff(np.sort(d)).all(axis=1) & (rank >= 0)
            if is_plain.any():
                ends[first + np.flatnonzero(is_plain)] = self._averages_at(
                    d[is_plain], [rank, -1 - rank]
                )
            for pair in np.flatnonzero(~is_plain):
                ends[first + pair] = inverted_bounds(d[pair], areas, is_exact(self.n))
        for pair in np.flatnonzero(~ends.all(axis=1)):
            x, y = self.rows[self.a[pair]], self.rows[self.b[pair]]
            ends[pair] = open_at_zero(
                tuple(ends[pair]), areas, partial(signed_rank_tails, x, y), (x, y)
            )
        return ends[:, 0], ends[:, 1]

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        d = ties.differences(self.rows[self.a[pair]], self.rows[self.b[pair]], hypothesis.shift)
        return SignedRanks.of(d, "pratt").steps(is_exact(self.n), hypothesis)

    def _averages_at(self, d: Floats, ranks: list[int]) -> Floats:
        if self._sums > MOST_SUMS_HELD:
            return np.array([list(map(walsh_averages(row).at, ranks)) for row in d])
        (i, j), halves = np.triu_indices(self.n), d / 2
        return np.sort(halves.take(i, axis=1) + halves.take(j, axis=1))[:, ranks]

    def robust_sds(self) -> Floats:
        """Wilcoxon's power depends on how often two differences lie close together.

        The lower quartile of their distances measures that; for normal ones it is 0.45 sd.
        """
        found = []
        for chunk in chunks(len(self.a), _CELLS_A_CHUNK // min(self._sums, 2**16), "Finding power"):
            d = np.sort(self.rows[self.a[chunk]] - self.rows[self.b[chunk]])[
                :, :: max(1, self.n // 200)
            ]
            i, j = np.triu_indices(d.shape[1], 1)
            distances = np.partition(d.take(j, axis=1) - d.take(i, axis=1), len(i) // 4)
            found.append(distances[:, len(i) // 4].copy())
        return np.asarray(np.concatenate(found) / (np.sqrt(2) * special.ndtri(5 / 8)))
