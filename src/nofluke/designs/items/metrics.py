"""Metrics that are not a mean over items: F1, MCC, RMSE, the AUC, or the user's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from nofluke.columns.truth import Truth
from nofluke.core import ties
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval
from nofluke.designs.items import resampling
from nofluke.designs.items.base import ItemsAnalysis
from nofluke.designs.items.caveats import FEW
from nofluke.designs.items.scorers import FunctionScorer, scorer_for
from nofluke.designs.items.study import ItemsStudy
from nofluke.designs.items.variance import Spread
from nofluke.inference.analysis import Test
from nofluke.inference.contrasts import Method
from nofluke.inference.settings import Settings

_DELONG = Method(key="delong", name="DeLong's test", cites=("delong1988",))
_CLUSTERED_DELONG = Method(
    key="clustered_delong",
    name="DeLong's test for clustered items",
    detail="It had the CR2 correction and Bell-McCaffrey degrees of freedom.",
    cites=("obuchowski1997", "bell2002"),
)
_MOST_WORK = 4e9  # a few seconds of resampling
_MOST_RANKED = 10**8  # items in all resamples; 1,000 of them give a standard error to 2%
_DRAW_COST = 20  # drawing a count takes as long as scoring it for this many runs


class MetricAnalysis(ItemsAnalysis):
    def __init__(self, study: ItemsStudy, settings: Settings, truth: Truth) -> None:
        self.labels, self.metric = truth.labels, truth.metric
        self.scorer = scorer_for(truth, study.values)
        if self.metric.weighted and settings.resamples == Settings().resamples:
            affordable = _MOST_RANKED // sum(runs.size for runs in study.values)
            settings = replace(settings, resamples=min(settings.resamples, max(affordable, 1000)))
        super().__init__(study, settings, study.values)
        if self.metric.has_classes and np.ptp(self.labels) == 0:
            raise NoflukeError(
                f"Every item has the same label, so {self.metric.name} means nothing. Score items "
                f"of another class too, or use {option('metric', 'accuracy')}."
            )

    def tests(self) -> Sequence[Test]:
        bootstrap = self.bootstrap_test().checking(MetricAnalysis._undefined_resamples)
        if self.metric.placements:
            method = _DELONG if self.units.codes is None else _CLUSTERED_DELONG
            return self.t_test("delong", method), bootstrap
        if self.metric.weighted:  # a jackknife would be slow, and is wrong for a quantile
            return (bootstrap,)
        name = f"t test on a paired jackknife of {self.unit}s"
        method = Method(key="paired_jackknife", name=name, cites=("efron1993",))
        jackknife = self.t_test("jackknife", method)
        return (jackknife, bootstrap) if self._is_slow_to_resample else (bootstrap, jackknife)

    @property
    def _is_slow_to_resample(self) -> bool:
        """On a test set this large the jackknife agrees with the bootstrap, in one pass."""
        draws = self.settings.resamples * (_DRAW_COST + self.runs.sum())
        return self.metric.sums is not None and draws * len(self._cells.counts) > _MOST_WORK

    def second_opinion(self) -> Test | None:
        is_costly = self.uses_default_test and self._is_slow_to_resample
        return None if is_costly else super().second_opinion()

    def estimates(self) -> Sequence[Interval]:
        least, most = self.metric.range
        return [
            replace(each, low=max(each.low - bias, least), high=min(each.high, most))
            for each, bias in zip(super().estimates(), self._biases.tolist(), strict=True)
        ]

    @cached_property
    def _biases(self) -> Floats:
        """The most that noise adds to each model's score, on average."""
        bias, sums = self.metric.bias, self.metric.sums
        if bias is None or sums is None:
            return np.zeros(len(self.values))
        tallies = ([sums.tallies(self.labels, run) for run in runs] for runs in self.values)
        return np.array(
            [np.mean([bias(self.units.sums(t.toarray().T).T) for t in own]) for own in tallies]
        )

    def _metric_caveats(self) -> Iterator[Caveat]:
        if self.metric.bias and np.any(2 * self._biases > self.spread.estimates):
            yield Caveat(
                code="metric_inflated",
                message=f"Noise alone can add up to {self._biases.max():.2g} to "
                f"{self.metric.name} on this many items. A model's own interval allows for that, "
                f"and a difference does not. {option('metric', 'brier')} has no such bias.",
            )
        if (
            self.metric.has_classes
            and (rarest := self.units.count_by_label(self.labels).min()) < FEW
        ):
            yield Caveat(
                code="rare_class",
                message=f"The rarest class has {counted(int(rarest), self.unit)}, so the intervals "
                f"for {self.metric.name} are rough and may be too narrow. Score more items of it.",
            )
        if self.metric.rests_on == "positive_predictions":
            calls = zip(self.study.models, self.values, strict=True)
            if rare := [name for name, runs in calls if runs.sum(axis=1).min() < FEW]:
                yield Caveat(
                    code="few_positive_predictions",
                    message=f"Fewer than {FEW} items are called positive by {listing(rare)}, so "
                    f"the intervals for {self.metric.name} are rough; with none, "
                    f"{self.metric.name} counts as 0. Score more items, or use "
                    f"{option('metric', 'f1')}.",
                )

    def _undefined_resamples(self, *_: object) -> Iterator[Caveat]:
        lost = self.settings.bootstrap_resamples - self.spread.deviations.shape[1]
        if lost:
            yield Caveat(
                code="undefined_resamples",
                message=f"The metric was undefined on {counted(lost, 'resample')}, as when one "
                "lacks a class. They were left out. Score more items of each class.",
            )

    @cached_property
    def _cells(self) -> resampling.Cells:
        columns = [self.labels, *(run for runs in self.values for run in runs)]
        return resampling.Cells.of(self.units, columns)

    def _spread(self) -> Spread:
        scorer, labels, units = self.scorer, self.labels, self.units
        scores = [self._scores(model) for model in range(len(self.values))]
        if self.test.resampled == "standard_error":
            deviations, weight = resampling.bootstrap_deviations(
                scorer, labels, self.values, self._cells, units, self.settings
            )
        else:
            deviations, weight = list(map(self._deviations, range(len(self.values)))), 1.0
        sizes = np.array([np.abs(by_run).max() for by_run in scores])
        return Spread.of_runs(
            zip(scores, deviations, strict=True),
            scale=float(sizes.max()) or 1.0,
            slack=np.sqrt(units.count) * ties.tolerance(sizes),
            df=np.inf if self.test.method == _DELONG else units.df,
            weight=weight,
        )

    def _deviations(self, model: int) -> Floats:
        """Runs × units, found without random draws."""
        runs = self.values[model]
        return np.array([self.scorer.deviations(self.labels, run, self.units) for run in runs])

    def _residuals(self, model: int) -> Floats:
        terms = self._deviations(model)
        return np.asarray(np.mean(terms, axis=0) * np.sqrt(1 - self.units.sizes / self.units.items))

    def _scores(self, model: int) -> Floats:
        name = self.study.models[model]
        # On the whole test set, what the user's function raises is for the user to see.
        score = self.scorer.call if isinstance(self.scorer, FunctionScorer) else self.scorer.score
        try:
            scores = np.array([score(self.labels, run) for run in self.values[model]])
        except NoflukeError:
            raise
        except (TypeError, ValueError, ZeroDivisionError) as error:
            raise NoflukeError(
                f"The metric failed on {name}: {error}. It must take labels and predictions, and "
                "return one number."
            ) from error
        if not np.isfinite(scores).all():
            raise NoflukeError(
                f"The metric is not a finite number for {name}, as when the labels or predictions "
                "do not vary. Check its inputs."
            )
        return scores

    @cached_property
    def _informative(self) -> Bools | slice:
        if self.metric.rests_on == "positives":
            return np.asarray(self.labels == 1)
        if self.metric.rests_on == "rarer_class":
            return np.asarray(self.labels == (self.labels.mean() <= 0.5))
        return slice(None)

    def _scored_values(self, run: Floats) -> Floats:
        return self.metric.placements(self.labels == 1, run) if self.metric.placements else run

    def _bounds(self) -> tuple[float, float] | None:
        return self.metric.finite_range

    def _spans(self, a: Ints, b: Ints) -> Floats:
        spans = np.zeros(len(self.values))
        for model in np.union1d(a, b):
            spans[model] = self._span(self.values[model][0])
        return np.maximum(spans[a], spans[b])

    def _span(self, predictions: Floats) -> float:
        """Add one item, of an extreme or rare label, and see how much its prediction matters."""
        levels, counts = np.unique(self.labels, return_counts=True)
        labels = list(dict.fromkeys([levels[0], levels[-1], levels[counts.argmin()]]))
        guesses = {predictions.min(), predictions.max()}
        if not self.metric.placements and np.isin(predictions, levels).all():
            guesses.update(labels)
        scores = [
            self.scorer.score(np.append(self.labels, label), np.append(predictions, guess))
            for label, guess in product(labels, guesses)
        ]
        by_label = np.ptp(np.reshape(scores, (len(labels), -1)), axis=1)
        return float(np.nan_to_num(by_label).max()) * (self.units.items + 1)
