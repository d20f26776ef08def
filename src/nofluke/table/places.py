"""Where each row stands in its source, for messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nofluke.core.arrays import Bools, Ints

Positions = range | NDArray[Any]  # line numbers, or a log's own ids


@dataclass(frozen=True, kw_only=True, eq=False)
class Places:
    prefixes: tuple[str, ...]  # such as "results.csv, line"
    numbers: Positions
    prefix_of_row: Ints | None = None  # None when there is one prefix

    @classmethod
    def within(cls, source: str, unit: str, numbers: Positions) -> "Places":
        return cls(prefixes=(f"{source}, {unit}",), numbers=numbers)

    @classmethod
    def joined(cls, parts: Sequence["Places"]) -> "Places":
        prefixes: list[str] = []
        owners = []
        for part in parts:
            own = 0 if part.prefix_of_row is None else part.prefix_of_row
            owners.append(np.full(len(part.numbers), len(prefixes)) + own)
            prefixes += part.prefixes
        return cls(
            prefixes=tuple(prefixes),
            numbers=np.concatenate([part._array() for part in parts]),
            prefix_of_row=np.concatenate(owners),
        )

    def describe(self, row: int) -> str:
        prefix = self.prefixes[0 if self.prefix_of_row is None else self.prefix_of_row[row]]
        return f"{prefix} {self.numbers[row]}"

    def take(self, rows: Bools | Ints) -> "Places":
        return Places(
            prefixes=self.prefixes,
            numbers=self._numbers_at(rows),
            prefix_of_row=None if self.prefix_of_row is None else self.prefix_of_row[rows],
        )

    def _numbers_at(self, rows: Bools | Ints) -> NDArray[Any]:
        if isinstance(self.numbers, range) and rows.dtype == bool:
            return np.flatnonzero(rows) + self.numbers.start
        return np.asarray(self._array()[rows])

    def _array(self) -> NDArray[Any]:
        if isinstance(self.numbers, range):
            return np.arange(self.numbers.start, self.numbers.stop)
        return self.numbers
