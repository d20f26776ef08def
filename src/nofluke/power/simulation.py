"""Power by simulation, for rank tests, for scores that are not normal, and for any other test."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.limits import SIMULATED_SCORES
from nofluke.core.progress import track
from nofluke.core.results import Alternative
from nofluke.core.streams import Seed, generator
from nofluke.core.tails import pvalue_from_tails
from nofluke.power.proportions import checked_rate
from nofluke.power.solving import (
    check_findable,
    checked_target,
    direction,
    smallest_effect,
    smallest_n,
)
from nofluke.stats.blocked_ranks import friedman
from nofluke.stats.rank_sums import rank_sum_tails
from nofluke.stats.resampled import checked_resamples
from nofluke.stats.signed_ranks import sign_tails, signed_rank_tails
from nofluke.stats.t_tests import t_test

Test = str | Callable[..., Any]
Noise = str | Callable[[np.random.Generator, int], Floats]
Effect = float | Sequence[float]

LARGEST_SIMULATED_N = 20_000
PAIRED_TESTS = ("signed_rank", "sign")
TESTS = ("t", *PAIRED_TESTS, "rank_sum", "friedman")
NOISES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "outliers": lambda rng, n: rng.normal(size=n) * np.where(rng.random(n) < 0.1, 5.0, 1.0),
}


@dataclass(frozen=True, kw_only=True)
class SimulatedPower:
    """The share of simulated studies that rejected, with its standard error.

    Attributes
    ----------
    power, type_ii_error
        The shares of studies that rejected, and that did not.
    monte_carlo_error
        The standard error of those shares.
    effect, n
        The effect and the sample size that were simulated.
    studies
        How many studies were simulated.

    Examples
    --------
    >>> simulated_power("t", 1.0, 10, studies=200, rng=0).monte_carlo_error < 0.04
    True
    """

    power: float
    type_ii_error: float
    monte_carlo_error: float
    effect: Effect
    n: int
    studies: int


def simulated_power(
    test: Test,
    effect: Effect,
    n: int,
    *,
    paired: bool = False,
    noise: Noise = "normal",
    studies: int = 2_000,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    rng: Seed = None,
) -> SimulatedPower:
    """Draw studies of `n` scores a model, each a true mean plus `noise`, and count rejections.

    Parameters
    ----------
    test
        "t", "signed_rank", "sign", "rank_sum", "friedman", or a function that returns a p-value or
        an object with a `pvalue`. It is given x and y; or just their differences, if `paired`; or
        an array for each model, if the models' means are listed.
    effect
        The true difference of two means, or a list of the models' means, as "friedman" needs.
    n
        The number of scores for each model.
    paired
        Whether to draw differences, rather than two independent samples.
    noise
        "normal", "outliers" (one score in ten is five times as spread), or a function of a
        generator and a size.
    studies
        How many studies to simulate.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.
    rng
        A seed or a NumPy generator. None draws afresh.

    Examples
    --------
    >>> result = simulated_power("signed_rank", 0.5, 34, studies=500, rng=0)
    >>> round(result.power, 1), round(result.monte_carlo_error, 2)
    (0.8, 0.02)
    """
    n = checks.whole_number(n, "n", at_least=2)
    SIMULATED_SCORES.check(n)
    studies = checked_resamples(studies, "studies")
    alpha = checks.probability(alpha, "alpha")
    means = _means(test, effect, paired)
    pvalue_of = _pvalue_function(test, checks.sidedness(alternative))
    draw = noise if callable(noise) else NOISES[checks.one_of(noise, NOISES, "noise")]
    stream = generator(rng)

    def sample(mean: float) -> Floats:
        scores = checks.finite_array(draw(stream, n), "The noise")
        if len(scores) != n:
            raise NoflukeError(f"noise must return the {n} values asked for, not {len(scores)}.")
        return scores + mean

    rejections = sum(
        pvalue_of(*map(sample, means)) <= alpha
        for _ in track(range(studies), "Simulating", studies)
    )
    # Two more of each outcome keep the error above 0 when every study comes out alike.
    cautious = (rejections + 2) / (studies + 4)
    return SimulatedPower(
        power=rejections / studies,
        type_ii_error=(studies - rejections) / studies,
        monte_carlo_error=math.sqrt(cautious * (1 - cautious) / studies),
        effect=tuple(means) if np.ndim(effect) else means[0],
        n=n,
        studies=studies,
    )


def simulated_sample_size(
    test: Test,
    effect: Effect,
    *,
    power: float = 0.8,
    paired: bool = False,
    noise: Noise = "normal",
    studies: int = 2_000,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    rng: Seed = None,
) -> SimulatedPower:
    """The simulation at the `n` where `simulated_power` reaches `power`.

    Parameters
    ----------
    test
        "t", "signed_rank", "sign", "rank_sum", "friedman", or a function that returns a p-value or
        an object with a `pvalue`. It is given x and y; or just their differences, if `paired`; or
        an array for each model, if the models' means are listed.
    effect
        The true difference of two means, or a list of the models' means, as "friedman" needs.
    power
        The chance of rejecting that is wanted.
    paired
        Whether to draw differences, rather than two independent samples.
    noise
        "normal", "outliers" (one score in ten is five times as spread), or a function of a
        generator and a size.
    studies
        How many studies to simulate.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.
    rng
        A seed or a NumPy generator. None draws afresh.

    Examples
    --------
    >>> 9 <= simulated_sample_size("signed_rank", 1.0, studies=200, rng=0).n <= 12
    True
    """
    target, means = checked_target(power, alpha), _means(test, effect, paired)
    check_findable(max(means) - min(means) if np.ndim(effect) else means[0], alternative)
    simulate = _repeatable(
        test, rng, paired=paired, noise=noise, studies=studies, alpha=alpha, alternative=alternative
    )
    at_size = cache(partial(simulate, effect))
    return at_size(
        smallest_n(lambda n: at_size(n).power >= target, fewest=2, most=LARGEST_SIMULATED_N)
    )


def simulated_detectable(
    test: Test,
    n: int,
    *,
    pattern: Sequence[float] | None = None,
    power: float = 0.8,
    paired: bool = False,
    noise: Noise = "normal",
    studies: int = 2_000,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    rng: Seed = None,
) -> SimulatedPower:
    """The simulation at the `effect` where `simulated_power` reaches `power`.

    Parameters
    ----------
    test
        "t", "signed_rank", "sign", "rank_sum", "friedman", or a function that returns a p-value or
        an object with a `pvalue`. It is given x and y; or just their differences, if `paired`; or
        an array for each model, if the models' means are listed.
    n
        The number of scores for each model.
    pattern
        For several models, the means of which the effect is a multiple: (1, 0, 0) for one that
        beats two.
    power
        The chance of rejecting that is wanted.
    paired
        Whether to draw differences, rather than two independent samples.
    noise
        "normal", "outliers" (one score in ten is five times as spread), or a function of a
        generator and a size.
    studies
        How many studies to simulate.
    alpha
        The significance level: the chance of a false rejection.
    alternative
        "two-sided", or "greater" or "less" for a one-sided test of a positive or negative effect.
    rng
        A seed or a NumPy generator. None draws afresh.

    Examples
    --------
    >>> round(simulated_detectable("signed_rank", 34, studies=200, rng=0).effect, 1)
    0.5
    """
    target, sign = checked_target(power, alpha), direction(alternative)
    if pattern is None and test == "friedman":
        raise NoflukeError("Friedman's test needs a pattern of means, such as pattern=(1, 0, 0).")
    if pattern is not None:
        check_findable(float(np.ptp(checks.finite_array(pattern, "pattern"))), "two-sided")
    simulate = _repeatable(
        test, rng, paired=paired, noise=noise, studies=studies, alpha=alpha, alternative=alternative
    )

    @cache
    def at_scale(scale: float) -> SimulatedPower:
        return simulate(sign * scale if pattern is None else [scale * m for m in pattern], n)

    return at_scale(
        smallest_effect(lambda s: at_scale(s).power >= target, largest=1e6, precision=0.005)
    )


def _repeatable(test: Test, rng: Seed, **options: Any) -> Callable[[Effect, int], SimulatedPower]:
    """One seed serves a whole search, so that its steps differ in nothing else."""
    return partial(simulated_power, test, rng=int(generator(rng).integers(2**63)), **options)


def _means(test: Test, effect: Effect, paired: bool) -> list[float]:
    """The true mean of each array that the test is given."""
    if not callable(test):
        checks.one_of(test, TESTS, "test")
    if test == "friedman" and not np.ndim(effect):
        raise NoflukeError("For Friedman's test, effect lists the models' means: (0.5, 0, 0), say.")
    if test == "rank_sum" and paired:
        raise NoflukeError("The rank-sum test is for independent scores. Use signed_rank.")
    if test == "friedman" or (callable(test) and np.ndim(effect)):
        return list(checks.finite_array(effect, "effect", at_least=2).tolist())
    difference = checks.number(effect, "effect")
    return [difference] if paired or test in PAIRED_TESTS else [difference, 0.0]


def _pvalue_function(test: Test, alternative: Alternative) -> Callable[..., float]:
    if test == "t":
        return lambda *samples: t_test(*samples, alternative=alternative).pvalue
    if test == "rank_sum":
        return lambda x, y: pvalue_from_tails(*rank_sum_tails(x, y), alternative)
    if test in PAIRED_TESTS:
        tails = sign_tails if test == "sign" else signed_rank_tails
        return lambda d: pvalue_from_tails(*tails(d, np.zeros_like(d)), alternative)
    if alternative != "two-sided":
        raise NoflukeError(
            "alternative applies only to t, signed_rank, sign and rank_sum. A test of your own "
            "sets its direction itself."
        )
    if not callable(test):
        return lambda *samples: friedman(np.column_stack(samples)).pvalue

    def checked_pvalue(*samples: Floats) -> float:
        outcome = test(*samples)
        return checked_rate(getattr(outcome, "pvalue", outcome), "The p-value from your test")

    return checked_pvalue
