"""The score to expect of a model that was picked by these very scores, whatever the design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Ints
from nofluke.core.results import Interval
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Analysis
from nofluke.inference.study import Study
from nofluke.stats.student import t_critical
from nofluke.stats.winners import hybrid_estimate


@dataclass(frozen=True, kw_only=True)
class Picked:
    name: str
    estimate: float  # NaN where the interval is only widened to hold for every model at once
    low: float
    high: float


def picked_winner(analysis: Analysis[Study], estimates: Sequence[Interval], order: Ints) -> Picked:
    study, settings, law = analysis.study, analysis.settings, analysis.sampling_law()
    gains = study.sign * np.array([each.estimate for each in estimates])
    winner = int(order[ties.midranks(gains[order]).argmax()])
    name, best = study.models[winner], gains[winner]
    if law is None or math.sqrt(law.covariance[winner, winner]) <= ties.tolerance(best):
        wide = analysis_of(study, replace(settings, alpha=settings.alpha / len(order)))
        own = wide.estimates()[winner]
        return Picked(name=name, estimate=math.nan, low=own.low, high=own.high)

    covariances, step = law.covariance[winner], law.step
    hybrid = partial(hybrid_estimate, winner=winner, alpha=settings.alpha)
    estimate = float(np.clip(study.sign * hybrid(gains, covariances, step=step)[0], *law.range))
    # The hybrid estimator takes variances as known, so we inflate them by (t / z)² for few units.
    df, tail = np.broadcast_to(law.df, len(order))[winner], settings.alpha / 2
    covariances = covariances * float(t_critical(df, tail) / t_critical(np.inf, tail)) ** 2
    floor, width = law.range[0], law.range[1] - law.range[0]
    if math.isinf(width):
        ends = study.sign * np.array(hybrid(gains, covariances, step=step)[1:])
    else:
        # Near a bound, a lucky score understates its own variance. The arcsine stabilises that.
        shares = np.clip((study.sign * gains - floor) / width, 1e-9, 1 - 1e-9)
        slopes = 1 / (2 * width * np.sqrt(shares * (1 - shares)))
        angles, own = study.sign * np.arcsin(np.sqrt(shares)), slopes[winner]
        reached = hybrid(angles, covariances * slopes * own, step=step * own)[1:]
        ends = floor + width * np.sin(np.clip(study.sign * np.array(reached), 0, np.pi / 2)) ** 2
    low, high = np.clip([min(estimate, *ends), max(estimate, *ends)], *law.range).tolist()
    return Picked(name=name, estimate=estimate, low=low, high=high)
