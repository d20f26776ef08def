"""Scores that are right or wrong, from one run of each model on independent items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.results import Caveat, Interval
from nofluke.designs.items.caveats import of_disagreements
from nofluke.designs.items.contrasts import MeldedContrasts
from nofluke.designs.items.power_curves import McNemarCurve
from nofluke.designs.items.scores import ScoresAnalysis
from nofluke.inference.analysis import Analysis, Omnibus, SamplingLaw, Test
from nofluke.inference.caveats import named_pairs
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.max_t import JointLaw
from nofluke.inference.power_curves import PowerCurve
from nofluke.stats.intervals import intervals
from nofluke.stats.paired_outcomes import cochrans_q_from_totals
from nofluke.stats.proportions import proportion_bounds
from nofluke.stats.rate_effects import paired_odds_ratios

if TYPE_CHECKING:
    from nofluke.inference.posteriors import Model

_MCNEMAR = Method(
    key="mcnemar",
    name="exact McNemar test",
    detail="Intervals, and tests against a margin, were by Fay and Lumbard's melding.",
    cites=("mcnemar1947", "fay2021"),
)
_COCHRAN = Method(key="cochrans_q", name="Cochran's Q", cites=("cochran1950",))
_EXACT_IN_SINGLE = 2**24


class OutcomesAnalysis(ScoresAnalysis):
    """The higher of the two values counts as a hit, whichever of them is the better."""

    def tests(self) -> Sequence[Test]:
        mcnemar = Test(
            name="mcnemar",
            method=_MCNEMAR,
            contrasts=OutcomesAnalysis._mcnemar,
            power=OutcomesAnalysis._mcnemar_power,
            caveats=(OutcomesAnalysis._few_disagreements,),
        )
        return mcnemar, *super().tests()

    def second_opinion(self) -> Test | None:
        return Analysis.second_opinion(self)  # neither of the first two tests is costly

    def estimates(self) -> Sequence[Interval]:
        hits = np.diag(self._joint_hits)
        bounds = proportion_bounds(hits, self.n, confidence=self.settings.confidence)
        value, low, high = self.range.low + self.step * np.array([hits / self.n, *bounds])
        return intervals("wilson", value, low, high, self.settings.confidence)

    def sampling_law(self) -> SamplingLaw:
        return replace(super().sampling_law(), df=np.inf, step=self.step / self.n)

    def _mcnemar(self, a: Ints, b: Ints) -> Contrasts:
        wins, losses = self.discordant_counts(a, b)
        hits = np.diag(self._joint_hits)
        covariance = self._joint_hits - np.outer(hits, hits) / self.n
        return MeldedContrasts(
            method=_MCNEMAR,
            estimate=self.step * (wins - losses) / self.n,
            law=JointLaw(covariance=covariance, df=self.n - 1, a=a, b=b, settings=self.settings),
            wins=wins,
            losses=losses,
            n=self.n,
            step=self.step,
        )

    def posterior(self, a: Ints, b: Ints) -> "Model":
        from nofluke.designs.items.posteriors import DirichletModel

        return DirichletModel(self, a, b)

    def usual_omnibus(self) -> Omnibus | None:
        by_item, by_model = self._hits.sum(axis=0, dtype=float), np.diag(self._joint_hits)
        result = cochrans_q_from_totals(by_item, by_model)
        return Omnibus(method=_COCHRAN, statistic=result.statistic, pvalue=result.pvalue)

    def records(self, a: Ints, b: Ints) -> Ints:
        wins, losses = self.discordant_counts(a, b)[:: self.study.sign]
        return np.column_stack([wins, self.n - wins - losses, losses]).astype(np.int64)

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        """The paired odds ratio, with the exact interval that agrees with the test."""
        (wins, losses), confidence = self.discordant_counts(a, b), self.settings.confidence
        counts, pair = np.unique(wins + 1j * losses, return_inverse=True)
        distinct = np.array(paired_odds_ratios(counts.real, counts.imag, confidence))
        odds, low, high = distinct[:, pair]
        sizes = intervals("paired_odds_ratio", odds, low, high, confidence)
        return [size if count else None for size, count in zip(sizes, wins + losses, strict=True)]

    def _mcnemar_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        rate = np.add(*self.discordant_counts(a, b)) / self.n
        return [McNemarCurve(current=self.n, disagreement=rate, step=self.step)]

    def _few_disagreements(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        if not self.settings.margin:
            names = partial(named_pairs, self.study, a, b)
            disagreements = np.add(*self.discordant_counts(a, b))
            yield from of_disagreements(names, disagreements, self.settings)

    @property
    def step(self) -> float:
        return self.range.high - self.range.low

    @cached_property
    def _hits(self) -> Bools:
        return np.array([runs[0] == self.range.high for runs in self.values])

    @cached_property
    def _joint_hits(self) -> Floats:
        """Models × models: the items that both hit."""
        hits = self._hits.astype(np.float32) if self.n < _EXACT_IN_SINGLE else 1.0 * self._hits
        return np.asarray(hits @ hits.T, dtype=np.float64)

    def discordant_counts(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        both = self._joint_hits
        return both[a, a] - both[a, b], both[b, b] - both[a, b]
