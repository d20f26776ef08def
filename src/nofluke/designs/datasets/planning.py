"""The power of a study that has not been run, from assumed numbers."""

from dataclasses import replace

import numpy as np

from nofluke.inference.assumptions import Assumptions
from nofluke.inference.planning import NOMINAL, Forecast, Goal, assumed_sd, paired_t_forecast
from nofluke.inference.rank_power import SignedRankCurve


def forecast(assumed: Assumptions, goal: Goal) -> Forecast:
    sd = np.array([assumed_sd(assumed)])
    curve = SignedRankCurve(unit="dataset", current=NOMINAL, sd=sd, robust_sd=sd)
    return replace(paired_t_forecast("dataset", assumed), test="signed-rank test", curve=curve)
