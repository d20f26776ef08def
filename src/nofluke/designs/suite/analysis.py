"""Runs on each task of a fixed suite. Only the runs are random: the answer is about these tasks."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval
from nofluke.designs.suite.profiles import profile_chart
from nofluke.designs.suite.standard_errors import Errors, SuiteCurve, task_variances, welch_df
from nofluke.designs.suite.study import SuiteStudy
from nofluke.inference.analysis import Analysis, Estimand, Test
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts, pair_differences
from nofluke.inference.max_t import JointLaw
from nofluke.inference.monte_carlo import MonteCarloContrasts, draws_needed, paired_draws
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.settings import Settings
from nofluke.inference.study import Row, Study, counted_range
from nofluke.stats.intervals import intervals
from nofluke.stats.proportions import effective_wilson
from nofluke.stats.student import t_half_width
from nofluke.stats.task_suites import TaskScores, superiority

_BOOTSTRAP = Method(
    key="stratified_bootstrap",
    name="t test on a stratified bootstrap",
    cites=("agarwal2021", "rao1988", "welch1947"),
)
_PERCENTILE = Method(
    key="percentile_bootstrap", name="stratified percentile bootstrap", cites=("agarwal2021",)
)
_UNLIKE_SCALES = 30  # the ratio of two tasks' typical scores that suggests raw, unnormalised ones


class SuiteAnalysis(Analysis[SuiteStudy]):
    unit = "run"

    def __init__(self, study: SuiteStudy, settings: Settings) -> None:
        super().__init__(study, settings)
        self.models = [TaskScores.of(tasks) for tasks in study.scores]
        self.runs = np.array([model.runs for model in self.models])  # models × tasks
        self._plain_draws = cache(self._draw_all_runs)
        if once := [name for name, runs in self._named(self.runs) if runs.max() == 1]:
            raise NoflukeError(
                f"There is one run a task of {listing(once)}, which shows nothing of how runs "
                f"vary. Add runs, or compare across tasks: leave out {option('aggregate')}, and "
                f"pass {option('design', 'datasets')}."
            )

    def tests(self) -> Sequence[Test]:
        bootstrap = Test(
            name="bootstrap",
            method=_BOOTSTRAP,
            contrasts=SuiteAnalysis._bootstrap,
            power=SuiteAnalysis._power,
            resampled="standard_error",
        )
        percentile = replace(
            bootstrap,
            name="percentile",
            method=_PERCENTILE,
            contrasts=SuiteAnalysis._percentile,
            resampled="tails",
        )
        return bootstrap, percentile

    def second_opinion(self) -> Test | None:
        # A percentile p-value needs more draws for each pair in the family.
        return super().second_opinion() if len(self.models) <= 20 else None

    @property
    def n(self) -> int:
        return int(self.runs.min())

    @property
    def estimand(self) -> Estimand:
        return Estimand(models=self.study.aggregate, pairs=self.study.aggregate)

    def extent(self) -> str:
        runs = counted_range(self.n, self.runs.max(), "run")
        return f"{counted(len(self.study.tasks), 'task')}, {runs} each"

    def estimates(self) -> Sequence[Interval]:
        if self.test.resampled == "tails":
            tails = [self.settings.alpha / 2, 1 - self.settings.alpha / 2]
            low, high = np.quantile(
                self._plain_draws(self.settings.bootstrap_resamples), tails, axis=1
            )
        else:
            reach = t_half_width(self._errors.error, self._errors.df, self.settings.alpha / 2)
            low, high = self._scores - reach, self._scores + reach
        flat = high - low <= self._slack
        low, high = np.where(flat, -np.inf, low), np.where(flat, np.inf, high)
        return intervals(self.test.name, self._scores, low, high, self.settings.confidence)

    def _bootstrap(self, a: Ints, b: Ints) -> StudentContrasts:
        errors, settings = self._errors, self.settings
        covariance = np.diag((errors.error / (errors.error.max() or 1)) ** 2)
        error, df = errors[a].combined(errors[b])
        return StudentContrasts(
            method=replace(
                _BOOTSTRAP,
                detail=f"Each of {settings.bootstrap_resamples:,} resamples (seed {settings.seed}) "
                "drew n − 1 of a task's n runs, to correct for few runs; the degrees of freedom "
                "were Welch's.",
            ),
            estimate=pair_differences(self._scores, a, b),
            error=error,
            df=df,
            law=JointLaw(covariance=covariance, df=df.min(), a=a, b=b, settings=settings),
        )

    def _percentile(self, a: Ints, b: Ints) -> Contrasts:
        usual, draws = self._bootstrap(a, b), draws_needed(self.settings, len(a))
        return MonteCarloContrasts(
            method=replace(
                _PERCENTILE,
                detail=f"It took {draws:,} resamples of the runs within each task "
                f"(seed {self.settings.seed}).",
            ),
            estimate=usual.estimate,
            law=usual.law,
            gaps=partial(paired_draws, self._plain_draws(draws), a, b),
            slack=self._slack[a] + self._slack[b],
        )

    def figures(self, order: Ints) -> Sequence[Chart]:
        return [profile_chart(self.study)]

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        size, low, high = 2 * self._superiority(a, b) - 1
        return intervals("rank_biserial", size, low, high, self.settings.confidence)

    def details(self, a: Ints, b: Ints) -> Mapping[str, Sequence[Interval]]:
        chance, low, high = self._superiority(*(a, b)[:: self.study.sign])
        chances = intervals("wilson", chance, low, high, self.settings.confidence)
        return {"probability_of_improvement": chances}

    def _power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        errors = self._errors
        return [
            SuiteCurve(unit="run", current=self.n, fewest=min(self.n, 2), a=errors[a], b=errors[b])
        ]

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        tasks = np.array(self.study.tasks)
        if np.any(once := (self.runs == 1).any(axis=0)):
            yield Caveat(
                code="single_run",
                message=f"Some model has one run of {listing(tasks[once])}. Its runs there are "
                "taken to vary as they do on its other tasks. Add runs.",
            )
        if flat := [name for name, error in self._named(self._errors.error) if error == 0]:
            yield Caveat(
                code="no_variation",
                message=f"The {self.study.aggregate} of {listing(flat)} is the same in every "
                "resample of the runs, which bounds nothing. Check that the runs had different "
                f"seeds, or try {option('aggregate', 'mean')}.",
            )
        if self.test.resampled == "tails" and self.n < 10:
            yield Caveat(
                code="few_runs",
                message="With under 10 runs a task, percentile intervals are too narrow and give "
                f"too many wins. Leave out {option('test')} to correct for that.",
            )
        if self.study.aggregate == "median" and self.n < 10:
            yield Caveat(
                code="biased_median",
                message="With under 10 runs a task, noise in the tasks' means biases their "
                "median, and its interval can miss well more often than stated. Prefer "
                f"{option('aggregate', 'iqm')}.",
            )
        yield from self._scale_caveats(tasks)

    def rows(self) -> Sequence[Row]:
        by_task = zip(self.study.tasks, zip(*self.study.scores, strict=True), strict=True)
        return [self.study.row_of(name, scores, are_runs=True) for name, scores in by_task]

    def omissions(self) -> Iterator[tuple[str, Study]]:
        study = self.study
        for task, name in enumerate(study.tasks if len(study.tasks) > 1 else ()):
            scores = tuple(tasks[:task] + tasks[task + 1 :] for tasks in study.scores)
            rest = study.tasks[:task] + study.tasks[task + 1 :]
            yield f"task {name}", replace(study, tasks=rest, scores=scores)

    def _scale_caveats(self, tasks: np.ndarray) -> Iterator[Caveat]:
        sizes = np.max([model.means(np.abs(model.scores)) for model in self.models], axis=0)
        some = sizes[sizes > 0] if sizes.any() else np.ones(1)
        small, large = np.quantile(some, [0.1, 0.9], method="nearest")
        if large > _UNLIKE_SCALES * small or sizes.max() > 10 * _UNLIKE_SCALES * small > 0:
            smallest = np.where(sizes > 0, sizes, np.inf).argmin()
            yield Caveat(
                code="different_scales",
                message="The tasks are on very different scales: scores are about "
                f"{sizes.max():.4g} on {tasks[sizes.argmax()]} and {sizes[smallest]:.3g} on "
                f"{tasks[smallest]}, so a few tasks decide the {self.study.aggregate}. Normalise "
                "each task's scores, or read the probability of improvement in "
                f"{option('report')}, which needs no common scale.",
            )

    @cached_property
    def _scores(self) -> Floats:
        return np.array([model.aggregate(self.study.aggregate) for model in self.models])

    @cached_property
    def _slack(self) -> Floats:
        return np.array([2 * ties.tolerance(model.quartiles()).max() for model in self.models])

    def _draws(self, model: int, drawn: Ints, resamples: int) -> Floats:
        # A stream of its own keeps a model's answer the same whichever others are in the table.
        rng = np.random.default_rng([self.settings.seed, *self.study.models[model].encode()])
        return self.models[model].bootstrap(self.study.aggregate, drawn, resamples, rng)

    def _draw_all_runs(self, resamples: int) -> Floats:
        return np.array(
            [self._draws(model, runs, resamples) for model, runs in enumerate(self.runs)]
        )

    @cached_property
    def _errors(self) -> Errors:
        error, df = np.array([self._error(model) for model in range(len(self.models))]).T
        return Errors(error=error, df=df, runs=1 / (1 / self.runs).mean(axis=1))

    def _error(self, model: int) -> tuple[float, float]:
        runs = self.runs[model]
        # Drawing n of n runs would shrink the variance by (n − 1) / n. Drawing n − 1 does not.
        draws = self._draws(model, np.maximum(runs - 1, 1), self.settings.bootstrap_resamples)
        if (width := np.ptp(draws)) <= self._slack[model]:
            return 0.0, 1.0
        # Noise in the tasks' means biases their median, so its error is taken about the estimate.
        centre = self._scores[model] if self.study.aggregate == "median" else draws.mean()
        error = width * math.sqrt(np.mean(((draws - centre) / width) ** 2) / np.mean(runs > 1))
        shares = task_variances(self.models[model], self.study.aggregate, error)
        return error, welch_df(shares, runs)

    @cached_property
    def _ranked(self) -> list[TaskScores]:
        ranks: list[list[Floats]] = [[] for _ in self.models]
        for runs in zip(*self.study.scores, strict=True):
            pooled = ties.midranks(np.concatenate(runs))
            parts = np.split(pooled / (len(pooled) + 1), np.cumsum(list(map(len, runs)))[:-1])
            for model, part in zip(ranks, parts, strict=True):
                model.append(part)
        return [TaskScores.of(model) for model in ranks]

    def _superiority(self, a: Ints, b: Ints) -> Floats:
        """The chances that a's run scores above b's, their lower bounds and their upper."""
        rows = []
        for first, second in zip(a, b, strict=True):
            chance, *variances = superiority(self._ranked[first], self._ranked[second])
            runs = self.runs[[first, second]]
            error = math.sqrt(np.sum(variances) / np.mean(runs > 1))
            df = welch_df(np.ravel(variances), runs.ravel())
            reach = t_half_width(error, df, self.settings.alpha / 2)
            rows.append((chance, reach, runs.min(axis=0).sum()))
        chances, reaches, trials = np.array(rows).T
        bounds = effective_wilson(chances, reaches, trials, self.settings.confidence)
        return np.array([chances, *bounds])

    def _named(self, values: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        return zip(self.study.models, values, strict=True)
