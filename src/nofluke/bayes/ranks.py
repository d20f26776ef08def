"""The Bayesian sign and signed-rank tests, from a Dirichlet process on the differences."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nofluke.bayes import outcomes
from nofluke.bayes.outcomes import Tally
from nofluke.core import checks, ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.results import Posterior
from nofluke.core.streams import Seed, generator
from nofluke.stats.resampled import checked_resamples

SIGNED_RANK_PRIOR = 0.5
SIGN_PRIOR = 1.0

_DRAWS_A_BLOCK = 256  # so that a block's weights stay in the processor's cache
_WEIGHTS_A_BLOCK = 2**17


def signed_rank(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    margin: float = 0.0,
    prior: float = SIGNED_RANK_PRIOR,
    draws: int = 50_000,
    rng: Seed = None,
) -> Posterior:
    """Which is most probable for the average of two data sets' differences x − y: above the margin,
    within it, or below it?

    Parameters
    ----------
    x, y
        Two models' scores, one for each data set. Without `y`, `x` holds their differences.
    margin
        Differences within this distance of 0 count as equivalent.
    prior
        The weight of the prior, which is one difference of 0.
    draws
        How many draws from the posterior to take.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Benavoli, Corani, Demšar and Zaffalon (2017), JMLR 18(77).

    Examples
    --------
    >>> x, y = [84, 79, 91, 66, 72, 88, 95], [81, 78, 86, 67, 68, 85, 93]
    >>> signed_rank(x, y, margin=1, rng=0).a_better > 0.9
    True
    """
    return _one_pair(signed_rank_tally, x, y, margin=margin, prior=prior, draws=draws, rng=rng)


def sign(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    margin: float = 0.0,
    prior: float = SIGN_PRIOR,
    draws: int = 50_000,
    rng: Seed = None,
) -> Posterior:
    """Which is most probable for one data set's difference x − y: above the margin, within it, or
    below it?

    Parameters
    ----------
    x, y
        Two models' scores, one for each data set. Without `y`, `x` holds their differences.
    margin
        Differences within this distance of 0 count as equivalent.
    prior
        The weight of the prior, which is one difference of 0.
    draws
        How many draws from the posterior to take.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Benavoli, Corani, Demšar and Zaffalon (2017), JMLR 18(77).

    Examples
    --------
    >>> round(sign([3, 1, 5, -1, 4], rng=0).a_better, 2)
    0.94
    """
    return _one_pair(sign_tally, x, y, margin=margin, prior=prior, draws=draws, rng=rng)


def signed_rank_tally(
    x: Floats, y: Floats, *, margin: float, prior: float, draws: int, rng: Seed, place: float = 0.0
) -> Tally:
    """For pairs × data sets, with the prior's difference at `place`. The pairs share their draws,
    and each gets the answer that it would get alone.
    """
    from nofluke.kernels.walsh_masses import walsh_masses

    layouts = [_layout(*pair, margin, place) for pair in zip(x, y, strict=True)]
    rows, below_end, above_start = (np.array(part) for part in zip(*layouts, strict=True))
    random, n = generator(rng), x.shape[1]

    def draw(size: int) -> tuple[Floats, Floats]:
        weights = np.empty((n + 1, size))
        random.standard_exponential(out=weights[:n])
        random.standard_gamma(prior, out=weights[n])
        masses = walsh_masses(weights, rows, below_end, above_start)
        return outcomes.most_probable(masses, margin), masses

    return outcomes.tally(draw, draws, min(_DRAWS_A_BLOCK, _WEIGHTS_A_BLOCK // n))


def sign_tally(
    x: Floats, y: Floats, *, margin: float, prior: float, draws: int, rng: Seed, place: float = 0.0
) -> Tally:
    """For pairs × data sets, with the prior's difference at `place`."""
    slack = ties.tolerance(x, y, margin)
    above, below = (x - y > margin + slack).sum(axis=1), (y - x > margin + slack).sum(axis=1)
    shapes = np.stack([above, x.shape[1] - above - below, below], axis=1).astype(np.float64)
    shapes[:, 1 - int(np.sign(place))] += prior
    random = generator(rng)

    def draw(size: int) -> tuple[Floats, Floats]:
        weights = random.standard_gamma(shapes[..., None], size=(*shapes.shape, size))
        masses = weights / weights.sum(axis=1, keepdims=True)
        return outcomes.most_probable(masses, margin), masses

    return outcomes.tally(draw, draws, _WEIGHTS_A_BLOCK // shapes.size)


def _one_pair(
    count: Callable[..., Tally],
    x: ArrayLike,
    y: ArrayLike | None,
    *,
    margin: float,
    prior: float,
    draws: int,
    rng: Seed,
) -> Posterior:
    first, second = checks.paired_arrays(x, y)
    margin = checks.number(margin, "margin", at_least=0)
    prior, draws = checks.number(prior, "prior", at_least=0), checked_resamples(draws, "draws")
    tally = count(first[None], second[None], margin=margin, prior=prior, draws=draws, rng=rng)
    return outcomes.as_posterior("most_probable_outcome", tally.chances[0], margin)


def _layout(x: Floats, y: Floats, margin: float, place: float) -> tuple[Ints, Ints, Ints]:
    """What the kernel needs to know of one pair's differences, in increasing order."""
    differences = ties.differences(x, y)
    slack = np.where(differences == 0, 0.0, ties.tolerance(x, y, margin))
    # Weights go by size, so that neither the order of the rows nor that of the models matters.
    by_size = np.lexsort([differences, np.abs(differences)])
    values, slack = np.append(differences[by_size], place), np.append(slack[by_size], 0.0)
    rows = np.argsort(values, kind="stable")
    highest = np.maximum.accumulate((values + slack)[rows])
    lowest = np.minimum.accumulate((values - slack)[rows][::-1])[::-1]
    below_end = np.searchsorted(highest, -2 * margin - highest, side="left")
    above_start = np.searchsorted(lowest, 2 * margin - lowest, side="right")
    return rows, below_end, above_start
