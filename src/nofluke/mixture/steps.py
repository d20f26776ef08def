"""The start, E step and M step of a Gaussian mixture, on points in standard units."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.progress import watching
from nofluke.core.streams import Seed
from nofluke.kernels.compile import chunk_size, in_chunks
from nofluke.kernels.mixture import BLOCK, floored_cholesky, memberships, weighted_moments
from nofluke.mixture.driver import EMFit, em
from nofluke.mixture.family import Family

Parts = TypeVar("Parts", bound=tuple[Any, ...])

ROUGH_TOL = 1e-6  # gain in log-likelihood a point at which starts can be compared

_MOST_CHUNKS = 32  # each holds a set of moments until all are added
_NARROW = 1e-9  # components this narrow give each point wholly to the nearest
_SPIKE_POINTS = 3  # times the d + 1 that any covariance needs
_SPIKE_WITHIN = 3.0  # standard deviations of another component
_SPIKE_NARROWER = 4.0  # times than that component, in some direction


@dataclass(frozen=True, kw_only=True, eq=False)
class Components:
    weights: Floats
    means: Floats
    factors: Floats  # Cholesky factors of the covariances
    floored: bool = False

    def in_order(self, order: Ints) -> "Components":
        weights, means, factors = self.weights[order], self.means[order], self.factors[order]
        return Components(weights=weights, means=means, factors=factors, floored=self.floored)


@dataclass(frozen=True, kw_only=True, eq=False)
class Moments:
    """Weighted by responsibility, and taken about the current means so that no digits cancel."""

    about: Floats
    counts: Floats
    sums: Floats
    products: Floats
    entropy: float  # classification entropy: the sum of −log(each point's largest responsibility)


def climb(
    points: Floats,
    family: Family,
    first: Components | None = None,
    *,
    restarts: int,
    max_iter: int,
    tol: float,
    rng: Seed,
) -> EMFit[Components]:
    """EM from `first`, if given, and then from k-means++ starts. `tol` is a gain a point."""
    n, given = points.shape[1], [] if first is None else [first]

    def start(stream: np.random.Generator) -> Components:
        if given:
            return given.pop() if restarts > 1 else given[0]  # a single start is reused
        return start_at(points, family, spread_means(points, family.components, stream))

    return em(
        start,
        partial(e_step, points, family),
        partial(m_step, family),
        collapsed=partial(is_collapsed, family, n),
        restarts=restarts if family.components > 1 else 1,
        max_iter=max_iter,
        tol=tol * n,
        rough_tol=ROUGH_TOL * n if tol and restarts > 1 else 0.0,
        rng=rng,
    )


def refit(
    points: Floats, family: Family, first: Components, *, max_iter: int, tol: float
) -> Components:
    """EM from `first` alone, wherever it ends."""
    steps = partial(e_step, points, family), partial(m_step, family)
    gain = tol * points.shape[1]
    run: EMFit[Components] = em(lambda _: first, *steps, restarts=1, max_iter=max_iter, tol=gain)
    return run.parameters


def spread_means(points: Floats, k: int, stream: np.random.Generator) -> Floats:
    """k-means++: draw each mean from the points, by squared distance from the means so far."""
    chosen = [int(stream.integers(points.shape[1]))]
    distances = np.full(points.shape[1], np.inf)
    for _ in range(k - 1):
        to_latest = sum((column - column[chosen[-1]]) ** 2 for column in points)
        reach = np.cumsum(np.minimum(distances, to_latest, out=distances))
        chosen.append(int(np.searchsorted(reach, stream.random() * reach[-1])))
    return np.ascontiguousarray(points[:, chosen].T)


def start_at(points: Floats, family: Family, means: Floats) -> Components:
    """Equal weights, and one covariance: that of the points about their nearest means."""
    k, d = means.shape
    weights = np.full(k, 1 / k) if family.weights is None else family.weights
    narrow = np.tile(_NARROW * np.eye(d), (k, 1, 1))
    nearest, _ = e_step(points, family, Components(weights=weights, means=means, factors=narrow))
    pooled = np.tile(nearest.products.sum(axis=0) / points.shape[1], (k, 1, 1))
    factors, floored = floored_cholesky(_constrained(family, pooled, weights))
    return Components(weights=weights, means=means, factors=factors, floored=floored)


def e_step(points: Floats, family: Family, now: Components) -> tuple[Moments, float]:
    def work(start: int, stop: int) -> tuple[Floats, Floats, Floats, float, float]:
        return weighted_moments(
            points, start, stop, now.weights, now.means, now.factors, family.is_diagonal
        )

    counts, sums, products, log_likelihood, entropy = _over_chunks(work, points, now, sum)
    moments = Moments(about=now.means, counts=counts, sums=sums, products=products, entropy=entropy)
    return moments, log_likelihood


def m_step(family: Family, moments: Moments) -> Components:
    counts = moments.counts
    shares, shifts = counts / counts.sum(), moments.sums / counts[:, None]
    scatters = moments.products / counts[:, None, None] - shifts[:, :, None] * shifts[:, None, :]
    factors, floored = floored_cholesky(_constrained(family, scatters, shares))
    return Components(
        weights=shares if family.weights is None else family.weights,
        means=moments.about + shifts,
        factors=factors,
        floored=floored,
    )


def _constrained(family: Family, scatters: Floats, shares: Floats) -> Floats:
    """The likeliest covariances that the family allows, given each component's own scatter."""
    k, d, _ = scatters.shape
    if family.sigma is not None:
        return np.full((k, d, d), np.eye(d))
    match family.covariance:
        case "full":
            return scatters
        case "tied":
            return np.full((k, d, d), np.einsum("c,cij->ij", shares, scatters))
        case "diagonal":
            return scatters * np.eye(d)
        case "spherical":
            return np.asarray(np.einsum("cii,jl->cjl", scatters, np.eye(d) / d), order="C")


def is_collapsed(family: Family, n: int, found: Components) -> bool:
    """Whether a component has no spread or no points, or is a spike on a chance clump.

    Any few points that happen to lie close together, or nearly on a line, make a maximum of the
    likelihood, which is often the highest. A tight group far from all others is no such accident.
    """
    counts, d = n * found.weights, found.means.shape[1]
    if found.floored or (family.weights is None and counts.min() < 0.5):
        return True
    for few in np.flatnonzero(counts < _SPIKE_POINTS * (d + 1)):
        # This component, in the units of each of the others.
        offsets = np.linalg.solve(found.factors, (found.means[few] - found.means)[:, :, None])
        widths = np.linalg.svdvals(np.linalg.solve(found.factors, found.factors[few][None]))
        is_inside = np.sum(offsets**2, axis=(1, 2)) < _SPIKE_WITHIN**2 + d - 1
        if np.any(is_inside & (widths.min(axis=1) < 1 / _SPIKE_NARROWER)):
            return True
    return False


def shares_and_log_densities(points: Floats, now: Components) -> tuple[Floats, Floats]:
    def work(start: int, stop: int) -> tuple[Floats, Floats]:
        return memberships(points, start, stop, now.weights, now.means, now.factors)

    return _over_chunks(work, points, now, np.concatenate)


def draw(now: Components, n: int, stream: np.random.Generator) -> tuple[Floats, Ints]:
    """Rows in standard units, and the component that each came from."""
    labels = stream.choice(len(now.weights), n, p=now.weights)
    rows = stream.standard_normal((n, now.means.shape[1]))
    for component, (mean, factor) in enumerate(zip(now.means, now.factors, strict=True)):
        own = labels == component
        rows[own] = mean + rows[own] @ factor.T
    return rows, labels


def _over_chunks(
    work: Callable[[int, int], Parts], points: Floats, now: Components, join: Callable[..., Any]
) -> Parts:
    (k, d), n = now.means.shape, points.shape[1]
    size = max(chunk_size(k * (d * d + 20)), BLOCK, n // _MOST_CHUNKS + 1)
    if n <= size:
        return work(0, n)
    with watching(lambda *_: None):  # the caller reports progress over all its fits
        chunks = in_chunks(work, n, size=size, label="")
    return cast(Parts, tuple(map(join, zip(*chunks, strict=True))))
