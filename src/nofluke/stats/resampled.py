"""What the bootstrap and permutation tests share: a statistic of many resamples, and its ties.

A resample is a row of counts, one for each unit, so no resample is ever copied or sorted.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks, limits
from nofluke.core.arrays import Floats, Ints
from nofluke.core.chunks import chunks
from nofluke.core.errors import NoflukeError
from nofluke.core.ties import tolerance
from nofluke.stats.group_summaries import power_of_two

Statistic = str | Callable[..., float]

BUILT_IN = ("mean", "median", "iqm", "std")
_TRIMS = {"mean": 0.0, "iqm": 0.25, "median": 0.5}
_COUNTS_A_CHUNK = 2**17


@dataclass(frozen=True, eq=False)
class Sample:
    values: Floats
    units: Ints  # for each row, the column of the counts that says how often it occurs


def run_kernel(
    kernel: Callable[..., Floats],
    key: np.uint64,
    resamples: int,
    *data: Any,
    steps: int,
    label: str,
    fewest: int = 1,
) -> Floats:
    """`kernel(key, start, stop, *data)` on all resamples, of so many `steps` each, on threads.

    A chunk has at least `fewest` resamples. They are joined along the last axis.
    """
    from nofluke.kernels.compile import chunk_size, in_chunks

    size = max(chunk_size(steps), fewest)
    parts = in_chunks(lambda *at: kernel(key, *at, *data), resamples, size=size, label=label)
    return np.concatenate(parts, axis=-1)


class Evaluator:
    """A built-in statistic of one sample, its difference between two, or the user's function."""

    def __init__(self, statistic: Statistic, samples: Sequence[Sample]) -> None:
        self.statistic = statistic
        self.samples = samples if callable(statistic) else [_ascending(s) for s in samples]

    def __call__(self, counts: Ints) -> Floats:
        if callable(self.statistic):
            return np.array([self._call_user(self.statistic, row) for row in counts])
        first, *second = (_built_in(self.statistic, sample, counts) for sample in self.samples)
        return first - second[0] if second else first

    def over(
        self, work: Callable[[int, int], Floats], total: int, label: str, *, repeats: int = 1
    ) -> Floats:
        """Join `work(start, stop)`, which evaluates `repeats` resamples a task, along axis -1."""
        from nofluke.kernels.compile import in_chunks

        rows = sum(len(sample.units) for sample in self.samples)
        size = max(1, _COUNTS_A_CHUNK // (rows * repeats))
        if not callable(self.statistic):
            return np.concatenate(in_chunks(work, total, size=size, label=label), axis=-1)
        # The user's function may be slow, and need not be safe on threads.
        parts = [work(chunk.start, chunk.stop) for chunk in chunks(total, min(size, 16), label)]
        return np.concatenate(parts, axis=-1)

    def _call_user(self, function: Callable[..., float], counts: Ints) -> float:
        arrays = [np.repeat(s.values, counts[s.units], axis=0) for s in self.samples]
        try:
            value = float(function(*arrays))
        except TypeError as error:
            raise NoflukeError(
                f"statistic must take {'x and y' if len(arrays) == 2 else 'x'} and return one "
                f"number: {error}"
            ) from error
        if not math.isfinite(value):
            raise NoflukeError(
                f"statistic returned {value}. Make it finite on the data and on every resample, "
                "in which rows may be repeated or absent."
            )
        return value


def _ascending(sample: Sample) -> Sample:
    order = np.argsort(sample.values, kind="stable")
    return Sample(sample.values[order], sample.units[order])


def _built_in(name: str, sample: Sample, counts: Ints) -> Floats:
    from nofluke.kernels.counted_statistics import standard_deviations, trimmed_means

    centre = float(sample.values[len(sample.values) // 2])  # keeps an offset out of long sums
    if name == "std":
        unit = power_of_two(sample.values - centre)
        return unit * standard_deviations((sample.values - centre) / unit, sample.units, counts)
    return centre + trimmed_means(sample.values - centre, sample.units, counts, _TRIMS[name])


def checked_samples(
    x: ArrayLike, y: ArrayLike | None, statistic: Statistic, *, paired: bool, at_least: int
) -> list[Floats]:
    """One array or two. For the user's own function, a row may hold several numbers."""
    if not callable(statistic):
        checks.one_of(statistic, BUILT_IN, "statistic")
    ndim = 2 if callable(statistic) and np.asarray(x, dtype=object).ndim == 2 else 1
    if y is None:
        return [checks.finite_array(x, "x", ndim=ndim, at_least=at_least)]
    if paired:
        return list(checks.paired_arrays(x, y, ndim=ndim, at_least=at_least))
    first = checks.finite_array(x, "x", ndim=ndim, at_least=at_least)
    second = checks.finite_array(y, "y", ndim=ndim, at_least=at_least)
    if first.shape[1:] != second.shape[1:]:
        raise NoflukeError("x and y must have the same number of columns.")
    return [first, second]


def checked_resamples(resamples: int, name: str = "resamples", *, at_least: int = 1) -> int:
    count = checks.whole_number(resamples, name, at_least=at_least)
    limits.RESAMPLES.check(count)
    return count


def row_order(*arrays: Floats | Ints) -> Ints:
    """An order that depends on the rows' contents alone, by the first array first."""
    return np.lexsort(np.column_stack(arrays).T[::-1])


def typical_rounding(arrays: Sequence[Floats]) -> float:
    """How far rounding may move a statistic that is in the data's units. Outliers do not count."""
    slacks = np.concatenate([tolerance(array).ravel() for array in arrays])
    return float(np.median(slacks[slacks > 0])) if slacks.any() else 0.0


def tie_slack(replicates: Floats, observed: float, rounding: float) -> float:
    """How near the observed statistic a replicate must be to tie with it.

    A small difference of large means carries the data's `rounding`, not its own. The statistic may
    be in other units, though, so the replicates' spread bounds the slack from both sides.
    """
    inherited = min(rounding, 1e-3 * float(np.ptp(replicates)))
    negligible = 1e-9 * float(np.median(np.abs(replicates - observed)))
    return max(inherited, negligible, 16 * math.ulp(observed))
