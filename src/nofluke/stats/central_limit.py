"""Whether there are enough scores for their mean to be treated as normal."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Alternative, Caveat
from nofluke.core.streams import Seed, new_key
from nofluke.core.tails import tail_areas
from nofluke.core.ties import is_constant
from nofluke.stats.resampled import run_kernel
from nofluke.stats.student import t_critical

DRAWS = 10_000
EXCESS_ALLOWED = 0.2  # good enough: a 95% interval misses at most 6% of the time
_LARGEST_SIZES = (1_000, 10_000, 100_000)
_LADDER = np.outer(10 ** np.arange(9), [1, 1.5, 2, 3, 4, 5, 7]).astype(np.int64).ravel()
_FEW_SCORES = 30
DISTRIBUTIONS = ("uniform", "exponential", "bernoulli")
_QUANTILES = 100_000  # evenly spaced ones stand for a named distribution


@dataclass(frozen=True, kw_only=True)
class SizeCheck:
    """How the mean of `n` scores behaves."""

    n: int
    distance: float  # the largest gap between its distribution function and the normal one
    coverage: float  # of the normal interval, mean ± z · s / √n
    t_coverage: float  # of Student's interval


@dataclass(frozen=True, kw_only=True)
class CentralLimitCheck(SizeCheck):
    """The check at the scores' own n, and at other sizes.

    Attributes
    ----------
    n
        The number of scores.
    distance
        The largest gap between the mean's distribution function and the normal one.
    coverage, t_coverage
        How often the normal interval, and Student's, held the true mean.
    skewness
        That of the scores.
    good_enough
        The least coverage that counts as good enough.
    n_needed
        The size from which the normal interval is good enough; None if none was found.
    sizes
        The same check at other sample sizes.
    percentiles
        1 to 99, of the mean at `n`, in standard errors from the truth.
    caveats
        Doubts about the answer, each with its remedy.

    Examples
    --------
    >>> central_limit_check([0.81, 0.84, 0.79, 0.83, 0.82], rng=0).coverage < 0.95
    True
    """

    skewness: float
    good_enough: float  # the coverage that counts as such
    n_needed: int | None  # from here on the normal interval is good enough; None if never seen
    sizes: tuple[SizeCheck, ...]
    percentiles: tuple[float, ...]  # 1 to 99, of the mean at n, in standard errors from the truth
    caveats: tuple[Caveat, ...] = ()


def central_limit_check(
    x: ArrayLike | str,
    *,
    n: int | None = None,
    rate: float | None = None,
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
    rng: Seed = None,
) -> CentralLimitCheck:
    """Take the scores as the population, and see how the means of samples from it behave.

    It draws 10,000 samples of each size, so a coverage near 95% is good to about ±0.4 points.

    Parameters
    ----------
    x
        The scores, or a distribution: "uniform", "exponential" or "bernoulli".
    n
        The sample size to check. By default the number of scores, or 30 for a distribution.
    rate
        The Bernoulli distribution's chance of a 1. By default 0.5.
    confidence
        The interval's confidence level, between 0 and 1.
    alternative
        "two-sided", "less" for an upper bound alone, or "greater" for a lower bound alone.
    rng
        A seed or a NumPy generator. None draws afresh.

    Examples
    --------
    >>> check = central_limit_check([1] * 2 + [0] * 38, rng=0)
    >>> round(check.coverage, 1), check.n_needed > check.n
    (0.9, True)
    >>> round(central_limit_check("exponential", n=10, rng=0).t_coverage, 1)
    0.9
    """
    if rate is not None and not (isinstance(x, str) and x == "bernoulli"):
        raise NoflukeError(f"{option('rate')} is for the bernoulli distribution only.")
    if isinstance(x, str):
        scores, n = named_population(x, rate), _FEW_SCORES if n is None else n
    else:
        scores = np.sort(checks.finite_array(x, "x", at_least=2))
    if n is None:
        n = len(scores)
    else:
        n = checks.whole_number(n, option("n"), at_least=2)
        checks.number(n, option("n"), at_most=_LARGEST_SIZES[-1])
    tails = tail_areas(confidence, alternative)
    if is_constant(scores):
        raise NoflukeError("The scores do not vary, so their mean has no distribution to check.")
    error = 1 - confidence
    good_enough = confidence - max(EXCESS_ALLOWED * error, 3 * math.sqrt(error / DRAWS))
    population = _standardised(scores)

    from nofluke.kernels.bootstrap import growing_sums

    key = new_key(rng)
    for largest in sorted({max(size, n) for size in _LARGEST_SIZES}):
        sizes = np.union1d(_LADDER[(_LADDER > 1) & (largest >= _LADDER)], [n])
        totals, squares = run_kernel(
            growing_sums, key, DRAWS, population, sizes, steps=largest, label="Central-limit check"
        )
        found = [_check(*at, tails) for at in zip(sizes.tolist(), totals, squares, strict=True)]
        last_short = max((check.n for check in found if check.coverage < good_enough), default=0)
        if 2 * last_short <= largest:
            break

    here = int(np.searchsorted(sizes, n))
    few_scores = Caveat(
        code="few_scores",
        message=f"The central-limit check takes these {len(scores)} scores for the whole "
        "population, so it cannot allow for rare values that they lack. Check again with more "
        "scores.",
    )
    return CentralLimitCheck(
        **vars(found[here]),
        skewness=skewness(scores),
        good_enough=good_enough,
        n_needed=next((check.n for check in found if check.n > last_short), None),
        sizes=tuple(found),
        percentiles=tuple(np.percentile(totals[here] / math.sqrt(n), range(1, 100)).tolist()),
        caveats=(few_scores,) if len(scores) < _FEW_SCORES else (),
    )


def named_population(name: str, rate: float | None) -> Floats:
    """Uniform on 0 to 1, exponential with mean 1, or Bernoulli."""
    shares = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    if checks.one_of(name, DISTRIBUTIONS, "The distribution") != "bernoulli":
        return shares if name == "uniform" else -np.log1p(-shares)
    chance = 0.5 if rate is None else rate
    chance = checks.number(chance, option("rate"), at_least=0.001, at_most=0.999)
    return np.asarray(shares > 1 - chance, dtype=float)


def skewness(scores: Floats) -> float:
    return 0.0 if is_constant(scores) else float(np.mean(_standardised(scores) ** 3))


def _standardised(scores: Floats) -> Floats:
    scaled = (scores - scores.mean()) / np.ptp(scores)
    return np.asarray((scaled - scaled.mean()) / scaled.std())


def _check(n: int, totals: Floats, squares: Floats, tails: tuple[float, float]) -> SizeCheck:
    """The population has mean 0 and variance 1."""
    means = totals / n
    errors = np.sqrt(np.maximum(squares - totals * means, 0) / (n - 1) / n)

    def coverage(df: float) -> float:
        covers = np.ones(DRAWS, dtype=bool)
        for side, tail in zip((1, -1), tails, strict=True):
            if tail:
                covers &= side * means <= t_critical(df, tail) * errors
        return float(covers.mean())

    gaps = special.ndtr(np.sort(totals) / math.sqrt(n)) - np.arange(DRAWS) / DRAWS
    return SizeCheck(
        n=n,
        distance=float(max(gaps.max(), 1 / DRAWS - gaps.min())),
        coverage=coverage(math.inf),
        t_coverage=coverage(n - 1),
    )
