"""A study of factors: scores laid out by independent unit, for an analysis of variance."""

from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from nofluke.columns.averages import group_means
from nofluke.columns.keys import Key, grouped
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat

CELLS_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class Factor:
    name: str
    levels: tuple[str, ...]
    within: bool  # every block has all of its levels
    names_datasets: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class FactorStudy:
    """The unit is a block where there are blocks, and otherwise a row."""

    scores: tuple[str, ...]  # several are the levels of the last factor
    factors: tuple[Factor, ...]  # in the user's order
    block: str | None
    blocks: tuple[str, ...]  # their names; none where rows serve as blocks
    values: Floats  # units × each factor within them
    codes: Ints  # units × factors between them
    averaged: tuple[int, int] = (1, 1)  # fewest and most rows behind a value
    caveats: tuple[Caveat, ...] = ()

    @property
    def between(self) -> tuple[Factor, ...]:
        return tuple(factor for factor in self.factors if not factor.within)

    @property
    def within(self) -> tuple[Factor, ...]:
        return tuple(factor for factor in self.factors if factor.within)

    def groups(self, asked_by: str, *, at_least: int = 1) -> list[Floats]:
        """The independent scores of each level, for an option that takes one factor alone."""
        first = self.factors[0]
        if first.within or len(self.factors) > 1:
            raise NoflukeError(
                f"{asked_by} is for one factor with independent scores. Leave it out, or give a "
                f"single {option('factors')} and {option('score')} and no {option('block')}."
            )
        groups = list(grouped(self.values, Key(self.codes[:, 0], len(first.levels))))
        few = [n for n, group in zip(first.levels, groups, strict=True) if len(group) < at_least]
        if few:
            raise NoflukeError(
                f"{asked_by} needs at least {at_least} scores at each level of {first.name}. "
                f"Add runs for {listing(few)}, or leave out {asked_by}."
            )
        return groups

    def by_block(self, asked_by: str) -> Floats:
        """Blocks × levels of the first factor, averaged over the others."""
        if not self.factors[0].within:
            raise NoflukeError(
                f"{asked_by} ranks the levels of {self.factors[0].name} within blocks. Pass a "
                f"{option('block')} that holds them all, or use {option('post_hoc', 'dunn')}."
            )
        blocks, levels = self.values.shape[:2]
        cells = np.arange(self.values.size) // (self.values.size // (blocks * levels))
        return group_means(self.values.ravel(), Key(cells, blocks * levels)).reshape(blocks, levels)

    def describe(self, unit: int, *within: int) -> str:
        """Where one of `values` belongs: 'model = a, dataset = iris'."""
        places = zip((*self.between, *self.within), (*self.codes[unit], *within), strict=True)
        words = [f"{factor.name} = {factor.levels[level]}" for factor, level in places]
        return ", ".join([*words, f"{self.block} = {self.blocks[unit]}"] if self.blocks else words)

    def empty_cells(self) -> str:
        """The combinations of factors between units that have no score, as prose, if any."""
        if len(self.between) < 2:
            return ""
        shape = [len(factor.levels) for factor in self.between]
        filled = np.zeros(shape, dtype=bool)
        filled[tuple(self.codes.T)] = True
        return name_empty_cells({f.name: f.levels for f in self.between}, filled)


def name_empty_cells(levels: dict[str, tuple[str, ...]], filled: Bools) -> str:
    """'(model, dataset) = (a, iris), (b, wine) and 7 more'."""
    count = filled.size - int(filled.sum())
    if count == 0:
        return ""
    empty = (
        cell for cell, full in zip(product(*levels.values()), filled.flat, strict=True) if not full
    )
    cells = [f"({', '.join(cell)})" for cell in islice(empty, CELLS_NAMED)]
    more = [f"{count - len(cells):,} more"] if count > len(cells) else []
    return f"({', '.join(levels)}) = {listing([*cells, *more])}"
