"""Least squares on the cells of a factorial layout, with no row-by-column design matrix.

A model's largest term is absorbed by taking group means, so only the others need solving for. A
balanced layout needs no solving at all. Responses have a row a cell and any number of columns.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from nofluke.core import limits
from nofluke.core.arrays import Floats, Ints

Term = tuple[int, ...]  # the factors of a main effect or interaction; () is the grand mean


def terms_up_to(factors: int, order: int) -> list[Term]:
    """The grand mean, then main effects, then interactions."""
    return [term for size in range(order + 1) for term in combinations(range(factors), size)]


def pure_effect(grid: Floats, axes: Term, over: Iterable[int]) -> Floats:
    """Of the axes `over`, centre `axes` and average the rest, keeping every dimension."""
    effect = grid.mean(axis=tuple(axis for axis in over if axis not in axes), keepdims=True)
    for axis in axes:
        effect = effect - effect.mean(axis=axis, keepdims=True)
    return np.asarray(effect)


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """The cells that hold scores, in the order of their codes."""

    shape: tuple[int, ...]  # each factor's number of levels
    cells: Ints  # cells × factors
    counts: Ints

    @cached_property
    def balanced(self) -> bool:
        return len(self.cells) == math.prod(self.shape) and bool(np.ptp(self.counts) == 0)

    def size(self, term: Term) -> int:
        return math.prod(self.shape[factor] for factor in term)

    def full_df(self, term: Term) -> int:
        """A term's degrees of freedom where no cell is empty."""
        return math.prod(self.shape[factor] - 1 for factor in term)

    def places(self, term: Term) -> Ints:
        """Each cell's position in the table of the term's factors."""
        return flat_codes(self.cells[:, list(term)], [self.shape[factor] for factor in term])

    def effect(self, means: Floats, term: Term) -> Floats:
        """A term's part of each cell's mean, in a balanced layout."""
        grid = means.reshape(*self.shape, -1)
        effect = pure_effect(grid, term, range(len(self.shape)))
        return np.broadcast_to(effect, grid.shape).reshape(means.shape)


def flat_codes(codes: Ints, shape: Iterable[int]) -> Ints:
    """One code for each row of level codes, with the last factor changing fastest."""
    flat = np.zeros(len(codes), dtype=np.int64)
    for column, levels in zip(codes.T, shape, strict=True):
        flat = flat * levels + column
    return flat


class BalancedFit:
    """Every term is orthogonal to every other, and is a centred table of means."""

    def __init__(self, layout: Layout, terms: Iterable[Term], means: Floats) -> None:
        self.layout, self._means = layout, means
        self.rank, self.fitted = 0, np.zeros_like(means)
        for term in terms:
            self.rank += layout.full_df(term)
            self.fitted += layout.effect(means, term)

    def marginal_means(self, term: Term) -> tuple[Floats, Floats]:
        """As for `UnbalancedFit`, but the means are independent, so their spread is a vector."""
        shape, size = self.layout.shape, self.layout.size(term)
        others = tuple(factor for factor in range(len(shape)) if factor not in term)
        means = self._means.reshape(*shape, -1).mean(axis=others).reshape(size, -1)
        return means, np.full(size, size / self.layout.counts.sum())


class UnbalancedFit:
    """A model that holds, with each interaction, every term within it."""

    def __init__(self, layout: Layout, terms: Iterable[Term], means: Floats) -> None:
        self.layout = layout
        self._absorbed, *self._others = sorted(_outermost(terms), key=layout.size, reverse=True)
        groups = _indicators(layout, [self._absorbed])
        columns = _indicators(layout, self._others)
        limits.ANOVA_EFFECTS.check(columns.shape[1])

        weights = sparse.diags_array(layout.counts.astype(float))
        self._group_sizes = groups.T @ layout.counts
        average = sparse.diags_array(1 / self._group_sizes) @ groups.T @ weights
        self._column_means = average @ columns
        weighted = columns.T @ weights
        gram = (weighted @ columns - weighted @ groups @ self._column_means).toarray()
        strengths, directions = np.linalg.eigh(gram)
        seen = strengths > 1e-11 * layout.counts.sum()
        self._root = directions[:, seen] / np.sqrt(strengths[seen])  # of the Gram matrix's inverse
        self.rank = int(groups.shape[1] + seen.sum())

        self._effects = np.zeros((columns.shape[1], means.shape[1]))
        for _ in range(2):  # iterative refinement, since the normal equations lose precision
            left = means - columns @ self._effects
            left -= groups @ (average @ left)
            self._effects += self._root @ (self._root.T @ (weighted @ left))
        self._group_effects = average @ (means - columns @ self._effects)
        self.fitted: Floats = groups @ self._group_effects + columns @ self._effects

    def marginal_means(self, term: Term) -> tuple[Floats, Floats]:
        """Fitted means of the term's cells, weighting all levels of other factors equally.

        Also their covariance over the error variance. The model must have its full rank.
        """
        limits.ANOVA_EFFECTS.check(self.layout.size(term))
        of_groups = self._averager(term, self._absorbed)
        means = of_groups @ self._group_effects
        spread = (of_groups @ sparse.diags_array(1 / self._group_sizes) @ of_groups.T).toarray()
        if self._others:
            of_columns = sparse.hstack([self._averager(term, other) for other in self._others])
            loadings = (of_columns - of_groups @ self._column_means) @ self._root
            means, spread = means + of_columns @ self._effects, spread + loadings @ loadings.T
        return means, spread

    def _averager(self, target: Term, source: Term) -> Any:
        """The matrix that turns a table over `source` into its means over `target`."""
        parts = [sparse.eye_array(1)]
        for factor, levels in enumerate(self.layout.shape):
            if factor in source and factor in target:
                parts.append(sparse.eye_array(levels))
            elif factor in source:
                parts.append(sparse.csr_array(np.full((1, levels), 1 / levels)))
            elif factor in target:
                parts.append(sparse.csr_array(np.ones((levels, 1))))
        return reduce(lambda left, right: sparse.kron(left, right, format="csr"), parts)


def _outermost(terms: Iterable[Term]) -> list[Term]:
    """The terms within no other, whose cells span the whole model."""
    outer: list[Term] = []
    for term in sorted(terms, key=lambda term: (-len(term), term)):
        if not any(set(term) <= set(other) for other in outer):
            outer.append(term)
    return outer


def _indicators(layout: Layout, terms: list[Term]) -> Any:
    """Sparse: a row a cell, and a column for each combination of a term's levels that occurs."""
    rows = np.arange(len(layout.cells))
    blocks = [
        sparse.csr_array(
            (np.ones(len(rows)), (rows, np.unique(layout.places(term), return_inverse=True)[1]))
        )
        for term in terms
    ]
    return sparse.hstack(blocks, format="csr") if blocks else sparse.csr_array((len(rows), 0))
