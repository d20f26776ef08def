"""Intervals for a rate and for the difference of two, and how often the former really cover."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks, limits
from nofluke.core.arrays import Bools, Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, Caveat, Interval
from nofluke.core.roots import bisect
from nofluke.core.tails import tail_areas
from nofluke.stats.binomial import at_most_losses
from nofluke.stats.intervals import interval

_UNLIKELY = 10  # standard deviations

# Each method treats successes and failures alike, so its lower bound defines it.
LowerBound = Callable[[Floats, Floats, float], Floats]  # successes, trials, error allowed below


def _wilson(successes: Floats, n: Floats, tail: float) -> Floats:
    z = -float(special.ndtri(tail))
    reach = z * np.sqrt(successes * (n - successes) / n + z**2 / 4)
    return np.asarray((successes + z**2 / 2 - reach) / (n + z**2))


def _clopper_pearson(successes: Floats, n: Floats, tail: float) -> Floats:
    return np.asarray(special.betaincinv(np.maximum(successes, 1), n - successes + 1, tail))


def _jeffreys(successes: Floats, n: Floats, tail: float) -> Floats:
    return np.asarray(special.betaincinv(successes + 0.5, n - successes + 0.5, tail))


def _normal(successes: Floats, n: Floats, tail: float) -> Floats:
    return np.asarray(successes / n + special.ndtri(tail) * standard_error(successes, n))


def _agresti_coull(successes: Floats, n: Floats, tail: float) -> Floats:
    added = float(special.ndtri(tail)) ** 2
    return _normal(successes + added / 2, n + added, tail)


METHODS: dict[str, LowerBound] = {
    "wilson": _wilson,
    "clopper_pearson": _clopper_pearson,
    "jeffreys": _jeffreys,
    "agresti_coull": _agresti_coull,
    "normal": _normal,
}


def method_key(method: str) -> str:
    return checks.one_of(str(method).lower().replace("-", "_"), METHODS, "method")


def checked_counts(
    successes: object, n: object, names: tuple[str, str] = ("successes", "n")
) -> tuple[int, int]:
    count = checks.whole_number(successes, names[0])
    trials = checks.whole_number(n, names[1], at_least=1)
    limits.TRIALS.check(trials, names[1])
    if count > trials:
        raise NoflukeError(f"{names[0]} ({count:,}) cannot exceed {names[1]} ({trials:,}).")
    return count, trials


def standard_error(successes: ArrayLike, n: ArrayLike) -> Floats:
    rate = np.divide(successes, n)
    return np.asarray(np.sqrt(rate * (1 - rate) / np.asarray(n)))


def proportion_bounds(
    successes: ArrayLike,
    n: ArrayLike,
    *,
    method: str = "wilson",
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
) -> tuple[Floats, Floats]:
    """The bounds for many counts at once. The counts are not checked."""
    hits, trials = np.broadcast_arrays(np.asarray(successes, float), np.asarray(n, float))
    lower_bound = METHODS[method_key(method)]

    def bound(count: Floats, tail: float) -> Floats:
        if tail == 0:
            return np.zeros_like(count)
        return np.where(count == 0, 0.0, np.clip(lower_bound(count, trials, tail), 0, 1))

    below, above = tail_areas(confidence, alternative)
    return bound(hits, below), 1 - bound(trials - hits, above)


def effective_wilson(
    rate: Floats, reach: Floats, trials: Floats, confidence: float
) -> tuple[Floats, Floats]:
    """Wilson's bounds from as many trials as would give the half-width `reach`.

    They stay between 0 and 1, and lean away from the nearer end. Where no variation was seen, the
    reach is infinite and `trials` are used instead.

    Reference: Korn and Graubard (1998), Survey Methodology 24.
    """
    rate = np.clip(rate, 0, 1)
    effective = rate * (1 - rate) * (special.ndtri((1 - confidence) / 2) / reach) ** 2
    n = np.where(effective > 0, effective, trials)
    return proportion_bounds(rate * n, n, confidence=confidence)


def proportion_interval(
    successes: int,
    n: int,
    *,
    method: str = "wilson",
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
) -> Interval:
    """An interval for a rate, from `successes` (or errors) in `n` independent trials.

    Parameters
    ----------
    successes
        The number of successes, or of errors.
    n
        The number of independent trials.
    method
        "wilson", "clopper_pearson", "jeffreys", "agresti_coull" or "normal".
    confidence
        The interval's confidence level, between 0 and 1.
    alternative
        "two-sided", "less" for an upper bound alone, or "greater" for a lower bound alone.

    References
    ----------
    Brown, Cai and DasGupta (2001), Statistical Science 16.

    Examples
    --------
    >>> rate = proportion_interval(12, 40)
    >>> round(rate.low, 3), round(rate.high, 3)
    (0.181, 0.454)
    """
    successes, n = checked_counts(successes, n)
    method = method_key(method)
    low, high = proportion_bounds(
        successes, n, method=method, confidence=confidence, alternative=alternative
    )
    collapsed = Caveat(
        code="no_variation",
        message="Every trial came out alike, so the normal interval's standard error is 0, which "
        "claims a certainty that the data do not give. Use the Wilson or Clopper-Pearson method.",
    )
    caveats = (collapsed,) if method == "normal" and successes in (0, n) else ()
    return interval(method, successes / n, low, high, confidence, caveats)


def proportion_coverage(
    rate: ArrayLike,
    n: int,
    *,
    method: str = "wilson",
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
) -> Floats:
    """The exact chance that the interval from `n` trials holds `rate`, if that is the true rate.

    Parameters
    ----------
    rate
        The true rate, or an array of them.
    n
        The number of independent trials.
    method
        "wilson", "clopper_pearson", "jeffreys", "agresti_coull" or "normal".
    confidence
        The interval's confidence level, between 0 and 1.
    alternative
        "two-sided", "less" for an upper bound alone, or "greater" for a lower bound alone.

    References
    ----------
    Brown, Cai and DasGupta (2001), Statistical Science 16.

    Examples
    --------
    >>> float(proportion_coverage(0.05, 30, method="normal").round(3))
    0.782
    """
    _, n = checked_counts(0, n)
    rates = checks.finite_array(np.ravel(rate), "rate")
    if ((rates < 0) | (rates > 1)).any():
        raise NoflukeError("rate must lie between 0 and 1.")

    def first_count(is_past: Callable[[Floats, Floats], Bools]) -> Floats:
        """Both bounds rise with the count, so bisection finds where one passes the rate."""
        # Only likely counts matter, and beta quantiles of the others are slow at a large n.
        reach = _UNLIKELY * (np.sqrt(n * rates * (1 - rates)) + _UNLIKELY)
        before = np.maximum(np.floor(n * rates - reach), -1)
        # A width that is a power of two keeps every midpoint a whole number.
        after = before + 2 ** np.ceil(np.log2(min(2 * reach.max() + 2, n + 2)))

        def is_before(count: Floats) -> Bools:
            bounds = proportion_bounds(
                np.minimum(count, n),
                n,
                method=method,
                confidence=confidence,
                alternative=alternative,
            )
            return (count <= n) & ~is_past(*bounds)

        return bisect(is_before, before, after, atol=1)[1]

    # The rate is covered from the first count that reaches it, up to the first that overshoots.
    counts = first_count(lambda _, high: high >= rates), first_count(lambda low, _: low > rates)
    reaching, overshooting = at_most_losses(n - np.array(counts), n, rates)
    return np.reshape(reaching - overshooting, np.shape(rate))


def _likeliest_first_rate(
    rate1: Floats, rate2: Floats, size_ratio: Floats, shift: Floats
) -> Floats:
    """The first rate's maximum-likelihood value, given the difference: a root of a cubic."""
    a = 1 + size_ratio
    b = -(a + rate1 + size_ratio * rate2 + shift * (size_ratio + 2))
    c = shift**2 + shift * (2 * rate1 + a) + rate1 + size_ratio * rate2
    d = -rate1 * shift * (1 + shift)
    centre = b / (3 * a)
    v = centre**3 - b * c / (6 * a**2) + d / (2 * a)
    u = np.sqrt(np.maximum(centre**2 - c / (3 * a), 1e-100))
    root = 2 * u * np.cos((np.pi + np.arccos(np.clip(v / u**3, -1, 1))) / 3) - centre
    return np.asarray(np.clip(root, np.maximum(shift, 0), np.minimum(1 + shift, 1)))


def _difference_score(
    x1: ArrayLike, n1: ArrayLike, x2: ArrayLike, n2: ArrayLike, shift: ArrayLike
) -> Floats:
    size1, size2 = np.asarray(n1, float), np.asarray(n2, float)
    rate1, rate2 = np.asarray(x1) / size1, np.asarray(x2) / size2
    possible = np.clip(shift, -1.0, 1.0)
    first = _likeliest_first_rate(rate1, rate2, size2 / size1, possible)
    second = first - possible
    variance = first * (1 - first) / size1 + second * (1 - second) / size2
    variance *= (size1 + size2) / (size1 + size2 - 1)
    return np.asarray((rate1 - rate2 - np.asarray(shift)) / np.sqrt(np.maximum(variance, 1e-300)))


def rate_difference_tails(
    x1: ArrayLike, n1: ArrayLike, x2: ArrayLike, n2: ArrayLike, shift: ArrayLike = 0.0
) -> tuple[Floats, Floats]:
    """One-sided p-values for rate 1 − rate 2 being less than, and greater than, `shift`."""
    z = _difference_score(x1, n1, x2, n2, shift)
    return special.ndtr(z), special.ndtr(-z)


def rate_difference_bounds(
    x1: ArrayLike,
    n1: ArrayLike,
    x2: ArrayLike,
    n2: ArrayLike,
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
) -> tuple[Floats, Floats]:
    """The shifts that `rate_difference_tails` does not reject, for many pairs at once."""

    def lower_bound(
        counts: tuple[ArrayLike, ArrayLike, ArrayLike, ArrayLike], tail: float
    ) -> Floats:
        critical = -special.ndtri(tail)
        ones = np.ones(np.broadcast(*counts).shape)
        return bisect(
            lambda shift: _difference_score(*counts, shift) > critical,
            -ones,
            ones,
            steps=60 if tail else 0,
        )[0]

    below, above = tail_areas(confidence, alternative)
    return lower_bound((x1, n1, x2, n2), below), -lower_bound((x2, n2, x1, n1), above)


def proportion_difference_interval(
    successes_a: int,
    n_a: int,
    successes_b: int,
    n_b: int,
    *,
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
) -> Interval:
    """An interval for rate a − rate b, measured on independent test sets.

    It inverts the score test. For two models on the same test set, use `mcnemar`.

    Parameters
    ----------
    successes_a, successes_b
        Each model's number of successes.
    n_a, n_b
        Each model's number of trials.
    confidence
        The interval's confidence level, between 0 and 1.
    alternative
        "two-sided", "less" for an upper bound alone, or "greater" for a lower bound alone.

    References
    ----------
    Miettinen and Nurminen (1985), Statistics in Medicine 4.

    Examples
    --------
    >>> gap = proportion_difference_interval(56, 70, 48, 80)
    >>> round(gap.low, 4), round(gap.high, 4)
    (0.0528, 0.3382)
    """
    x1, n1 = checked_counts(successes_a, n_a, ("successes_a", "n_a"))
    x2, n2 = checked_counts(successes_b, n_b, ("successes_b", "n_b"))
    low, high = rate_difference_bounds(x1, n1, x2, n2, confidence, alternative)
    return interval("miettinen_nurminen", x1 / n1 - x2 / n2, low, high, confidence)
