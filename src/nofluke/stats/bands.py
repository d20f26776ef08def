"""A band for the difference of two mean curves, which holds at all steps at once."""

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.stats.student import t_critical, welch_difference


def difference_band(x: Floats, y: Floats, alpha: float) -> tuple[Floats, Floats]:
    """The mean difference of two sets of runs × steps, and the band's half-width."""
    errors = [runs.std(axis=0, ddof=1) / np.sqrt(len(runs)) for runs in (x, y)]
    error, df = welch_difference(errors[0], len(x) - 1, errors[1], len(y) - 1)
    difference = x.mean(axis=0) - y.mean(axis=0)
    varies = error > 1e-12 * np.abs(np.vstack([x, y])).max(axis=0)
    if not varies.any():
        return difference, np.full(len(error), np.inf)
    residuals = np.vstack([(r - r.mean(axis=0)) / np.sqrt(len(r) * (len(r) - 1)) for r in (x, y)])
    directions = residuals[:, varies] / error[varies]
    turns = np.arccos(np.clip(np.sum(directions[:, 1:] * directions[:, :-1], axis=0), -1, 1))
    # One step's degrees of freedom are too noisy for so far a tail.
    critical = _critical(float(turns.sum()), int(varies.sum()), np.median(df[varies]), alpha)
    return difference, np.where(varies, critical * error, np.inf)


def _critical(length: float, steps: int, df: float, alpha: float) -> float:
    """The t at which Rice's count of crossings, or else Bonferroni's bound, falls to alpha.

    `length` is the angle through which the runs' residuals turn: small for smooth curves.
    """
    t = np.geomspace(t_critical(df, alpha / 2), t_critical(df, alpha / (2 * steps)), 200)
    crossings = length / np.pi * (1 + t**2 / df) ** ((1 - df) / 2)
    enough = 2 * special.stdtr(df, -t) + crossings <= alpha
    return float(t[enough.argmax() if enough.any() else -1])
