"""The score to expect of a model that was picked by these very scores, whatever the design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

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

    def hybrid(widening: float) -> tuple[float, float, float]:
        covariances = widening**2 * law.covariance[winner]
        return hybrid_estimate(gains, covariances, winner, alpha=settings.alpha, step=law.step)

    # The hybrid takes the variances as known. On few units, its ends move as far as t's would.
    df, tail = np.broadcast_to(law.df, len(order))[winner], settings.alpha / 2
    centre, ends = (
        hybrid(1.0)[0],
        hybrid(float(t_critical(df, tail) / t_critical(np.inf, tail)))[1:],
    )
    estimate, *bounds = np.clip(study.sign * np.array([centre, *ends]), *law.range).tolist()
    return Picked(
        name=name, estimate=estimate, low=min(estimate, *bounds), high=max(estimate, *bounds)
    )
