"""The ranks and sums behind the rank tests, from which both p and the working follow."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.core.working import Hypothesis, Step, tabulated
from nofluke.stats.inversion import rejection_level
from nofluke.stats.rank_nulls import (
    exact_rank_sum_tails,
    exact_signed_rank_tails,
    rank_sum_critical_value,
    signed_rank_critical_value,
)
from nofluke.stats.working import critical_f

if TYPE_CHECKING:
    from nofluke.stats.blocked_ranks import FriedmanResult

_MOST_COLUMNS = 8


class PooledRanks:
    """Two independent samples, ranked together. Ws belongs to the smaller, or else to the first."""

    def __init__(self, doubled: Ints, n1: int) -> None:
        self.doubled, self.n1, self.n2 = doubled, n1, len(doubled) - n1
        self.first_is_smaller = n1 <= self.n2

    @property
    def ws(self) -> float:
        own = self.doubled[: self.n1] if self.first_is_smaller else self.doubled[self.n1 :]
        return int(own.sum()) / 2

    @property
    def null_mean(self) -> float:
        return min(self.n1, self.n2) * (len(self.doubled) + 1) / 2

    @property
    def null_sd(self) -> float:
        n = len(self.doubled)
        squares = np.square(np.sort(self.doubled) - (n + 1.0)).sum()
        return math.sqrt(self.n1 * self.n2 / (n * (n - 1)) * squares) / 2

    @property
    def z(self) -> float:
        return (self.ws - self.null_mean) / (self.null_sd or math.inf)

    def tails(self, exact: bool) -> tuple[float, float]:
        """For the first sample lying below, and above, the second."""
        if not np.ptp(self.doubled):
            return 1.0, 1.0
        if exact:
            observed = int(self.doubled[: self.n1].sum())
            return exact_rank_sum_tails(np.sort(self.doubled), self.n1, observed)
        return _normal_tails(self.z if self.first_is_smaller else -self.z)

    def steps(self, scores: Floats, exact: bool, hypothesis: Hypothesis) -> Iterator[Step]:
        order, names = np.argsort(self.doubled, kind="stable"), (hypothesis.a, hypothesis.b)
        table = {
            "Score": scores[order],
            "From": np.where(order < self.n1, *names),
            "Rank": self.doubled[order] / 2,
        }
        moved = f", with {-hypothesis.shift:+g} added to {names[0]}" if hypothesis.shift else ""
        how = f"both samples together{moved}; ties share their mean rank"
        yield Step("Pooled ranks", how, tabulated(table))
        m, n = sorted((self.n1, self.n2))
        whose = names[0] if self.first_is_smaller else names[1]
        yield Step("Ws", f"rank sum of {whose}; n1 = {m:,}, n2 = {n:,}", self.ws)
        yield Step("Ws'", "n1 (n1 + n2 + 1) − Ws", 2 * self.null_mean - self.ws)
        tied = len(np.unique(self.doubled)) < m + n
        if exact:
            side = hypothesis.alternative
            which = "Ws" if (side == "less") == self.first_is_smaller else "Ws'"
            critical = rank_sum_critical_value(m, n, alpha=hypothesis.alpha, alternative=side)
            yield _critical(
                "min(Ws, Ws')" if side == "two-sided" else which, critical, hypothesis, tied
            )
        yield Step("Mean", "n1 (n1 + n2 + 1) / 2", self.null_mean)
        formula = "√(n1 n2 (n1 + n2 + 1) / 12)" + ", reduced for ties" * tied
        yield Step("Standard error", formula, self.null_sd)
        yield Step("z", "(Ws − mean) / standard error", self.z)


@dataclass(frozen=True, eq=False)
class SignedRanks:
    """Differences in rising order of size, with their doubled ranks."""

    ordered: Floats
    doubled: Ints
    split: bool  # whether the ranks of zeros are shared between the two sums

    @classmethod
    def of(cls, d: Floats, zeros: str) -> "SignedRanks":
        """For differences whose ties are exact."""
        kept = d[d != 0] if zeros == "drop" else d
        ordered = kept[np.argsort(np.abs(kept))]
        sizes = np.abs(ordered)
        ranks = np.searchsorted(sizes, sizes) + np.searchsorted(sizes, sizes, side="right") + 1
        return cls(ordered, ranks, zeros == "split")

    @property
    def sums(self) -> tuple[float, float]:
        """W+ and W−."""
        shared = int(self.doubled[self.ordered == 0].sum()) / 2 if self.split else 0
        plus, minus = (int(self.doubled[side * self.ordered > 0].sum()) for side in (1, -1))
        return (plus + shared) / 2, (minus + shared) / 2

    @property
    def null_mean(self) -> float:
        return sum(self.sums) / 2

    @property
    def null_sd(self) -> float:
        counted = self.doubled if self.split else self.doubled[self.ordered != 0]
        return math.sqrt(np.square(counted, dtype=float).sum()) / 4

    @property
    def z(self) -> float:
        """Of T, the smaller sum."""
        return (min(self.sums) - self.null_mean) / (self.null_sd or math.inf)

    def tails(self, exact: bool) -> tuple[float, float]:
        if exact or not self.ordered.any():
            plus = int(self.doubled[self.ordered > 0].sum())
            return exact_signed_rank_tails(self.doubled[self.ordered != 0], plus)
        w_plus, w_minus = self.sums
        return _normal_tails(self.z if w_plus < w_minus else -self.z)

    def steps(self, exact: bool, hypothesis: Hypothesis) -> Iterator[Step]:
        n, (plus, minus) = len(self.ordered), self.sums
        table = {
            "Difference": self.ordered,
            "Rank of size": self.doubled / 2,
            "Signed rank": np.sign(self.ordered) * self.doubled / 2,
        }
        moved = f", less {hypothesis.shift:g}" if hypothesis.shift else ""
        how = f"{hypothesis.difference}{moved}, by size; ties share their mean rank"
        yield Step("Signed ranks", how, tabulated(table))
        if zeros := n - int(np.count_nonzero(self.ordered)):
            fate = "shared between the sums" if self.split else "left out (Pratt)"
            yield Step("Zeros", f"ranked, then {fate}; many books drop them first", zeros)
        yield Step("W+", "sum of the positive ranks", plus)
        yield Step("W−", "sum of the negative ranks", minus)
        yield Step("T", f"the smaller sum; n = {n:,}", min(plus, minus))
        tied, pratt = len(np.unique(self.doubled)) < n, bool(zeros) and not self.split
        if exact and n > zeros:
            side = hypothesis.alternative
            critical = (
                self._own_critical(hypothesis.area)
                if pratt
                else signed_rank_critical_value(n, alpha=hypothesis.alpha, alternative=side)
            )
            which = {"two-sided": "T", "less": "W+", "greater": "W−"}[side]
            yield _critical(which, critical, hypothesis, tied and not pratt)
        yield Step("Mean", "(W+ + W−) / 2" if pratt else "n (n + 1) / 4", self.null_mean)
        formula = "√(Σ rank² / 4)" if tied or pratt else "√(n (n + 1) (2n + 1) / 24)"
        yield Step("Standard error", formula, self.null_sd)
        yield Step("z", "(T − mean) / standard error", self.z)

    def _own_critical(self, area: float) -> float | None:
        """No printed table allows for ranks that zeros have taken."""
        ranks = self.doubled[self.ordered != 0]
        rejected = bisect_right(
            range(int(ranks.sum()) // 2),
            rejection_level(area),
            key=lambda doubled: exact_signed_rank_tails(ranks, doubled)[0],
        )
        return (rejected - 1) / 2 if rejected else None


def friedman_steps(
    ranks: Floats, result: "FriedmanResult", hypothesis: Hypothesis
) -> Iterator[Step]:
    (n, k), names = ranks.shape, hypothesis.groups
    table = {"#": range(1, n + 1)} | dict(zip(names[:_MOST_COLUMNS], ranks.T, strict=False))
    some = f"; cut to {_MOST_COLUMNS} of {k:,} columns" * (k > _MOST_COLUMNS)
    yield Step("Ranks", f"within each row, 1 for the best{some}", tabulated(table))
    totals = {"Name": names, "Rank sum": ranks.sum(axis=0), "Mean rank": result.mean_ranks}
    yield Step("Rank sums", f"R, over n = {n:,} rows and k = {k:,} columns", tabulated(totals))
    tied = np.any(np.sort(ranks) != np.arange(1, k + 1))
    formula = "12 ΣR² / (n k (k + 1)) − 3n (k + 1)" + ", then any tie correction" * bool(tied)
    yield Step("χ²", formula, result.statistic)
    level = f"on {k - 1:,} degrees of freedom, α = {hypothesis.alpha:g}"
    yield Step("Critical χ²", level, float(special.chdtri(k - 1, hypothesis.alpha)))
    if result.method == "f":
        yield Step("F", "(n − 1) χ² / (n (k − 1) − χ²)", result.iman_davenport)
        yield critical_f((result.df[0], result.df[1]), hypothesis.alpha)


def _normal_tails(z: float) -> tuple[float, float]:
    return float(special.ndtr(z)), float(special.ndtr(-z))


def _critical(statistic: str, value: float | None, hypothesis: Hypothesis, tied: bool) -> Step:
    rule = "none: the samples are too small" if value is None else f"reject if {statistic} ≤ this"
    guide = "; the table ignores ties, and p does not" * tied
    return Step("Critical value", f"{hypothesis.level}; {rule}{guide}", value)
