"""The E step of a Gaussian mixture, a block of points at a time.

Points are columns × n, so that every inner loop runs along a block and vectorises. A component's
covariance is L Lᵀ for its lower triangular `factors` entry L.
"""

import math

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.kernels.compile import kernel

BLOCK = 512
LEAST_VARIANCE = 1e-20  # of points whose own variance is 1
LEAST_UNEXPLAINED = 1e-10  # share of a column's variance, given the columns before it

_REORDER = {"reassoc", "contract", "nsz"}  # lets sums vectorise, in an order fixed by the block
_LEAST_EXPONENT = -300.0  # so no component's count is 0, and no product is slow and subnormal
_FACTORS_A_LOG = 64  # a product of so many totals, each at most k, cannot overflow


@kernel
def floored_cholesky(covariances: Floats) -> tuple[Floats, bool]:
    """Each matrix's factor, and whether any variance had to be raised to make one."""
    factors, floored = np.zeros(covariances.shape), False
    for c in range(len(covariances)):
        for i in range(covariances.shape[1]):
            for j in range(i + 1):
                rest = covariances[c, i, j]
                for earlier in range(j):
                    rest -= factors[c, i, earlier] * factors[c, j, earlier]
                if j < i:
                    factors[c, i, j] = rest / factors[c, j, j]
                else:
                    least = max(LEAST_VARIANCE, LEAST_UNEXPLAINED * covariances[c, i, i])
                    floored |= rest < least
                    factors[c, i, i] = math.sqrt(max(rest, least))
    return factors, floored


@kernel(fastmath=_REORDER)
def _log_joint(
    points: Floats,
    first: int,
    count: int,
    weight: float,
    mean: Floats,
    factor: Floats,
    whitened: Floats,
    joint: Floats,
) -> None:
    """Put log(weight × density) under one component in `joint`, by forward substitution."""
    peak = math.log(weight)
    for i in range(len(mean)):
        peak -= math.log(factor[i, i] * math.sqrt(2 * math.pi))
    for i in range(len(mean)):
        column, own = points[i, first : first + count], whitened[i]
        centre, precision = mean[i], 1 / factor[i, i]
        if i == 0:  # one pass is enough, and it is all the work where there is one column
            for p in range(count):
                z = (column[p] - centre) * precision
                own[p], joint[p] = z, peak - 0.5 * z * z
            continue
        for p in range(count):
            own[p] = column[p] - centre
        for j in range(i):
            slope, earlier = factor[i, j], whitened[j]
            if slope != 0:
                for p in range(count):
                    own[p] -= slope * earlier[p]
        for p in range(count):
            z = own[p] * precision
            own[p] = z
            joint[p] -= 0.5 * z * z


@kernel(fastmath=_REORDER)
def _exponentiate(joints: Floats, count: int, tops: Floats, totals: Floats, powers: Floats) -> None:
    """Replace each point's joints by exp(joint − the top one), and total them.

    math.exp does not vectorise, so this splits off a power of 2 and takes the [5/5] Padé
    approximant of the rest, which is good to 15 digits.
    """
    bits = powers.view(np.int64)
    for p in range(count):
        tops[p], totals[p] = -np.inf, 0.0
    for c in range(len(joints)):
        joint = joints[c]
        for p in range(count):
            top, own = tops[p], joint[p]
            tops[p] = own if own > top else top
    for c in range(len(joints)):
        joint = joints[c]
        for p in range(count):
            exponent = max(joint[p] - tops[p], _LEAST_EXPONENT)
            halvings = np.int32(0.5 - exponent * (1 / math.log(2)))
            joint[p] = exponent + halvings * math.log(2)
            bits[p] = (1023 - np.int64(halvings)) << 52
        for p in range(count):
            rest, square = joint[p], joint[p] * joint[p]
            even = 30240 + square * (3360 + square * 30)
            odd = rest * (15120 + square * (420 + square))
            joint[p] = powers[p] * (even + odd) / (even - odd)
            totals[p] += joint[p]


@kernel(fastmath=_REORDER)
def weighted_moments(
    points: Floats,
    start: int,
    stop: int,
    weights: Floats,
    means: Floats,
    factors: Floats,
    diagonal: bool,
) -> tuple[Floats, Floats, Floats, float, float]:
    """Each component's responsibility-weighted sums of 1, x − mean and (x − mean)(x − mean)ᵀ.

    Then the log-likelihood, and the sum of −log(each point's largest responsibility).
    """
    k, d = means.shape
    counts, sums, products = np.zeros(k), np.zeros((k, d)), np.zeros((k, d, d))
    joints, residuals = np.empty((k, BLOCK)), np.empty((d, BLOCK))
    tops, totals, spare = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    top_sum = entropy = 0.0
    for first in range(start, stop, BLOCK):
        count = min(BLOCK, stop - first)
        for c in range(k):
            _log_joint(points, first, count, weights[c], means[c], factors[c], residuals, joints[c])
        _exponentiate(joints, count, tops, totals, spare)
        for part in range(0, count, _FACTORS_A_LOG):
            product, some = 1.0, totals[part : min(part + _FACTORS_A_LOG, count)]
            for p in range(len(some)):
                product *= some[p]
            entropy += math.log(product)
        block_sum = 0.0
        for p in range(count):
            block_sum += tops[p]
            totals[p] = 1 / totals[p]
        top_sum += block_sum

        for c in range(k):
            shares, total = joints[c], 0.0
            for p in range(count):
                shares[p] *= totals[p]
                total += shares[p]
            counts[c] += total
            for i in range(d):
                column, own, centre = points[i, first : first + count], residuals[i], means[c, i]
                total = 0.0
                for p in range(count):
                    own[p] = column[p] - centre
                    spare[p] = shares[p] * own[p]
                    total += spare[p]
                sums[c, i] += total
                for j in range(i if diagonal else 0, i + 1):
                    other, total = residuals[j], 0.0
                    for p in range(count):
                        total += spare[p] * other[p]
                    products[c, i, j] += total
                    products[c, j, i] = products[c, i, j]
    return counts, sums, products, top_sum + entropy, entropy


@kernel
def memberships(
    points: Floats, start: int, stop: int, weights: Floats, means: Floats, factors: Floats
) -> tuple[Floats, Floats]:
    """Each point's responsibilities, and its log density."""
    k, d = means.shape
    shares, log_densities = np.empty((stop - start, k)), np.empty(stop - start)
    joints, whitened = np.empty((k, BLOCK)), np.empty((d, BLOCK))
    tops, totals, spare = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    for first in range(start, stop, BLOCK):
        count = min(BLOCK, stop - first)
        for c in range(k):
            _log_joint(points, first, count, weights[c], means[c], factors[c], whitened, joints[c])
        _exponentiate(joints, count, tops, totals, spare)
        for p in range(count):
            log_densities[first - start + p] = tops[p] + math.log(totals[p])
            for c in range(k):
                shares[first - start + p, c] = joints[c, p] / totals[p]
    return shares, log_densities
