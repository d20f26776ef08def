"""The standard errors of a suite's aggregates: their degrees of freedom, and what runs buy."""

from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.inference.power_curves import NoncentralCurve, runs_after
from nofluke.stats.student import satterthwaite_df, welch_difference
from nofluke.stats.task_suites import TaskScores


@dataclass(frozen=True, kw_only=True, eq=False)
class Errors:
    """Standard errors of aggregates, with their degrees of freedom and the runs behind them."""

    error: Floats
    df: Floats
    runs: Floats  # a task; their harmonic mean where they differ

    def __getitem__(self, models: Ints) -> "Errors":
        return Errors(error=self.error[models], df=self.df[models], runs=self.runs[models])

    def with_runs(self, runs: Floats) -> "Errors":
        df = self.df * np.maximum(runs - 1, 1) / np.maximum(self.runs - 1, 1)
        return Errors(error=self.error * np.sqrt(self.runs / runs), df=df, runs=runs)

    def combined(self, other: "Errors") -> tuple[Floats, Floats]:
        """The error of the difference, and Satterthwaite's degrees of freedom."""
        return welch_difference(self.error, self.df, other.error, other.df)


@dataclass(frozen=True, kw_only=True, eq=False)
class SuiteCurve(NoncentralCurve):
    a: Errors
    b: Errors

    def error_and_df(self, n: Floats) -> tuple[Floats, Floats]:
        a, b = (side.with_runs(runs_after(side.runs, self.current, n)) for side in (self.a, self.b))
        return a.combined(b)


def task_variances(model: TaskScores, aggregate: str, error: float) -> Floats:
    """In proportion, what each task adds to the variance of the aggregate."""
    scores = np.clip(model.scores, *model.quartiles()) if aggregate == "iqm" else model.scores
    variances = model.mean_variances(scores / error)
    if aggregate != "median":
        return variances
    # A task counts as far as its mean is likely to be the middle one.
    means = model.means(scores / error)
    return (
        variances * np.exp(-((means - np.median(means)) ** 2) / (variances + 1)) / (variances + 1)
    )


def welch_df(variances: Floats, runs: Ints) -> float:
    """Welch's (1947) form. Satterthwaite's is far too low for many variances of 1 or 2 df each."""
    dfs = np.maximum(runs - 1, 1)
    if not variances.any():
        return float(dfs.min())
    return float(min(satterthwaite_df(variances / variances.sum(), dfs + 2) - 2, dfs.sum()))
