"""What the learning curves behind the runs' scores show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.charts import Chart, Line, LineChart
from nofluke.core.errors import listing
from nofluke.designs.runs.study import RunsStudy
from nofluke.inference.analysis import Analysis, Supplement
from nofluke.inference.charts import MOST_LINES, cut_note
from nofluke.stats.bands import difference_band
from nofluke.stats.student import t_half_width


class WithCurves(Analysis[RunsStudy]):
    def supplement(self, order: Ints) -> Supplement:
        if not (view := self._view(order)):
            return Supplement()
        lines = [
            {
                "model": each.label,
                "steps": each.x,
                "estimate": each.y,
                "low": each.low,
                "high": each.high,
            }
            for each in view.means
        ]
        return Supplement(
            json={"curves": lines, "at_step": view.at}, sentences=tuple(view.sentences())
        )

    def figures(self, order: Ints) -> Sequence[Chart]:
        return list(view.charts()) if (view := self._view(order)) else ()

    def _view(self, order: Ints) -> "_View | None":
        curves = self.study.curves
        if curves is None or curves.steps is None:
            return None
        runs = {name: curves.scores[name] for name in (self.study.models[model] for model in order)}
        return _View(self.study, curves.steps, runs, curves.at, self.settings.alpha)


@dataclass(frozen=True, eq=False)
class _View:
    study: RunsStudy
    steps: Floats
    runs: dict[str, Floats]  # best first
    at: float | None
    alpha: float

    @property
    def level(self) -> str:
        return f"{100 * (1 - self.alpha):g}%"

    @cached_property
    def means(self) -> list[Line]:
        """Over the steps that all of a model's runs cover."""
        lines = []
        for name, runs in self.runs.items():
            covered = ~np.isnan(runs).any(axis=0)
            mean, sd = runs[:, covered].mean(axis=0), runs[:, covered].std(axis=0, ddof=1)
            reach = t_half_width(sd / np.sqrt(len(runs)), len(runs) - 1, self.alpha / 2)
            x = self.steps[covered]
            lines.append(Line(label=name, x=x, y=mean, low=mean - reach, high=mean + reach))
        return lines

    @cached_property
    def lead(self) -> tuple[Floats, Floats, Floats] | None:
        """For two models: their common steps, the difference, and the band's half-width."""
        covered = ~np.isnan(np.vstack(list(self.runs.values()))).any(axis=0)
        if len(self.runs) != 2 or covered.sum() < 2:
            return None
        first, second = (runs[:, covered] for runs in self.runs.values())
        return self.steps[covered], *difference_band(first, second, self.alpha)

    def _ahead(self) -> dict[str, list[tuple[float, float]]]:
        assert self.lead is not None
        steps, difference, reach = self.lead
        return {
            name: _spans(steps, side * self.study.sign * difference > reach)
            for name, side in zip(self.runs, (1, -1), strict=True)
        }

    def sentences(self) -> Iterator[str]:
        if self.lead is None:
            return
        leads = [
            f"{name} is ahead at {'step' if spans == [(spans[0][0],) * 2] else 'steps'} "
            f"{listing(map(_span, spans), most=8)}"
            for name, spans in self._ahead().items()
            if spans
        ]
        found = "; ".join(leads) or "neither model is shown to be ahead at any step"
        yield f"By a {self.level} band that holds over all steps at once, and so is wide, {found}."

    def charts(self) -> Iterator[Chart]:
        axis, score = self.study.roles["step"], self.study.score
        marks = () if self.at is None else ((self.at, "compared here"),)
        yield LineChart(
            name="curves",
            main=True,
            caption=f"Each model's mean {score} over its runs, with a {self.level} interval for "
            f"one step at a time.{cut_note(len(self.runs))}",
            lines=tuple(self.means[:MOST_LINES]),
            x_axis=axis,
            y_axis=score,
            x_marks=marks,
        )
        if self.lead is not None:
            steps, difference, reach = self.lead
            subject = " minus ".join(self.runs)
            low, high = difference - reach, difference + reach
            yield LineChart(
                name="lead",
                main=True,
                caption=f"{subject}, with a {self.level} band that holds over all steps at once. "
                "A model is ahead at the shaded steps, where the band leaves out 0.",
                lines=(Line(label="", x=steps, y=difference, low=low, high=high),),
                x_axis=axis,
                y_axis=subject,
                y_marks=((0.0, "level"),),
                spans=tuple(span for spans in self._ahead().values() for span in spans),
                spans_label="a difference is shown",
            )


def _spans(steps: Floats, chosen: Bools) -> list[tuple[float, float]]:
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return list(zip(steps[edges[::2]].tolist(), steps[edges[1::2] - 1].tolist(), strict=True))


def _span(ends: tuple[float, float]) -> str:
    return "–".join(f"{step:,.12g}" for step in dict.fromkeys(ends))
