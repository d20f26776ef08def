"""The Bayesian models of a pair's difference.

Here, as in `nofluke.bayes`, `a_better` is the probability that a's score is the higher.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from nofluke.bayes import means, outcomes
from nofluke.bayes.distributions import Distribution, Student
from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Posterior
from nofluke.inference.analysis import Analysis
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts
from nofluke.inference.study import Study, unit_noun

_STUDENT = Method(key="student_posterior", name="Student's t posterior")
_NORMAL = Method(key="normal_posterior", name="normal approximation to the posterior")
_UNBOUNDED = Caveat(
    code="posterior_unbounded",
    message="The data do not bound the difference, so the posterior favours neither. Add more.",
)


@dataclass(frozen=True)
class Law:
    """The difference is `scale` times a variable with this distribution."""

    distribution: Distribution
    scale: float = 1.0


# What a figure draws: a law, draws of the difference, or outcomes × draws of their probabilities.
Shape = Law | Floats | None


class Fit(NamedTuple):
    posteriors: Sequence[Posterior]
    shapes: Sequence[Shape]  # for the first pairs at least


class Model(ABC):
    """Each answers for all the pairs at once, under a prior whose weight is counted in units."""

    method: Method
    default_weight = 0.0
    takes_draws = False

    def __init__(self, analysis: Analysis[Study], a: Ints, b: Ints) -> None:
        self.analysis, self.a, self.b = analysis, a, b
        self.settings = analysis.settings
        self.margin = self.settings.margin or 0.0
        self.noun = unit_noun(analysis.unit)

    @abstractmethod
    def prior(self, weight: float) -> str:
        """In words that follow 'The prior is'."""

    @abstractmethod
    def fit(self, weight: float) -> Fit: ...

    def alternatives(self, weight: float) -> Iterator[tuple[str, Fit]]:
        """The fits under other reasonable priors, each with the words for it."""
        usual = self.default_weight
        for other in sorted({usual / 4, usual, 4 * usual or 1.0} - {weight}):
            yield option("prior", other), self.fit(other)

    def supplement(self, fit: Fit) -> dict[str, object]:
        """Further keys of the JSON."""
        return {}

    def figures(self, fit: Fit) -> Iterator[Chart]:
        yield from ()

    def _rounding(self, scores: Floats) -> float:
        return float(ties.tolerance(scores, self.margin).max())

    def _worth(self, weight: float) -> str:
        return f"worth {weight:g} {self.noun}{'' if weight == 1 else 's'}"


class StudentModel(Model):
    """For any design: each estimate is the true difference plus its error times a t or normal
    variable. The test's own standard errors, or its intervals, give the errors.
    """

    def __init__(self, analysis: Analysis[Study], a: Ints, b: Ints, contrasts: Contrasts) -> None:
        super().__init__(analysis, a, b)
        if isinstance(contrasts, StudentContrasts):
            self.estimate, self.error, self.df = contrasts.estimate, contrasts.error, contrasts.df
            method, source = _STUDENT, "the standard error and degrees of freedom"
        else:
            low, high = contrasts.interval(0.95)
            bounded = np.isfinite(low) & np.isfinite(high)
            low, high = np.where(bounded, low, 0), np.where(bounded, high, 0)
            self.estimate, self.df = (low + high) / 2, np.full(len(low), np.inf)
            self.error = np.where(bounded, (high - low) / (2 * special.ndtri(0.975)), np.inf)
            method, source = _NORMAL, "the 95% interval"
        detail = f"The likelihood has {source} of the {contrasts.method.name}."
        self.method = replace(method, detail=detail)
        self.effective_n = float(analysis.n)  # how many independent units the data amount to
        self.slack = self._rounding(_typical_scores(analysis)) if np.any(self.error == 0) else 0.0

    def prior(self, weight: float) -> str:
        return f"centred on a difference of 0 and {self._worth(weight)}" if weight else "flat"

    def fit(self, weight: float) -> Fit:
        pairs = np.column_stack(np.broadcast_arrays(self.estimate, self.error, self.df)).tolist()
        return Fit(*zip(*(self._pair(weight, *pair) for pair in pairs), strict=True))

    def _pair(
        self, weight: float, estimate: float, error: float, df: float
    ) -> tuple[Posterior, Shape]:
        if not np.isfinite(error):
            even = np.array([0.5, 0.0, 0.5])
            return outcomes.as_posterior("mean_difference", even, self.margin, (_UNBOUNDED,)), None
        law = means.shrunk(Student(location=estimate, scale=error, df=df), self.effective_n, weight)
        return means.student_posterior(law, self.margin, self.slack), Law(law) if error else None


def _typical_scores(analysis: Analysis[Study]) -> Floats:
    """Scores from which the tie rule can tell how much rounding a difference may carry."""
    if (scores := analysis.unit_scores()) is not None:
        return np.concatenate(scores)
    return np.array([model.estimate for model in analysis.estimates()])
