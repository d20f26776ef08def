"""The kinds of metric: sums over items, the AUC, others that go by order, and the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nofluke.columns.truth import Truth
from nofluke.core.arrays import Floats
from nofluke.core.chunks import chunks
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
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
    return SummedScorer(metric.sums) if metric.sums else AucScorer()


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
        return _jackknife(np.concatenate(left_out), cells)

    def _tallies(self, labels: Floats, predictions: Floats, cells: Cells) -> "csr_array":
        """Cells × what one unit of each adds to the sums."""
        from scipy.sparse import csr_array

        items = np.arange(len(cells.items))
        membership = csr_array((np.ones(len(items)), (cells.cell_of_item, items)))
        return membership @ self.metric.tallies(labels[cells.items], predictions[cells.items])


class AucScorer(Scorer):
    def score(self, labels: Floats, predictions: Floats) -> float:
        check_both_classes(labels == 1)
        return float(weighted_auc(labels == 1, predictions, np.ones((1, len(labels))))[0])

    def resampler(
        self, labels: Floats, predictions: Floats, cells: Cells
    ) -> Callable[[Floats], Floats]:
        positive, scores = labels[cells.items] == 1, predictions[cells.items]
        return lambda counts: weighted_auc(positive, scores, counts[:, cells.cell_of_item])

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
class WeightedScorer(Scorer):
    formula: Callable[[Floats, Floats, Floats], Floats]

    def score(self, labels: Floats, predictions: Floats) -> float:
        return float(self.formula(labels, predictions, np.ones((1, len(labels))))[0])

    def resampler(
        self, labels: Floats, predictions: Floats, cells: Cells
    ) -> Callable[[Floats], Floats]:
        own = labels[cells.items], predictions[cells.items]
        return lambda counts: self.formula(*own, counts.take(cells.cell_of_item, axis=1))

    def deviations(self, labels: Floats, predictions: Floats, units: Units) -> Floats:
        return _rescored_jackknife(self, labels, predictions, units)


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

    def deviations(self, labels: Floats, predictions: Floats, units: Units) -> Floats:
        return _rescored_jackknife(self, labels, predictions, units)

    def _as_given(self, values: Floats) -> np.ndarray:
        return np.array(self.classes)[values.astype(int)] if self.classes else values.copy()


def _rescored_jackknife(
    scorer: Scorer, labels: Floats, predictions: Floats, units: Units
) -> Floats:
    cells = Cells.of(units, [labels, predictions])
    scores, every = scorer.resampler(labels, predictions, cells), np.arange(len(cells.counts))
    step = max(1, min(scorer.chunk, _DENSE // len(cells.items)))
    left_out = np.concatenate(
        [
            scores(cells.counts - (every[chunk, None] == every).astype(float))
            for chunk in chunks(len(every), step, "Leaving each one out")
        ]
    )
    if not np.isfinite(left_out).all():
        raise NoflukeError(
            "The metric is undefined once an item or cluster is left out. Use "
            f"{option('test', 'bootstrap')}."
        )
    return _jackknife(left_out, cells)


def _jackknife(left_out: Floats, cells: Cells) -> Floats:
    scores = left_out[cells.cell_of_unit]
    return np.asarray((scores.mean() - scores) * np.sqrt(1 - 1 / len(scores)))
