"""The variance of scores on shared units, where each model may have been trained several times."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import listing
from nofluke.core.results import Caveat
from nofluke.inference.contrasts import Method
from nofluke.inference.power_curves import runs_after
from nofluke.inference.study import counted_range
from nofluke.stats.ratios import ratio
from nofluke.stats.student import satterthwaite_df


@dataclass(frozen=True, kw_only=True, eq=False)
class Noise:
    """What retraining and sampling add to the variance of a model's score."""

    runs: Floats
    between: Floats  # the variance among the runs' scores, over their number
    residual: Floats  # as much of that as run × unit noise explains
    within: Floats  # from drawing only so many samples of each item

    def __getitem__(self, models: Ints) -> "Noise":
        return Noise(**{name: values[models] for name, values in vars(self).items()})

    @property
    def excess(self) -> Floats:
        """The variance among units already holds the residual, so only the rest is added."""
        return np.maximum(self.between - self.residual, 0)

    def without(self, removed: Floats) -> "Noise":
        """With less run × unit noise."""
        kept = 1 - np.minimum(ratio(removed, self.residual), 1)
        between = self.excess + kept * (self.between - self.excess)
        return replace(self, between=between, residual=kept * self.residual)


@dataclass(frozen=True, kw_only=True, eq=False)
class Variance:
    """Of models' scores or of pairs' differences, in squares of `scale`."""

    scale: float
    units: Floats  # from the choice of items, clusters or times
    unit_df: Floats | float
    sides: tuple[Noise, ...]  # one for a model, two for a pair

    @property
    def total(self) -> Floats:
        return self.units + sum(side.excess for side in self.sides)

    @property
    def error(self) -> Floats:
        return self.scale * np.sqrt(self.total)

    @property
    def df(self) -> Floats:
        """Satterthwaite's."""
        total = np.where(self.total > 0, self.total, np.inf)
        first, last = self.sides[0].runs, self.sides[-1].runs
        shares = [side.between / total for side in self.sides]
        dfs = [np.maximum(side.runs - 1, 1) for side in self.sides]
        from_runs = 1 / satterthwaite_df(shares, dfs)
        # With unequal run counts, a few runs whose variance is low by chance would get too many df.
        fewest = np.minimum(first, last)
        lopsided = (first != last) & (fewest > 1) & (fewest < 5)
        from_runs = np.where(lopsided, sum(shares) ** 2 / np.maximum(fewest - 1, 1), from_runs)
        inverse = (self.units / total) ** 2 / self.unit_df + from_runs
        return np.where(inverse > 0, 1 / np.clip(inverse, 1e-300, 1), self.unit_df)

    def with_units(self, growth: Floats) -> "Variance":
        return replace(
            self,
            units=self.units / growth,
            unit_df=np.maximum((self.unit_df + 1) * growth - 1, 1),
            sides=tuple(side.without(side.residual * (1 - 1 / growth)) for side in self.sides),
        )

    def with_samples(self, growth: Floats) -> "Variance":
        removed = [side.within * (1 - 1 / growth) for side in self.sides]
        return replace(
            self,
            units=self._units_without(removed),
            sides=tuple(side.without(part) for side, part in zip(self.sides, removed, strict=True)),
        )

    def with_runs(self, runs: Floats, current: int) -> "Variance":
        """A model that was trained once stays so: nothing is known of its retrainings."""
        sides = []
        for side in self.sides:
            planned = np.where(side.runs > 1, runs_after(side.runs, current, runs), 1.0)
            kept = side.runs / planned
            sides.append(
                replace(
                    side, runs=planned, between=kept * side.between, residual=kept * side.residual
                )
            )
        removed = [old.residual - new.residual for old, new in zip(self.sides, sides, strict=True)]
        return replace(self, units=self._units_without(removed), sides=tuple(sides))

    def _units_without(self, removed: list[Floats]) -> Floats:
        # By chance an estimated part can exceed the whole; it is then taken to be the whole.
        parts = sum(np.maximum(side.residual, side.within) for side in self.sides)
        fits = np.minimum(ratio(self.units, parts), 1)
        return np.asarray(np.maximum(self.units - fits * sum(removed), 0))


def with_run_variance(method: Method) -> Method:
    detail = (
        "The variance among each model's runs was added, with Satterthwaite's degrees of freedom."
    )
    return replace(
        method,
        detail=f"{method.detail} {detail}".strip(),
        cites=(*method.cites, "satterthwaite1946"),
    )


def runs_a_model(counts: Ints) -> str:
    return f"{counted_range(counts.min(), counts.max(), 'run')} a model"


def caveats_of_runs(models: Sequence[str], runs: Ints) -> Iterator[Caveat]:
    once = [model for model, count in zip(models, runs, strict=True) if count == 1]
    if runs.max() > 1 and once:
        yield Caveat(
            code="single_run",
            message=f"There is one run of {listing(once)}, taken as fixed: luck in training it is "
            "not counted. If it can be retrained, add runs.",
        )
    if np.any(runs == 2):
        yield Caveat(
            code="few_runs",
            message="Two runs of a model say little of how its runs vary, and if they agree by "
            "chance the interval is too narrow. Use at least three.",
        )
