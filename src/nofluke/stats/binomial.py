"""The binomial distribution function, and the sign test's tail and critical values.

The arguments broadcast and are not checked.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.stats.inversion import rejection_level


def at_most_losses(losses: ArrayLike, counts: ArrayLike, win_share: ArrayLike) -> Floats:
    """The chance of so few losses in `counts` trials. It also takes −1 losses."""
    losses, wins = np.asarray(losses, float), np.subtract(counts, losses)
    inside = special.betainc(np.maximum(wins, 1), np.maximum(losses + 1, 1), win_share)
    return np.where(losses < 0, 0.0, np.where(wins > 0, inside, 1.0))


def sign_tail(wins: ArrayLike, losses: ArrayLike) -> Floats:
    """The chance that a fair coin gives at least this many wins."""
    return at_most_losses(losses, np.add(wins, losses), 0.5)


def critical_losses(counts: Floats, level: float) -> Floats:
    """The most losses, among `counts` disagreements, at which the sign test rejects; −1 if none."""
    z, m = special.ndtri(level), np.maximum(counts, 1)
    quantile = (counts - 1 + z * np.sqrt(m) * (1 - (z**2 - 1) / (12 * m))) / 2  # Cornish-Fisher
    critical = np.array(np.clip(np.floor(quantile), -1, counts))
    # The exact tail decides wherever the expansion's error could reach a whole number.
    close = np.abs(quantile - np.round(quantile)) < (abs(z) + 2) ** 5 / (16 * m**1.5) + 1e-15 * m
    losses, counts, bar = critical[close], counts[close], rejection_level(level)
    while (too_many := at_most_losses(losses, counts, 0.5) > bar).any():
        losses -= too_many
    while (too_few := (losses < counts) & (at_most_losses(losses + 1, counts, 0.5) <= bar)).any():
        losses += too_few
    critical[close] = losses
    return critical
