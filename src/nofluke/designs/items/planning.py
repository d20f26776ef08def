"""The power of a study that has not been run, from assumed numbers."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.designs.items.contrasts import RareLosses
from nofluke.designs.items.power_curves import GuardedCurve, McNemarCurve
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.planning import (
    NOMINAL,
    Forecast,
    Goal,
    assumed_accuracies,
    assumed_sd,
    paired_t_forecast,
)
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.run_variance import Noise, Variance

# Models tend to fail on the same hard items. Between neighbours on the HumanEval+ leaderboard, the
# median correlation of right and wrong answers is 0.45.
USUAL_CORRELATION = 0.5


def forecast(assumed: Assumptions, goal: Goal) -> Forecast:
    if assumed.sd is None:
        by_item = _from_paired_rates(assumed, goal)
    else:
        curve = _guarded("item", np.array([assumed_sd(assumed) ** 2]), agreement=0.0)
        by_item = replace(paired_t_forecast("item", assumed), curve=curve)
    if assumed.cluster_size is None and assumed.icc is None:
        return by_item
    return _in_clusters(by_item, assumed, goal)


def _guarded(unit: str, variance: Floats, *, agreement: Floats | float) -> PowerCurve:
    """On one test set a pass must survive one more losing unit, as it must in the gate itself.

    `agreement` is the share of units on which right and wrong answers all tie.
    """
    zero = np.zeros(1)
    fixed = Noise(runs=zero + 1, between=zero, residual=zero, within=zero)
    rare_losses = RareLosses(span=zero + 1, agreement=zero + agreement, skew=zero, units=NOMINAL)
    return GuardedCurve(
        unit=unit,
        current=NOMINAL,
        variance=Variance(
            scale=1.0, units=variance / NOMINAL, unit_df=NOMINAL - 1, sides=(fixed, fixed)
        ),
        rare_losses=partial(replace, rare_losses),
        sign=1,
    )


def _from_paired_rates(assumed: Assumptions, goal: Goal) -> Forecast:
    def curve(disagreement: float) -> McNemarCurve:
        return McNemarCurve(current=NOMINAL, disagreement=np.array([disagreement]))

    least, most, notes = abs(goal.gain), 1.0, []
    if assumed.accuracy is not None:
        old, new = assumed_accuracies(assumed, goal)
        most = min(old + new, 2 - old - new)
    if assumed.disagreement is not None:
        rate = checks.positive(assumed.disagreement, option("disagreement"))
        if not least - 1e-12 <= rate <= most + 1e-12:
            raise NoflukeError(
                f"Models this accurate and this far apart disagree on between {least:g} and "
                f"{most:g} of the items, so {option('disagreement', rate)} is impossible."
            )
    else:
        unrelated = old * (1 - new) + new * (1 - old)
        shared = 2 * USUAL_CORRELATION * math.sqrt(old * (1 - old) * new * (1 - new))
        rate = max(unrelated - shared, least)
        (worst,) = goal.needs(curve(unrelated))
        notes.append(
            f"That is so when their errors have a correlation of {USUAL_CORRELATION:g}."
            + ("" if math.isnan(worst) else f" Unrelated errors would take {worst:,.0f} items.")
            + f" Set your own share with {option('disagreement')}, or measure it with a pilot file."
        )
    notes.insert(0, f"This assumes that on {100 * rate:.3g}% of items just one model is right.")
    return Forecast(test="exact McNemar test", curve=curve(rate), assumptions=tuple(notes))


def _in_clusters(by_item: Forecast, assumed: Assumptions, goal: Goal) -> Forecast:
    curve = by_item.curve
    if assumed.cluster_size is None or assumed.icc is None:
        raise NoflukeError(
            f"To plan for clusters, give both {option('cluster_size')} and {option('icc')}."
        )
    size = checks.number(assumed.cluster_size, option("cluster_size"), at_least=1)
    icc = checks.number(assumed.icc, option("icc"), at_least=0)
    if icc > 1:
        raise NoflukeError(f"{option('icc')} is a correlation, from 0 to 1, not {icc:g}.")
    effective_size = size / (1 + (size - 1) * icc)  # independent items a cluster
    if isinstance(curve, McNemarCurve):
        per_item = np.maximum(curve.disagreement - goal.gain**2, 1e-12)
        agreement = (1 - curve.disagreement) ** effective_size
    else:
        per_item, agreement = curve.scale() ** 2 * curve.current, np.zeros(1)
    note = f"Each cluster has {size:g} items, whose differences have a correlation of {icc:g}."
    return Forecast(
        test="cluster-robust t test",
        curve=_guarded("cluster", per_item / effective_size, agreement=agreement),
        assumptions=(by_item.assumptions[0], note),
    )
