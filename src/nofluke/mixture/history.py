"""The steps that EM took, retraced from the start that was kept."""

from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.mixture import steps
from nofluke.mixture.gaussian import Mixture, in_users_units


@dataclass(frozen=True, kw_only=True, eq=False)
class Stage:
    step: int
    weights: Floats
    means: Floats  # components × columns
    sds: Floats
    log_likelihood: float
    responsibilities: Floats  # of the first rows


def history(fit: Mixture, rows: Floats, *, most_steps: int, most_rows: int) -> list[Stage]:
    """The start, the first steps and the end."""
    points, family, units = fit._units.standard(rows), fit._family, fit._units
    sample = units.standard(rows[:most_rows])

    def stage(step: int, now: steps.Components, log_likelihood: float) -> Stage:
        means, covariances = in_users_units(now, units)
        return Stage(
            step=step,
            weights=now.weights,
            means=means,
            sds=np.sqrt(np.diagonal(covariances, axis1=1, axis2=2)),
            log_likelihood=log_likelihood,
            responsibilities=steps.shares_and_log_densities(sample, now)[0],
        )

    stages, now = [], fit._start
    for step in range(min(fit.iterations, most_steps)):
        moments, log_likelihood = steps.e_step(points, family, now)
        stages.append(stage(step, now, log_likelihood - len(rows) * units.log_volume))
        now = steps.m_step(family, moments)
    return [*stages, stage(fit.iterations, fit._standard, fit.log_likelihood)]
