"""The kinds of metric: sums over items, the AUC, others that go by order, and the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nofluke.columns.truth import Truth
from nofluke.core.arrays import Floats
from nofluke.designs.items.resampling import Cells, Scorer
from nofluke.designs.items.variance import Units
from nofluke.stats.metrics import MetricFunction, SummedMetric
from nofluke.stats.roc import check_both_classes, placements, weighted_auc

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_DENSE = 1_000_000  # entries


def scorer_for(truth: Truth, predictions: Sequence[Floats]) -> Scorer:
    metric = truth.metric
    if metric.function:
        # Predictions that are no classes are scores for the positive one, and go with 0 and 1.
        as_text = all(np.isin(runs, range(len(truth.classes))).all() for runs in predictions)
        return FunctionScorer(metric.function, truth.classes if as_text else ())
    if metric.weighted:
        return WeightedScorer(metric.weighted)
    return SummedScorer(metric.sums) if metric.sums else AucScorer(weighted_auc)


@dataclass(frozen=True)
class SummedScorer(Scorer):
    metric: SummedMetric

    def score(self, labels: Floats, predictions: Floats) -> float:
        return self.metric(labels, predictions)

    def resampler(
        self, labels: Floats, predictions: Floats, cells: Cells
    ) -> Callable[[Floats], Floats]:
        tallies = self._tallies(labels, predictions, cells)
        table = tallies.toarray() if tallies.shape[1] <= 64 else tallies
        return lambda counts: self.metric.from_sums(counts @ table)

    def deviations(self, labels: Floats, predictions: Floats, units: Units) -> Floats:
        cells = Cells.of(units, [labels, predictions])
        tallies = self._tallies(labels, predictions, cells)
        sums, step = cells.counts @ tallies, max(1, _DENSE // tallies.shape[1])
        left_out = [
            self.metric.from_sums(sums - tallies[start : start + step].toarray())
            for start in range(0, tallies.shape[0], step)
        ]
        return cells.jackknife(np.concatenate(left_out))

    def _tallies(self, labels: Floats, predictions: Floats, cells: Cells) -> "csr_array":
        """Cells × what one unit of each adds to the sums."""
        from scipy.sparse import csr_array

        items = np.arange(len(cells.items))
        membership = csr_array((np.ones(len(items)), (cells.cell_of_item, items)))
        return membership @ self.metric.tallies(labels[cells.items], predictions[cells.items])


@dataclass(frozen=True)
class WeightedScorer(Scorer):
    formula: Callable[[Floats, Floats, Floats], Floats]

    def score(self, labels: Floats, predictions: Floats) -> float:
        return float(self.formula(labels, predictions, np.ones((1, len(labels))))[0])

    def resampler(
        self, labels: Floats, predictions: Floats, cells: Cells
    ) -> Callable[[Floats], Floats]:
        own = labels[cells.items], predictions[cells.items]
        return lambda counts: self.formula(*own, counts.take(cells.cell_of_item, axis=1))


class AucScorer(WeightedScorer):
    def score(self, labels: Floats, predictions: Floats) -> float:
        check_both_classes(labels == 1)
        return super().score(labels, predictions)

    def deviations(self, labels: Floats, predictions: Floats, units: Units) -> Floats:
        """DeLong's; with clusters, Obuchowski's."""
        positive = labels == 1
        placed = placements(positive, predictions)
        peers = np.where(positive, positive.sum(), (~positive).sum())
        residuals = (placed - placed[positive].mean()) / peers
        if units.codes is None:
            return np.asarray(residuals * np.sqrt(peers / (peers - 1)))
        return np.asarray(units.deviations(residuals[None])[0])


@dataclass(frozen=True)
class FunctionScorer(Scorer):
    chunk = 20

    function: MetricFunction
    classes: tuple[str, ...]  # empty where the function takes numbers

    def score(self, labels: Floats, predictions: Floats) -> float:
        """NaN where the function gives it, or refuses the values as scikit-learn's do."""
        try:
            return self.call(labels, predictions)
        except (ValueError, ZeroDivisionError):
            return np.nan

    def call(self, labels: Floats, predictions: Floats) -> float:
        return float(self.function(self._as_given(labels), self._as_given(predictions)))

    def resampler(
        self, labels: Floats, predictions: Floats, cells: Cells
    ) -> Callable[[Floats], Floats]:
        def scores(counts: Floats) -> Floats:
            drawn = (np.repeat(cells.items, row[cells.cell_of_item]) for row in counts.astype(int))
            return np.array([self.score(labels[items], predictions[items]) for items in drawn])

        return scores

    def _as_given(self, values: Floats) -> np.ndarray:
        return np.array(self.classes)[values.astype(int)] if self.classes else values.copy()
