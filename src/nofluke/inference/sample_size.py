"""Read a power curve backwards: the gain that it can detect, and the data that a gain needs.

On the probit scale power is nearly linear in the gain and in √n, so interpolation finds either in a
few steps, for all pairs at once. Where no answer exists, the result is NaN.
"""

import numpy as np
from scipy import special

from nofluke.core.arrays import Bools, Floats
from nofluke.inference.power_curves import PowerCurve

MOST_UNITS = 1e12


def smallest_gain(curve: PowerCurve, *, level: float, power: float) -> Floats:
    """The gain that today's amount of data would show with the given power."""
    scale = curve.scale()

    def surplus(gain: Floats) -> Floats:
        return _probit(curve.power_now(gain, level=level)) - _probit(np.array(power))

    solvable = (scale > 0) & (curve.current >= curve.fewest)
    low, at_low = np.zeros_like(scale), surplus(np.zeros_like(scale))
    high = 1.1 * scale * (special.ndtri(power) - special.ndtri(level))
    at_high = surplus(high)
    for _ in range(12):
        short = solvable & (at_high < 0)
        if not short.any():
            break
        low, at_low = np.where(short, high, low), np.where(short, at_high, at_low)
        high = np.where(short, 2 * high, high)
        at_high = surplus(high)
    solvable &= (at_low < 0) & (at_high >= 0)

    gain = high
    for step in range(40):
        gain = _crossing(low, at_low, high, at_high) if step < 6 else (low + high) / 2
        at_gain = surplus(gain)
        if not np.any(solvable & (np.abs(at_gain) > 1e-4) & (high - low > 1e-4 * high)):
            break
        short = at_gain < 0
        low, at_low = np.where(short, gain, low), np.where(short, at_gain, at_low)
        high, at_high = np.where(short, high, gain), np.where(short, at_high, at_gain)
    return np.where(solvable, gain, np.nan)


def units_needed(
    curve: PowerCurve, gain: Floats, *, level: float, power: float, margin: float = 0.0
) -> Floats:
    """The fewest units with which the gain would be shown with the given power."""

    def surplus(n: Floats, wanted: Bools) -> Floats:
        # An exact power costs more the larger n is, so the other pairs are given the cheapest n.
        n = np.where(wanted, n, curve.fewest)
        return _probit(curve.power(gain, n, level=level, margin=margin)) - _probit(np.array(power))

    scale = curve.scale()
    solvable = (scale > 0) & (gain + margin > 0)
    reach = (special.ndtri(power) - special.ndtri(level)) * scale
    guess = curve.current * np.minimum(reach / np.where(solvable, gain + margin, np.inf), 1e9) ** 2
    # `low` always falls short: it starts one below the fewest units that can be tested at all.
    low, at_low = np.full(scale.shape, curve.fewest - 1.0), np.full(scale.shape, _probit(0 * scale))
    high = np.ceil(np.clip(guess, curve.fewest, MOST_UNITS))
    at_high, growth = surplus(high, solvable), 1.25
    while np.any(short := solvable & (at_high < 0) & (high < MOST_UNITS)):
        low, at_low = np.where(short, high, low), np.where(short, at_high, at_low)
        high = np.where(short, np.minimum(np.ceil(growth * high), MOST_UNITS), high)
        at_high, growth = np.where(short, surplus(high, short), at_high), growth**2
    solvable &= at_high >= 0

    step = 0
    while np.any(unsettled := solvable & (high - low > 1)):
        aim = _crossing(np.sqrt(low), at_low, np.sqrt(high), at_high) ** 2
        n = np.ceil(aim if step < 6 else (low + high) / 2)
        n = np.where(unsettled, np.clip(n, low + 1, high - 1), high)
        at_n = np.where(unsettled, surplus(n, unsettled), at_high)
        short = at_n < 0
        low, at_low = np.where(short, n, low), np.where(short, at_n, at_low)
        high, at_high = np.where(short, high, n), np.where(short, at_high, at_n)
        step += 1
    return np.where(solvable, high, np.nan)


def _probit(power: Floats) -> Floats:
    return np.asarray(special.ndtri(np.clip(power, 1e-12, 1 - 1e-12)))


def _crossing(low: Floats, at_low: Floats, high: Floats, at_high: Floats) -> Floats:
    """Where the straight line through the two points meets zero."""
    rise = np.where(at_high > at_low, at_high - at_low, np.inf)
    return high - np.clip(at_high / rise, 0, 1) * (high - low)
