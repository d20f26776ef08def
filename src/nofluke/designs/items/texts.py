"""Metrics of text, whose usual test swaps two systems' outputs at random."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.designs.items.metrics import MetricAnalysis
from nofluke.designs.items.resampling import halves
from nofluke.inference.analysis import Supplement, Test
from nofluke.inference.contrasts import Contrasts, pair_differences
from nofluke.inference.monte_carlo import draws_needed

_MOST_SWAPPED = 30  # systems; the work grows with the fourth power of their number


class TextAnalysis(MetricAnalysis):
    def tests(self) -> Sequence[Test]:
        swaps = self.permutation_test("randomisation", TextAnalysis._swaps, TextAnalysis._t_power)
        others = sorted(super().tests(), key=lambda test: test.resampled is not None)
        # Swapping keeps each system's luck in training, so it cannot test that.
        can_swap = self.runs.max() == 1 and len(self.runs) <= _MOST_SWAPPED
        scored = f"Scores came from {self.metric.signature}."
        return [
            replace(t, method=replace(t.method, detail=f"{t.method.detail} {scored}".strip()))
            for t in [swaps] * bool(can_swap) + others
        ]

    def supplement(self, order: Ints) -> Supplement:
        signature = self.metric.signature
        return Supplement(json={"signature": signature}, sentences=(f"Scored by {signature}.",))

    def _swaps(self, a: Ints, b: Ints) -> Contrasts:
        """Swapping a share s of the units moves a difference by 2s times the difference on them.

        That one is below 0 just when the swap widens the gap. So its draws give the randomisation
        test exactly and, as Hartigan's subsample means do, an interval that agrees with it.
        """
        assert self.metric.sums is not None
        score, seed = self.metric.sums.from_sums, self.settings.seed
        counts = np.array([self.units.sums(self._counts(runs[0]).T) for runs in self.values])
        draws = draws_needed(self.settings, len(a))
        batches = [(counts @ h.T, h @ self.units.sizes) for h in halves(self.n, draws, seed)]
        moved = np.concatenate([sums for sums, _ in batches], axis=2).transpose(0, 2, 1)
        shares = np.concatenate([sizes for _, sizes in batches]) / self.units.items
        is_exact, totals, gaps = len(shares) == 2**self.n - 1, counts.sum(axis=2), []
        for i, j, observed in zip(a, b, pair_differences(self.spread.estimates, a, b), strict=True):
            swap = moved[j] - moved[i]
            swapped = score(totals[i] + swap) - score(totals[j] - swap)
            own = [(observed - swapped) / (2 * shares)]
            if not is_exact:  # swapping the other units instead turns the difference round
                own.append((observed + swapped)[shares < 1] / (2 - 2 * shares[shares < 1]))
            gaps.append(np.concatenate(own))
        rounding = ties.tolerance(self.spread.estimates) / shares.min()
        return self._permuted(a, b, gaps.__getitem__, rounding, len(shares))

    def _counts(self, predictions: Floats) -> Floats:
        assert self.metric.sums is not None
        return np.asarray(self.metric.sums.tallies(self.labels, predictions).toarray())

    def _span(self, predictions: Floats) -> float:
        """A segment of usual length goes from perfect to empty: from 0 to 1, or to 100."""
        assert self.metric.sums is not None
        bounds = self.metric.finite_range  # a rate of edits has none, and sums edits and length
        return bounds[1] if bounds else float(self.metric.sums.from_sums(np.ones(2)))
