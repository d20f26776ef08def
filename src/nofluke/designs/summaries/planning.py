"""The power of a study that has not been run, from assumed numbers."""

import numpy as np

from nofluke.core.remedies import option
from nofluke.designs.summaries.analysis import RatesCurve
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.planning import NOMINAL, Forecast, Goal, assumed_accuracies, welch_forecast


def forecast(assumed: Assumptions, goal: Goal) -> Forecast:
    if assumed.sd is not None:
        return welch_forecast(assumed)
    old, new = assumed_accuracies(assumed, goal)
    average = np.array([(old + new) / 2])
    note = (
        f"This assumes accuracies of {old:g} and {new:g}, known only as totals. With per-item "
        f"scores on one test set ({option('design', 'items')}), fewer items usually do."
    )
    curve = RatesCurve(unit="item", current=NOMINAL, average=average, full_marks=1.0)
    return Forecast(
        test="score test of two independent proportions", curve=curve, assumptions=(note,)
    )
