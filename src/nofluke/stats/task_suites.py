"""Scores of several runs on each task of a suite. Every task weighs the same, whatever its runs.

Reference: Agarwal, Schwarzer, Castro, Courville and Bellemare (2021), NeurIPS 34.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.chunks import chunks
from nofluke.core.streams import FEW_DRAWS, new_key, numbers_below
from nofluke.stats.resampled import run_kernel

_LABEL = "Resampling runs"
_CHUNK = 250_000  # scores drawn at once


@dataclass(frozen=True, eq=False)
class TaskScores:
    """One model's runs, task by task, and ascending within a task."""

    scores: Floats
    runs: Ints

    @classmethod
    def of(cls, tasks: Sequence[Floats]) -> "TaskScores":
        return cls(
            np.concatenate([np.sort(runs) for runs in tasks]), np.array(list(map(len, tasks)))
        )

    @cached_property
    def task(self) -> Ints:
        return np.repeat(np.arange(len(self.runs)), self.runs)

    def means(self, values: Floats) -> Floats:
        """Of a value for each run, by task."""
        return np.asarray(np.bincount(self.task, values) / self.runs)

    def mean_variances(self, values: Floats) -> Floats:
        """The variance of each of those means; 0 for a task with one run."""
        shifted = values - values[np.cumsum(self.runs) - 1][self.task]  # exact for equal runs
        squares = self.means((shifted - self.means(shifted)[self.task]) ** 2)
        return squares / np.maximum(self.runs - 1, 1)

    def aggregate(self, how: str) -> float:
        """`iqm` of all runs, or the `mean` or `median` of the tasks' means."""
        if how != "iqm":
            return float(_of_means(how, self.scores[None], self.runs)[0])
        levels, above = self.profile()
        kept = np.diff(np.clip(1 - above, self._trim, 1 - self._trim), prepend=self._trim)
        return float(kept @ levels / (1 - 2 * self._trim))

    def bootstrap(self, how: str, drawn: Ints, resamples: int, rng: np.random.Generator) -> Floats:
        """The aggregate of resamples that draw so many runs of each task, with replacement."""
        if how == "iqm":
            is_few = drawn.sum() * resamples <= FEW_DRAWS
            return (self._few_iqms if is_few else self._many_iqms)(drawn, resamples, new_key(rng))
        runs = np.repeat(self.runs, drawn)
        first = np.repeat(np.cumsum(self.runs) - self.runs, drawn)
        bound = int(runs[0]) if np.ptp(runs) == 0 else runs  # one bound is much the quicker
        aggregates = []
        for chunk in chunks(resamples, _CHUNK // len(runs), _LABEL):
            shape = chunk.stop - chunk.start, len(runs)
            picks = first + rng.integers(bound, size=shape)
            aggregates.append(_of_means(how, self.scores[picks], drawn))
        return np.concatenate(aggregates)

    def profile(self) -> tuple[Floats, Floats]:
        """Each distinct score, and the share of runs that lie above it."""
        levels, level = np.unique(self.scores, return_inverse=True)
        shares = np.bincount(level, 1 / self.runs[self.task]) / len(self.runs)
        return levels, np.append(np.cumsum(shares[:0:-1])[::-1], 0.0)

    def quartiles(self) -> Floats:
        levels, above = self.profile()
        return levels[np.searchsorted(1 - above, [0.25, 0.75])]

    @property
    def _trim(self) -> float:
        """Like scipy.stats.trim_mean, cut a whole number of the observed runs from each end."""
        return len(self.scores) // 4 / len(self.scores)

    def _many_iqms(self, drawn: Ints, resamples: int, key: np.uint64) -> Floats:
        from nofluke.kernels.task_resamples import trimmed_means

        levels, level = np.unique(self.scores, return_inverse=True)
        data = levels, level, self.runs, drawn, self._trim
        return run_kernel(trimmed_means, key, resamples, *data, steps=2 * len(level), label=_LABEL)

    def _few_iqms(self, drawn: Ints, resamples: int, key: np.uint64) -> Floats:
        task = np.repeat(np.arange(len(drawn)), drawn)
        first, order = (np.cumsum(self.runs) - self.runs)[task], np.argsort(self.scores)
        rank, shares = np.argsort(order), (1 / (len(drawn) * drawn))[self.task][order]
        iqms = []
        for chunk in chunks(resamples, _CHUNK // 8 // len(task), _LABEL):
            picks = first + numbers_below(key, range(resamples)[chunk], len(task), self.runs[task])
            ranks = np.sort(rank[picks])
            passed = np.clip(shares[ranks].cumsum(axis=1), self._trim, 1 - self._trim)
            iqms.append(
                np.sum(np.diff(passed, prepend=self._trim) * self.scores[order][ranks], axis=1)
            )
        return np.asarray(np.concatenate(iqms) / (1 - 2 * self._trim))


def _of_means(how: str, scores: Floats, runs: Ints) -> Floats:
    """Each row holds so many runs of each task."""
    means = np.add.reduceat(scores, np.cumsum(runs) - runs, axis=1) / runs
    return np.asarray(means.mean(axis=1) if how == "mean" else np.median(means, axis=1))


def superiority(a: TaskScores, b: TaskScores) -> tuple[float, Floats, Floats]:
    """The chance that a run of a scores above one of b on a random task, ties counting half.

    The scores must be ranks within a task, from 0 up to below 1. Also returned is what each task
    adds to the variance of that chance through a's runs, and through b's.
    """
    ours, theirs = a.task + a.scores, b.task + b.scores
    beats, beaten = (
        _share_below(ours, theirs, a.task, b.runs),
        _share_below(theirs, ours, b.task, a.runs),
    )
    tasks = len(a.runs)
    chance = float(a.means(beats).mean())
    return chance, a.mean_variances(beats) / tasks**2, b.mean_variances(beaten) / tasks**2


def _share_below(keys: Floats, others: Floats, task: Ints, runs: Ints) -> Floats:
    passed = (np.searchsorted(others, keys, "left") + np.searchsorted(others, keys, "right")) / 2
    return np.asarray((passed - (np.cumsum(runs) - runs)[task]) / runs[task])
