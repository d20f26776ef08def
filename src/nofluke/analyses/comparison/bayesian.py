"""The posterior probabilities of a comparison's pairs, and how far they rest on the prior."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nofluke.bayes.outcomes import KEPT_PAIRS
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart, normal_curve
from nofluke.core.errors import listing
from nofluke.core.results import Caveat, Posterior
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Analysis
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts
from nofluke.inference.posteriors import Fit, Law, Model, Shape, StudentModel
from nofluke.inference.study import Study

Conclusion = Literal["better", "equivalent", "worse", "inconclusive"]

# A probability that moves less than this has merely grazed the threshold, perhaps by chance.
_NOTABLE_CHANGE = 0.01
_POINTS, _TAIL = 241, 0.002  # of a density that is drawn


@dataclass(frozen=True, kw_only=True, eq=False)
class BayesianView:
    posteriors: tuple[Posterior, ...]  # a_better allows for the score's direction
    estimand: str  # of the difference
    prior: str  # words that follow 'The prior is'
    method: Method
    caveats: tuple[Caveat, ...]
    shapes: Mapping[tuple[str, str], Shape]  # of a − b, for the first pairs, by their names
    supplement: Mapping[str, object]
    figures: tuple[Chart, ...]


def bayesian_view(
    analysis: Analysis[Study], a: Ints, b: Ints, contrasts: Contrasts
) -> BayesianView:
    study, settings = analysis.study, analysis.settings
    model = analysis.posterior(a, b) or _from_contrasts(analysis, a, b, contrasts)
    weight = model.default_weight if settings.prior is None else settings.prior
    fit, prior = model.fit(weight), model.prior(weight)
    pairs = [(study.models[i], study.models[j]) for i, j in zip(a, b, strict=True)]
    names = [" vs ".join(pair) for pair in pairs]
    detail = model.method.detail
    if model.takes_draws:
        detail = f"It took {settings.resamples:,} draws with seed {settings.seed}."
    return BayesianView(
        posteriors=tuple(
            posterior
            if study.higher_is_better
            else replace(posterior, a_better=posterior.b_better, b_better=posterior.a_better)
            for posterior in fit.posteriors
        ),
        estimand=model.analysis.estimand.pairs,
        prior=prior,
        method=replace(model.method, detail=f"The prior was {prior}. {detail}".strip()),
        caveats=(
            *_posterior_caveats(fit.posteriors, names),
            *_prior_caveats(fit, model.alternatives(weight), names, settings.confidence),
        ),
        shapes=dict(zip(pairs[:KEPT_PAIRS], fit.shapes, strict=False)),
        supplement=model.supplement(fit),
        figures=tuple(model.figures(fit)),
    )


def _from_contrasts(analysis: Analysis[Study], a: Ints, b: Ints, contrasts: Contrasts) -> Model:
    is_t_test = isinstance(contrasts, StudentContrasts)
    if contrasts.simultaneous or not (is_t_test or analysis.uses_default_test):
        # A family's adjustment, or a test of ranks, says nothing of one pair's likelihood.
        analysis = analysis_of(
            analysis.study, replace(analysis.settings, test=None, correction="holm")
        )
        contrasts = analysis.contrasts(a, b)
    return StudentModel(analysis, a, b, contrasts)


def chances(posterior: Posterior) -> tuple[float, float, float]:
    return posterior.a_better, posterior.equivalent, posterior.b_better


def conclusion(posterior: Posterior, level: float) -> Conclusion:
    """The outcome, for a, whose probability reaches `level`."""
    outcomes: tuple[Conclusion, ...] = ("better", "equivalent", "worse")
    chance, outcome = max(zip(chances(posterior), outcomes, strict=True))
    return outcome if chance >= level else "inconclusive"


def density_curve(shape: Law | Floats) -> tuple[Floats, Floats] | None:
    """None for a single point, which has no density."""
    if isinstance(shape, Law):
        # Heavy tails would squeeze the body of the curve out of sight.
        low, first, third, high = shape.distribution.quantile([_TAIL, 0.25, 0.75, 1 - _TAIL])
        reach = 4 * (third - first)
        edges = np.linspace(max(low, first - reach), min(high, third + reach), _POINTS)
        heights = np.diff(shape.distribution.cdf(edges)) / np.diff(edges)
        return shape.scale * (edges[1:] + edges[:-1]) / 2, heights / shape.scale
    if shape.std() <= 1e-9 * np.abs(shape).max():
        return None
    bandwidth = shape.std() * len(shape) ** -0.2
    x = np.linspace(shape.min(), shape.max(), _POINTS)
    return x, normal_curve(x[:, None], shape, bandwidth).mean(axis=1)


def _posterior_caveats(posteriors: Sequence[Posterior], names: Sequence[str]) -> Iterator[Caveat]:
    """One of each kind, which names its pairs."""
    kinds: dict[str, list[tuple[str, Caveat]]] = {}
    for name, posterior in zip(names, posteriors, strict=True):
        for caveat in posterior.caveats:
            kinds.setdefault(caveat.code, []).append((name, caveat))
    for (_, first), *others in kinds.values():
        pairs = listing((name for name, _ in kinds[first.code]), most=3)
        alike = all(caveat == first for _, caveat in others)
        where = pairs if alike else f"{pairs} (the figures are the first's)"
        yield replace(first, message=f"Posterior of {where}: {first.message}")


def _prior_caveats(
    fit: Fit, alternatives: Iterator[tuple[str, Fit]], names: Sequence[str], level: float
) -> Iterator[Caveat]:
    changes: dict[str, str] = {}
    for words, other in alternatives:
        for name, ours, theirs in zip(names, fit.posteriors, other.posteriors, strict=True):
            if name in changes or conclusion(ours, level) == conclusion(theirs, level):
                continue
            both = np.array([chances(ours), chances(theirs)])
            before, after = both[:, both.max(axis=0).argmax()]
            if abs(after - before) >= _NOTABLE_CHANGE:
                changes[name] = f"from {_percent(before)} to {_percent(after)} with {words}"
    if changes:
        first, change = next(iter(changes.items()))
        subject = "its leading probability" if len(changes) == 1 else f"that of {first}"
        yield Caveat(
            code="prior_sensitive",
            message=f"Whether a posterior probability reaches {100 * level:g}% depends on the "
            f"prior for {listing(changes, most=3)}: {subject} goes {change}. More data would "
            "settle it.",
        )


def _percent(chance: float) -> str:
    return "over 99.9%" if chance > 0.999 else f"{chance:.1%}"
