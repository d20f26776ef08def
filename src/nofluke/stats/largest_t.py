"""The law of the largest |t| in a family of comparisons that share one estimate of the error.

Its tail is one t test's tail times an inflation between 1 and the size of the family. Only the
inflation is found by quadrature, so a p-value of 1e-200 is as accurate as one of 0.05.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.core.roots import bisect
from nofluke.stats.student import t_critical

# The inflation is tabulated at even steps of asinh(z), up to where a normal tail nears underflow.
_KNOTS = 1024
_KNOT_STEP = float(np.arcsinh(36.0)) / (_KNOTS - 1)
_DEPTH = 24.0  # the quadrature stops where the log density has fallen by this much
_NORMAL_DF = 1e14  # stands in for infinity, where the quadrature needs a number
_CHUNK = 256
_MOST_SOLVED = 32  # with more distinct df than this, critical values are interpolated


@dataclass(frozen=True, kw_only=True, eq=False)
class LargestT:
    comparisons: int
    log_inflation: Floats  # at the knots, where the error is known exactly

    @classmethod
    def from_normal_tail(cls, comparisons: int, tail: Callable[[Floats], Floats]) -> "LargestT":
        """`tail(z)` is the chance that the largest of the standard normal |Z| exceeds z."""
        z = np.sinh(_KNOT_STEP * np.arange(_KNOTS))
        return cls(comparisons=comparisons, log_inflation=np.log(tail(z) / (2 * special.ndtr(-z))))

    def tail(self, t: ArrayLike, df: ArrayLike) -> Floats:
        """The family-wise, two-sided p-value of t. The df are at least 1, and may be infinite."""
        sizes, dfs = np.broadcast_arrays(np.abs(np.asarray(t, float)), np.asarray(df, float))
        inflation = np.empty(sizes.size)
        order = np.argsort(dfs, axis=None)  # group similar df: low ones need more nodes
        for start in range(0, sizes.size, _CHUNK):
            part = order[start : start + _CHUNK]
            inflation[part] = self._mean_inflation(sizes.flat[part], dfs.flat[part])
        bounded = np.clip(inflation, 1, self.comparisons).reshape(sizes.shape)
        return np.asarray(np.minimum(2 * special.stdtr(dfs, -sizes) * bounded, 1.0))

    def critical(self, alpha: float, df: ArrayLike) -> Floats:
        """The |t| whose family-wise p-value is alpha."""
        distinct, position = np.unique(np.asarray(df, float), return_inverse=True)
        if len(distinct) <= _MOST_SOLVED:
            return np.exp(self._log_critical(alpha, distinct))[position]
        curve = Chebyshev.interpolate(
            lambda inverse: self._log_critical(alpha, 1 / inverse),
            _MOST_SOLVED,
            domain=(0, 1 / distinct[0]),
        )
        return np.asarray(np.exp(curve(1 / distinct))[position])

    def _log_critical(self, alpha: float, df: Floats) -> Floats:
        """Bisect between the uncorrected and the Bonferroni value."""
        low = np.log(t_critical(df, alpha / 2))
        high = np.log(t_critical(df, alpha / 2 / self.comparisons))
        low, high = bisect(lambda log_t: self.tail(np.exp(log_t), df) > alpha, low, high, steps=40)
        return np.asarray((low + high) / 2)

    def _mean_inflation(self, t: Floats, df: Floats) -> Floats:
        """The inflation at t·s, averaged over the law of the error s given that |T| exceeds t.

        Under that law s²(df + t²) is close to χ², so the trapezoid rule in log s is centred there.
        """
        t, df = np.minimum(t, 1e150)[:, None], np.minimum(df, _NORMAL_DF)[:, None]
        low = -(np.sqrt(_DEPTH / df) + _DEPTH / df)
        reach = (_DEPTH + np.log(self.comparisons)) / df
        high = np.log1p(2 * np.sqrt(reach) + 2 * reach) / 2
        step = np.minimum(0.3 / np.sqrt(df), 0.25 / np.log(10 * self.comparisons) ** 0.75)
        u = low + (high - low) * np.linspace(0, 1, int(np.max((high - low) / step)) + 2)
        z = t / np.sqrt(1 + t * t / df) * np.exp(u)
        weight = np.exp(df * (u - np.expm1(2 * u) / 2)) * special.erfcx(z / np.sqrt(2))
        return np.asarray((weight * self._inflation(z)).sum(axis=1) / weight.sum(axis=1))

    def _inflation(self, z: Floats) -> Floats:
        """By the cubic through the four nearest knots."""
        place = np.minimum(np.arcsinh(z) / _KNOT_STEP, _KNOTS - 1)
        first = np.clip(place.astype(np.int64) - 1, 0, _KNOTS - 4)
        x = place - first
        d0, d1, d2, d3 = (np.diff(self.log_inflation, order)[first] for order in range(4))
        return np.asarray(np.exp(d0 + x * (d1 + (x - 1) / 2 * (d2 + (x - 2) / 3 * d3))))
