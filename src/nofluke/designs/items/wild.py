"""The restricted wild cluster bootstrap, with Rademacher weights."""

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.designs.items.resampling import halves
from nofluke.designs.items.variance import Units
from nofluke.inference.contrasts import Method

METHOD = Method(
    key="wild_cluster", name="restricted wild cluster bootstrap", cites=("cameron2008",)
)

_EVEN = 0.9  # clusters that count for this share of their number are as good as equal
_MANY = 200  # with this many degrees of freedom, t needs no second opinion


def is_needed(units: Units) -> bool:
    return units.codes is not None and units.df + 1 < min(_EVEN * units.count, _MANY)


def wild_pvalue(sums: Floats, sizes: Floats, draws: int, seed: int) -> float:
    """For a mean above 0, from each cluster's sum. Few clusters get every pattern of signs."""
    shares = sizes / sizes.sum()

    def studentised(signed: Floats) -> Floats:
        """The CR2 t as an angle, which keeps its order and is finite where nothing varies."""
        total = signed.sum(axis=-1, keepdims=True)
        error = np.sqrt(np.square(signed - shares * total) @ (1 / (1 - shares)))
        return np.asarray(np.arctan2(total[..., 0], error))

    observed, total = studentised(sums), min(2 ** len(sums), draws + 1)
    flips = halves(len(sums), draws, seed, "Wild bootstrap")
    short = sum(np.sum(studentised((1 - 2 * each) * sums) < observed - 1e-12) for each in flips)
    return float(total - short) / total
