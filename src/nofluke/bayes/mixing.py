"""Whether Markov chains have mixed: rank-normalised split R-hat and bulk effective sample size.

Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), Bayesian Analysis 16(2).
Both take chains × draws of one parameter.
"""

import math

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats


def r_hat(chains: Floats) -> float:
    """Near 1 when the chains agree in both location and spread."""
    # A median between two draws would tie them, and leave their order to rounding.
    ratios, median = [], np.quantile(chains, 0.5, method="lower")
    for values in (chains, np.abs(chains - median)):
        within, pooled = _variances(_normalised_halves(values))
        ratios.append(pooled / within if within > 0 else math.inf)
    return math.sqrt(max(ratios))


def effective_draws(chains: Floats) -> float:
    """How many independent draws the chains are worth."""
    halves = _normalised_halves(chains)
    within, pooled = _variances(halves)
    if within == 0:
        return 0.0
    n = halves.shape[1]
    spectrum = np.fft.rfft(halves - halves.mean(axis=1, keepdims=True), 2 * n)
    autocovariance = np.fft.irfft(np.abs(spectrum) ** 2)[:, :n].mean(axis=0) / n
    correlation = 1 - (within - autocovariance) / pooled
    correlation[0] = 1
    # Geyer's rule: sums of neighbouring lags are positive and falling, and the rest is noise.
    sums = np.minimum.accumulate(correlation[: n - n % 2].reshape(-1, 2).sum(axis=1))
    return float(halves.size / max(2 * sums[sums > 0].sum() - 1, 1 / math.log10(halves.size)))


def _normalised_halves(chains: Floats) -> Floats:
    half = chains.shape[1] // 2
    halves = np.concatenate([chains[:, :half], chains[:, -half:]])
    _, codes, counts = np.unique(halves.ravel(), return_inverse=True, return_counts=True)
    ranks = np.cumsum(counts) - (counts - 1) / 2
    scores: Floats = special.ndtri((ranks - 3 / 8) / (halves.size + 1 / 4))
    return scores[codes].reshape(halves.shape)


def _variances(halves: Floats) -> tuple[float, float]:
    """Within chains, and over all of them."""
    n, within = halves.shape[1], float(halves.var(axis=1, ddof=1).mean())
    return within, within * (n - 1) / n + float(halves.mean(axis=1).var(ddof=1))
