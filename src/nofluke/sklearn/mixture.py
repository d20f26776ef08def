"""nofluke's Gaussian mixture as a scikit-learn estimator."""

import math
import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from nofluke import mixture
from nofluke.core import checks
from nofluke.core.arrays import Floats, Ints
from nofluke.mixture.family import Covariance
from nofluke.mixture.gaussian import MAX_ITER, TOL

_COVARIANCES: dict[str, Covariance] = {
    "full": "full",
    "tied": "tied",
    "diag": "diagonal",
    "spherical": "spherical",
}


class GaussianMixture(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """`nofluke.mixture.fit`, with the names and shapes of scikit-learn's own `GaussianMixture`.

    Components are in rising order of their first mean. Nothing is added to the variances: a
    collapsed fit warns, and its criteria are infinite. `mixture_` holds the fit itself.

    Parameters
    ----------
    n_components
        The number of components.
    covariance_type
        "full", "tied", "diag" or "spherical".
    tol
        EM stops when a step gains less than this in log-likelihood a point.
    max_iter
        The most EM steps from one start.
    n_init
        How many starts to try: 10 by default, or 1 with `means_init`.
    means_init
        Each component's mean to start from.
    random_state
        A seed or a NumPy `RandomState`. None uses NumPy's global one.

    References
    ----------
    Dempster, Laird and Rubin (1977), JRSS B 39.

    Examples
    --------
    >>> points = [[0.1], [0.2], [0.4], [5.0], [5.3], [5.4]]
    >>> GaussianMixture(2, random_state=0).fit_predict(points).tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = TOL,
        max_iter: int = MAX_ITER,
        n_init: int | None = None,
        means_init: ArrayLike | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.max_iter = max_iter
        self.n_init = n_init
        self.means_init = means_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit the mixture by EM, and return the estimator.

        Parameters
        ----------
        X
            The points, as rows.
        y
            Ignored. It is there for scikit-learn's pipelines.

        Examples
        --------
        >>> GaussianMixture().fit([[1], [2], [6]]).means_.round(1).tolist()
        [[3.0]]
        """
        kind = checks.one_of(self.covariance_type, _COVARIANCES, "covariance_type")
        found = mixture.fit(
            validate_data(self, X, dtype=np.float64, ensure_min_samples=2),
            self.n_components,
            _COVARIANCES[kind],
            self.means_init,
            restarts=self.n_init,
            max_iter=self.max_iter,
            tol=self.tol,
            rng=self._seed(),
        )
        for caveat in found.caveats:
            warnings.warn(caveat.message, ConvergenceWarning, stacklevel=2)
        full = found.covariances
        variances = np.diagonal(full, axis1=1, axis2=2).copy()
        shaped = {"full": full, "tied": full[0], "diag": variances, "spherical": variances[:, 0]}
        self.mixture_ = found
        self.weights_, self.means_, self.covariances_ = found.weights, found.means, shaped[kind]
        self.converged_, self.n_iter_ = found.converged, found.iterations
        self.lower_bound_ = found.log_likelihood / found.n
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> Ints:
        """Fit the mixture, and return each row's most probable component.

        Parameters
        ----------
        X
            The points, as rows.
        y
            Ignored. It is there for scikit-learn's pipelines.

        Examples
        --------
        >>> X = [[0.1], [0.2], [0.4], [5.0], [5.3], [5.4]]
        >>> GaussianMixture(2, random_state=0).fit_predict(X).tolist()
        [0, 0, 0, 1, 1, 1]
        """
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> Ints:
        """Each row's most probable component, counted from 0.

        Parameters
        ----------
        X
            The points, as rows.

        Examples
        --------
        >>> X = [[0.1], [0.2], [0.4], [5.0], [5.3], [5.4]]
        >>> GaussianMixture(2, random_state=0).fit(X).predict([[5.1]]).tolist()
        [1]
        """
        return np.asarray(self.predict_proba(X).argmax(axis=1))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Rows × components: the probability that each row came from each.

        Parameters
        ----------
        X
            The points, as rows.

        Examples
        --------
        >>> X = [[0.1], [0.2], [0.4], [5.0], [5.3], [5.4]]
        >>> GaussianMixture(2, random_state=0).fit(X).predict_proba([[5.1]]).round(2).tolist()
        [[0.0, 1.0]]
        """
        rows = self._rows(X)
        return self.mixture_.responsibilities(rows)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log density.

        Parameters
        ----------
        X
            The points, as rows.

        Examples
        --------
        >>> GaussianMixture().fit([[-1], [1]]).score_samples([[0], [1]]).round(2).tolist()
        [-0.92, -1.42]
        """
        rows = self._rows(X)
        return self.mixture_.log_density(rows)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log density.

        Parameters
        ----------
        X
            The points, as rows.
        y
            Ignored. It is there for scikit-learn's pipelines.

        Examples
        --------
        >>> round(GaussianMixture().fit([[-1], [1]]).score([[0], [1]]), 2)
        -1.17
        """
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1) -> tuple[Floats, Ints]:
        """New points, as rows, and the component that each came from.

        Parameters
        ----------
        n_samples
            How many points to draw.

        Examples
        --------
        >>> points, components = GaussianMixture().fit([[1], [2], [6]]).sample(4)
        >>> points.shape
        (4, 1)
        """
        check_is_fitted(self)
        return self.mixture_.sample(n_samples, rng=self._seed())

    def bic(self, X: ArrayLike) -> float:
        """The Bayesian information criterion on `X`. Lower is better.

        Parameters
        ----------
        X
            The points, as rows.

        Examples
        --------
        >>> X = [[1], [2], [6]]
        >>> round(GaussianMixture().fit(X).bic(X), 1)
        15.3
        """
        return self._criterion(X, math.log(len(self._rows(X))))

    def aic(self, X: ArrayLike) -> float:
        """Akaike's information criterion on `X`. Lower is better.

        Parameters
        ----------
        X
            The points, as rows.

        Examples
        --------
        >>> X = [[1], [2], [6]]
        >>> round(GaussianMixture().fit(X).aic(X), 1)
        17.1
        """
        return self._criterion(X, 2.0)

    def _criterion(self, X: ArrayLike, penalty: float) -> float:
        deviance = -2 * float(self.score_samples(X).sum())
        fitted = self.mixture_
        return math.inf if fitted.collapsed else deviance + penalty * fitted.n_parameters

    def _rows(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))
