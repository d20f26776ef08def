"""The working of a mixture: EM, step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from nofluke.analyses.mixture.groups import Groups
from nofluke.core.charts import Line, LineChart, normal_curve
from nofluke.core.working import Derivation, Step, tabulated
from nofluke.mixture.history import Stage, history

_MOST_STEPS = 12
_SMALL_SAMPLE = 20
_MOST_COMPONENTS = 3  # whose figures fit side by side


def mixture_working(groups: Groups) -> Derivation:
    fit, values = groups.fit, groups.points.values
    stages = history(fit, values, most_steps=_MOST_STEPS, most_rows=_SMALL_SAMPLE)
    steps = [
        Step("E step", "responsibility = weight × density, over its sum for the point"),
        Step("M step", "each free weight, mean and variance is averaged by responsibility"),
        *_responsibilities(groups, stages[0], "at the start"),
        _path(groups, stages),
        *_responsibilities(groups, stages[-1], "at the end"),
        Step("The fit as it moves", groups.points.columns[0], _moving_fit(groups, stages)),
        Step("Steps", "until converged" if fit.converged else "without converging", fit.iterations),
        Step("Log-likelihood", "Σ log(Σ weight × density)", fit.log_likelihood),
    ]
    return Derivation("EM", steps, ("dempster1977",))


def _path(groups: Groups, stages: Sequence[Stage]) -> Step:
    k, columns = groups.fit.components, groups.points.columns
    shown = range(min(k, _MOST_COMPONENTS))
    kinds = {"Mean": "means", "SD": "sds", "Weight": "weights"}
    if k > 2 or groups.settings.sigma is not None:
        del kinds["SD"]
    path = {"Step": [stage.step for stage in stages]}
    for (kind, key), c in product(kinds.items(), shown):
        path[f"{kind} {c + 1}"] = [getattr(stage, key)[c].flat[0] for stage in stages]
    table = tabulated(path | {"Log-lik.": [stage.log_likelihood for stage in stages]})
    table = replace(table, omitted=groups.fit.iterations + 1 - len(stages))
    notes = "step 0 is the start" + f"; for {columns[0]} alone" * (len(columns) > 1)
    return Step(
        "Steps of EM", notes + f"; cut to {len(shown)} components" * (k > len(shown)), table
    )


def _responsibilities(groups: Groups, stage: Stage, when: str) -> Iterator[Step]:
    points = groups.points
    if len(points.values) <= _SMALL_SAMPLE:
        shares = stage.responsibilities.round(4).T
        table = {points.columns[0]: points.values[:, 0]}
        table |= {f"Component {c + 1}": share for c, share in enumerate(shares)}
        yield Step(f"Responsibilities {when}", "the chance of each component", tabulated(table))


def _moving_fit(groups: Groups, stages: Sequence[Stage]) -> LineChart:
    values = groups.points.values[:, 0]
    chosen = [stage for stage in stages[:-1] if stage.step in (0, 1, 2, 10)] + [stages[-1]]
    ends = np.concatenate([stage.means[:, 0] for stage in chosen] + [values])
    spare = (float(np.ptp(ends)) or 1.0) / 4
    x = np.linspace(ends.min() - spare, ends.max() + spare, 600)

    def density(stage: Stage) -> Line:
        means, sds = stage.means[:, :1], np.maximum(stage.sds[:, :1], x[1] - x[0])
        return Line(
            label=f"Step {stage.step:,}", x=x, y=stage.weights @ normal_curve(x, means, sds)
        )

    heights, edges = np.histogram(values, min(max(round(len(values) ** 0.5), 8), 40), density=True)
    data = Line(label="Data", x=edges.repeat(2), y=np.r_[0, heights.repeat(2), 0], filled=True)
    return LineChart(
        name="em",
        main=True,
        caption="The mixture's density as EM moves it towards the data.",
        lines=(data, *map(density, chosen)),
        x_axis=groups.points.columns[0],
        y_axis="Density",
    )
