"""The power of a study that has not been run, from assumed numbers."""

from nofluke.inference.assumptions import Assumptions
from nofluke.inference.planning import Forecast, Goal, paired_t_forecast, welch_forecast


def forecast(assumed: Assumptions, goal: Goal) -> Forecast:
    return paired_t_forecast("run", assumed) if assumed.paired else welch_forecast(assumed)
