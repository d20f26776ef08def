"""How well a mixture's parameters are known."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks, limits
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.progress import track
from nofluke.core.results import Caveat
from nofluke.core.streams import Seed, generator
from nofluke.mixture.gaussian import MAX_ITER, Mixture, in_users_units
from nofluke.stats.resampled import checked_resamples

INTERVAL_RESAMPLES = 1000
FEW_POINTS = 30  # in a component

_NOTABLE_LOSS = 0.05  # of the resamples
_TOL = 1e-8


@dataclass(frozen=True, kw_only=True, eq=False)
class MixtureIntervals:
    """What `bootstrap` returns.

    Attributes
    ----------
    weights, means, covariances
        Each has the shape of the fit's own, and then a last axis for low and high.
    confidence
        The interval's confidence level, between 0 and 1.
    caveats
        Doubts about the answer, each with its remedy.

    Examples
    --------
    >>> from nofluke.mixture import fit
    >>> x = np.random.default_rng(0).normal([0, 5], 1, (50, 2)).ravel()
    >>> bootstrap(x, fit(x, 2, rng=0), resamples=100, rng=0).means.shape
    (2, 1, 2)
    """

    weights: Floats
    means: Floats
    covariances: Floats
    confidence: float
    caveats: tuple[Caveat, ...]


def bootstrap(
    x: ArrayLike,
    fitted: Mixture,
    *,
    confidence: float = 0.95,
    resamples: int = INTERVAL_RESAMPLES,
    rng: Seed = None,
) -> MixtureIntervals:
    """Percentile intervals for the parameters of a mixture that was fitted to `x`.

    EM on each resample of the rows starts from `fitted`, so components keep their identity.

    Parameters
    ----------
    x
        The points, as rows, or a flat sequence of numbers.
    fitted
        What `fit` returned for `x`.
    confidence
        The interval's confidence level, between 0 and 1.
    resamples
        How many resamples to refit.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Efron and Tibshirani (1993), An introduction to the bootstrap.

    Examples
    --------
    >>> from nofluke.mixture import fit
    >>> x = np.random.default_rng(0).normal([0] * 60 + [6] * 40)
    >>> bootstrap(x, fit(x, 2, rng=0), rng=0).weights.round(1).tolist()
    [[0.5, 0.7], [0.3, 0.5]]
    """
    from nofluke.mixture.steps import refit

    confidence = checks.probability(confidence, "confidence")
    resamples = checked_resamples(resamples, at_least=2)
    limits.MIXTURE_KEPT.check(resamples * fitted.covariances.size)
    points, stream, n = fitted._points(x), generator(rng), fitted.n
    if points.shape[1] != n:
        raise NoflukeError(
            f"The mixture was fitted to {counted(n, 'point')}, and x has {points.shape[1]:,}. "
            "Give the same data."
        )
    refits = []
    for _ in track(range(0 if fitted.collapsed else resamples), "Resampling", resamples):
        drawn = points.take(stream.integers(n, size=n), axis=1)
        found = refit(drawn, fitted._family, fitted._standard, max_iter=MAX_ITER, tol=_TOL)
        if not found.floored:
            refits.append((found.weights, *in_users_units(found, fitted._units)))
    if len(refits) < 2:
        raise NoflukeError(
            "A mixture that collapses has no intervals. Use fewer components or a tied covariance."
        )
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    weights, means, covariances = (
        np.moveaxis(np.quantile(draws, tails, axis=0), 0, -1) for draws in zip(*refits, strict=True)
    )
    caveats = list(collapsed_resamples(len(refits), resamples, "intervals"))
    if (fewest := round(n * fitted.weights.min())) < FEW_POINTS:
        caveats.append(
            Caveat(
                code="small_component",
                message=f"A component holds about {counted(fewest, 'point')}. With fewer than "
                f"{FEW_POINTS}, its intervals are too narrow, above all that of its spread.",
            )
        )
    return MixtureIntervals(
        weights=weights,
        means=means,
        covariances=covariances,
        confidence=confidence,
        caveats=tuple(caveats),
    )


def collapsed_resamples(kept: int, resamples: int, use: str) -> Iterator[Caveat]:
    if resamples - kept > _NOTABLE_LOSS * resamples:
        yield Caveat(
            code="resamples_collapsed",
            message=f"The fit collapsed on {resamples - kept:,} of {resamples:,} resamples, which "
            f"were left out of the {use}. Fewer components or a tied covariance would be steadier.",
        )
