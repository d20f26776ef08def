"""The power of a gate that needs several checks to pass."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.inference.power_curves import PowerCurve


@dataclass(frozen=True, kw_only=True, eq=False)
class JointCurve(PowerCurve):
    """Checks are taken as independent. Scores that move together pass together more often."""

    curves: Sequence[PowerCurve]
    allowances: Sequence[float]  # how much wider than the narrowest margin each one's is

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        each = zip(self.curves, self.allowances, strict=True)
        powers = [curve.power(gain, n, level=level, margin=margin + more) for curve, more in each]
        return np.asarray(np.prod(powers, axis=0))

    def power_now(self, gain: Floats, *, level: float, margin: float = 0.0) -> Floats:
        each = zip(self.curves, self.allowances, strict=True)
        powers = [curve.power_now(gain, level=level, margin=margin + more) for curve, more in each]
        return np.asarray(np.prod(powers, axis=0))

    def scale(self) -> Floats:
        return self.curves[int(np.argmin(self.allowances))].scale()


def joint_curve(curves: Sequence[PowerCurve], margins: Sequence[float]) -> PowerCurve:
    """To be read at the narrowest margin."""
    if len(curves) == 1:
        return curves[0]
    return JointCurve(
        unit=curves[0].unit,
        current=min(curve.current for curve in curves),
        fewest=max(curve.fewest for curve in curves),
        curves=curves,
        allowances=[margin - min(margins) for margin in margins],
    )
