"""The Bayesian models of a difference on one test set."""

import numpy as np
from scipy import special

from nofluke.bayes import means, outcomes
from nofluke.bayes.rates import PairedPosterior
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.progress import track
from nofluke.core.remedies import option
from nofluke.designs.items.outcomes import OutcomesAnalysis
from nofluke.designs.items.scores import ScoresAnalysis
from nofluke.inference.contrasts import Method
from nofluke.inference.posteriors import Fit, Law, Model

# Units × (pairs + the cost of a weight, in pairs): some seconds at the default number of draws.
_MOST_BOOTSTRAP_CELLS = 2_000_000
_COST_OF_A_WEIGHT = 100


def bootstrap_model(analysis: ScoresAnalysis, a: Ints, b: Ints) -> Model | None:
    """None where runs add their own variance, or the items are so many that the bootstrap would
    be slow and its answer that of the t posterior.
    """
    is_slow = analysis.n * (len(a) + _COST_OF_A_WEIGHT) > _MOST_BOOTSTRAP_CELLS
    return None if analysis.runs.max() > 1 or is_slow else BootstrapModel(analysis, a, b)


class DirichletModel(Model):
    """Scores that take two values."""

    analysis: OutcomesAnalysis
    method = Method(key="dirichlet", name="Dirichlet posterior of the paired answers")
    default_weight = 2.0

    def __init__(self, analysis: OutcomesAnalysis, a: Ints, b: Ints) -> None:
        super().__init__(analysis, a, b)
        self.only_a, self.only_b = np.rint(analysis.discordant_counts(a, b)).astype(np.int64)

    def prior(self, weight: float) -> str:
        return f"{self._worth(weight)}, spread evenly over right and wrong for each model"

    def fit(self, weight: float) -> Fit:
        if weight == 0:
            raise NoflukeError(
                f"{option('prior')} must be above 0 for right and wrong answers: without one, an "
                "outcome not yet seen would be impossible. The default is "
                f"{self.default_weight:g}."
            )
        counts = list(zip(self.only_a.tolist(), self.only_b.tolist(), strict=True))
        laws = {
            pair: PairedPosterior(prior=weight, only_a=pair[0], only_b=pair[1], n=self.analysis.n)
            for pair in counts
        }
        chances = {
            pair: self._chances(law)
            for pair, law in track(laws.items(), "Integrating the posteriors", len(laws))
        }
        return Fit(
            posteriors=[
                outcomes.as_posterior("mean_difference", chances[pair], self.margin)
                for pair in counts
            ],
            shapes=[Law(laws[pair], self.analysis.step) for pair in counts],
        )

    def _chances(self, law: PairedPosterior) -> Floats:
        if self.margin:
            return outcomes.outcomes_of_law(law, self.margin / self.analysis.step)
        a, b = law.only_a + law.prior / 4, law.only_b + law.prior / 4
        return np.array([special.betainc(b, a, 0.5), 0.0, special.betainc(a, b, 0.5)])


class BootstrapModel(Model):
    method = Method(key="bayesian_bootstrap", name="Bayesian bootstrap", cites=("rubin1981",))
    default_weight = means.BOOTSTRAP_PRIOR
    takes_draws = True

    def __init__(self, analysis: ScoresAnalysis, a: Ints, b: Ints) -> None:
        super().__init__(analysis, a, b)
        scores = np.concatenate(analysis.values)
        # Centring keeps a large offset from swamping the differences in the clusters' sums.
        totals = analysis.units.sums(scores - scores[0])
        self.totals = totals[a] - totals[b]  # pairs × units
        self.sizes, self.slack = analysis.units.sizes, self._rounding(scores)

    def prior(self, weight: float) -> str:
        if weight == 0:
            return "given no weight"
        return (
            f"{self._worth(weight)}, half at the largest difference seen and half at its opposite"
        )

    def fit(self, weight: float) -> Fit:
        tally = means.bootstrap_tally(
            self.totals,
            self.sizes,
            margin=self.margin,
            slack=self.slack,
            prior=weight,
            draws=self.settings.resamples,
            rng=self.settings.seed,
        )
        posteriors = [
            outcomes.as_posterior(
                "mean_difference",
                chances,
                self.margin,
                means.bootstrap_caveats(totals / self.sizes, self.slack, self.noun),
            )
            for chances, totals in zip(tally.chances, self.totals, strict=True)
        ]
        return Fit(posteriors=posteriors, shapes=list(tally.samples))
