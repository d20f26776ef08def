"""The items' scores, and what they show of the range that a score can take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.designs.items.study import ItemsStudy

_PILED = 0.2  # with this share of the scores at their extremes, those are taken for bounds
_FEWEST_ITEMS = 20  # fewer can easily miss a grade that one item in seven gets


def item_scores(study: ItemsStudy) -> Sequence[Floats] | None:
    """Each model's runs × items, or None where the metric is no mean over items."""
    if (truth := study.truth) is None:
        return study.values
    score = truth.metric.item_score
    return tuple(score(truth.labels, runs) for runs in study.values) if score else None


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreRange:
    extremes: Floats  # the models' lowest scores, and their highest
    low: float
    high: float
    piled: float  # the share of scores at `low` or `high`, if those seem to be bounds
    sure: bool  # whether enough was seen to rule out scores beyond them

    @classmethod
    def of(cls, study: ItemsStudy, scores: Sequence[Floats]) -> "ScoreRange":
        extremes = np.array([(runs.min(), runs.max()) for runs in scores]).T
        low, high = float(extremes.min()), float(extremes.max())
        if study.samples > 1 and study.score_range:
            low, high = study.score_range  # samples reach further than their averages
        if low == high and high in (0, 1, 100):
            return cls(extremes=extremes, low=0.0, high=max(high, 1.0), piled=1.0, sure=True)
        piled = sum(np.count_nonzero((runs == low) | (runs == high)) for runs in scores)
        # Any scores have extremes. It takes repeats, in a model that varies, to show a bound.
        repeated = piled > 2 * sum(map(len, scores)) and np.any(extremes[0] < extremes[1])
        usual = low == 0 and high in (1, 100)
        share = piled / sum(runs.size for runs in scores) if usual or repeated else 0.0
        sure = usual or scores[0].shape[1] >= _FEWEST_ITEMS
        return cls(extremes=extremes, low=low, high=high, piled=share, sure=sure)

    @property
    def two_valued(self) -> bool:
        return self.sure and self.piled == 1

    @property
    def bounds(self) -> tuple[float, float] | None:
        return (self.low, self.high) if self.piled >= _PILED else None
