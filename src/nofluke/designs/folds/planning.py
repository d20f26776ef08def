"""The power of a study that has not been run, from assumed numbers."""

import numpy as np

from nofluke.core import checks
from nofluke.core.remedies import option
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.planning import NOMINAL, Forecast, Goal, assumed_sd, paired_t_forecast
from nofluke.inference.power_curves import StudentCurve
from nofluke.stats.cross_validation import split_overlap


def forecast(assumed: Assumptions, goal: Goal) -> Forecast:
    variance = np.array([assumed_sd(assumed) ** 2])
    given = 0.1 if assumed.test_fraction is None else assumed.test_fraction
    share = checks.probability(given, option("test_fraction"))
    floor = variance * split_overlap(share)
    return Forecast(
        test="corrected resampled t test",
        curve=StudentCurve(unit="fold", current=NOMINAL, variance=variance, floor=floor),
        assumptions=(
            *paired_t_forecast("fold", assumed).assumptions,
            f"Each fold tests on {100 * share:.3g}% of the rows ({option('test_fraction')}).",
        ),
    )
