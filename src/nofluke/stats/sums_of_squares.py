"""Sums of squares of types I, II and III, from the means and counts of cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.progress import track
from nofluke.stats.cell_models import BalancedFit, Layout, Term, UnbalancedFit, flat_codes
from nofluke.stats.group_summaries import Standardized


@dataclass(frozen=True, kw_only=True)
class Squares:
    ss: float
    df: int  # by rank, so empty cells lower it

    @property
    def ms(self) -> float:
        return self.ss / self.df if self.df else 0.0


def lay_out(codes: Ints, shape: Sequence[int]) -> tuple[Layout, Ints]:
    """The layout of units × factors, and each unit's cell."""
    _, first, cell_of, counts = np.unique(
        flat_codes(codes, shape), return_index=True, return_inverse=True, return_counts=True
    )
    return Layout(shape=tuple(shape), cells=codes[first], counts=counts), cell_of


def fit(layout: Layout, terms: Sequence[Term], means: Floats) -> BalancedFit | UnbalancedFit:
    return (BalancedFit if layout.balanced or not terms else UnbalancedFit)(layout, terms, means)


def sums_of_squares(
    layout: Layout, terms: Sequence[Term], means: Floats, ss_type: int, scores: Standardized
) -> dict[Term, Squares]:
    """Type III needs a model of full rank, unless it is additive."""
    weights = layout.counts[:, None]
    if layout.balanced:
        return {
            term: Squares(
                ss=scores.squares(layout.effect(means, term), weights), df=layout.full_df(term)
            )
            for term in terms
        }

    @lru_cache(maxsize=4)
    def fitted(model: frozenset[Term]) -> BalancedFit | UnbalancedFit:
        return fit(layout, sorted(model), means)

    squares = {}
    for place, term in enumerate(track(terms, "Fitting terms", len(terms))):
        containing = {other for other in terms if set(term) <= set(other)}
        if ss_type == 3 and len(containing) > 1 and has_full_rank(fitted(frozenset(terms)), terms):
            squares[term] = _marginal_squares(fitted(frozenset(terms)), term, scores)
            continue
        before = frozenset(terms[:place]) if ss_type == 1 else frozenset(terms) - containing
        without, including = fitted(before), fitted(before | {term})
        df = including.rank - without.rank
        ss = scores.squares(including.fitted - without.fitted, weights) if df else 0.0
        squares[term] = Squares(ss=ss, df=df)
    return squares


def has_full_rank(model: BalancedFit | UnbalancedFit, terms: Sequence[Term]) -> bool:
    """Whether the cells that hold scores determine every effect."""
    return model.rank == sum(map(model.layout.full_df, terms))


def _marginal_squares(
    model: BalancedFit | UnbalancedFit, term: Term, scores: Standardized
) -> Squares:
    """For the hypothesis that the term is absent from its table of unweighted marginal means."""
    means, spread = model.marginal_means(term)
    contrasts: Floats = np.ones((1, 1))
    for factor in term:
        steps = np.diff(np.eye(model.layout.shape[factor]), axis=0)
        contrasts = np.asarray(np.kron(contrasts, steps), dtype=np.float64)
    gaps = contrasts @ means
    if scores.squares(gaps) == 0:
        return Squares(ss=0.0, df=len(gaps))
    ss = np.sum(gaps * np.linalg.solve(contrasts @ spread @ contrasts.T, gaps))
    return Squares(ss=float(ss), df=len(gaps))
