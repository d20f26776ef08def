"""Search methods, judged by the best score to expect from the same number of trials."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart, Line, LineChart
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Interval
from nofluke.core.streams import generator
from nofluke.core.working import Step
from nofluke.designs.trials.study import TrialsStudy
from nofluke.inference.analysis import Analysis, Estimand, Supplement, Test
from nofluke.inference.charts import MOST_LINES, cut_note
from nofluke.inference.contrasts import Contrasts, Method, pair_differences
from nofluke.inference.independent import WELCH_T, IndependentAnalysis, Moments
from nofluke.inference.monte_carlo import central_draws
from nofluke.inference.power_curves import PowerCurve, StudentCurve
from nofluke.inference.settings import Settings
from nofluke.inference.study import counted_range
from nofluke.stats.expected_best import expected_best, plausible_bests
from nofluke.stats.intervals import intervals
from nofluke.stats.student import t_half_width

_EVERY_BUDGET = 100  # beyond this many trials, budgets are spaced out


def trials_analysis(study: TrialsStudy, settings: Settings) -> Analysis[TrialsStudy]:
    if settings.picked:
        raise NoflukeError(
            f"{option('picked', True)} needs to know how a score varies, and a trial has just one. "
            "Give the settings' scores on each fold, run or item."
        )
    return (RepeatedSearches if study.is_repeated else SingleSearches)(study, settings)


class TuningAnalysis(Analysis[TrialsStudy]):
    estimand = Estimand(models="expected_best", pairs="expected_best")

    @abstractmethod
    def curve(self, model: int, budgets: Ints) -> tuple[Floats, Floats, Floats]:
        """The expected best at each budget, and its interval's ends."""

    def estimates(self) -> Sequence[Interval]:
        budget = np.array([self.study.budget])
        curves = [self.curve(model, budget) for model in range(len(self.study.models))]
        estimates, low, high = np.hstack(curves)
        return intervals("expected_best", estimates, low, high, self.settings.confidence)

    def _whole_curve(self, model: int) -> tuple[Ints, Floats, Floats, Floats]:
        most = min(map(len, self.study.searches[model]))
        spaced = np.geomspace(min(most, _EVERY_BUDGET), most, 30).round().astype(int)
        budgets = np.union1d(np.arange(1, spaced[0]), [*spaced, self.study.budget])
        return budgets, *self.curve(model, budgets)

    def supplement(self, order: Ints) -> Supplement:
        study, keys = self.study, ("trials", "estimate", "low", "high")
        curves = [self._whole_curve(model) for model in order]
        tuning = [
            {"model": study.models[model]}
            | {key: each.tolist() for key, each in zip(keys, curve, strict=True)}
            for model, curve in zip(order, curves, strict=True)
        ]
        scores = np.concatenate(study.searches[order[0]])
        best = float(scores[(study.sign * scores).argmax()])
        places = max(0, 2 - math.floor(math.log10(np.ptp(curves[0][1]) or abs(best) or 1)))
        budgets, expected = curves[0][:2]
        marks = {1, study.budget, *(k for k in (3, 10, 30, 100) if 2 * k <= study.budget)}
        outlook = [
            f"{e:z.{places}f} from {k:,}"
            for k, e in zip(budgets, expected, strict=True)
            if k in marks
        ]
        sentence = (
            f"By number of trials, the best to expect of {study.models[order[0]]} is "
            f"{listing(outlook, most=6)}. Its best trial, {study.best_trials[order[0]]}, scored "
            f"{best:z.{places}f}. That score chose it, so expect it to do worse on fresh data."
        )
        return Supplement(json={"budget": study.budget, "tuning": tuning}, sentences=(sentence,))

    def figures(self, order: Ints) -> Sequence[Chart]:
        study, lines = self.study, []
        for model in order[:MOST_LINES]:
            budgets, expected, low, high = self._whole_curve(model)
            name, x = study.models[model], budgets.astype(float)
            lines.append(Line(label=name, x=x, y=expected, low=low, high=high))
        chart = LineChart(
            name="tuning",
            main=True,
            caption=f"The best {study.score} to expect from so many trials. A band is the "
            f"{100 * self.settings.confidence:g}% interval at each budget.{cut_note(len(order))}",
            lines=tuple(lines),
            x_axis="Trials",
            y_axis=f"Expected best {study.score}",
            log_x=max(line.x[-1] for line in lines) > 30,
            x_marks=((study.budget, "Budget"),),
        )
        return [chart]


class RepeatedSearches(TuningAnalysis, IndependentAnalysis[TrialsStudy]):
    """Each search is a run, scored by the best of its first trials. They may be adaptive."""

    def tests(self) -> Sequence[Test]:
        return [WELCH_T]

    def extent(self) -> str:
        first = counted(self.study.budget, "trial")
        return f"{super().extent()}, scored by the best of their first {first}"

    def _bests(self, model: int, budgets: Ints) -> tuple[Floats, Floats]:
        """Their mean and standard deviation over the searches."""
        better = np.maximum if self.study.higher_is_better else np.minimum
        bests = np.array([better.accumulate(s)[budgets - 1] for s in self.study.searches[model]])
        return bests.mean(axis=0), bests.std(axis=0, ddof=1) * (np.ptp(bests, axis=0) > 0)

    @cached_property
    def moments(self) -> Moments:
        counts = np.array(list(map(len, self.study.searches)))
        budget = np.array([self.study.budget])
        means, sds = np.hstack([self._bests(model, budget) for model in range(len(counts))])
        return Moments(means=means, sds=sds, counts=counts)

    def curve(self, model: int, budgets: Ints) -> tuple[Floats, Floats, Floats]:
        (means, sds), n = self._bests(model, budgets), len(self.study.searches[model])
        reach = t_half_width(sds / np.sqrt(n), n - 1, self.settings.alpha / 2)
        return means, means - reach, means + reach


@dataclass(frozen=True, kw_only=True, eq=False)
class BootstrapContrasts(Contrasts):
    draws: Floats  # pairs × plausible differences; NaN where a search's scores do not vary

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        below, above = np.sum(self.draws < shift, axis=1), np.sum(self.draws > shift, axis=1)
        return 1 - below / (self.draws.shape[1] + 1), 1 - above / (self.draws.shape[1] + 1)

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        return _ends(self.draws, confidence)


def _ends(draws: Floats, confidence: float) -> tuple[Floats, Floats]:
    low, high = np.transpose([central_draws(row, confidence) for row in draws])
    return low, high


class SingleSearches(TuningAnalysis):
    unit = "trial"

    def tests(self) -> Sequence[Test]:
        return [_EXPECTED_BEST]

    @property
    def n(self) -> int:
        return min(len(own[0]) for own in self.study.searches)

    def extent(self) -> str:
        most = max(len(own[0]) for own in self.study.searches)
        trials = counted_range(self.n, most, "finished trial")
        return f"{trials}, scored by the best to expect from {self.study.budget:,}"

    def _expected(self, model: int, budgets: Ints) -> Floats:
        return self.study.sign * expected_best(
            self.study.sign * self.study.searches[model][0], budgets
        )

    def _draws(self, model: int, budgets: Ints) -> Floats:
        (scores,) = self.study.searches[model]
        sign, count = self.study.sign, self.settings.bootstrap_resamples
        if ties.is_constant(scores):
            return np.full((len(budgets), count), np.nan)
        rng = generator(self.settings.seed)
        return sign * np.minimum(
            plausible_bests(sign * scores, budgets, count, rng), sign * self.study.limit
        )

    def curve(self, model: int, budgets: Ints) -> tuple[Floats, Floats, Floats]:
        expected = self._expected(model, budgets)
        low, high = _ends(self._draws(model, budgets), self.settings.confidence)
        return expected, np.minimum(low, expected), np.maximum(high, expected)

    @cached_property
    def _at_budget(self) -> tuple[Floats, Floats]:
        models, budget = range(len(self.study.models)), np.array([self.study.budget])
        expected = np.concatenate([self._expected(model, budget) for model in models])
        return expected, np.vstack([self._draws(model, budget) for model in models])

    def bootstrap_contrasts(self, a: Ints, b: Ints) -> BootstrapContrasts:
        expected, draws = self._at_budget
        return BootstrapContrasts(
            method=_EXPECTED_BEST.method,
            estimate=pair_differences(expected, a, b),
            draws=draws[a] - draws[b, ::-1],  # all share one seed, so this makes them independent
        )

    def power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        """More trials, at the same budget."""
        low, high = self.bootstrap_contrasts(a, b).interval(0.95)
        error = np.where(np.isfinite(low), (high - low) / 2 / 1.96, 0.0)
        return [StudentCurve(unit=self.unit, current=self.n, variance=self.n * error**2)]

    def steps(self, a: int, b: int) -> Iterator[Step]:
        yield Step("Budget", "k, the trials that each search may use", self.study.budget)
        for model in (a, b):
            formula = "Σ x(i) C(i − 1, k − 1) / C(n, k), from the worst score to the best"
            yield Step(self.study.models[model], formula, self._at_budget[0][model])


_EXPECTED_BEST = Test(
    name="expected_best",
    method=Method(
        key="expected_best",
        name="Dirichlet bootstrap of the expected best",
        detail="The estimate was the mean best over all subsets of that many trials. Its interval "
        "gave the gaps between scores Dirichlet weights and, by nofluke's own rule, let better "
        "scores than the best follow an exponential tail.",
        cites=("dodge2019", "tang2020"),
    ),
    contrasts=SingleSearches.bootstrap_contrasts,
    power=SingleSearches.power,
    resampled="tails",
)
