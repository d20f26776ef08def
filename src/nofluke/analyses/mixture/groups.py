"""The groups in a table's columns: a mixture, and whatever checks on it were asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke import mixture
from nofluke.analyses.mixture.settings import MixtureSettings
from nofluke.columns.points import Points
from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, TestResult
from nofluke.mixture.family import checked_family, units_of
from nofluke.mixture.intervals import INTERVAL_RESAMPLES
from nofluke.mixture.selection import MAX_COMPONENTS, TEST_RESAMPLES


@dataclass(frozen=True, kw_only=True, eq=False)
class Groups:
    points: Points
    settings: MixtureSettings
    fit: mixture.Mixture
    candidates: tuple[mixture.Mixture, ...]  # empty where the number of components was given
    tests: Mapping[int, TestResult]  # each number of components against one fewer
    intervals: mixture.MixtureIntervals | None
    caveats: tuple[Caveat, ...]

    @property
    def mean_errors(self) -> Floats:
        """Components × columns: the means' standard errors, if every row's component were known."""
        return sds_of(self.fit) / np.sqrt(np.maximum(self.fit.n * self.fit.weights, 1))[:, None]


def sds_of(found: mixture.Mixture | mixture.MixtureIntervals) -> Floats:
    """Components × columns, and for intervals × their two ends."""
    return np.asarray(np.sqrt(np.einsum("cii...->ci...", found.covariances)))


def find_groups(points: Points, settings: MixtureSettings) -> Groups:
    x, covariance, sigma = points.values, settings.covariance, settings.sigma
    given = settings.components
    if given is None and settings.weights is not None:
        given = len(settings.weights)
    start = _start(points, settings, given)
    if start is not None:
        given = len(start)
    _check(points, settings, given)
    # A stream each, so that asking for one extra does not change another.
    for_fit, for_tests, for_intervals = np.random.default_rng(settings.rng).spawn(3)

    candidates: tuple[mixture.Mixture, ...] = ()
    if given is None:
        selection = mixture.select(
            x,
            MAX_COMPONENTS if settings.max_components is None else settings.max_components,
            covariance,
            sigma=sigma,
            restarts=settings.restarts,
            max_iter=settings.max_iter,
            rng=for_fit,
        )
        fit, candidates, caveats = selection.best, selection.fits, list(selection.caveats)
    else:
        fit = mixture.fit(
            x,
            given,
            covariance,
            start,
            sigma=sigma,
            weights=settings.weights,
            restarts=settings.restarts if start is None else 1,
            max_iter=settings.max_iter,
            rng=for_fit,
        )
        caveats = list(fit.caveats)

    tests = {}
    for k in _worth_testing(fit, candidates) if settings.likelihood_ratio else ():
        tests[k] = mixture.likelihood_ratio_test(
            x,
            k - 1,
            covariance,
            sigma=sigma,
            resamples=settings.resamples_or(TEST_RESAMPLES),
            restarts=settings.restarts,
            rng=for_tests,
        )
        caveats += tests[k].caveats
    intervals = None
    if settings.intervals:
        intervals = mixture.bootstrap(
            x,
            fit,
            confidence=settings.confidence,
            resamples=settings.resamples_or(INTERVAL_RESAMPLES),
            rng=for_intervals,
        )
        caveats += intervals.caveats
    return Groups(
        points=points,
        settings=settings,
        fit=fit,
        candidates=candidates,
        tests=tests,
        intervals=intervals,
        caveats=(*points.caveats, *caveats),
    )


def _start(points: Points, settings: MixtureSettings, given: int | None) -> Floats | None:
    if settings.init_mean is None:
        return None
    means = checks.finite_array(np.ravel(settings.init_mean), option("init_mean"))
    d = len(points.columns)
    k = given or max(len(means) // d, 1)
    if len(means) != k * d:
        raise NoflukeError(
            f"For {counted(k, 'component')} in {counted(d, 'column')}, give {option('init_mean')} "
            f"{counted(k * d, 'time')}, not {len(means):,}."
        )
    start = means.reshape(k, d)
    if len(np.unique(start, axis=0)) < k:
        raise NoflukeError(
            f"Components that start alike stay alike. Give each its own {option('init_mean')}."
        )
    return start


def _check(points: Points, settings: MixtureSettings, given: int | None) -> None:
    checks.probability(settings.confidence, option("confidence"))
    if given is not None and settings.max_components is not None:
        raise NoflukeError(
            f"{option('max_components')} is for BIC to choose within. Leave it out, or leave out "
            f"{option('components')} and {option('weights')}."
        )
    if settings.likelihood_ratio and settings.weights is not None:
        raise NoflukeError(
            f"{option('likelihood_ratio', True)} needs free weights. Leave out {option('weights')}."
        )
    # The fit would refuse the same columns, but not by their names.
    family = checked_family(points.values, 1, settings.covariance, settings.sigma, None)
    units_of(points.values, family, [f"Column {name!r}" for name in points.columns])


def _worth_testing(fit: mixture.Mixture, candidates: Sequence[mixture.Mixture]) -> Iterator[int]:
    """Is the last component needed? And, where BIC chose or there is only one, is another?"""
    k = fit.components
    if not candidates:
        yield max(k, 2)
    sound = {found.components for found in candidates if not found.collapsed}
    yield from (more for more in (k, k + 1) if {more - 1, more} <= sound)
