"""Conjugate posteriors for right and wrong answers."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.bayes.distributions import Distribution, as_levels
from nofluke.bayes.saving import Saveable, counts_within
from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError

# Tanh-sinh quadrature on (0, 1), which is untroubled by a singularity at either end.
_STEPS = np.linspace(-3, 3, 61)
_NODES = special.expit(np.pi * np.sinh(_STEPS))
_WEIGHTS = np.cosh(_STEPS) / np.cosh(np.pi / 2 * np.sinh(_STEPS)) ** 2
_WEIGHTS /= _WEIGHTS.sum()
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True, kw_only=True)
class RatePosterior(Saveable, Distribution):
    """The Beta posterior of an error rate, or of any other proportion.

    Parameters
    ----------
    prior
        Imagined counts of errors and of right answers. The default is Jeffreys'.
    errors, n
        The numbers of errors and of items seen so far.

    References
    ----------
    Gelman et al. (2013), Bayesian data analysis, chapters 2 and 3.

    Examples
    --------
    >>> rate = RatePosterior().update(3, 40).update(9, 60)
    >>> round(rate.probability(high=0.15), 3)
    0.797
    """

    kind = "rate"

    prior: tuple[float, float] = (0.5, 0.5)
    errors: int = 0
    n: int = 0

    def __post_init__(self) -> None:
        prior = checks.finite_array(self.prior, "prior")
        if len(prior) != 2 or prior.min() <= 0:
            raise NoflukeError(
                "prior must be two numbers above 0, the imagined errors and right answers, "
                f"not {self.prior}."
            )
        self._store(prior=tuple(prior.tolist()), **counts_within(self.n, errors=self.errors))

    def update(self, errors: int, n: int) -> Self:
        """The posterior after `errors` more errors on `n` more items.

        Parameters
        ----------
        errors
            The number of errors in the new batch.
        n
            The number of items in the new batch.

        Examples
        --------
        >>> RatePosterior().update(3, 40).update(9, 60)
        RatePosterior(prior=(0.5, 0.5), errors=12, n=100)
        """
        return self._with_batch(n, errors=errors)

    def cdf(self, value: ArrayLike) -> Floats:
        return np.asarray(special.betainc(*self._shapes, np.clip(np.asarray(value), 0.0, 1.0)))

    def density(self, value: ArrayLike) -> Floats:
        wrong, right = self._shapes
        rate = np.clip(np.asarray(value), 0.0, 1.0)
        log_kernel = special.xlogy(wrong - 1, rate) + special.xlog1py(right - 1, -rate)
        return np.where(rate == value, np.exp(log_kernel - special.betaln(wrong, right)), 0.0)

    def quantile(self, level: ArrayLike) -> Floats:
        return np.asarray(special.betaincinv(*self._shapes, as_levels(level)))

    @property
    def _shapes(self) -> tuple[float, float]:
        return self.prior[0] + self.errors, self.prior[1] + self.n - self.errors


@dataclass(frozen=True, kw_only=True)
class PairedPosterior(Saveable, Distribution):
    """The posterior of a's accuracy minus b's, from their answers to the same items.

    Probabilities come from quadrature, not from draws.

    Parameters
    ----------
    prior
        The weight, in items, of a Dirichlet prior spread evenly over the four cells of right and
        wrong. The default is Jeffreys'.
    only_a, only_b
        The numbers of items that only a, and only b, got right.
    n
        The number of items seen so far.

    References
    ----------
    Gelman et al. (2013), Bayesian data analysis, chapters 2 and 3.

    Examples
    --------
    >>> difference = PairedPosterior().update(15, 13, 164)
    >>> round(difference.probability(low=0), 3)
    0.647
    """

    kind = "paired"

    prior: float = 2.0
    only_a: int = 0
    only_b: int = 0
    n: int = 0

    def __post_init__(self) -> None:
        counts = counts_within(self.n, only_a=self.only_a, only_b=self.only_b)
        self._store(prior=checks.positive(self.prior, "prior"), **counts)

    def update(self, only_a: int, only_b: int, n: int) -> Self:
        """The posterior after `n` more items, of which only a, or only b, got so many right.

        Parameters
        ----------
        only_a, only_b
            The numbers of items that only a, and only b, got right.
        n
            The number of items in the new batch.

        Examples
        --------
        >>> PairedPosterior().update(15, 13, 164).update(2, 1, 36)
        PairedPosterior(prior=2.0, only_a=17, only_b=14, n=200)
        """
        return self._with_batch(n, only_a=only_a, only_b=only_b)

    def cdf(self, value: ArrayLike) -> Floats:
        # With B ~ Beta(b, a + same) and U ~ Beta(a, same) independent, the difference is
        # (1 − B)U − B. Integrate over B's quantiles, where U's distribution function is in play.
        a, b, same = self._shapes
        limit = np.clip(np.asarray(value, dtype=np.float64), -1, 1)[..., None]
        u_ends = special.betaincinv(a, same, [_NEGLIGIBLE, 1 - _NEGLIGIBLE])
        ends = special.betainc(b, a + same, np.clip((u_ends - limit) / (1 + u_ends), 0, 1))
        first, last = ends[..., :1], ends[..., 1:]
        lost = special.betaincinv(b, a + same, first + (last - first) * _NODES)
        u = np.clip((limit + lost) / np.maximum(1 - lost, _NEGLIGIBLE), 0, 1)
        inner = (special.betainc(a, same, u) * _WEIGHTS).sum(axis=-1, keepdims=True)
        return np.asarray(np.clip(1 - last + (last - first) * inner, 0, 1)[..., 0])

    def density(self, value: ArrayLike) -> Floats:
        a, b, same = self._shapes
        total = a + b + same
        step = 1e-3 * math.sqrt((4 * a * b + same * (a + b)) / (total**2 * (total + 1)))
        centre = np.asarray(value, dtype=np.float64)
        return np.maximum(self.cdf(centre + step) - self.cdf(centre - step), 0) / (2 * step)

    def quantile(self, level: ArrayLike) -> Floats:
        from scipy.optimize import elementwise

        levels = as_levels(level)
        root = elementwise.find_root(
            lambda value, target: self.cdf(value) - target,
            (-1.0, 1.0),
            args=(levels,),
            tolerances={"xatol": 1e-13},
        )
        return np.where((levels == 0) | (levels == 1), 2 * levels - 1, root.x)

    @property
    def _shapes(self) -> tuple[float, float, float]:
        same = self.n - self.only_a - self.only_b
        return self.only_a + self.prior / 4, self.only_b + self.prior / 4, same + self.prior / 2
