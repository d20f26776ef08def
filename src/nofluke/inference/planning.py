"""What a plan aims at, and the power that assumed numbers imply."""

from dataclasses import dataclass

import numpy as np

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.family import planning_level
from nofluke.inference.power_curves import PowerCurve, StudentCurve
from nofluke.inference.sample_size import units_needed
from nofluke.inference.settings import Settings
from nofluke.inference.study import unit_noun
from nofluke.stats.corrections import CORRECTIONS

NOMINAL = 100  # with no pilot, the size from which the search along a power curve starts


@dataclass(frozen=True, kw_only=True)
class Goal:
    """To show a true `gain` as a win or, given a margin, to pass a gate with it."""

    gain: float
    comparisons: int
    settings: Settings

    def __post_init__(self) -> None:
        settings = self.settings
        checks.one_of(settings.correction, (*CORRECTIONS, "max_t"), "The correction")
        if settings.power <= settings.alpha:
            raise NoflukeError(
                f"{option('power', settings.power)} is not above "
                f"{option('alpha', settings.alpha)}: chance alone gives that much. Ask for more, "
                "such as 0.8."
            )
        if self.is_gate and self.gain + self.margin <= 0:
            raise NoflukeError(
                f"A candidate whose true gain is {self.gain:g} is not inside a margin of "
                f"{self.margin:g}, so no amount of data makes it pass. Widen {option('margin')}, "
                f"or raise {option('difference')}."
            )
        if not self.is_gate and self.gain == 0:
            raise NoflukeError(
                "No amount of data detects a difference of 0. Give the smallest "
                f"{option('difference')} that matters, or {option('margin')} to plan for showing "
                "that a model is no worse."
            )
        if not self.is_gate and self.gain < 0:
            raise NoflukeError(
                f"{option('difference', self.gain)} points the wrong way: it is how much better "
                "the winner is, whatever the score's direction. Give it as a positive number."
            )

    @property
    def is_gate(self) -> bool:
        return self.settings.margin is not None

    @property
    def margin(self) -> float:
        return self.settings.margin or 0.0

    @property
    def level(self) -> float:
        if self.is_gate:
            return self.settings.alpha
        return planning_level(self.settings, self.comparisons)

    def needs(self, curve: PowerCurve) -> Floats:
        gain = np.full(curve.scale().shape, self.gain)
        return units_needed(
            curve, gain, level=self.level, power=self.settings.power, margin=self.margin
        )

    def power(self, curve: PowerCurve, n: float) -> float:
        """For the curve of a single pair."""
        gain, size = np.array([self.gain]), np.array([float(n)])
        return float(curve.power(gain, size, level=self.level, margin=self.margin)[0])

    def power_now(self, curve: PowerCurve) -> float:
        gain = np.array([self.gain])
        return float(curve.power_now(gain, level=self.level, margin=self.margin)[0])


@dataclass(frozen=True, kw_only=True)
class Forecast:
    test: str  # its name in words
    curve: PowerCurve
    assumptions: tuple[str, ...]  # sentences


def paired_t_forecast(unit: str, assumed: Assumptions) -> Forecast:
    sd = assumed_sd(assumed)
    note = (
        f"This assumes that the two models' difference has an sd of {sd:g} over {unit_noun(unit)}s."
    )
    curve = StudentCurve(unit=unit, current=NOMINAL, variance=np.array([sd**2]))
    return Forecast(test="paired t test", curve=curve, assumptions=(note,))


def welch_forecast(assumed: Assumptions) -> Forecast:
    sd = assumed_sd(assumed)
    note = f"This assumes that each model's scores have an sd of {sd:g} from run to run."
    variance = np.array([2 * sd**2])
    curve = StudentCurve(unit="run", current=NOMINAL, variance=variance, df_per_unit=2.0)
    return Forecast(test="Welch's t test", curve=curve, assumptions=(note,))


def assumed_sd(assumed: Assumptions) -> float:
    try:  # the command line gives text, since with a pilot the option names a column
        return checks.positive(float(assumed.sd or 0), option("sd"))
    except ValueError:
        raise NoflukeError(
            f"Without a pilot, {option('sd')} is a number above 0, not {assumed.sd}."
        ) from None


def assumed_accuracies(assumed: Assumptions, goal: Goal) -> tuple[float, float]:
    old = checks.probability(assumed.accuracy, f"{option('accuracy')}, as a fraction,")
    if not 0 <= old + goal.gain <= 1:
        raise NoflukeError(
            f"An accuracy of {old:g} and a difference of {goal.gain:g} make {old + goal.gain:g}, "
            "which is no accuracy. Give both as fractions."
        )
    return old, old + goal.gain
