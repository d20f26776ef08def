"""Whether a pair's difference varies between independent slices of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from nofluke.inference.contrasts import Contrasts, Method
from nofluke.stats.corrections import adjust

METHOD = Method(
    key="cochran_homogeneity",
    name="Cochran's test of homogeneity",
    detail="Each slice's deviation from the common difference was the normal score of its own "
    "test's mid p-value.",
    cites=("cochran1954",),
)

_STEPS, _PASSES = 9, 3  # a grid, since the tails of an exact test are step functions


@dataclass(frozen=True, kw_only=True)
class Variation:
    score: str
    a: str
    b: str
    statistic: float
    df: int
    pvalue: float
    adjusted_pvalue: float  # for the other pairs and scores
    worst_slice: str  # for a, by the estimates
    worst_difference: float


@dataclass(frozen=True, kw_only=True, eq=False)
class SlicedPair:
    score: str
    sign: int
    a: str
    b: str
    contrasts: Mapping[str, Contrasts]  # of this pair alone, by slice


def variations(pairs: Sequence[SlicedPair]) -> tuple[Variation, ...]:
    pairs = [pair for pair in pairs if len(pair.contrasts) > 1]
    if not pairs:
        return ()
    statistics = [_least_misfit(list(pair.contrasts.values())) for pair in pairs]
    pvalues = special.chdtrc([len(pair.contrasts) - 1 for pair in pairs], statistics)
    return tuple(map(_variation, pairs, statistics, pvalues.tolist(), adjust(pvalues).tolist()))


def _variation(pair: SlicedPair, statistic: float, pvalue: float, adjusted: float) -> Variation:
    differences = {name: float(each.estimate[0]) for name, each in pair.contrasts.items()}
    worst = min(differences, key=lambda name: pair.sign * differences[name])
    return Variation(
        score=pair.score,
        a=pair.a,
        b=pair.b,
        statistic=statistic,
        df=len(differences) - 1,
        pvalue=pvalue,
        adjusted_pvalue=adjusted,
        worst_slice=worst,
        worst_difference=differences[worst],
    )


def _least_misfit(slices: Sequence[Contrasts]) -> float:
    """The sum of squared normal scores, at the common difference that fits best.

    With known standard errors this is Cochran's Q. Unlike Q, it holds for slices of few units.
    """
    estimates = [each.estimate[0] for each in slices]
    low, high, misfits = min(estimates), max(estimates), np.zeros(1)
    for _ in range(_PASSES * (low < high)):
        shifts = np.linspace(low, high, _STEPS)
        tails = np.array([[each.tails(shift) for each in slices] for shift in shifts])[..., 0]
        mid = (tails.min(axis=-1) + (1 - tails.max(axis=-1))) / 2
        misfits = np.square(special.ndtri(np.clip(mid, 1e-300, 0.5))).sum(axis=1)
        best = int(misfits.argmin())
        low, high = shifts[max(best - 1, 0)], shifts[min(best + 1, _STEPS - 1)]
    return float(misfits.min())
