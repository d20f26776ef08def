"""Results in time. Neighbouring times are alike, so there is less evidence than there are rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nofluke.columns.times import DAY
from nofluke.core import ties
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.charts import Chart, Line, LineChart
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval
from nofluke.core.working import Step, tabulated
from nofluke.designs.series.study import SeriesStudy
from nofluke.inference.analysis import Analysis, Estimand, Supplement, Test
from nofluke.inference.caveats import named_pairs, no_variation
from nofluke.inference.charts import MOST_LINES, cut_note, thinned
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts
from nofluke.inference.power_curves import NoncentralCurve, PowerCurve, StudentCurve, curve_through
from nofluke.inference.run_variance import (
    Noise,
    Variance,
    caveats_of_runs,
    runs_a_model,
    with_run_variance,
)
from nofluke.inference.settings import Settings
from nofluke.stats import series
from nofluke.stats.confidence_set import model_confidence_set
from nofluke.stats.group_summaries import difference_variances
from nofluke.stats.intervals import student_intervals

_USUAL_DF = 16


@dataclass(frozen=True, kw_only=True, eq=False)
class SeriesCurve(StudentCurve):
    """The degrees of freedom grow with the period, from 2 up to `most_df`."""

    def error_and_df(self, n: Floats) -> tuple[Floats, Floats]:
        df = np.clip(self.df_per_unit * n, 2, np.minimum(self.most_df, np.maximum(n // 4, 2)))
        return np.sqrt(self.variance / n), df


@dataclass(frozen=True, kw_only=True, eq=False)
class RunsCurve(NoncentralCurve):
    """More times or more runs, where both add to the variance."""

    variance: Variance

    def error_and_df(self, n: Floats) -> tuple[Floats, Floats]:
        if self.unit == "run":
            planned = self.variance.with_runs(n, self.current)
        else:
            planned = self.variance.with_units(n / self.current)
            most_df = np.maximum(self.variance.unit_df, _USUAL_DF)
            planned = replace(planned, unit_df=np.minimum(planned.unit_df, most_df))
        return planned.error, planned.df


def _is_short(fit: series.LongRun) -> Bools:
    return (fit.df <= series.FEW_DF) & (fit.error > 0)


class SeriesAnalysis(Analysis[SeriesStudy]):
    unit = "time"

    def __init__(self, study: SeriesStudy, settings: Settings) -> None:
        super().__init__(study, settings)
        if self.has_runs and (study.wants_confidence_set or not self.uses_default_test):
            asked = option("confidence_set", True)
            raise NoflukeError(
                f"{asked if self.uses_default_test else option('test', self.test.name)} takes no "
                f"account of how the runs in '{study.roles['run']}' vary. Leave it out, or keep "
                f"one run with {option('where')}."
            )
        if study.horizon and self.uses_default_test:
            raise NoflukeError(
                f"{option('horizon')} is for {option('test', _DIEBOLD_MARIANO.name)}. The default "
                "test finds the persistence by itself."
            )

    def tests(self) -> Sequence[Test]:
        return _SERIES_T, _DIEBOLD_MARIANO

    def second_opinion(self) -> Test | None:
        # Diebold-Mariano is too bold to cast doubt on the default.
        return None if self.uses_default_test or self.study.horizon else _SERIES_T

    @property
    def n(self) -> int:
        return len(self.study.times.names)

    @property
    def estimand(self) -> Estimand:
        return Estimand(models=self.study.estimand, pairs=self.study.estimand)

    @property
    def horizon(self) -> int:
        return self.study.horizon or self.study.furthest_ahead

    @cached_property
    def run_counts(self) -> Ints:
        return np.array([len(runs) for runs in self.study.runs])

    @property
    def has_runs(self) -> bool:
        return bool(self.run_counts.max() > 1)

    def extent(self) -> str:
        names, per_time = self.study.times.names, self.study.per_time
        pooled = f", pooling {round(per_time, 1):,g} scores a time" if per_time >= 1.05 else ""
        runs = f", {runs_a_model(self.run_counts)}" * self.has_runs
        return f"{counted(self.n, 'time')} from {names[0]} to {names[-1]}{pooled}{runs}"

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.study.scores.mean(axis=1))

    @cached_property
    def cosines(self) -> Floats:
        """A pair's cosines are the difference of its models', so pairs cost next to nothing."""
        return np.array([series.slow_cosines(scores) for scores in self.study.scores])

    @cached_property
    def slack(self) -> Floats:
        """How far rounding may have moved each model's scores."""
        rounding = np.array([ties.tolerance(scores).max() for scores in self.study.scores])
        is_direct = self.study.per_time == 1 and self.study.estimand == "mean"
        return np.asarray(rounding * (1 if is_direct else self.n))  # the jackknife magnifies it

    def _long_run(self, cosines: Floats, slack: Floats) -> series.LongRun:
        varies = np.abs(cosines).max(axis=1) > slack * np.sqrt(self.n)
        return series.long_run(cosines * varies[:, None], self.n)

    @cached_property
    def noise(self) -> Noise:
        """How each model's runs differ, and how much of that the noise at each time explains."""
        between, residual = np.zeros((2, len(self.means)))
        for model in np.flatnonzero(self.run_counts > 1):
            runs, slack = self.study.runs[model], self.slack[model]
            cosines = np.array([series.slow_cosines(run) for run in runs]) - self.cosines[model]
            if np.ptp(runs.mean(axis=1)) > slack:
                between[model] = runs.mean(axis=1).var(ddof=1) / len(runs)
            residual[model] = np.mean(self._long_run(cosines, slack).error ** 2) / (len(runs) - 1)
        return Noise(
            runs=self.run_counts.astype(float),
            between=between,
            residual=residual,
            within=0 * between,
        )

    def _with_runs(self, fit: series.LongRun, *sides: Ints) -> series.LongRun | Variance:
        return self._variance(fit, *sides) if self.has_runs else fit

    def _variance(self, fit: series.LongRun, *sides: Ints) -> Variance:
        noises = tuple(self.noise[models] for models in sides)
        return Variance(scale=1.0, units=fit.error**2, unit_df=fit.df, sides=noises)

    def _pair_fit(self, a: Ints, b: Ints) -> series.LongRun:
        slack = np.maximum(self.slack[a], self.slack[b])
        return self._long_run(self.cosines[a] - self.cosines[b], slack)

    def estimates(self) -> Sequence[Interval]:
        fit = self._with_runs(self._long_run(self.cosines, self.slack), np.arange(len(self.means)))
        found = student_intervals(self.means, fit.error, fit.df, self.settings.confidence)
        return [replace(each, method=_SERIES_T.name) for each in found]

    def estimate_caveats(self) -> Iterator[Caveat]:
        yield from caveats_of_runs(self.study.models, self.run_counts)
        if _is_short(self._long_run(self.cosines, self.slack)).any():
            yield Caveat(code="short_series", message=f"For its mean, {series.SHORT_SERIES}")

    def series_contrasts(self, a: Ints, b: Ints) -> StudentContrasts:
        slack, gaps = np.maximum(self.slack[a], self.slack[b]), self.means[a] - self.means[b]
        fit, method = self._with_runs(self._pair_fit(a, b), a, b), _SERIES_T.method
        return StudentContrasts(
            method=with_run_variance(method) if self.has_runs else method,
            estimate=np.where(np.abs(gaps) > slack, gaps, 0.0),
            error=fit.error,
            df=fit.df,
        )

    def overlap_contrasts(self, a: Ints, b: Ints) -> StudentContrasts:
        usual, scores = self.series_contrasts(a, b), self.study.scores
        horizon = self.horizon
        errors = [
            error and series.overlap_error(scores[i] - scores[j] - gap, horizon)
            for i, j, gap, error in zip(a, b, usual.estimate, usual.error, strict=True)
        ]
        method = _DIEBOLD_MARIANO.method
        return StudentContrasts(
            method=replace(method, name=f"{method.name} at a horizon of {horizon:,}"),
            estimate=usual.estimate,
            error=np.array(errors),
            df=np.full(len(a), self.n - 1.0),
        )

    def steps(self, a: int, b: int) -> Iterator[Step]:
        yield Step("Times", "n, with a difference d(t) at each", self.n)
        if not self.uses_default_test:
            yield Step("Horizon", "h: autocovariances γ(k) of d count for |k| < h", self.horizon)
            yield Step("Variance", "n Σ γ(k) / ((n − h)(n − h + 1)), corrected for a small sample")
            return
        cosines = self.cosines[a] - self.cosines[b]
        yield Step(
            "Cosines",
            "Λ(j) = √(2/n) Σ d(t) cos(πj(t − ½)/n)",
            tabulated({"j": range(1, len(cosines) + 1), "Λ": cosines.tolist()}, len(cosines)),
        )
        yield Step(
            "Persistence",
            "θ minimises m log Σ A(j)Λ(j)² − Σ log A(j) over the m cosines, where "
            "A(j) = 1 + (2n sin(πj/2n) / πθ)²",
            series.long_run(cosines[None], self.n).theta[0],
        )
        yield Step(
            "Variance",
            f"Σ A(j)Λ(j)² / νn over j ≤ ν, where ν = ⌊θ/2⌋, from 2 to {series.most_df(self.n)}",
        )
        if self.has_runs:
            excess = float(self.noise.excess[[a, b]].sum())
            yield Step(
                "Added for runs", "each model's s² / runs, less what the times explain", excess
            )

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        # What all models share at a time is taken out, lest it swamp their differences.
        covariance = np.cov(self.study.scores - self.study.scores[0])
        sd = np.sqrt(difference_variances(covariance, a, b))
        return self.series_contrasts(a, b).standardised("d_z", sd, self.settings.confidence)

    def series_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        found = self._pair_fit(a, b)
        curve = SeriesCurve(
            unit=self.unit,
            current=self.n,
            fewest=series.FEWEST_TIMES,
            variance=self.n * found.error**2,
            df_per_unit=found.df / self.n,
            most_df=np.maximum(found.df, _USUAL_DF),
        )
        if not self.has_runs:
            return [curve]
        variance = self._variance(found, a, b)
        by_time = RunsCurve(unit=self.unit, current=self.n, fewest=curve.fewest, variance=variance)
        retrained = [runs for runs in self.run_counts[np.union1d(a, b)] if runs > 1]
        by_run = [replace(by_time, unit="run", current=int(n), fewest=2) for n in sorted(retrained)]
        return [by_time, *by_run[:1]]

    def overlap_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        return [curve_through(self.overlap_contrasts(a, b), self.unit, self.n)]

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        usual = self.series_contrasts(a, b)
        yield from no_variation(self.study, a, b, usual.error, "period")
        yield from caveats_of_runs(self.study.models, self.run_counts)
        if self.uses_default_test:
            if (short := _is_short(self._pair_fit(a, b))).any():
                pairs = named_pairs(self.study, a, b, short)
                yield Caveat(code="short_series", message=f"For {pairs}, {series.SHORT_SERIES}")
        elif (bold := usual.error > 1.5 * self.overlap_contrasts(a, b).error).any():
            yield Caveat(
                code="persists_past_horizon",
                message=f"For {named_pairs(self.study, a, b, bold)}, differences persist for "
                "longer than the horizon, so this test can find false wins. The default test "
                "allows for that.",
            )

    def supplement(self, order: Ints) -> Supplement:
        study, settings = self.study, self.settings
        if not study.wants_confidence_set:
            return Supplement()
        found = model_confidence_set(
            -study.sign * study.scores.T,
            alpha=settings.alpha,
            resamples=settings.bootstrap_resamples,
            rng=settings.seed,
        )
        names = [study.models[model] for model in order if model in found.included]
        sentence = (
            f"The {100 * settings.confidence:g}% model confidence set holds "
            f"{listing(names, most=len(names))} (range statistic, stationary bootstrap). Its "
            f"blocks of about {counted(found.block_size, 'time')} miss any slower drift, so it "
            "can be bolder than the verdicts."
        )
        return Supplement(json={"confidence_set": names}, sentences=(sentence,), is_asked=True)

    def figures(self, order: Ints) -> Sequence[Chart]:
        study, baseline = self.study, self.settings.baseline
        reference = order[0] if baseline is None else study.models.index(baseline)
        name, others = study.models[reference], order[order != reference]
        shown = thinned(self.n)
        x = study.times.moments[shown] / (DAY if study.times.are_dates else 1)
        lines = tuple(
            Line(
                label=study.models[model],
                x=x,
                y=np.cumsum(study.scores[model] - study.scores[reference])[shown],
            )
            for model in others[:MOST_LINES]
        )
        chart = LineChart(
            name="cumulative",
            main=True,
            caption=f"Each model's {study.score} minus that of {name}, summed over time. A line "
            f"{'falls' if study.higher_is_better else 'rises'} while {name} is ahead. A steady "
            f"slope is a lasting lead, and a jump is one spell.{cut_note(len(others))}",
            lines=lines,
            x_axis=study.roles["time"],
            y_axis=f"Cumulative {study.score} minus {name}",
            dates=study.times.are_dates,
            y_marks=((0.0, "level"),),
        )
        return [chart]


_SERIES_T = Test(
    name="series_t",
    method=Method(
        key="series_t",
        name="series t test",
        detail="The standard error came from the slowest cosines of the differences in time. "
        "Their number and weights followed from the persistence, by nofluke's own rule.",
        cites=("lazarus2018",),
    ),
    contrasts=SeriesAnalysis.series_contrasts,
    power=SeriesAnalysis.series_power,
)
_DIEBOLD_MARIANO = Test(
    name="diebold_mariano",
    method=Method(
        key="diebold_mariano",
        name="Diebold-Mariano test",
        detail="It had Harvey, Leybourne and Newbold's small-sample correction.",
        cites=("diebold1995", "harvey1997"),
    ),
    contrasts=SeriesAnalysis.overlap_contrasts,
    power=SeriesAnalysis.overlap_power,
)
