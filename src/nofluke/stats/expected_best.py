"""The best score to expect from so many independent trials. Higher is better throughout."""

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints

_RANKS = 150  # kept from each end of a long search; the scores between them are averaged


def expected_best(scores: Floats, budgets: Ints) -> Floats:
    """The mean, over all subsets of each size, of the subset's best. It is unbiased.

    Reference: Tang, Lee, Xin, Liu, Yu and Lin (2020), ACL.
    """
    ordered, n = np.sort(scores), len(scores)
    steps, sizes = np.diff(ordered)[::-1], np.arange(n, 1, -1)
    # Each factor is the chance that a subset of the lowest `size` scores lacks their highest.
    return np.array(
        [ordered[-1] - np.cumprod(np.maximum(1 - k / sizes, 0)) @ steps for k in budgets]
    )


def plausible_bests(scores: Floats, budgets: Ints, draws: int, rng: np.random.Generator) -> Floats:
    """Budgets × draws of the true expected best.

    Whatever the scores' law, the shares of it that lie between neighbouring scores are Dirichlet.
    Beyond the best score it is taken to fall off exponentially, at the rate that the top scores
    suggest. A bootstrap would rule out any score better than the best that was seen.
    """
    ordered, n = np.sort(scores), len(scores)
    from_an_end = np.geomspace(1, n, _RANKS).round().astype(int) - 1
    ranks = np.union1d(from_an_end, n - 1 - from_an_end)
    gaps = np.diff(ranks)
    shares = rng.standard_gamma([1, *gaps, 1], (draws, len(ranks) + 1)).cumsum(axis=1)
    log_below = np.log(shares[:, :-1] / shares[:, -1:])
    middles = np.add.reduceat((ordered[1:] + ordered[:-1]) / 2, ranks[:-1]) / gaps
    steps = np.diff([ordered[0], *middles, ordered[-1]])
    upper, lower = (_tail_scales(each, draws, rng) for each in (ordered, -ordered[::-1]))

    def at(budget: int) -> Floats:
        all_below = np.exp(budget * log_below)
        beyond = -budget * np.expm1(log_below[:, -1])  # how many trials would beat the best
        excess = np.euler_gamma + np.log(beyond) + special.exp1(beyond)  # of their own best
        return np.asarray(
            ordered[-1] - all_below @ steps + upper * excess - lower * all_below[:, 0]
        )

    return np.array([at(budget) for budget in budgets])


def _tail_scales(ordered: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """Draws of an exponential tail's mean, from the top √n scores, or all that tie for best."""
    n = len(ordered)
    top = min(max(round(n**0.5), int(np.sum(ordered == ordered[-1])) + 1), n - 1)
    return np.asarray(np.sum(ordered[-top:] - ordered[-top - 1]) / rng.standard_gamma(top, draws))
