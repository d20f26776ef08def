"""Tasks that weigh equally, however many items they have. The tasks are fixed, as strata."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nofluke.columns.truth import Truth
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError, listing, marked
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.designs.items.base import ItemsAnalysis
from nofluke.designs.items.metrics import MetricAnalysis
from nofluke.designs.items.scores import ScoresAnalysis
from nofluke.designs.items.study import ItemsStudy
from nofluke.designs.items.subsets import by_task
from nofluke.designs.items.variance import Spread, Units
from nofluke.inference.analysis import Test
from nofluke.inference.contrasts import Method
from nofluke.inference.settings import Settings


@dataclass(frozen=True, kw_only=True, eq=False)
class Strata(Units):
    tasks: Ints

    @cached_property
    def task_sizes(self) -> Ints:
        return np.bincount(self.tasks)

    @cached_property
    def weights(self) -> Floats:
        """Each item's share of the score."""
        return np.asarray(1 / (len(self.task_sizes) * self.task_sizes[self.tasks]))

    @cached_property
    def leverage(self) -> Floats:
        """For each item, the share of its task that its unit holds."""
        if self.codes is None:
            return np.asarray(1 / self.task_sizes[self.tasks])
        cells = np.unique_all(self.tasks * self.count + self.codes)
        return np.asarray(cells.counts[cells.inverse_indices] / self.task_sizes[self.tasks])

    @cached_property
    def df(self) -> float:
        """Satterthwaite's, were all items equally variable. Small tasks then decide it."""
        variances = np.bincount(self.tasks, self.leverage) / self.task_sizes  # of each task's mean
        df = variances.sum() ** 2 / np.sum(variances**3 / (1 - variances))
        return float(min(df, self.count - 1))

    def centred(self, runs: Floats) -> Floats:
        means = np.array([np.bincount(self.tasks, run) for run in runs]) / self.task_sizes
        return np.asarray(runs - means[:, self.tasks])

    def deviations(self, residuals: Floats) -> Floats:
        return self.sums(residuals / np.sqrt(1 - self.leverage))


class _EqualTasks(ItemsAnalysis):
    units: Strata

    def __init__(self, study: ItemsStudy, settings: Settings, *scoring: Any) -> None:
        super().__init__(study, settings, *scoring)
        tasks = study.tasks
        assert tasks is not None
        self.units = Strata(items=self.units.items, codes=self.units.codes, tasks=tasks.codes)
        if len(lone := np.unique(tasks.codes[self.units.leverage == 1])):
            raise NoflukeError(
                f"There is only one {self.unit} in {listing(tasks.names[t] for t in lone)}, which "
                f"shows nothing of how that task's score varies. Leave out {option('aggregate')}."
            )

    def tests(self) -> Sequence[Test]:
        truth = self.study.truth
        scores = "means" if truth is None or truth.metric.item_score else "scores"
        method = Method(
            key="stratified_t",
            name="paired t test within tasks",
            detail=f"The score was the mean of the tasks' {scores}, and its variance was summed "
            "over the tasks, with Satterthwaite's degrees of freedom.",
            cites=("student1908", "satterthwaite1946"),
        )
        return (self.t_test(method.key, method),)

    def extent(self) -> str:
        return super().extent().replace("pooled over", "with equal weight for each of")

    def posterior(self, a: Ints, b: Ints) -> None:
        """The models of pooled items do not apply, so the test gives the likelihood."""

    def confirmation(self, a: int, b: int, margin: float) -> None:
        """The wild bootstrap is for a pooled mean."""


class EqualTasksAnalysis(_EqualTasks, ScoresAnalysis):
    def _spread(self) -> Spread:
        units = self.units
        return Spread.of_runs(
            (
                (runs @ units.weights, units.deviations(units.centred(runs) * units.weights))
                for runs in self.values
            ),
            scale=float(np.abs(self.range.extremes).max()) or 1.0,
            slack=self._rounding / np.sqrt(units.count),
            df=units.df,
        )


class EqualTasksMetricAnalysis(_EqualTasks, MetricAnalysis):
    """The mean of a metric such as F1 or the AUC, found on each task alone."""

    def __init__(self, study: ItemsStudy, settings: Settings, truth: Truth) -> None:
        super().__init__(study, settings, truth)
        self._tasks = []
        for name, task in by_task(study).items():
            assert task.truth is not None
            try:
                self._tasks.append(MetricAnalysis(task, replace(settings, test=None), task.truth))
            except NoflukeError as error:
                raise NoflukeError(f"In {name}: {marked(error)}") from None

    def _scores(self, model: int) -> Floats:
        return np.asarray(np.mean([task._scores(model) for task in self._tasks], axis=0))

    def _deviations(self, model: int) -> Floats:
        """A cluster that spans several tasks moves them all."""
        units = self.units
        unit_of_item = np.arange(units.items) if units.codes is None else units.codes
        terms = np.zeros((self.runs[model], units.count))
        for place, task in enumerate(self._tasks):
            terms[:, np.unique(unit_of_item[units.tasks == place])] += task._deviations(model)
        return terms / len(self._tasks)

    def _spans(self, a: Ints, b: Ints) -> Floats:
        spans = [task._spans(a, b) / task.units.items for task in self._tasks]
        return np.asarray(np.max(spans, axis=0) * self.units.items / len(self._tasks))

    def _metric_caveats(self) -> Iterator[Caveat]:
        """Those of the first task to have each kind."""
        first: dict[str, Caveat] = {}
        for name, task in zip(self.parts(), self._tasks, strict=True):
            for each in task._metric_caveats():
                first.setdefault(each.code, replace(each, message=f"In {name}: {each.message}"))
        yield from first.values()

    def figures(self, order: Ints) -> Sequence[Chart]:
        return ()  # curves of the pooled items are not what was tested
