"""How many more battles a question needs, and between which models."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import listing
from nofluke.inference.analysis import Supplement
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.planning import NOMINAL, Forecast, Goal
from nofluke.inference.power_curves import NoncentralCurve, StudentCurve
from nofluke.stats.ratings import ELO_SCALE

if TYPE_CHECKING:
    from nofluke.designs.battles.analysis import BattlesAnalysis

_INFORMATION = 0.25  # of one battle between close models, about their gap in log odds


def forecast(_: Assumptions, __: Goal) -> Forecast:
    variance = np.array([ELO_SCALE**2 / _INFORMATION])
    return Forecast(
        test="t test of Bradley-Terry ratings",
        curve=StudentCurve(unit="battle", current=NOMINAL, variance=variance),
        assumptions=(
            "This assumes battles between the two models alone, each on a prompt of its own, and "
            "no ties. The difference is in Elo points.",
        ),
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class _HeadToHead(NoncentralCurve):
    """Today's battles, and n more between the two models. The fit weighs each by information."""

    information: Floats
    variance: Floats
    df: Floats
    noise: float  # the variance of one outcome

    def error_and_df(self, n: Floats) -> tuple[Floats, Floats]:
        old, new = self.information**2 * self.variance, n * self.noise
        error = ELO_SCALE * np.sqrt(old + new) / (self.information + n * _INFORMATION)
        df = (old + new) ** 2 / np.maximum(old**2 / self.df + new * self.noise, 1e-300)
        return error, np.maximum(df, 1)

    def scale(self) -> Floats:
        return ELO_SCALE * np.sqrt(self.variance)


def matchups(analysis: "BattlesAnalysis", goal: Goal, a: Ints, b: Ints) -> Supplement:
    """A battle says most about the two models that are in it."""
    fit, battles, names = analysis.fit, analysis.study.battles, analysis.study.models
    pairs = analysis.places[a], analysis.places[b]
    curve = _HeadToHead(
        unit="battle",
        current=1,
        fewest=1,
        information=1 / fit.variance(*pairs, naive=True),
        variance=fit.variance(*pairs),
        df=fit.df(*pairs),
        noise=float((battles.squares - battles.wins).sum() / battles.count.sum() + 0.25),
    )
    gain = np.full(len(a), goal.gain)
    has_enough = (
        curve.power(gain, 0 * gain, level=goal.level, margin=goal.margin) >= goal.settings.power
    )
    more = np.where(has_enough, 0, goal.needs(curve))
    found = [
        {"a": names[i], "b": names[j], "more_battles": int(n)}
        for i, j, n in zip(a, b, more, strict=True)
        if n > 0
    ]
    named = (f"{each['more_battles']:,} of {each['a']} against {each['b']}" for each in found)
    sentence = (
        "Or add only the battles that matter, each on a new prompt. From the top of the ranking: "
        f"{listing(named, most=4)}."
    )
    return Supplement(json={"matchups": found}, sentences=(sentence,) if found else ())
