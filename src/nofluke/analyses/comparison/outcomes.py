"""What a comparison found."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import neg
from typing import TYPE_CHECKING

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.results import Caveat, Interval, Posterior
from nofluke.inference.analysis import Estimand, Omnibus, Supplement
from nofluke.inference.contrasts import Method
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study
from nofluke.inference.verdicts import Verdict

if TYPE_CHECKING:
    from nofluke.analyses.comparison.bayesian import BayesianView
    from nofluke.analyses.comparison.picked import Picked


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One model's score and the ranks that it could hold."""

    name: str
    estimate: float
    low: float
    high: float
    rank_low: int | None = None  # None against a baseline, where the others are not compared
    rank_high: int | None = None
    mean_rank: float | None
    sd: float | None


@dataclass(frozen=True, kw_only=True)
class Pair:
    """Model a against model b. The difference is a − b, and the verdict is about a."""

    a: str
    b: str
    difference: float
    low: float
    high: float
    adjusted_low: float = math.nan  # these two agree with the corrected verdict
    adjusted_high: float = math.nan
    method: str
    pvalue: float
    adjusted_pvalue: float
    verdict: Verdict
    record: tuple[int, int, int] | None  # a's wins, ties and losses
    effect_size: Interval | None
    detectable: float | None
    n_needed: int | None
    posterior: Posterior | None
    details: Mapping[str, Interval]  # chances that favour a

    def mirrored(self) -> "Pair":
        """Model b against model a."""
        return replace(
            self,
            a=self.b,
            b=self.a,
            difference=-self.difference,
            low=-self.high,
            high=-self.low,
            adjusted_low=-self.adjusted_high,
            adjusted_high=-self.adjusted_low,
            verdict=opposite(self.verdict),
            record=self.record and self.record[::-1],
            effect_size=self.effect_size and _mirrored_effect(self.effect_size),
            posterior=self.posterior and _mirrored_posterior(self.posterior),
            details={
                key: _reflected(chance, lambda p: 1 - p) for key, chance in self.details.items()
            },
        )


def opposite(verdict: Verdict) -> Verdict:
    return "worse" if verdict == "better" else "better" if verdict == "worse" else verdict


def indices(study: Study, pairs: Iterable[tuple[str, str]]) -> Ints:
    """Pairs of names as the two arrays that an analysis takes."""
    return np.array([(study.models.index(a), study.models.index(b)) for a, b in pairs]).T


def _reflected(interval: Interval, turn: Callable[[float], float] = neg) -> Interval:
    """Through a function that reverses the order of values."""
    estimate, high, low = map(turn, (interval.estimate, interval.low, interval.high))
    return replace(interval, estimate=estimate, low=low, high=high)


def _mirrored_effect(effect: Interval) -> Interval:
    if effect.method == "paired_odds_ratio":
        return _reflected(effect, lambda odds: 1 / odds if odds else math.inf)
    return _reflected(effect)


def _mirrored_posterior(posterior: Posterior) -> Posterior:
    from nofluke.bayes.hierarchy import HierarchicalPosterior

    swapped = replace(posterior, a_better=posterior.b_better, b_better=posterior.a_better)
    if not isinstance(swapped, HierarchicalPosterior):
        return swapped
    shrunken = tuple(map(_reflected, swapped.shrunken))
    return replace(swapped, centre=_reflected(swapped.centre), shrunken=shrunken)


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison:
    study: Study
    settings: Settings
    unit: str
    n: int
    extent: str
    estimand: Estimand
    models: tuple[Standing, ...]  # best first
    supplement: Supplement
    unit_scores: Sequence[Floats] | None  # in the study's order
    figures: Callable[[], Sequence[Chart]]  # the design's own, worked out when first asked for
    method: Method | None = None  # None for a lone model, which has no pairs
    simultaneous: bool = False
    adjusted_confidence: float | None = None  # of the pairs' adjusted intervals
    critical_difference: float | None = None
    omnibus: Omnibus | None = None
    pairs: tuple[Pair, ...] = ()
    parts: Mapping[str, "Comparison"] = field(default_factory=dict)
    picked: "Picked | None" = None
    bayes: "BayesianView | None" = None
    caveats: tuple[Caveat, ...]

    @property
    def best(self) -> tuple[str, ...] | None:
        """The models that no other is better than; None against a baseline."""
        if self.settings.baseline is not None:
            return None
        beaten = {pair.b for pair in self.pairs if pair.verdict == "better"}
        beaten |= {pair.a for pair in self.pairs if pair.verdict == "worse"}
        return tuple(name for name in self.scores if name not in beaten)

    @cached_property
    def scores(self) -> dict[str, float]:
        """Each model's estimate, best first."""
        return {model.name: model.estimate for model in self.models}

    @property
    def family_size(self) -> int:
        """How many tests the correction allows for, with those of other scores or slices."""
        return len(self.pairs) + self.settings.others.size

    @property
    def headline_pairs(self) -> tuple[Pair, ...]:
        """Every pair with the baseline, or else with the leader."""
        if self.settings.baseline is not None:
            return self.pairs
        return self.pairs[: len(self.models) - 1]

    def pair(self, a: str, b: str) -> Pair:
        for pair in self.pairs:
            if {pair.a, pair.b} == {a, b}:
                return pair if pair.a == a else pair.mirrored()
        names = listing(self.scores, most=12)
        raise NoflukeError(f"{a} was not compared with {b}. The models are {names}.")

    def alike_groups(self) -> tuple[tuple[int, ...], ...]:
        """The largest sets of models, by place, of which no two were shown to differ."""
        from nofluke.stats.letters import alike_groups

        place = {name: index for index, name in enumerate(self.scores)}
        differ = np.zeros((len(place), len(place)), dtype=bool)
        for pair in self.pairs:
            differ[place[pair.a], place[pair.b]] = pair.verdict in ("better", "worse")
        return tuple(map(tuple, alike_groups(differ | differ.T)))
