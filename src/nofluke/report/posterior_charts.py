"""The data of the posterior figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.analyses.comparison.bayesian import BayesianView, chances, density_curve
from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.core.arrays import Floats
from nofluke.core.charts import Chart
from nofluke.core.results import Posterior
from nofluke.report import numbers, phrases

MOST_PANELS = 6
_MOST_DOTS = 1_500


@dataclass(frozen=True, kw_only=True, eq=False)
class Density:
    label: str
    x: Floats
    y: Floats
    chances: tuple[str, str, str]  # below the margin, within it and above it


@dataclass(frozen=True, kw_only=True, eq=False)
class DensityChart(Chart):
    """Posterior densities of differences, one above another on a shared axis."""

    kind = "densities"

    rows: tuple[Density, ...]
    axis: str
    margin: float
    higher_is_better: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class Triangle:
    a: str
    b: str
    points: Floats  # (a better, equivalent, b better) × draws
    chances: tuple[str, str, str]  # in the same order


@dataclass(frozen=True, kw_only=True, eq=False)
class SimplexChart(Chart):
    """Draws of the three outcomes' probabilities, a triangle a pair."""

    kind = "simplex"

    triangles: tuple[Triangle, ...]


def posterior_charts(
    comparison: Comparison, view: BayesianView, shown: Sequence[tuple[Pair, Posterior]]
) -> Iterator[Chart]:
    study, margin = comparison.study, comparison.settings.margin or 0.0
    densities, triangles = [], []
    for pair, posterior in shown[:MOST_PANELS]:
        shape = view.shapes.get((pair.a, pair.b))
        better, within, worse = map(numbers.chance, chances(posterior))
        label = f"{pair.a} − {pair.b}"
        by_side = (worse, within, better) if study.higher_is_better else (better, within, worse)
        if isinstance(shape, np.ndarray) and shape.ndim == 2:
            points = shape[:: study.sign, :: -(-shape.shape[1] // _MOST_DOTS)]
            if margin:
                words = (better, within, worse)
                triangles.append(Triangle(a=pair.a, b=pair.b, points=points, chances=words))
                continue
            shape = shape[0] - shape[2]
        if shape is not None and (curve := density_curve(shape)):
            densities.append(Density(label=label, x=curve[0], y=curve[1], chances=by_side))

    some = f" The first {MOST_PANELS} pairs." if len(shown) > MOST_PANELS else ""
    if densities:
        axis = phrases.difference_name(view.estimand, study.score)
        if shown[0][1].question != "mean_difference":
            axis = f"chance of the higher {study.score} minus chance of the lower"
        band = " The band is the margin." if margin else ""
        yield DensityChart(
            name="posterior",
            caption=f"Posterior densities, with the probability of each side.{band}{some}",
            rows=tuple(densities),
            axis=phrases.capitalised(axis),
            margin=margin,
            higher_is_better=study.higher_is_better,
        )
    if triangles:
        yield SimplexChart(
            name="posterior",
            caption="Each dot is a posterior draw of the three outcomes' probabilities, and lies "
            f"nearest the corner of the most probable. The figures are the shares of dots.{some}",
            triangles=tuple(triangles),
        )
    yield from view.figures
