"""The Bayesian signed-rank test on 128 data sets, with 50,000 draws."""

import baycomp
import numpy as np

from benchmarks.speed.race import Race
from nofluke import bayes
from nofluke.bayes.ranks import SIGNED_RANK_PRIOR, signed_rank_tally

MARGIN, DRAWS = 0.01, 50_000


def accuracies(datasets):
    """Eight models, close enough that the probabilities are far from 0 and 1."""
    random = np.random.default_rng(0)
    return random.uniform(0.6, 0.9, datasets) + random.normal(0, 0.025, (8, datasets))


def peer(x, y):
    return baycomp.SignedRankTest.probs(x, y, MARGIN, nsamples=DRAWS, random_state=0)


def agree(ours, theirs):
    return np.allclose(ours, theirs, atol=0.013)  # four standard errors of a difference


def one_pair(times=1):
    x, y = accuracies(128 * times)[:2]

    def ours():
        posterior = bayes.signed_rank(x, y, margin=MARGIN, draws=DRAWS, rng=0)
        return posterior.a_better, posterior.equivalent, posterior.b_better

    return Race(
        name="Bayesian signed-rank, 128 data sets, one pair",
        peer="baycomp",
        target=52,
        ours=ours,
        theirs=lambda: peer(x, y),
        agree=agree,
    )


def all_pairs(times=1):
    x, y = accuracies(128 * times)[np.array(np.triu_indices(8, k=1))]
    options = {"margin": MARGIN, "prior": SIGNED_RANK_PRIOR, "draws": DRAWS, "rng": 0}
    return Race(
        name="Bayesian signed-rank, 128 data sets, 28 pairs",
        peer="baycomp",
        target=100,
        ours=lambda: signed_rank_tally(x, y, **options).chances,
        theirs=lambda: [peer(*pair) for pair in zip(x, y, strict=True)],
        agree=agree,
    )


RACES = (one_pair, all_pairs)
