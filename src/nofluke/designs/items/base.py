"""What every analysis of one test set shares."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy import special

from nofluke.core import ties
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.lazy import Lazy
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval
from nofluke.designs.items import caveats, subsets, wild
from nofluke.designs.items.contrasts import GuardedContrasts, RareLosses
from nofluke.designs.items.figures import classifier_charts
from nofluke.designs.items.passes import with_passes
from nofluke.designs.items.power_curves import GuardedCurve
from nofluke.designs.items.resampling import bootstrap_method
from nofluke.designs.items.study import ItemsStudy
from nofluke.designs.items.variance import Spread, Units
from nofluke.inference.analysis import Analysis, Estimand, OnPairs, SamplingLaw, Test
from nofluke.inference.caveats import named_pairs, out_of_reach
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts, pair_differences
from nofluke.inference.max_t import JointLaw
from nofluke.inference.monte_carlo import MonteCarloContrasts, draws_needed
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.run_variance import runs_a_model, with_run_variance
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study
from nofluke.stats.intervals import intervals, student_intervals
from nofluke.stats.proportions import effective_wilson
from nofluke.stats.student import t_half_width

_SUBSAMPLE = 1024  # this many units are enough to tell how often two models tie
_GUARDED = (
    "A model counted as within the margin only if it stayed so with one more losing {unit}, and "
    "with t corrected for skewness."
)


class ItemsAnalysis(Analysis[ItemsStudy]):
    """A t test on a standard error that counts items or clusters, and runs."""

    def __init__(self, study: ItemsStudy, settings: Settings, values: Sequence[Floats]) -> None:
        self.values = values  # each model's runs × items
        self.runs = np.array([len(runs) for runs in values])
        codes = None if study.clusters is None else study.clusters.codes
        self.units = Units(items=len(study.items), codes=codes)
        if self.units.count < 2:
            noun = "item" if codes is None else "cluster"
            raise NoflukeError(
                f"There is only one {noun}, which shows nothing of how {noun}s vary. Score at "
                f"least two{'' if codes is None else ', or leave out ' + option('cluster')}."
            )
        super().__init__(study, settings)

    @abstractmethod
    def _spread(self) -> Spread: ...

    @abstractmethod
    def _bounds(self) -> tuple[float, float] | None:
        """The lowest and highest score that a model can have, where they are known."""

    @abstractmethod
    def _spans(self, a: Ints, b: Ints) -> Floats:
        """How far one item can move a pair's difference, times the number of items."""

    @abstractmethod
    def _residuals(self, model: int) -> Floats:
        """Each unit's share of the error in the model's score."""

    def t_test(self, name: str, method: Method) -> Test:
        """The guarded t test, on the standard errors of `spread`."""
        return Test(
            name=name, method=method, contrasts=ItemsAnalysis._guarded, power=ItemsAnalysis._t_power
        )

    def bootstrap_test(self) -> Test:
        test = self.t_test("bootstrap", bootstrap_method(self.unit, self.settings))
        return replace(test, resampled="standard_error")

    def permutation_test(
        self, word: str, contrasts: OnPairs[Contrasts], power: OnPairs[Sequence[PowerCurve]]
    ) -> Test:
        name = f"paired {word} test on {self.unit}s"
        return Test(
            name="permutation",
            method=Method(key="paired_permutation", name=name, cites=("hartigan1969",)),
            contrasts=contrasts,
            power=power,
            resampled="tails",
            caveats=(ItemsAnalysis._too_few_signs,),
        )

    @cached_property
    def spread(self) -> Spread:
        return self._spread()

    @property
    def unit(self) -> str:
        return "item" if self.study.clusters is None else "cluster"

    @property
    def n(self) -> int:
        return self.units.count

    @property
    def estimand(self) -> Estimand:
        if (truth := self.study.truth) is None:
            return super().estimand
        name = "metric" if truth.metric.function else truth.metric.name
        return Estimand(models=name, pairs=name)

    def extent(self) -> str:
        study = self.study
        words = counted(len(study.items), "item")
        if study.clusters is not None:
            words += f" in {counted(self.n, 'cluster')}"
        if study.tasks is not None and len(study.tasks.names) > 1:
            words += f", pooled over {counted(len(study.tasks.names), 'task')}"
        if study.samples > 1:
            words += f", {round(study.samples, 1):g} samples an item"
            words += "" if study.passes else ", averaged"
        if self.runs.max() > 1:
            words += f", {runs_a_model(self.runs)}"
        return words

    def estimates(self) -> Sequence[Interval]:
        if (bounds := self._bounds()) is not None:
            return self._estimates_within(bounds)
        scores, variance = self.spread.estimates, self.spread.of_models()
        return student_intervals(scores, variance.error, variance.df, self.settings.confidence)

    def _estimates_within(self, bounds: tuple[float, float]) -> Sequence[Interval]:
        scores, variance = self.spread.estimates, self.spread.of_models()
        confidence = self.settings.confidence
        reach = t_half_width(variance.error, variance.df, self.settings.alpha / 2)
        floor, width = bounds[0], bounds[1] - bounds[0]
        trials, rate = np.full(len(scores), self.units.df + 1), (scores - floor) / width
        # A perfect recall rests on the positive items alone, however many others there are.
        if np.any(flat := (variance.error == 0) | (rate <= 0) | (rate >= 1)):
            models = np.flatnonzero(flat)
            trials[flat] *= width / np.maximum(self._spans(models, models), width)
        # Near a bound a few small losses say little of the next one's size, so one whole loss is
        # mixed in with those seen.
        seen = self.units.items * np.maximum(rate * (1 - rate), 0)
        whole = special.ndtri(self.settings.alpha / 2) ** 2 * seen / self.units.items**2
        squared = (reach / width) ** 2
        squared += np.maximum(whole - squared, 0) / (seen + 1)
        low, high = effective_wilson(rate, np.sqrt(squared), trials, confidence)
        return intervals("wilson", scores, floor + width * low, floor + width * high, confidence)

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        """The difference over its standard deviation among units."""
        variance = self.spread.of_pairs(a, b)
        sd = variance.scale * np.sqrt(variance.units * self.n)
        return self._student(a, b).standardised("d_z", sd, self.settings.confidence)

    def _t_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        curve = GuardedCurve(
            unit=self.unit,
            current=self.n,
            variance=self.spread.of_pairs(a, b),
            rare_losses=Lazy(partial(self._rare_losses, a, b)),
            sign=self.study.sign,
        )
        curves: list[PowerCurve] = [curve]
        if self.study.samples > 1 and np.any(self.spread.noise.within > 0):
            samples = round(self.study.samples)
            by_sample = replace(curve, unit="sample", current=samples, fewest=1)
            curves.append(with_passes(by_sample, self.study.passes))
        if len(retrained := [runs for runs in self.runs[np.union1d(a, b)] if runs > 1]):
            curves.append(replace(curve, unit="run", current=int(min(retrained))))
        return curves

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield from caveats.of_design(self.study, self.units, self.runs)
        if isinstance(contrasts, GuardedContrasts):
            names = partial(named_pairs, self.study, a, b)
            differing = self._differing(a, b)
            yield from caveats.of_variation(names, contrasts.error, differing, self.unit)
            yield from caveats.of_margin(
                names, contrasts, self.settings, self.study.sign, self.unit
            )
        yield from self._metric_caveats()
        yield from super().caveats(a, b, contrasts)

    def estimate_caveats(self) -> Iterator[Caveat]:
        yield from caveats.of_design(self.study, self.units, self.runs)
        yield from self._metric_caveats()

    def sampling_law(self) -> SamplingLaw:
        spread = self.spread
        return SamplingLaw(
            spread.scale**2 * spread.covariance,
            spread.of_models().df,
            range=self._bounds() or (-np.inf, np.inf),
        )

    def figures(self, order: Ints) -> Sequence[Chart]:
        if self.study.passes:
            return list(self.study.passes.charts(self.study.models, order))
        return list(classifier_charts(self.study, order, self.settings.confidence))

    def _too_few_signs(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        return out_of_reach(np.full(len(a), 0.5**self.n), self.settings, counted(self.n, self.unit))

    def _metric_caveats(self) -> Iterator[Caveat]:
        yield from ()

    def confirmation(self, a: int, b: int, margin: float) -> tuple[Method, float] | None:
        if not wild.is_needed(self.units):
            return None
        sign, scores = self.study.sign, self.spread.estimates
        shares = self.units.sizes / self.units.items
        errors = sign * (self._residuals(a) - self._residuals(b))
        sums = errors + shares * (sign * (scores[a] - scores[b]) + margin - errors.sum())
        draws = max(self.settings.resamples, math.ceil(10 / self.settings.alpha))
        return wild.METHOD, wild.wild_pvalue(sums, shares, draws, self.settings.seed)

    def parts(self) -> Mapping[str, Study]:
        return subsets.by_task(self.study)

    def omissions(self) -> Iterator[tuple[str, Study]]:
        return subsets.omissions(self.study)

    def _student(self, a: Ints, b: Ints) -> StudentContrasts:
        variance = self.spread.of_pairs(a, b)
        method = with_run_variance(self.test.method) if self.runs.max() > 1 else self.test.method
        return StudentContrasts(
            method=method,
            estimate=pair_differences(self.spread.estimates, a, b),
            error=variance.error,
            df=variance.df,
        )

    def _guarded(self, a: Ints, b: Ints) -> GuardedContrasts:
        test, bounds = self._student(a, b), self._bounds()
        return GuardedContrasts(
            method=replace(test.method, margin_detail=_GUARDED.format(unit=self.unit)),
            estimate=test.estimate,
            error=test.error,
            df=test.df,
            test=test,
            widest=np.inf if bounds is None else bounds[1] - bounds[0],
            law=JointLaw(
                covariance=self.spread.covariance,
                df=test.df.min(),
                a=a,
                b=b,
                settings=self.settings,
            ),
            rare_losses=Lazy(partial(self._rare_losses, a, b)),
        )

    def _permuted(
        self, a: Ints, b: Ints, gaps: Callable[[int], Floats], rounding: Floats, taken: int
    ) -> GuardedContrasts:
        """With tails from each pair's `gaps` on so many subsets of the units, in place of t's."""
        guarded, draws = self._guarded(a, b), draws_needed(self.settings, len(a))
        how = f"It took {draws:,} random draws (seed {self.settings.seed})."
        how = "It was exact." if taken == 2**self.n - 1 else how
        method = replace(guarded.method, detail=f"{how} {guarded.method.detail}".strip())
        test = MonteCarloContrasts(
            method=method, estimate=guarded.estimate, gaps=gaps, slack=rounding[a] + rounding[b]
        )
        return replace(guarded, method=method, test=test)

    def _rare_losses(self, a: Ints, b: Ints) -> RareLosses:
        total = self.spread.of_pairs(a, b).total
        return RareLosses(
            span=self._spans(a, b)
            + np.where(total > 0, 0, np.abs(pair_differences(self.spread.estimates, a, b))),
            agreement=1 - self._differing(a, b) / len(self._signatures[0]),
            skew=self.spread.third_moments(a, b) / np.where(total > 0, total, np.inf) ** 1.5,
            units=self.units.df + 1,
        )

    @cached_property
    def _informative(self) -> Bools | slice:
        """The items that the score mainly rests on."""
        return slice(None)

    def _scored_values(self, run: Floats) -> Floats:
        """One run's values, as far as they bear on its score."""
        return run

    @cached_property
    def _signatures(self) -> list[Floats]:
        """For each model, a number a unit, which two models share when all its items tie."""
        marks = ([self._scored_values(run) for run in runs] for runs in self.values)
        means = [runs[0] if len(runs) == 1 else np.mean(runs, axis=0) for runs in marks]
        if self.units.codes is None:
            return [row[self._informative] for row in means]
        codes = self.units.codes[self._informative]
        weights = 2 + np.cos(np.arange(len(codes)))
        sums = np.array(
            [np.bincount(codes, row[self._informative] * weights) for row in means], float
        )
        return list(sums[:, np.unique(codes)])

    def _differing(self, a: Ints, b: Ints) -> Floats:
        """On how many units each pair differs: counted where they are few, else estimated."""
        rows, n = self._signatures, len(self._signatures[0])
        survey = np.array([row[:: math.ceil(n / _SUBSAMPLE)] for row in rows])
        slack = ties.tolerance(survey).max()
        counts = np.array([(np.abs(survey - row) > slack).sum(axis=1) for row in survey])[a, b]
        differing = counts * (n / survey.shape[1])
        if survey.shape[1] < n:
            for pair in np.flatnonzero(counts == 0):
                differing[pair] = np.sum(np.abs(rows[a[pair]] - rows[b[pair]]) > slack)
        return np.asarray(differing)
