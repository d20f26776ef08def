"""Items that an automatic judge scored, with gold labels on some of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import counted, listing
from nofluke.core.results import Caveat, Interval
from nofluke.core.streams import generator
from nofluke.core.working import Step
from nofluke.designs.items.study import ItemsStudy
from nofluke.inference.analysis import OneTestAnalysis, Supplement
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts
from nofluke.inference.judges import Judged
from nofluke.inference.power_curves import NoncentralCurve, PowerCurve, curve_through
from nofluke.stats.powered import Moments

if TYPE_CHECKING:
    from nofluke.inference.planning import Goal

_METHOD = Method(
    key="prediction_powered",
    name="prediction-powered t test",
    detail="The judge's scores on all items were corrected by the gold labels, with a weight tuned "
    "for each model and pair. The labelled items were taken to be a random sample.",
    cites=("angelopoulos2023",),
)
_SAME_SHARE = "Where items are added, the plan takes as large a share of them to get gold labels."


@dataclass(frozen=True, kw_only=True, eq=False)
class _LabelsCurve(NoncentralCurve):
    """More gold labels on the same items. What the judge explains needs none."""

    unexplained: Floats  # the variance that labels reduce, times their number
    floor: Floats
    items: int
    df_per_label: Floats

    def error_and_df(self, n: Floats) -> tuple[Floats, Floats]:
        n = np.minimum(n, self.items)
        return np.sqrt(self.floor + self.unexplained / n), np.maximum(self.df_per_label * n, 1)


class JudgedAnalysis(OneTestAnalysis[ItemsStudy]):
    method = _METHOD

    @cached_property
    def scores(self) -> Judged:
        study = self.study
        assert study.gold is not None
        return Judged(
            models=study.models,
            gold=study.gold,
            judge=np.vstack(study.values).astype(float),
            clusters=None if study.clusters is None else study.clusters.codes,
            alpha=self.settings.alpha,
        )

    @property
    def moments(self) -> Moments:
        return self.scores.moments

    @property
    def unit(self) -> str:
        return "item" if self.study.clusters is None else "cluster"

    @property
    def n(self) -> int:
        return len(self.study.clusters.names if self.study.clusters else self.study.items)

    def extent(self) -> str:
        fewest, most = int(self.moments.labelled.min()), int(self.moments.labelled.max())
        extent = counted(len(self.study.items), "item")
        extent += f" in {counted(self.n, 'cluster')}" * (self.unit == "cluster")
        return f"{extent}, with gold labels on {f'{fewest:,} to ' * (fewest < most)}{most:,}"

    def estimates(self) -> Sequence[Interval]:
        return self.moments.intervals(self.settings.confidence)

    def contrasts(self, a: Ints, b: Ints) -> StudentContrasts:
        found = self.moments.differences(a, b)
        return StudentContrasts(
            method=_METHOD, estimate=found.estimate, error=found.error, df=found.df
        )

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        found, units = self.moments.differences(a, b), self.moments.units
        sd = np.sqrt(found.gold_variance * np.minimum(units[a], units[b]))
        return self.contrasts(a, b).standardised("d_z", sd, self.settings.confidence)

    def power_curves(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        """More items, with as large a share of them labelled."""
        return [curve_through(self.contrasts(a, b), self.unit, self.n)]

    def levers(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        found, items = self.moments.differences(a, b), len(self.study.items)
        labelled = int(self.moments.labelled[np.union1d(a, b)].min())
        if labelled == items:
            return self.power_curves(a, b)
        # Labels on every item would leave the variance of gold alone on all of them.
        variance = found.error**2
        at_best = np.minimum(found.gold_variance * labelled / items, variance)
        unexplained = (variance - at_best) / (1 / labelled - 1 / items)
        labels = _LabelsCurve(
            unit="label",
            current=labelled,
            unexplained=unexplained,
            floor=at_best - unexplained / items,
            items=items,
            df_per_label=found.df / labelled,
        )
        return [labels, *self.power_curves(a, b)]

    def advice(self, goal: "Goal", a: Ints, b: Ints) -> Supplement:
        curve = self.levers(a, b)[0]
        needed = np.max(goal.needs(curve))
        if curve.unit != "label" or needed <= curve.current:
            return Supplement()
        if np.isnan(needed):
            items = len(self.study.items)
            said = f"Gold labels on all {items:,} items would be too few. {_SAME_SHARE}"
            return Supplement(sentences=(said,))
        lacking = np.flatnonzero(np.isnan(self.scores.gold).any(axis=0))
        more = int(needed) - curve.current
        # A longer list begins with a shorter one, so that labelling can go on where it stopped.
        drawn = generator(self.settings.seed).permutation(lacking)[:more]
        names = [self.study.items[item] for item in drawn]
        return Supplement(
            json={"more_labels": more, "to_label": [{"item": name} for name in names]},
            sentences=(
                f"Label {counted(more, 'more item')} for each model. A random choice: "
                f"{listing(names, most=6)}. --format csv lists them all.",
                _SAME_SHARE,
            ),
        )

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield from self.scores.caveats()

    def supplement(self, order: Ints) -> Supplement:
        return self.scores.findings()

    def steps(self, a: int, b: int) -> Iterator[Step]:
        return self.moments.differences(np.array([a]), np.array([b])).steps()
