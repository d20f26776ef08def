"""Bootstrap intervals: percentile, bias-corrected and accelerated, and studentized."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import counted
from nofluke.core.results import Alternative, Caveat, Interval
from nofluke.core.streams import Seed, new_key
from nofluke.core.tails import tail_areas
from nofluke.core.ties import differences, is_constant
from nofluke.stats.intervals import interval
from nofluke.stats.proportions import proportion_interval
from nofluke.stats.resampled import (
    Statistic,
    checked_resamples,
    checked_samples,
    tie_slack,
    typical_rounding,
)
from nofluke.stats.sampling_plans import SamplingPlan, sampling_plan

METHODS = ("bca", "percentile", "studentized")
_FEWEST_IN_A_TAIL = 5
_FEW_UNITS, _FEW_UNITS_A_STRATUM = 20, 10


def bootstrap(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    statistic: Statistic = "mean",
    method: str = "bca",
    paired: bool = False,
    strata: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    resamples: int = 10_000,
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
    rng: Seed = None,
) -> Interval:
    """A bootstrap interval for a statistic of `x`, or for its value on `x` less that on `y`.

    Parameters
    ----------
    x, y
        One sample, or two.
    statistic
        "mean", "median", "iqm", "std", or a function of the samples: `f(x)` or `f(x, y)`.
    method
        "bca", "percentile" or "studentized".
    paired
        Whether the rows of `x` and `y` are drawn together.
    strata, clusters
        A label for each row (unpaired: those of `x`, then those of `y`). Whole clusters are drawn,
        within each stratum.
    resamples
        How many resamples to draw.
    confidence
        The interval's confidence level, between 0 and 1.
    alternative
        "two-sided", "less" for an upper bound alone, or "greater" for a lower bound alone.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Efron (1987), Better bootstrap confidence intervals, JASA 82.

    Examples
    --------
    >>> scores = np.arange(40) ** 2 / 1600
    >>> mean = bootstrap(scores, rng=0)
    >>> round(mean.estimate, 2), round(mean.low, 1), round(mean.high, 1)
    (0.32, 0.2, 0.4)
    """
    arrays = checked_samples(x, y, statistic, paired=paired, at_least=2)
    plan = sampling_plan(arrays, paired=paired, strata=strata, clusters=clusters)
    return resample(arrays, plan, statistic, method, resamples, confidence, alternative, rng)[0]


def resample(
    arrays: Sequence[Floats],
    plan: SamplingPlan,
    statistic: Statistic,
    method: str,
    resamples: int,
    confidence: float,
    alternative: Alternative,
    rng: Seed,
) -> tuple[Interval, Floats]:
    """The interval, and the replicates behind it."""
    method = checks.one_of(str(method).lower(), METHODS, "method")
    resamples = checked_resamples(resamples, at_least=2)
    below, above = tail_areas(confidence, alternative)

    from nofluke.stats.replicates import MeanReplicator, Replicator

    key = new_key(rng)
    source = MeanReplicator(plan, key) if statistic == "mean" else Replicator(statistic, plan, key)
    estimate = source.estimate()
    if method == "studentized":
        replicates, errors, error = source.studentized(resamples)
    else:
        replicates = source.replicates(resamples)

    rounding = typical_rounding(arrays)
    slack = tie_slack(replicates, estimate, rounding)
    # The user's function may be in any units, so the data's rounding says little about it.
    constant_gap = plan.paired and is_constant(differences(arrays[0], arrays[1]))
    in_data_units = constant_gap or not callable(statistic)
    if np.ptp(replicates) <= max(slack, rounding if in_data_units else 0.0):
        return _degenerate(estimate, statistic, plan, confidence, alternative), replicates

    levels = np.array([below, 1 - above])
    if method == "studentized":
        pivots = _pivots(replicates - estimate, errors, slack)
        low, high = estimate - error * np.quantile(pivots, 1 - levels, method="inverted_cdf")
    else:
        if method == "bca":
            levels = _bca_levels(levels, replicates - estimate, slack, source.acceleration())
        low, high = np.quantile(replicates, levels)

    closed = np.array([below, above]) > 0
    fewest_beyond = resamples * float(np.minimum(levels, 1 - levels)[closed].min())
    caveats = (
        *_bound_caveats(np.array([low, high]), closed, slack, fewest_beyond),
        *_plan_caveats(plan, method),
    )
    low, high = low if below else -math.inf, high if above else math.inf
    return interval(method, estimate, low, high, confidence, caveats), replicates


def _pivots(shifts: Floats, errors: Floats, slack: float) -> Floats:
    """A resample with no spread of its own is infinitely far out, unless it hits the estimate."""
    varies = errors > slack
    without_spread = np.where(np.abs(shifts) <= slack, 0.0, np.copysign(np.inf, shifts))
    return np.where(varies, shifts / np.where(varies, errors, 1.0), without_spread)


def _bca_levels(levels: Floats, shifts: Floats, slack: float, acceleration: float) -> Floats:
    share_below = (np.mean(shifts < -slack) + np.mean(shifts <= slack)) / 2  # ties count half
    least = 0.5 / len(shifts)
    bias = special.ndtri(np.clip(share_below, least, 1 - least))
    z = bias + special.ndtri(np.clip(levels, 1e-16, 1 - 1e-16))
    # Past its pole the formula would swap the tails; its limit there is the extreme replicate.
    return np.asarray(special.ndtr(bias + z / np.maximum(1 - acceleration * z, 1e-12)))


def _degenerate(
    estimate: float,
    statistic: Statistic,
    plan: SamplingPlan,
    confidence: float,
    alternative: Alternative,
) -> Interval:
    def caveats(remedy: str) -> tuple[Caveat, ...]:
        finding = "The bootstrap is degenerate: every resample gives the same value"
        return (Caveat(code="degenerate_bootstrap", message=f"{finding}, {remedy}"),)

    is_a_rate = statistic == "mean" and len(plan.samples) == 1 and estimate in (0, 1)
    if is_a_rate and (plan.samples[0].values == estimate).all():
        exact = proportion_interval(
            int(estimate) * plan.units,
            plan.units,
            method="clopper_pearson",
            confidence=confidence,
            alternative=alternative,
        )
        remedy = "so this is the Clopper-Pearson interval, which takes the scores to be 0/1."
        return dataclasses.replace(exact, caveats=caveats(remedy))
    remedy = "which bounds nothing. For 0/1 scores use proportion_interval or mcnemar."
    return interval("degenerate", estimate, -math.inf, math.inf, confidence, caveats(remedy))


def _bound_caveats(
    bounds: Floats, closed: ArrayLike, slack: float, fewest_beyond: float
) -> Iterator[Caveat]:
    if np.any(np.isinf(bounds) & np.asarray(closed)):
        yield Caveat(
            code="degenerate_bootstrap",
            message="So many resamples have no spread of their own that the studentized interval "
            "is unbounded. Use the bca method, or for 0/1 scores proportion_interval.",
        )
    elif bounds[1] <= bounds[0] + slack:
        yield Caveat(
            code="degenerate_bootstrap",
            message="Nearly every resample gives the same value, so the interval has no width. "
            "That reflects ties in the data, not certainty. Use a smoother statistic.",
        )
    if fewest_beyond < _FEWEST_IN_A_TAIL:
        yield Caveat(
            code="few_resamples",
            message=f"Fewer than {_FEWEST_IN_A_TAIL} resamples lie beyond a bound, so it is "
            "unsteady and probably too near the estimate. Ask for more resamples.",
        )


def _plan_caveats(plan: SamplingPlan, method: str) -> Iterator[Caveat]:
    noun = "cluster" if plan.clustered else "pair" if plan.paired else "value"
    sizes = plan.stratum_sizes
    fewest = min(int(sample.units[-1] - sample.units[0]) + 1 for sample in plan.samples)
    if lone := int(np.sum(sizes == 1)):
        yield Caveat(
            code="lone_units",
            message=f"The interval leaves out the variation within "
            f"{counted(lone, 'stratum', 'strata')} of only one {noun}. Merge small strata.",
        )
    if method != "studentized" and (fewest < _FEW_UNITS or sizes.mean() < _FEW_UNITS_A_STRATUM):
        amount = counted(fewest, noun) if fewest < _FEW_UNITS else f"so few {noun}s a stratum"
        yield Caveat(
            code="few_units",
            message=f"With {amount}, BCa and percentile intervals tend to be too narrow. The "
            "studentized method covers better.",
        )
