"""Integer codes for combinations of labels, found by scattering rather than sorting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nofluke.core.arrays import Ints
from nofluke.table import Labels
from nofluke.table.labels import Codes


@dataclass(frozen=True, eq=False)
class Key:
    """Each entry's group. Groups are numbered from 0 in order, and none is empty."""

    codes: Codes
    size: int

    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=self.size)

    def members(self) -> Ints:
        """One entry of each group."""
        members, n = np.full(self.size, -1), len(self.codes)
        # In a table written by nested loops, its head or an even sample has every group.
        for stop, step in ((min(self.size, n), 1), (n, n // max(self.size, 1) or 1), (n, 1)):
            members[self.codes[:stop:step]] = np.arange(0, stop, step)
            if members.min(initial=0) >= 0:
                break
        return members


def key_of(labels: Labels) -> Key:
    """Blanks form a group of their own, the first."""
    if labels.codes.min(initial=0) < 0:
        return Key(labels.codes + 1, len(labels.names) + 1)
    return Key(labels.codes, len(labels.names))


def name_at(labels: Labels, entry: int) -> str:
    code = labels.codes[entry]
    return labels.names[code] if code >= 0 else "(blank)"


def joint(first: Key, *others: Key) -> Key:
    """The combinations that occur, in dictionary order."""
    for other in others:
        size = first.size * other.size
        codes = first.codes.astype(_integer(size))
        codes *= other.size
        codes += other.codes
        first = _without_empty_groups(codes, size)
    return first


def determines(fine: Key, coarse: Key) -> bool:
    """Whether `coarse` is constant within each group of `fine`."""
    seen = np.empty(fine.size, dtype=coarse.codes.dtype)
    seen[fine.codes] = coarse.codes
    return bool(np.array_equal(seen[fine.codes], coarse.codes))


def subset(labels: Labels, entries: NDArray[Any]) -> Labels:
    """The labels of some entries, without the names that no longer occur."""
    codes = labels.codes[entries]
    used = np.zeros(len(labels.names) + 1, dtype=bool)
    used[codes] = True
    renumbered = np.append(np.cumsum(used[:-1]) - 1, -1).astype(codes.dtype)
    names = tuple(labels.names[code] for code in np.flatnonzero(used[:-1]))
    return Labels(codes=renumbered[codes], names=names)


def grouped(values: NDArray[Any], key: Key) -> Sequence[NDArray[Any]]:
    """Each group's values, in the order given."""
    order = np.argsort(key.codes, kind="stable")
    return np.split(values[order], np.cumsum(key.counts())[:-1])


def counts_up(codes: Codes, size: int) -> bool:
    """Whether the codes are 0, 1, 2, ... as those of a full, sorted table are."""
    return len(codes) == size and bool(np.all(codes[1:] > codes[:-1]))


def _without_empty_groups(codes: Codes, size: int) -> Key:
    if counts_up(codes, size):
        return Key(codes, size)
    if size > 8 * len(codes) + 1024:  # a table of every possible code would outgrow the data
        distinct, renumbered = np.unique(codes, return_inverse=True)
        return Key(renumbered, len(distinct))
    used = np.zeros(size, dtype=bool)
    used[codes] = True
    if used.all():
        return Key(codes, size)
    place = np.cumsum(used, dtype=codes.dtype) - 1
    return Key(place[codes], int(place[-1]) + 1)


def _integer(size: int) -> type[np.signedinteger[Any]]:
    return np.int32 if size < 2**31 else np.int64
