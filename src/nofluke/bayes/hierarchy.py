"""The hierarchical model for cross-validation on many data sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.bayes import mixing, outcomes
from nofluke.core import checks, limits, ties
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval, Posterior
from nofluke.core.streams import Seed, generator
from nofluke.stats.group_summaries import standard_deviation
from nofluke.stats.resampled import checked_resamples

if TYPE_CHECKING:
    from nofluke.kernels.hierarchy import Observed, Prior

CHAINS = 4
FEWEST_DATASETS = 3
FEWEST_DRAWS = 100
# The ranges of the shape and of the rate of the gamma prior on ν − 1.
TailPrior = tuple[tuple[float, float], tuple[float, float]]
USUAL_TAILS: TailPrior = (1.0, 2.0), (0.01, 0.1)
OTHER_TAILS: TailPrior = (0.5, 5.0), (0.05, 0.15)

_WARMUP = 500
_VAGUE = 1000  # how far the uniform priors on scales reach, in units of the scale observed
_HIGHEST_R_HAT, _FEWEST_EFFECTIVE_DRAWS = 1.01, 400
_STORED = limits.Limit(
    100_000_000, "stored values (draws × data sets)", "Ask for fewer draws or resamples."
)


@dataclass(frozen=True, kw_only=True)
class HierarchicalPosterior(Posterior):
    """What `hierarchical` returns. The intervals are equal-tailed at 95%, about the median.

    Attributes
    ----------
    question
        What the three probabilities are about.
    a_better, equivalent, b_better
        The probability of each outcome.
    margin
        Differences within this distance of 0 count as equivalent.
    caveats
        Doubts about the answer, each with its remedy.
    centre
        The centre of the data sets' true differences.
    shrunken
        Each data set's true difference.
    r_hat, effective_draws
        The worst mixing among the centre, the spread and ν.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(0.02, 0.01, (8, 10))
    >>> hierarchical(x, test_fraction=0.1, rng=0).centre.low > 0
    True
    """

    centre: Interval  # of the data sets' true differences
    shrunken: tuple[Interval, ...]  # each data set's true difference
    r_hat: float  # the worst among the centre, the spread and ν
    effective_draws: float  # the fewest among them


def hierarchical(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    test_fraction: float,
    margin: float = 0.0,
    prior: float = 0.0,
    draws: int = 20_000,
    rng: Seed = None,
) -> HierarchicalPosterior:
    """Which is most probable for the true x − y on the next data set: above the margin, within it,
    or below it?

    Parameters
    ----------
    x, y
        Two models' scores, data sets × splits. Without `y`, `x` holds their differences.
    test_fraction
        n_test / (n_train + n_test): 0.1 for ten folds.
    margin
        Differences within this distance of 0 count as equivalent.
    prior
        The weight of the prior on the centre of the differences, in data sets with a difference of
        0. At 0 it is flat.
    draws
        The total number of draws over four chains.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Corani, Benavoli, Demšar, Mangili and Zaffalon (2017), Machine Learning 106.

    Examples
    --------
    >>> differences = np.random.default_rng(0).normal(2, 3, size=(12, 10))
    >>> posterior = hierarchical(differences, test_fraction=0.1, margin=1, rng=0)
    >>> posterior.a_better > 0.9, posterior.r_hat < 1.01
    (True, True)
    """
    first, second = checks.paired_arrays(x, y, ndim=2, at_least=FEWEST_DATASETS)
    if first.shape[1] < 2:
        raise NoflukeError(
            "Each data set needs at least 2 splits. With one score a data set, use signed_rank."
        )
    checks.whole_number(draws, "draws", at_least=FEWEST_DRAWS)
    posterior, _ = fit_hierarchy(
        list(first),
        list(second),
        np.full(len(first), checks.probability(test_fraction, "test_fraction")),
        margin=checks.number(margin, "margin", at_least=0),
        prior=checks.number(prior, "prior", at_least=0),
        draws=checked_resamples(draws, "draws"),
        rng=rng,
    )
    return posterior


def fit_hierarchy(
    x: Sequence[Floats],
    y: Sequence[Floats],
    test_fractions: Floats,
    *,
    margin: float,
    prior: float,
    draws: int,
    rng: Seed,
    tails: TailPrior = USUAL_TAILS,
) -> tuple[HierarchicalPosterior, Floats]:
    """The posterior, and outcomes × draws for a figure. Data sets may differ in their splits."""
    from nofluke.kernels.hierarchy import Observed, Prior

    _STORED.check(draws * len(x))
    slack = float(ties.tolerance(np.concatenate(x), np.concatenate(y)).max())
    differences = [np.sort(first - second) for first, second in zip(x, y, strict=True)]
    if ties.is_constant(everything := np.concatenate(differences), slack):
        return _point(float(np.median(everything)), len(x), margin, slack)

    unit = standard_deviation(np.sort(everything), ddof=0)
    observed = summarise([values / unit for values in differences], test_fractions, slack / unit)
    means, variances = observed.means, observed.squares / (observed.splits - 1)
    scale = math.sqrt(max(means.var(ddof=1), np.mean(observed.variance_factors * variances)))
    # The rounding keeps the order, and with it the draws, the same in any unit.
    order = np.lexsort([variances.round(9), means.round(9)])
    chains = run_chains(
        Observed(*(column[order] for column in observed)),
        Prior(
            centre_bound=float(np.abs(everything).max()) / unit,
            centre_precision=prior / scale**2,
            spread_bound=_VAGUE * scale,
            sigma_bound=_VAGUE * float(np.sqrt(variances).mean()),
            shapes=tails[0],
            rates=tails[1],
        ),
        draws,
        rng,
    )
    centre, spread, nu = chains[..., :3].reshape(-1, 3).T
    above = special.stdtr(nu, (centre - margin / unit) / spread)
    below = special.stdtr(nu, (-centre - margin / unit) / spread)
    masses = np.stack([above, np.maximum(1 - above - below, 0), below])
    chances = outcomes.most_probable(masses, margin) / len(centre)
    r_hat = max(mixing.r_hat(chains[..., place]) for place in range(3))
    effective = min(mixing.effective_draws(chains[..., place]) for place in range(3))
    caveats = _mixing_caveats(r_hat, effective)
    posterior = HierarchicalPosterior(
        **vars(outcomes.as_posterior("next_dataset", chances, margin, caveats)),
        centre=_summary(unit * centre),
        shrunken=tuple(_summary(unit * chains[..., 3 + place]) for place in np.argsort(order)),
        r_hat=r_hat,
        effective_draws=effective,
    )
    return posterior, masses[:, :: -(-len(centre) // outcomes.KEPT_DRAWS)].copy()


def summarise(differences: Sequence[Floats], test_fractions: Floats, slack: float) -> "Observed":
    """The sufficient statistics, when any two splits correlate by their test fraction."""
    from nofluke.kernels.hierarchy import Observed

    splits = np.array([len(values) for values in differences], dtype=np.float64)
    sds = np.array([values.std(ddof=1) for values in differences])
    varies = np.array([not ties.is_constant(values, slack) for values in differences])
    means = np.array([values.mean() for values in differences])
    # A variance of 0 would make the posterior improper: such data sets get the least one seen.
    sds[~varies] = sds[varies].min() if varies.any() else means.std() / _VAGUE
    return Observed(
        means=means,
        variance_factors=test_fractions + (1 - test_fractions) / splits,
        squares=(splits - 1) * sds**2 / (1 - test_fractions),
        splits=splits,
    )


def run_chains(observed: "Observed", prior: "Prior", draws: int, rng: Seed) -> Floats:
    """Chains × draws × (centre, spread, ν, δ₁, δ₂, …), from scattered starts and after warm-up."""
    from nofluke.kernels.compile import chunk_size, in_chunks
    from nofluke.kernels.hierarchy import State, advance

    datasets = len(observed.means)
    chains = np.empty((CHAINS, _WARMUP + -(-draws // CHAINS), 3 + datasets))
    streams = [np.random.default_rng(seed) for seed in generator(rng).integers(2**63, size=CHAINS)]
    variances = np.minimum(observed.squares / (observed.splits - 1), prior.sigma_bound**2 / 2)
    scale = np.sqrt(observed.means.var() + np.mean(observed.variance_factors * variances))
    (shape, rate), states = np.mean([prior.shapes, prior.rates], axis=1), []
    for random in streams:
        centre = np.clip(random.choice(observed.means), -prior.centre_bound, prior.centre_bound)
        spread = min(scale, prior.spread_bound) * random.uniform(0.1, 1)
        population = [centre, spread, random.uniform(2, 30), shape, rate]
        states.append(State(np.array(population), variances.copy(), np.ones(datasets)))

    def run(rows: slice, chain: int, _: int) -> None:
        advance(streams[chain], observed, prior, states[chain], chains[chain, rows])

    sweeps = chunk_size(datasets * 20)
    for start in range(0, chains.shape[1], sweeps):
        stretch = partial(run, slice(start, start + sweeps))
        in_chunks(stretch, CHAINS, size=1, label="Sampling the hierarchical model")
    return chains[:, _WARMUP:]


def _summary(draws: Floats) -> Interval:
    # Sorting is several times as quick as the selection that np.quantile makes.
    places = (draws.size - 1) * np.array([0.025, 0.5, 0.975])
    low, median, high = np.interp(places, np.arange(draws.size), np.sort(draws, axis=None)).tolist()
    return Interval(estimate=median, low=low, high=high, confidence=0.95, method="equal_tailed")


def _point(
    value: float, datasets: int, margin: float, slack: float
) -> tuple[HierarchicalPosterior, Floats]:
    chances = outcomes.outcomes_of_point(value, margin, slack + float(ties.tolerance(margin)))
    point = _summary(np.array([value]))
    posterior = HierarchicalPosterior(
        **vars(outcomes.as_posterior("next_dataset", chances, margin, (outcomes.NO_VARIATION,))),
        centre=point,
        shrunken=(point,) * datasets,
        r_hat=1.0,
        effective_draws=np.inf,
    )
    return posterior, chances[:, None]


def _mixing_caveats(r_hat: float, effective: float) -> tuple[Caveat, ...]:
    if r_hat <= _HIGHEST_R_HAT and effective >= _FEWEST_EFFECTIVE_DRAWS:
        return ()
    message = (
        f"The chains mixed poorly: R-hat is {r_hat:.3f} (it should be at most {_HIGHEST_R_HAT}) "
        f"and the draws are worth {effective:,.0f} independent ones (at least "
        f"{_FEWEST_EFFECTIVE_DRAWS}). Ask for more draws ({option('resamples')})."
    )
    return (Caveat(code="poor_mixing", message=message),)
