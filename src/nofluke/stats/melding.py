"""The melded test and interval for the difference of two rates on the same items.

The difference is T × (2B − 1): the rate of disagreement, times the imbalance of the disagreements
towards a. Each factor is given the beta law behind its Clopper-Pearson bound on the cautious side.
At a difference of 0 this is the exact McNemar test.

Reference: Fay and Lumbard (2021), Statistics in Medicine 40.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.roots import secant
from nofluke.stats.binomial import sign_tail

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)
_REACH = 7.5  # standard deviations that the quadrature covers
_SMALLEST_TAIL = 1e-10  # what lies beyond that reach
_LARGE_SHAPE = 100


def melded_tail(wins: ArrayLike, losses: ArrayLike, n: ArrayLike, shift: ArrayLike) -> Floats:
    """The p-value for rate a − rate b being greater than `shift`. The arguments broadcast.

    a alone is right on `wins` of the `n` items, and b alone on `losses`. For the other tail, swap
    the two and negate the shift.
    """
    arrays = np.broadcast_arrays(*(np.asarray(v, float) for v in (wins, losses, n, shift)))
    return _tail(*(array.ravel() for array in arrays)).reshape(arrays[0].shape)


def melded_lower_bound(wins: Floats, losses: Floats, n: int, error: float) -> Floats:
    """The shift at which `melded_tail` equals `error`."""
    bound, bounded = np.full(len(wins), -1.0), losses < n
    wins, losses, target = wins[bounded], losses[bounded], special.ndtri(error)

    def miss(shift: Floats, rows: Ints) -> Floats:
        """On the probit scale, where the tail is nearly straight."""
        tail = _tail(wins[rows], losses[rows], np.full_like(shift, n), shift)
        return np.asarray(special.ndtri(tail) - target)

    # The exact test settles the bound's sign, so the two cannot disagree.
    low = np.where(sign_tail(wins, losses) <= error, 0.0, -1.0)
    mean = (wins - losses - 1) / (n + 1)
    spread = np.sqrt(((wins + losses + 1) / (n + 1) - mean**2 + 1 / (n + 1)) / (n + 2))
    start = np.clip(mean + target * spread, low + 1e-3 / n, low + 1 - 1e-3 / n)
    bound[bounded] = secant(miss, start, 1 / spread, low=low, high=low + 1, tolerance=1e-5)
    return bound


@dataclass(frozen=True)
class _Factor:
    """A beta variable stretched over (start, 1). With `against` at 0 it is exactly 1."""

    towards: Floats
    against: Floats
    start: Floats

    def __getitem__(self, index: Bools) -> "_Factor":
        return _Factor(self.towards[index], self.against[index], self.start[index])

    def swapped(self, swap: Bools, other: "_Factor") -> "_Factor":
        pairs = zip(vars(other).values(), vars(self).values(), strict=True)
        return _Factor(*(np.where(swap, theirs, ours) for theirs, ours in pairs))

    @property
    def mean(self) -> Floats:
        return self.start + (1 - self.start) * self.towards / (self.towards + self.against)

    @property
    def sd(self) -> Floats:
        total = self.towards + self.against
        return (1 - self.start) * np.sqrt(self.towards * self.against / (total + 1)) / total

    def share(self, value: Floats) -> Floats:
        return (value - self.start) / (1 - self.start)

    def beyond(self, value: Floats, above: Bools) -> Floats:
        """The chance of lying above (or else below) a value under 1."""
        share, against = np.minimum(self.share(value), 1), np.maximum(self.against, 1)
        chance = _beta_cdf(
            np.where(above, against, self.towards),
            np.where(above, self.towards, against),
            np.where(above, 1 - share, share),
        )
        return np.where(self.against > 0, chance, above)

    def quadrature(self, least: Floats) -> tuple[Floats, Floats]:
        """Nodes × cases: values above `least`, and their shares of the probability."""
        total = self.towards + self.against
        middle, reach = np.arcsin(np.sqrt(self.towards / total)), _REACH / 2 / np.sqrt(total)
        low, high = np.sin(np.clip([middle - reach, middle + reach], 0, np.pi / 2)) ** 2
        low = np.clip(self.share(least), low, high)
        half = (high - low) / 2
        nodes = np.clip(low + half * (1 + _NODES[:, None]), 1e-300, 1 - 1e-16)
        log_density = (self.towards - 1) * np.log(nodes) + (self.against - 1) * np.log1p(-nodes)
        density = np.exp(log_density - special.betaln(self.towards, self.against))
        return np.maximum(self.start + (1 - self.start) * nodes, least), (
            density * half * _WEIGHTS[:, None]
        )


def _tail(wins: Floats, losses: Floats, n: Floats, shift: Floats) -> Floats:
    tail = np.where(shift < -1, 0.0, 1.0)
    tail[shift == 0] = sign_tail(wins[shift == 0], losses[shift == 0])
    rest = np.where(shift < 0, shift > -1, (shift > 0) & (shift < 1) & (wins > 0))
    tail[(shift == -1) & (losses < n)] = 0.0
    wins, losses, n, below = wins[rest], losses[rest], n[rest], shift[rest] < 0

    # For a negative shift the imbalance is measured towards b, so that both factors are positive.
    disagreements, zeros = wins + losses, np.zeros_like(n)
    rate = _Factor(disagreements + below, n - disagreements + ~below, zeros)
    imbalance = _Factor(
        np.where(below, losses + 1, wins), np.where(below, wins, losses + 1), zeros - 1
    )
    chance = _product_beyond(rate, imbalance, np.abs(shift[rest]), below)
    tail[rest] = np.clip(chance, _SMALLEST_TAIL, 1)
    return tail


def _product_beyond(rate: _Factor, imbalance: _Factor, size: Floats, above: Bools) -> Floats:
    """The chance that rate × imbalance is above (or else below) a positive `size`."""
    # Integrating over the factor that matters less leaves a smooth integrand.
    swap = rate.sd * np.minimum(size / rate.mean, 1) > imbalance.sd * rate.mean
    outer, inner = rate.swapped(swap, imbalance), imbalance.swapped(swap, rate)
    chance = inner.beyond(size, above)

    varies = outer.against > 0
    outer, inner, size, above = outer[varies], inner[varies], size[varies], above[varies]
    values, weights = outer.quadrature(size)
    surely_below = np.where(above, 0.0, outer.beyond(size, above))
    chance[varies] = surely_below + (weights * inner.beyond(size / values, above)).sum(axis=0)
    return chance


def _beta_cdf(a: Floats, b: Floats, x: Floats) -> Floats:
    """The last axis runs over cases, each with its own shapes."""
    large = np.minimum(a, b) >= _LARGE_SHAPE
    chance = np.empty_like(x)
    chance[..., ~large] = special.betainc(a[~large], b[~large], x[..., ~large])
    chance[..., large] = _peizer_pratt(a[large], b[large], x[..., large])
    return chance


def _peizer_pratt(a: Floats, b: Floats, x: Floats) -> Floats:
    """Peizer and Pratt (1968): good to 1e-6 for large shapes, where `betainc` is slowest."""
    x = np.clip(x, 1e-15, 1 - 1e-15)
    y, n = 1 - x, a + b - 1
    gap = b - 1 / 3 - (n + 1 / 3) * y + 0.02 * (x / b - y / a + (x - 0.5) / (a + b))
    bend = 1 + x * _curvature((b - 0.5) / (n * y)) + y * _curvature((a - 0.5) / (n * x))
    return np.asarray(special.ndtr(gap * np.sqrt(np.maximum(bend, 0) / ((n + 1 / 6) * x * y))))


def _curvature(ratio: Floats) -> Floats:
    gap = 1 - ratio
    near = np.abs(gap) < 1e-4  # the closed form cancels here
    closed = (gap * (1 + ratio) + 2 * ratio * np.log(ratio)) / np.where(near, 1.0, gap * gap)
    return np.where(near, gap / 3, closed)
