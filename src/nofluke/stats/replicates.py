"""Bootstrap replicates, their standard errors and the jackknife, with shortcuts for means."""

import math

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.kernels.bootstrap import count_draws, drawn_sums
from nofluke.kernels.random_bits import random_word
from nofluke.stats.group_summaries import power_of_two, standard_deviation
from nofluke.stats.resampled import Evaluator, Statistic, run_kernel
from nofluke.stats.sampling_plans import SamplingPlan

_LABEL = "Bootstrap"
_INNER_RESAMPLES = 50
_JACKKNIFE_GROUPS = 2_000


class Replicator:
    """For any statistic."""

    def __init__(self, statistic: Statistic, plan: SamplingPlan, key: np.uint64) -> None:
        self.plan, self.key = plan, key
        self.evaluator = Evaluator(statistic, plan.samples)
        self.every_unit = np.arange(plan.units)
        self.as_observed = np.ones((1, plan.units), dtype=np.int64)

    def estimate(self) -> float:
        return float(self.evaluate(self.as_observed)[0])

    def replicates(self, resamples: int) -> Floats:
        return self.evaluator.over(lambda *at: self.evaluate(self.draw(*at)), resamples, _LABEL)

    def studentized(self, resamples: int) -> tuple[Floats, Floats, float]:
        """The replicates, the standard error of each, and that of the estimate."""

        step = _INNER_RESAMPLES if self.plan.units < 2_000 else 10  # resamples held at once

        def inner_error(resample: int, counts: Ints) -> float:
            # The outer resamples use counters from 0 up, so negative ones give independent draws.
            key = np.uint64(random_word(self.key, -1 - resample))
            pool = np.repeat(self.every_unit, counts)
            inner = [
                self.evaluate(self._counts(key, pool, start, start + step))
                for start in range(0, _INNER_RESAMPLES, step)
            ]
            return standard_deviation(np.concatenate(inner))

        def work(start: int, stop: int) -> Floats:
            counts = self.draw(start, stop)
            errors = [inner_error(*entry) for entry in enumerate(counts, start)]
            return np.array([self.evaluate(counts), errors])

        replicates, errors = self.evaluator.over(work, resamples, _LABEL, repeats=_INNER_RESAMPLES)
        return replicates, errors, standard_deviation(replicates)

    def acceleration(self) -> float:
        """A sixth of the skewness of the jackknife's influence values, stratum by stratum."""
        left_out, sizes = self.jackknife()
        influence = _centred(-left_out, sizes) * np.repeat(1 - 1 / sizes, sizes)
        if not influence.any():
            return 0.0
        influence /= np.abs(influence).max()
        return float(np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5))

    def jackknife(self) -> tuple[Floats, Ints]:
        """The statistic without each group of units, and the number of groups in each stratum.

        A group is one unit, until there are so many that the cost would grow with their square.
        """
        sizes = self.plan.stratum_sizes
        groups = np.minimum(sizes, np.maximum(_JACKKNIFE_GROUPS * sizes // self.plan.units, 3))
        stratum = np.repeat(np.arange(len(sizes)), sizes)
        shuffled = np.lexsort((np.random.default_rng(int(self.key)).random(len(stratum)), stratum))
        group = (np.cumsum(groups) - groups)[stratum] + shuffled % groups[stratum]
        group[sizes[stratum] == 1] = -1  # every resample holds a stratum's only unit

        def work(start: int, stop: int) -> Floats:
            return self.evaluate((group != np.arange(start, stop)[:, None]).astype(np.int64))

        return self.evaluator.over(work, int(groups.sum()), "Jackknife"), groups

    def draw(self, start: int, stop: int) -> Ints:
        return self._counts(self.key, self.every_unit, start, stop)

    def _counts(self, key: np.uint64, pool: Ints, start: int, stop: int) -> Ints:
        counts = np.zeros((stop - start, len(pool)), np.int64)
        count_draws(key, start, self.plan.edges, self.plan.stratum_sizes[None], pool, counts)
        return counts

    def evaluate(self, counts: Ints) -> Floats:
        return self.evaluator(counts)


class MeanReplicator(Replicator):
    """A mean, or a difference of means, needs only each unit's total and size."""

    def __init__(self, plan: SamplingPlan, key: np.uint64) -> None:
        super().__init__("mean", plan, key)
        self.mean = 0.0
        self.parts: list[tuple[Floats, Ints]] = []  # each sample's signed, centred totals and sizes
        for sign, sample in zip((1, -1), plan.samples, strict=False):
            mean = math.fsum(sample.values.tolist()) / len(sample.values)
            self.mean += sign * mean
            totals = np.bincount(sample.units, sign * (sample.values - mean), plan.units)
            sizes = np.bincount(sample.units, minlength=plan.units)
            self.parts.append((totals.astype(np.float64), sizes))

    def estimate(self) -> float:
        return self.mean

    def evaluate(self, counts: Ints) -> Floats:
        shifts = [_dot(counts, totals) / _dot(counts, sizes) for totals, sizes in self.parts]
        return np.asarray(self.mean + sum(shifts))

    def replicates(self, resamples: int) -> Floats:
        if self.plan.clustered:
            return super().replicates(resamples)
        shares = np.sum([totals / sizes.sum() for totals, sizes in self.parts], axis=0)
        return self.mean + run_kernel(
            drawn_sums,
            self.key,
            resamples,
            self.plan.edges,
            shares,
            steps=len(shares),
            label=_LABEL,
        )

    def studentized(self, resamples: int) -> tuple[Floats, Floats, float]:
        def work(start: int, stop: int) -> Floats:
            counts = self.draw(start, stop)
            return np.array([self.evaluate(counts), self._standard_errors(counts)])

        replicates, errors = self.evaluator.over(work, resamples, _LABEL)
        return replicates, errors, float(self._standard_errors(self.as_observed)[0])

    def jackknife(self) -> tuple[Floats, Ints]:
        shifts = [-totals / (sizes.sum() - sizes) for totals, sizes in self.parts]
        return np.sum(shifts, axis=0), self.plan.stratum_sizes

    def _standard_errors(self, counts: Ints) -> Floats:
        """By linearising each ratio of totals; without clusters or strata this is s / √n."""
        influence = np.zeros(counts.shape)
        for totals, sizes in self.parts:
            rows = _dot(counts, sizes)[:, None]
            influence += (totals - _dot(counts, totals)[:, None] / rows * sizes) / rows
        strata = self.plan.stratum_sizes
        means = np.add.reduceat(counts * influence, self.plan.edges[:-1], axis=1) / strata
        influence -= np.repeat(means, strata, axis=1)
        unbiasing = np.repeat(strata / np.maximum(strata - 1, 1), strata)
        unit = power_of_two(np.concatenate([totals for totals, _ in self.parts]))
        return unit * np.sqrt(_dot(counts * (influence / unit) ** 2, unbiasing))


def _dot(rows: Floats | Ints, column: Floats | Ints) -> Floats:
    """Without BLAS, whose rounding depends on its threads."""
    return np.asarray(np.einsum("ij,j->i", rows, column), dtype=np.float64)


def _centred(values: Floats, sizes: Ints) -> Floats:
    """Each run of `sizes` values, less its mean. A constant run becomes exactly 0."""
    starts = np.cumsum(sizes) - sizes
    values = values - np.repeat(values[starts], sizes)
    return np.asarray(values - np.repeat(np.add.reduceat(values, starts) / sizes, sizes))
