"""A Gaussian mixture, fitted by EM."""

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.results import Caveat
from nofluke.core.streams import Seed, generator
from nofluke.mixture.family import Covariance, Family, Units, as_rows, checked_family, units_of

if TYPE_CHECKING:  # the steps load numba, which a user of `em` alone has no need of
    from nofluke.mixture.steps import Components

RESTARTS = 10
MAX_ITER = 1000
TOL = 1e-9

_COLLAPSED = Caveat(
    code="collapsed_component",
    message="From every start, a component collapsed onto repeated values, a line or a few close "
    "points, or was left with none. The likelihood has no useful maximum there, so do not compare "
    "this one with others. Use fewer components, a tied covariance or a known sigma.",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Mixture:
    """k components in d columns, in rising order of their means in the first column.

    Attributes
    ----------
    weights, means, covariances
        Of shapes (k,), (k, d) and (k, d, d), whatever the family.
    log_likelihood, trace
        The log-likelihood at the end, and at the start and after each step.
    iterations, converged
        The number of EM steps, and whether they met the tolerance.
    collapsed
        Whether a component shrank onto a few points, or was left with none.
    n, n_parameters
        The numbers of points and of free parameters.
    aic, bic, icl
        Information criteria. Lower is better, and those of a collapsed fit are infinite.
    caveats
        Doubts about the answer, each with its remedy.

    Examples
    --------
    >>> found = fit([0.1, 0.2, 0.4, 5.0, 5.3, 5.4], 2, rng=0)
    >>> found.means.round(1).tolist()
    [[0.2], [5.2]]
    """

    weights: Floats
    means: Floats
    covariances: Floats
    log_likelihood: float
    iterations: int
    converged: bool
    collapsed: bool
    n: int
    n_parameters: int
    aic: float
    bic: float
    icl: float
    trace: Floats = field(repr=False)
    caveats: tuple[Caveat, ...]
    _family: Family = field(repr=False)
    _units: Units = field(repr=False)
    _standard: "Components" = field(repr=False)
    _start: "Components" = field(repr=False)

    @property
    def components(self) -> int:
        return len(self.weights)

    def responsibilities(self, x: ArrayLike) -> Floats:
        """Points × components: the probability that each point came from each.

        Parameters
        ----------
        x
            The points, as rows, or a flat sequence of numbers.

        Examples
        --------
        >>> found = fit([0.1, 0.2, 0.4, 5.0, 5.3, 5.4], 2, rng=0)
        >>> found.responsibilities([0.3]).round(2).tolist()
        [[1.0, 0.0]]
        """
        return self._weigh(x)[0]

    def predict(self, x: ArrayLike) -> Ints:
        """Each point's most probable component, counted from 0.

        Parameters
        ----------
        x
            The points, as rows, or a flat sequence of numbers.

        Examples
        --------
        >>> found = fit([0.1, 0.2, 0.4, 5.0, 5.3, 5.4], 2, rng=0)
        >>> found.predict([0.3, 5.1]).tolist()
        [0, 1]
        """
        return np.asarray(self.responsibilities(x).argmax(axis=1))

    def log_density(self, x: ArrayLike) -> Floats:
        """The logarithm of the mixture's density at each point.

        Parameters
        ----------
        x
            The points, as rows, or a flat sequence of numbers.

        Examples
        --------
        >>> found = fit([0.1, 0.2, 0.4, 5.0, 5.3, 5.4], 2, rng=0)
        >>> found.log_density([0.3]).round(2).tolist()
        [0.33]
        """
        return self._weigh(x)[1] - self._units.log_volume

    def density(self, x: ArrayLike) -> Floats:
        """The mixture's density at each point.

        Parameters
        ----------
        x
            The points, as rows, or a flat sequence of numbers.

        Examples
        --------
        >>> found = fit([0.1, 0.2, 0.4, 5.0, 5.3, 5.4], 2, rng=0)
        >>> found.density([0.3]).round(2).tolist()
        [1.39]
        """
        return np.exp(self.log_density(x))

    def sample(self, n: int, *, rng: Seed = None) -> tuple[Floats, Ints]:
        """n new points, as rows, and the component that each came from.

        Parameters
        ----------
        n
            How many points to draw.
        rng
            A seed or a NumPy generator. None draws afresh.

        Examples
        --------
        >>> found = fit([0.1, 0.2, 0.4, 5.0, 5.3, 5.4], 2, rng=0)
        >>> points, components = found.sample(4, rng=0)
        >>> points.shape
        (4, 1)
        """
        from nofluke.mixture.steps import draw

        rows, labels = draw(self._standard, checks.whole_number(n, "n"), generator(rng))
        return self._units.centre + self._units.scale * rows, labels

    def _points(self, x: ArrayLike) -> Floats:
        rows, d = as_rows(x), self.means.shape[1]
        if rows.shape[1] != d:
            raise NoflukeError(
                f"The mixture has {counted(d, 'column')}, and x has {rows.shape[1]:,}. "
                "Give a row for each point."
            )
        return self._units.standard(rows)

    def _weigh(self, x: ArrayLike) -> tuple[Floats, Floats]:
        from nofluke.mixture.steps import shares_and_log_densities

        return shares_and_log_densities(self._points(x), self._standard)


def fit(
    x: ArrayLike,
    components: int,
    covariance: Covariance = "full",
    init_means: ArrayLike | None = None,
    *,
    sigma: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    rng: Seed = None,
) -> Mixture:
    """Fit a Gaussian mixture to the rows of `x`, or to a flat sequence of numbers.

    Parameters
    ----------
    x
        The points, as rows, or a flat sequence of numbers.
    components
        The number of components.
    covariance
        "full", "tied" (one for all components), "diagonal" or "spherical".
    init_means
        Each component's mean to start from. It is the only start, unless `restarts` is given.
    sigma
        A known standard deviation, or one for each column. It takes the place of `covariance`.
    weights
        The components' weights, if they are known.
    restarts
        How many starts to try, drawn by k-means++: 10 by default.
    max_iter
        The most EM steps from one start.
    tol
        EM stops when a step gains less than this in log-likelihood a point. At 0 it runs exactly
        `max_iter` steps.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Dempster, Laird and Rubin (1977), JRSS B 39.

    Examples
    --------
    >>> runs = fit([0.91, 0.12, 0.93, 0.90, 0.08, 0.94, 0.92, 0.89], 2, rng=0)
    >>> runs.weights.round(2).tolist(), runs.means.round(3).tolist()
    ([0.25, 0.75], [[0.1], [0.915]])
    >>> runs.predict([0.2, 0.8]).tolist()
    [0, 1]
    """
    rows = as_rows(x)
    family = checked_family(rows, components, covariance, sigma, weights)
    units = units_of(rows, family)
    if restarts is None:
        restarts = RESTARTS if init_means is None else 1
    restarts = checks.whole_number(restarts, "restarts", at_least=1)
    tol = checks.number(tol, "tol", at_least=0)

    from nofluke.mixture import steps

    points, first = units.standard(rows), None
    if init_means is not None:
        means = as_rows(init_means, "init_means")
        if means.shape != (family.components, rows.shape[1]):
            raise NoflukeError(
                f"init_means needs {counted(family.components, 'row')} of "
                f"{counted(rows.shape[1], 'number')}, a row for each component."
            )
        first = steps.start_at(points, family, units.standard(means).T.copy())
    run = steps.climb(points, family, first, restarts=restarts, max_iter=max_iter, tol=tol, rng=rng)

    order = np.lexsort(run.parameters.means.T[::-1])
    found, start = (each.in_order(order) for each in (run.parameters, run._start or run.parameters))
    if family.weights is not None:
        family = replace(family, weights=found.weights)
    n, n_parameters = len(rows), family.n_parameters(rows.shape[1])
    trace = run.trace - n * units.log_volume
    deviance = math.inf if run.collapsed else -2 * float(trace[-1])
    bic = deviance + n_parameters * math.log(n)
    means, covariances = in_users_units(found, units)
    if run.collapsed:  # rounding must not put a mean outside the data's range
        means = means.clip(rows.min(axis=0), rows.max(axis=0))
    return Mixture(
        weights=found.weights.copy(),
        means=means,
        covariances=covariances,
        log_likelihood=float(trace[-1]),
        iterations=run.iterations,
        converged=run.converged and not run.collapsed,
        collapsed=run.collapsed,
        n=n,
        n_parameters=n_parameters,
        aic=deviance + 2 * n_parameters,
        bic=bic,
        icl=bic + 2 * steps.e_step(points, family, found)[0].entropy,
        trace=trace,
        caveats=(_COLLAPSED,) if run.collapsed else run.caveats,
        _family=family,
        _units=units,
        _standard=found,
        _start=start,
    )


def in_users_units(found: "Components", units: Units) -> tuple[Floats, Floats]:
    """The means and the covariances."""
    factors = units.scale[:, None] * found.factors
    return units.centre + units.scale * found.means, factors @ factors.mT
