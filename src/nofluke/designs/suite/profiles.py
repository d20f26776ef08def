"""Performance profiles: the whole distribution of a suite's scores, model by model."""

import numpy as np

from nofluke.core.charts import Line, LineChart
from nofluke.designs.suite.study import SuiteStudy
from nofluke.inference.charts import cut_note
from nofluke.stats.task_suites import TaskScores

_MOST_LINES = 10


def profile_chart(study: SuiteStudy) -> LineChart:
    models = dict(zip(study.models, map(TaskScores.of, study.scores), strict=True))
    ranked = sorted(models, key=lambda name: -study.sign * models[name].aggregate(study.aggregate))
    shown = {name: models[name] for name in ranked[:_MOST_LINES]}

    # A few far-out runs would squeeze all the rest into a corner.
    quartiles = np.array([model.quartiles() for model in shown.values()])
    reach = 3 * np.ptp(quartiles) or np.inf
    scores = np.concatenate([model.scores for model in shown.values()])
    low, high = (
        max(scores.min(), quartiles.min() - reach),
        min(scores.max(), quartiles.max() + reach),
    )

    lines = []
    for name, model in shown.items():
        levels, above = model.profile()
        x = np.concatenate([[low], levels[(levels > low) & (levels < high)], [high]])
        y = np.append(1.0, above)[np.searchsorted(levels, x, side="right")]
        lines.append(Line(label=name, x=x, y=y if study.higher_is_better else 1 - y))

    side = "above" if study.higher_is_better else "at or below"
    caption = (
        f"The share of runs that score {side} each threshold, with tasks weighing equally. "
        "Where two curves cross, neither model is better throughout."
    )
    caption += cut_note(len(models), _MOST_LINES)
    if low > scores.min() or high < scores.max():
        caption += " The most extreme runs lie beyond the axis."
    return LineChart(
        name="profiles",
        caption=caption,
        lines=tuple(lines),
        x_axis=f"Threshold of {study.score}",
        y_axis=f"Share of runs {side} it",
        steps=True,
    )
