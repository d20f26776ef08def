"""Scores that are a mean over items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.results import Interval
from nofluke.designs.items import resampling
from nofluke.designs.items.base import ItemsAnalysis
from nofluke.designs.items.power_curves import SignFlipCurve
from nofluke.designs.items.score_range import ScoreRange
from nofluke.designs.items.scorers import SummedScorer
from nofluke.designs.items.study import ItemsStudy
from nofluke.designs.items.variance import Spread
from nofluke.inference.analysis import Test
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.monte_carlo import draws_needed, paired_draws
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.settings import Settings
from nofluke.stats.metrics import MEAN

if TYPE_CHECKING:
    from nofluke.inference.posteriors import Model

_MOST_PERMUTED = 2e10  # draws × units × models that a second opinion may take


class ScoresAnalysis(ItemsAnalysis):
    def __init__(
        self, study: ItemsStudy, settings: Settings, scores: Sequence[Floats], seen: ScoreRange
    ) -> None:
        self.range = seen
        super().__init__(study, settings, scores)

    def tests(self) -> Sequence[Test]:
        method = Method(key="paired_t", name="paired t test", cites=("student1908",))
        if self.units.codes is not None:
            method = Method(
                key="cluster_t",
                name="cluster-robust paired t test",
                detail=f"It had the CR2 correction and {self.units.df:.3g} Bell-McCaffrey degrees "
                "of freedom.",
                cites=("bell2002",),
            )
        permutation = self.permutation_test(
            "permutation", ScoresAnalysis._permutation, ScoresAnalysis._permutation_power
        )
        # Swapping two models' scores on an item keeps their luck in training, so it cannot test it.
        swappable = [permutation] if self.runs.max() == 1 else []
        return self.t_test(method.key, method), *swappable, self.bootstrap_test()

    def posterior(self, a: Ints, b: Ints) -> "Model | None":
        from nofluke.designs.items.posteriors import bootstrap_model

        return bootstrap_model(self, a, b)

    def second_opinion(self) -> Test | None:
        models = len(self.values)
        draws = max(self.settings.resamples, 2 * models**2 / self.settings.alpha)
        if self.uses_default_test and draws * models * (self.n + 10 * models) > _MOST_PERMUTED:
            return None
        return super().second_opinion()

    def estimates(self) -> Sequence[Interval]:
        usual = super().estimates()
        if self.range.sure or self.range.bounds is None:
            return usual
        # The extremes of a few scores may or may not be bounds, so allow for both.
        return [
            replace(free, low=min(free.low, held.low), high=max(free.high, held.high))
            for free, held in zip(usual, self._estimates_within(self.range.bounds), strict=True)
        ]

    def _residuals(self, model: int) -> Floats:
        scores = self.values[model].mean(axis=0, keepdims=True)
        return np.asarray(self.units.sums(scores - scores.mean())[0] / self.units.items)

    def _permutation(self, a: Ints, b: Ints) -> Contrasts:
        draws, seed = draws_needed(self.settings, len(a)), self.settings.seed
        means = resampling.subset_means(np.vstack(self.values), self.units, draws, seed)
        gaps = partial(paired_draws, means, a, b)
        return self._permuted(a, b, gaps, self._rounding, means.shape[1])

    def _permutation_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        return [
            SignFlipCurve(unit=curve.unit, current=curve.current, fewest=curve.fewest, t=curve)
            if curve.unit == self.unit
            else curve
            for curve in self._t_power(a, b)
        ]

    @cached_property
    def _rounding(self) -> Floats:
        """How far rounding may have moved one of each model's scores."""
        return np.array(
            [
                ties.tolerance(np.append(runs[0, :256], extremes)).max()
                for runs, extremes in zip(self.values, self.range.extremes.T, strict=True)
            ]
        )

    def _bounds(self) -> tuple[float, float] | None:
        return self.range.bounds if self.range.sure else None

    def _spans(self, a: Ints, b: Ints) -> Floats:
        if (bounds := self._bounds()) is not None:
            return np.full(len(a), bounds[1] - bounds[0])
        low, high = self.range.extremes
        return np.asarray(np.maximum(high[a], high[b]) - np.minimum(low[a], low[b]))

    def _spread(self) -> Spread:
        units, weight = self.units, 1.0
        scores = [runs.mean(axis=1) for runs in self.values]
        deviations: Iterator[Floats] = (
            units.deviations((runs - means[:, None]) / units.items)
            for runs, means in zip(self.values, scores, strict=True)
        )
        slack = self._rounding / np.sqrt(units.count)
        if self.test.resampled == "standard_error":
            cells = resampling.Cells.of(units, [run for runs in self.values for run in runs])
            drawn, weight = resampling.bootstrap_deviations(
                SummedScorer(MEAN), np.zeros(units.items), self.values, cells, units, self.settings
            )
            deviations, slack = iter(drawn), self._rounding
        scale = float(np.abs(self.range.extremes).max()) or 1.0
        spread = Spread.of_runs(
            zip(scores, deviations, strict=True),
            scale=scale,
            slack=slack,
            df=units.df,
            weight=weight,
        )
        if (variances := self.study.sample_variances) is None:
            return spread
        within = variances / scale / scale / (self.study.samples * units.items * self.runs)
        return replace(spread, noise=replace(spread.noise, within=within))
