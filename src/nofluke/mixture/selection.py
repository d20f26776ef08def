"""How many components: by an information criterion, or by a test."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks, limits
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.progress import track
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, TestResult
from nofluke.core.streams import Seed, generator
from nofluke.mixture.family import Covariance, as_rows, distinct_points
from nofluke.mixture.gaussian import MAX_ITER, RESTARTS, TOL, Mixture, fit
from nofluke.mixture.intervals import collapsed_resamples
from nofluke.stats.resampled import checked_resamples

MAX_COMPONENTS = 9
TEST_RESAMPLES = 199
FEW_FOR_BIC = 50  # points
CLOSE_BIC = 2.0  # odds of less than e to 1

# The test is fair so long as the data and the resamples get one and the same search.
_TEST_TOL = 1e-5


@dataclass(frozen=True, kw_only=True, eq=False)
class Selection:
    """What `select` returns.

    Attributes
    ----------
    best
        The fit with the lowest BIC.
    fits
        The fits of one component, two, and so on.
    caveats
        Doubts about the answer, each with its remedy.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal([0, 5], 1, (50, 2)).ravel()
    >>> [found.components for found in select(x, 3, rng=0).fits]
    [1, 2, 3]
    """

    best: Mixture
    fits: tuple[Mixture, ...]
    caveats: tuple[Caveat, ...]


def select(
    x: ArrayLike,
    max_components: int = MAX_COMPONENTS,
    covariance: Covariance = "full",
    *,
    sigma: ArrayLike | None = None,
    restarts: int = RESTARTS,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    rng: Seed = None,
) -> Selection:
    """Fit each number of components up to `max_components`, and choose by BIC.

    A collapsed fit is never chosen. Numbers that need more parameters than `x` has values, or more
    components than it has distinct points, are not tried.

    Parameters
    ----------
    x
        The points, as rows, or a flat sequence of numbers.
    max_components
        The most components to try.
    covariance
        "full", "tied" (one for all components), "diagonal" or "spherical".
    sigma
        A known standard deviation, or one for each column. It takes the place of `covariance`.
    restarts
        How many k-means++ starts each fit gets.
    max_iter
        The most EM steps from one start.
    tol
        EM stops when a step gains less than this in log-likelihood a point. At 0 it runs exactly
        `max_iter` steps.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Schwarz (1978), Estimating the dimension of a model, Annals of Statistics 6.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal([0] * 60 + [6] * 40)
    >>> select(x, 4, rng=0).best.components
    2
    """
    rows, stream = as_rows(x), generator(rng)
    most = checks.whole_number(max_components, "max_components", at_least=1)
    limits.MIXTURE_COMPONENTS.check(most)
    limits.MIXTURE_ENTRIES.check(most * rows.shape[1] ** 2)
    numbers = range(1, distinct_points(rows, most) + 1)
    fits: list[Mixture] = []
    for k in track(numbers, "Fitting mixtures", len(numbers)):
        if fits and replace(fits[0]._family, components=k).n_parameters(rows.shape[1]) >= rows.size:
            break
        fits.append(
            fit(
                rows,
                k,
                covariance,
                sigma=sigma,
                restarts=restarts,
                max_iter=max_iter,
                tol=tol,
                rng=stream,
            )
        )
        if fits[0].collapsed:
            raise NoflukeError(
                "Even one component collapses: there are too few points, or a column follows "
                "from the others. Leave a column out, or use a diagonal covariance."
            )
    best = min(fits, key=lambda found: found.bic)
    _refuse_repeated_values(rows, best, fits)
    return Selection(best=best, fits=tuple(fits), caveats=tuple(_doubts(best, fits, most)))


def _refuse_repeated_values(rows: Floats, best: Mixture, fits: list[Mixture]) -> None:
    """With under two values a component, one must collapse, however plain the groups are."""
    enough = 2 * (best.components + 1)
    collapses = any(found.collapsed for found in fits[best.components :])
    if not collapses or distinct_points(rows, enough) == enough:
        return
    points, counts = np.unique(rows, axis=0, return_counts=True)
    if len(rows) >= 2 * len(points):
        groups = (
            f"{count:,} at ({', '.join(f'{value:g}' for value in point)})"
            if len(point) > 1
            else f"{count:,} at {point[0]:g}"
            for point, count in zip(points, counts, strict=True)
        )
        raise NoflukeError(
            f"The points lie in {len(points)} groups of exactly repeated values: "
            f"{listing(groups)}. They have no spread for a normal component to fit. If the "
            f"values were rounded, give the noise's standard deviation with {option('sigma')}."
        )


def _doubts(best: Mixture, fits: list[Mixture], most: int) -> Iterator[Caveat]:
    yield from best.caveats
    if close := [f.components for f in fits if f is not best and f.bic < best.bic + CLOSE_BIC]:
        yield Caveat(
            code="close_choice",
            message=f"BIC is within {CLOSE_BIC:g} of its best at k = {listing(close)}, so these "
            "data do not settle the number of components.",
        )
    if best.components > 1 and best.n < FEW_FOR_BIC:
        yield Caveat(
            code="few_points",
            message=f"With only {best.n} points, BIC can take a chance clump for a component. "
            "The likelihood-ratio test allows for that.",
        )
    if best.components == most > 1:
        yield Caveat(
            code="most_components",
            message=f"BIC is best at {most} components, the most that were tried. Raise "
            "max_components, or suspect that the groups are not normal.",
        )
    if any(found.collapsed for found in fits[best.components : best.components + 1]):
        remedy = "a known sigma" if best._family.covariance == "tied" else "a tied covariance"
        yield Caveat(
            code="next_collapsed",
            message=f"Every fit of {best.components + 1} components collapsed, so BIC could not "
            f"weigh that number. If one group is a repeated value or a lone point, {remedy} can "
            "find it.",
        )


def likelihood_ratio_test(
    x: ArrayLike,
    components: int = 1,
    covariance: Covariance = "full",
    *,
    sigma: ArrayLike | None = None,
    resamples: int = TEST_RESAMPLES,
    restarts: int = RESTARTS,
    rng: Seed = None,
) -> TestResult:
    """Test `components` against one more, by a parametric bootstrap.

    The statistic is twice the gain in log-likelihood. It does not follow χ², since the null lies on
    the edge of the larger model, so its law is found by refitting samples from the smaller fit.

    Parameters
    ----------
    x
        The points, as rows, or a flat sequence of numbers.
    components
        The number of components under the null.
    covariance
        "full", "tied" (one for all components), "diagonal" or "spherical".
    sigma
        A known standard deviation, or one for each column. It takes the place of `covariance`.
    resamples
        How many samples to draw from the smaller fit.
    restarts
        How many k-means++ starts each fit gets.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    McLachlan (1987), Applied Statistics 36.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal([0] * 60 + [6] * 40)
    >>> likelihood_ratio_test(x, 1, resamples=19, rng=0).pvalue
    0.05
    """
    rows, stream = as_rows(x), generator(rng)
    k = checks.whole_number(components, "components", at_least=1)
    resamples = checked_resamples(resamples)

    def gain(sample: Floats) -> tuple[Mixture, float]:
        fewer, more = (
            fit(sample, size, covariance, sigma=sigma, restarts=restarts, tol=_TEST_TOL, rng=stream)
            for size in (k, k + 1)
        )
        if fewer.collapsed or more.collapsed:
            return fewer, math.nan
        return fewer, max(2 * (more.log_likelihood - fewer.log_likelihood), 0.0)

    null, observed = gain(rows)
    if math.isnan(observed):
        raise NoflukeError(
            f"{counted(k, 'component')} cannot be tested against {k + 1}, since a fit collapses "
            "from every start. Try a tied covariance."
        )
    draws = track(range(resamples), f"Testing {k} against {k + 1}", resamples)
    gains = np.array([gain(null.sample(len(rows), rng=stream)[0])[1] for _ in draws])
    gains = gains[~np.isnan(gains)]  # the data's own fits met this condition too
    pvalue = (1 + int(np.sum(gains >= observed))) / (1 + len(gains))
    return TestResult(
        statistic=observed,
        pvalue=pvalue,
        alternative="greater",
        n=len(rows),
        method="monte_carlo",
        monte_carlo_error=math.sqrt(pvalue * (1 - pvalue) / (1 + len(gains))),
        caveats=tuple(collapsed_resamples(len(gains), resamples, "test")),
    )
