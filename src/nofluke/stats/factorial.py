"""Analysis of variance for factors that vary between units, within them, or both.

The scores split into strata, one for each combination of the factors within units. Each is a
factorial model of the factors between units, with an error of its own. Independent scores have one
stratum; models on the same data sets have two, the data sets and the models within them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.checks import finite_array
from nofluke.core.errors import NoflukeError
from nofluke.stats.cell_models import (
    BalancedFit,
    Layout,
    Term,
    UnbalancedFit,
    pure_effect,
    terms_up_to,
)
from nofluke.stats.families import Means
from nofluke.stats.group_summaries import Standardized, cell_means, standardize
from nofluke.stats.sphericity import Sphericity, sphericity
from nofluke.stats.sums_of_squares import Squares, fit, has_full_rank, lay_out, sums_of_squares


@dataclass(frozen=True, kw_only=True, eq=False)
class Stratum:
    effects: dict[Term, Squares]  # by the factors between units that join the stratum's own
    error: Squares
    sphericity: Sphericity | None  # None where it holds of necessity, or nothing varies
    model: BalancedFit | UnbalancedFit
    full_rank: bool
    averaged: int  # how many of a unit's scores lie behind each of the stratum's values


@dataclass(frozen=True, kw_only=True, eq=False)
class Factorial:
    """Sums of squares are in the squared unit of `scores`."""

    scores: Standardized
    layout: Layout
    cell_of: Ints  # each unit's cell
    order: int  # of the highest interaction among factors between units
    strata: dict[Term, Stratum]  # by the factors within units
    residuals: Floats  # shaped like the scores; within units, if there are factors there

    @property
    def total(self) -> float:
        return self.scores.squares(self.scores.values - self.scores.values.mean())

    def between_means(self, factor: int) -> Means | None:
        """From the scores' origin. None where empty cells leave them undetermined."""
        return self._means(self.strata[()], (factor,), 0.0)

    def within_means(self, factor: int) -> Means | None:
        if not self.strata[()].full_rank:
            return None
        grand, _ = self.strata[()].model.marginal_means(())
        return self._means(self.strata[factor,], (), grand.item())

    def _means(self, stratum: Stratum, term: Term, centre: float) -> Means | None:
        if not stratum.full_rank:
            return None
        means, spread = stratum.model.marginal_means(term)
        return Means(
            values=self.scores.unit * (centre + means.ravel()),
            spread=(spread if term else np.full(means.size, spread.item())) / stratum.averaged,
            sd=self.scores.unit * math.sqrt(stratum.error.ms),
            df=stratum.error.df,
        )


def factorial_anova(
    values: Floats, codes: Ints, shape: Sequence[int], *, order: int, ss_type: int
) -> Factorial:
    """`values` has a row a unit and an axis for each factor within units.

    `codes` is units × factors between them, whose numbers of levels are `shape`. Interactions of
    those that would leave no degrees of freedom for the error are given up, highest first.
    """
    scores = standardize(finite_array(values, "scores", ndim=values.ndim))
    layout, cell_of = lay_out(codes, shape)
    between_order = _testable_order(layout, min(order, len(shape)))
    axes = range(1, values.ndim)
    strata, residuals = {}, np.zeros_like(scores.values)
    for within in terms_up_to(len(axes), len(axes)):
        part = pure_effect(scores.values, tuple(factor + 1 for factor in within), axes)
        responses = part.reshape(len(part), -1)
        terms = terms_up_to(len(shape), min(between_order, order - len(within)))
        means = cell_means(responses, cell_of, layout.counts)
        model = fit(layout, terms, means)
        left = responses - model.fitted[cell_of]
        if within or not axes:
            residuals += left.reshape(part.shape)

        contrasts = math.prod(values.shape[factor + 1] - 1 for factor in within)
        averaged, df = values.size // part.size, len(values) - model.rank
        error = Squares(ss=averaged * scores.squares(left), df=contrasts * df)
        effects = {
            term: Squares(ss=averaged * squares.ss, df=contrasts * squares.df)
            for term, squares in sums_of_squares(layout, terms, means, ss_type, scores).items()
            if term or within
        }
        doubtful = contrasts > 1 and error.ss > 0
        strata[within] = Stratum(
            effects=effects,
            error=error,
            sphericity=sphericity(left, contrasts, df, scores.slack) if doubtful else None,
            model=model,
            full_rank=has_full_rank(model, terms),
            averaged=averaged,
        )
    return Factorial(
        scores=scores,
        layout=layout,
        cell_of=cell_of,
        order=between_order,
        strata=strata,
        residuals=residuals,
    )


def _testable_order(layout: Layout, order: int) -> int:
    units, factors = int(layout.counts.sum()), len(layout.shape)
    if units > len(layout.cells):
        return order
    for lower in range(min(order, factors - 1), 0, -1):
        if fit(layout, terms_up_to(factors, lower), np.zeros((units, 1))).rank < units:
            return lower
    raise NoflukeError(
        "There are no more independent scores than effects to estimate, so nothing measures the "
        "noise. Add repeated runs, or use fewer factors."
    )
