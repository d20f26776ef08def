"""Which rows a bootstrap draws together, and from among which others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats, Ints
from nofluke.core.checks import label_codes
from nofluke.core.errors import NoflukeError
from nofluke.stats.resampled import Sample, row_order


@dataclass(frozen=True, kw_only=True, eq=False)
class SamplingPlan:
    """A unit is a row, a pair or a cluster. Independent samples lie in different strata."""

    samples: tuple[Sample, ...]
    edges: Ints  # stratum h holds the units from edges[h] to edges[h + 1]
    paired: bool
    clustered: bool

    @property
    def units(self) -> int:
        return int(self.edges[-1])

    @cached_property
    def stratum_sizes(self) -> Ints:
        return np.diff(self.edges)


def sampling_plan(
    arrays: Sequence[Floats], *, paired: bool, strata: ArrayLike | None, clusters: ArrayLike | None
) -> SamplingPlan:
    independent = len(arrays) == 2 and not paired
    columns = [np.concatenate(arrays)] if independent else arrays
    n = len(columns[0])
    in_y = np.arange(n) >= len(arrays[0])
    stratum, cluster = _codes(strata, "strata", n) + n * in_y, _codes(clusters, "clusters", n)
    order = row_order(stratum, cluster, *columns)

    opens_stratum = np.diff(stratum[order], prepend=-1) != 0
    opens_unit = opens_stratum | (clusters is None) | (np.diff(cluster[order], prepend=-1) != 0)
    units = np.cumsum(opens_unit) - 1
    if clusters is not None and units[-1] != cluster.max():
        raise NoflukeError(
            "Each cluster must lie within one stratum, and within one of two unpaired samples. "
            "If a label is reused for unrelated clusters, make the labels distinct."
        )

    samples = [Sample(column[order], units) for column in columns]
    if independent:
        values = samples[0].values
        samples = [Sample(values[rows], units[rows]) for rows in (~in_y, in_y)]
    if any(sample.units[0] == sample.units[-1] for sample in samples):
        raise NoflukeError("The bootstrap needs at least 2 clusters in each sample, and has 1.")
    return SamplingPlan(
        samples=tuple(samples),
        edges=np.append(units[opens_stratum], units[-1] + 1),
        paired=len(arrays) == 2 and paired,
        clustered=clusters is not None,
    )


def _codes(labels: ArrayLike | None, name: str, n: int) -> Ints:
    return np.zeros(n, dtype=np.int64) if labels is None else label_codes(labels, name, n)
