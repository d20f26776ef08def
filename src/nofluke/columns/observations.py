"""Every score with its labels, whatever shape the table had."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.averages import group_means
from nofluke.columns.keys import Key, joint, key_of, name_at, subset
from nofluke.columns.layout import Layout
from nofluke.columns.truth import Truth
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.curves import Curves
from nofluke.core.measures import Measure
from nofluke.core.pairing import Pairing
from nofluke.core.results import Caveat, Guess
from nofluke.core.ties import keep_precision
from nofluke.table import Labels


class StudyFields(TypedDict):
    models: tuple[str, ...]
    score: str
    higher_is_better: bool
    direction_guess: Guess | None
    left_out: tuple[str, ...]
    roles: Mapping[str, str]
    caveats: tuple[Caveat, ...]
    pairing: Pairing | None
    curves: Curves | None
    measures: Mapping[str, Measure]
    failures: Mapping[str, int]


@dataclass(frozen=True, kw_only=True, eq=False)
class Observations:
    layout: Layout
    keys: Mapping[str, Labels]
    values: Floats  # NaN where the cell is blank
    score: str
    higher_is_better: bool
    direction_guess: Guess | None
    caveats: tuple[Caveat, ...]
    truth: Truth | None = None  # a label for each row of the table, where values are predictions
    cells: Ints | None = None  # each one's cell in the layout, once some are left out
    pairing: Pairing | None = None  # once a design has paired them
    curves: Curves | None = None  # where each value sums up a learning curve
    measures: Mapping[str, Measure] = field(default_factory=dict)  # by task, where they differ
    fill_from: str | None = None  # these two say how gaps are still to be filled
    fill_worst: bool = False
    lends_only: bool = False  # `fill_from` was read for its scores, and is not to be compared
    failures: Mapping[str, int] = field(default_factory=dict)  # how many were, for each model

    @property
    def models(self) -> tuple[str, ...]:
        return self.keys["model"].names

    @property
    def source(self) -> str:
        return self.layout.table.source

    @property
    def is_percent(self) -> bool:
        """Whether the score's name or its cells say so."""
        is_named = "%" in self.score or {"percent", "pct"} & {*vocabulary.words(self.score)}
        return bool(is_named) or any(map(self.layout.table.is_percent, self.layout.columns))

    @property
    def key_roles(self) -> list[str]:
        """The usual ones first, then a design's own."""
        return self.having(*dict.fromkeys([*NOUNS, *self.keys]))

    def having(self, *roles: str) -> list[str]:
        return [role for role in roles if role in self.keys]

    def key(self, *roles: str) -> Key:
        """The combinations of those of the roles that the table has."""
        parts = [key_of(self.keys[role]) for role in self.having(*roles)]
        return joint(*parts) if parts else Key(np.zeros(len(self.values), dtype=np.int32), 1)

    def cell(self, entry: int) -> int:
        return int(entry if self.cells is None else self.cells[entry])

    def rows(self) -> Ints:
        """Each one's row in the table."""
        cells = np.arange(len(self.values)) if self.cells is None else self.cells
        return cells % len(self.layout.table)

    def place(self, entry: int) -> str:
        return self.layout.place(self.cell(entry))

    def describe(self, entry: int, roles: Sequence[str]) -> str:
        """Such as 'data set iris, fold 3'."""
        named = (f"{NOUNS[role]} {name_at(self.keys[role], entry)}" for role in self.having(*roles))
        return ", ".join(named)

    def keeping(self, keep: Bools) -> "Observations":
        return self.taking(np.flatnonzero(keep))

    def taking(self, entries: Ints) -> "Observations":
        return dataclasses.replace(
            self,
            keys={role: subset(labels, entries) for role, labels in self.keys.items()},
            values=self.values[entries],
            cells=entries if self.cells is None else self.cells[entries],
        )

    def without(self, *roles: str) -> "Observations":
        keys = {role: labels for role, labels in self.keys.items() if role not in roles}
        return dataclasses.replace(self, keys=keys)

    def noting(self, code: str, message: str) -> "Observations":
        caveats = (*self.caveats, Caveat(code=code, message=message))
        return dataclasses.replace(self, caveats=caveats)

    def guessing(self, guess: Guess) -> "Observations":
        return dataclasses.replace(self, caveats=(*self.caveats, guess))

    def gone(self, role: str) -> list[str]:
        """The members of a role that the table has, and that no score is left of."""
        before, after = self.layout.keys[role].names, self.keys[role].names
        kept = set(after if len(after) < len(before) else ())
        return [name for name in before if name not in kept] if kept else []

    def _left_out(self) -> Iterator[str]:
        for role in self.having("model", "dataset", "cluster", "fold", "item"):
            if names := self.gone(role):
                yield f"{vocabulary.members(role, names)}, for missing scores"

    def study_fields(self) -> StudyFields:
        return StudyFields(
            models=self.models,
            score=self.score,
            higher_is_better=self.higher_is_better,
            direction_guess=self.direction_guess,
            left_out=tuple(self._left_out()),
            roles=dict(self.layout.roles),
            caveats=self.caveats,
            pairing=self.pairing,
            curves=self.curves,
            measures=self.measures,
            failures=self.failures,
        )


def score_matrix(found: Observations, *units: str) -> Floats:
    """Units × models, with the scores of a cell averaged. No cell may be empty."""
    unit, model = found.key(*units), found.key("model")
    if unit.size * model.size == len(found.values):
        matrix = np.empty((unit.size, model.size))
        matrix[unit.codes, model.codes] = found.values
        return matrix
    means = keep_precision(group_means(found.values, joint(unit, model)), found.values)
    return means.reshape(unit.size, model.size)
