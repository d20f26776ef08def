"""Posteriors of a mean difference: the correlated t test and the Bayesian bootstrap."""

import math

import numpy as np
from numpy.typing import ArrayLike

from nofluke.bayes import outcomes
from nofluke.bayes.distributions import Student
from nofluke.bayes.outcomes import Tally
from nofluke.core import checks, ties
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Caveat, Posterior
from nofluke.core.streams import Seed, generator
from nofluke.stats.cross_validation import independent_splits
from nofluke.stats.resampled import checked_resamples
from nofluke.stats.t_tests import mean_and_spread

BOOTSTRAP_PRIOR = 1.0

_BOOTSTRAP_FEWEST = 20
_NUMBERS_A_BLOCK = 2**19


def correlated_t(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    test_fraction: float,
    margin: float = 0.0,
    prior: float = 0.0,
) -> Posterior:
    """Where the mean of x − y lies, from the splits of a cross-validation on one data set.

    Parameters
    ----------
    x, y
        Two models' scores on the same splits. Without `y`, `x` holds their differences.
    test_fraction
        n_test / (n_train + n_test): 0.1 for ten folds.
    margin
        Differences within this distance of 0 count as equivalent.
    prior
        The prior's weight, in independent splits with a difference of 0. At 0 it is flat.

    References
    ----------
    Corani and Benavoli (2015), Machine Learning 100.

    Examples
    --------
    >>> x, y = [0.84, 0.79, 0.86, 0.82, 0.85], [0.81, 0.78, 0.82, 0.82, 0.80]
    >>> round(correlated_t(x, y, test_fraction=0.2, margin=0.01).a_better, 2)
    0.84
    """
    first, second = checks.paired_arrays(x, y, at_least=2)
    worth = independent_splits(len(first), checks.probability(test_fraction, "test_fraction"))
    margin = checks.number(margin, "margin", at_least=0)
    prior = checks.number(prior, "prior", at_least=0)
    mean, sd = mean_and_spread(first, second)
    flat = Student(location=mean, scale=sd / math.sqrt(worth), df=len(first) - 1)
    slack = float(ties.tolerance(first, second, margin).max())
    return student_posterior(shrunk(flat, worth, prior), margin, slack)


def shrunk(flat: Student, n: float, prior: float) -> Student:
    """A flat-prior posterior from `n` units, under a prior at 0 as precise as `prior` units."""
    share = n / (n + prior) if flat.scale else 1.0
    return Student(location=share * flat.location, scale=math.sqrt(share) * flat.scale, df=flat.df)


def student_posterior(law: Student, margin: float, slack: float) -> Posterior:
    """A scale of 0 means that no variation was seen, so all the probability is at one point."""
    if law.scale == 0:
        point = outcomes.outcomes_of_point(law.location, margin, slack)
        return outcomes.as_posterior("mean_difference", point, margin, (outcomes.NO_VARIATION,))
    return outcomes.as_posterior("mean_difference", outcomes.outcomes_of_law(law, margin), margin)


def bootstrap(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    clusters: ArrayLike | None = None,
    margin: float = 0.0,
    prior: float = BOOTSTRAP_PRIOR,
    draws: int = 10_000,
    rng: Seed = None,
) -> Posterior:
    """Where the mean of x − y over items lies, assuming no shape for the scores.

    Parameters
    ----------
    x, y
        Two models' scores on the same items. Without `y`, `x` holds their differences.
    clusters
        A label for each item. Whole clusters are then reweighted.
    margin
        Differences within this distance of 0 count as equivalent.
    prior
        The prior's weight in units, half at the largest difference seen and half at its opposite.
        At 0 this is Rubin's Bayesian bootstrap.
    draws
        How many draws from the posterior to take.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Rubin (1981), Annals of Statistics 9.

    Examples
    --------
    >>> bootstrap([0.3, -0.1, 0.2, 0.0, 0.4] * 8, margin=0.05, rng=0).a_better > 0.99
    True
    """
    first, second = checks.paired_arrays(x, y, at_least=2)
    margin = checks.number(margin, "margin", at_least=0)
    totals, sizes = ties.differences(first, second), np.ones(len(first))
    if clusters is not None:
        codes = checks.label_codes(clusters, "clusters", len(first))
        if not codes.any():
            raise NoflukeError("One cluster cannot show how clusters vary. Give at least two.")
        totals, sizes = (np.bincount(codes, part).astype(np.float64) for part in (totals, sizes))
    order = np.lexsort([sizes, totals])  # so that the order of the rows cannot matter
    slack = float(ties.tolerance(first, second, margin).max())
    prior = checks.number(prior, "prior", at_least=0)
    tally = bootstrap_tally(
        totals[None, order],
        sizes[order],
        margin=margin,
        slack=slack,
        prior=prior,
        draws=checked_resamples(draws, "draws"),
        rng=rng,
    )
    caveats = bootstrap_caveats(totals / sizes, slack, "item" if clusters is None else "cluster")
    return outcomes.as_posterior("mean_difference", tally.chances[0], margin, caveats)


def bootstrap_tally(
    totals: Floats,
    sizes: Floats,
    *,
    margin: float,
    slack: float,
    prior: float,
    draws: int,
    rng: Seed,
) -> Tally:
    """For pairs × units of summed differences, over `sizes` items each. Pairs share their draws."""
    random, typical_size = generator(rng), sizes.mean()
    extremes = typical_size * np.abs(totals / sizes).max(axis=1, keepdims=True)
    slack += len(sizes) * np.finfo(np.float64).eps * margin  # the rounding of the weighted sums

    def draw(size: int) -> tuple[Floats, Floats]:
        weights = random.standard_exponential((len(sizes), size))
        up, down = random.standard_gamma(prior / 2, (2, size))
        means = totals @ weights + extremes * (up - down)
        means /= sizes @ weights + typical_size * (up + down)
        return outcomes.outcomes_of_values(means, margin, slack).sum(axis=-1), means

    return outcomes.tally(draw, draws, _NUMBERS_A_BLOCK // max(totals.shape))


def bootstrap_caveats(differences: Floats, slack: float, unit: str) -> tuple[Caveat, ...]:
    """From each unit's mean difference."""
    if ties.is_constant(differences, slack):
        return (outcomes.NO_VARIATION,)
    if len(differences) >= _BOOTSTRAP_FEWEST:
        return ()
    message = (
        f"The Bayesian bootstrap has only {len(differences)} {unit}s to reweight, and allows for "
        "no difference larger than those seen, so it can be too sure. It needs about "
        f"{_BOOTSTRAP_FEWEST}; until then, rely on the confidence interval."
    )
    return (Caveat(code="few_units", message=message),)
