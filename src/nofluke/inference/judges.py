"""What gold labels show about a judge: how well it agrees, whom it favours, what it was worth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.results import Caveat
from nofluke.inference.analysis import Supplement
from nofluke.stats.powered import FEWEST_LABELS, Moments
from nofluke.stats.ratios import ratio

_FEW_LABELS = 20


def check_labelled(models: Sequence[str], gold: Floats, clusters: Ints | None) -> None:
    units = np.arange(gold.shape[1]) if clusters is None else clusters
    counts = [len(np.unique(units[~np.isnan(row)])) for row in gold]
    if lacking := [m for m, n in zip(models, counts, strict=True) if n < FEWEST_LABELS]:
        noun = "items" if clusters is None else "clusters"
        raise NoflukeError(
            f"There are gold labels for fewer than {FEWEST_LABELS} {noun} of "
            f"{listing(lacking)}. A judge errs differently for each model, so each needs some."
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Judged:
    models: tuple[str, ...]
    gold: Floats  # models × items, with NaN for no label
    judge: Floats
    clusters: Ints | None
    alpha: float

    @cached_property
    def moments(self) -> Moments:
        check_labelled(self.models, self.gold, self.clusters)
        return Moments(self.gold, self.judge, self.clusters)

    @cached_property
    def _labelled(self) -> tuple[Floats, Floats]:
        has_gold = ~np.isnan(self.gold)
        return self.gold[has_gold], self.judge[has_gold]

    @cached_property
    def _is_on_one_scale(self) -> bool:
        gold, judge = self._labelled
        if self.moments.is_binary:
            return bool(np.isin(judge, (0, 1)).all())
        return self.moments.step > 0 and bool(np.isin(judge, gold).mean() > 0.9)

    @cached_property
    def _errors(self) -> Moments:
        """Of the judge less gold, once a judge on another scale is put on gold's."""
        gold, judge = self._labelled
        scaled = self.judge
        if not self._is_on_one_scale:
            stretch = gold.std() / (judge.std() or np.inf) * np.sign(self._correlation or 1)
            scaled = gold.mean() + stretch * (self.judge - judge.mean())
        return Moments(scaled - self.gold, np.zeros_like(scaled), self.clusters)

    @cached_property
    def _correlation(self) -> float:
        gold, judge = (each - each.mean() for each in self._labelled)
        return float(np.mean(gold * judge) / (gold.std() * judge.std() or np.inf))

    def findings(self) -> Supplement:
        (gold, judge), means, labelled = self._labelled, self.moments.means(), self.moments.labelled
        worth = labelled / np.maximum(1 - means.explained, labelled / self.moments.items)
        biases = self._errors.means().estimate
        agreement, measure = self._correlation, "correlation"
        said = f"The judge's correlation with gold is {agreement:.2f}"
        if self._is_on_one_scale:
            agreement, measure = float(np.mean(gold == judge)), "share_equal"
            span = " to ".join(dict.fromkeys(f"{x:+#.2g}" for x in (biases.min(), biases.max())))
            said = f"The judge agrees with gold on {agreement:.0%} of the labels"
            subject = "means are" if len(biases) > 1 else "mean is"
            said += f", and its {subject} off by {span}" * bool(biases.any())
        elif not (np.ptp(gold) and np.ptp(judge)):
            said = "Gold or the judge never varies on the labelled items"
        favours, favouritism = self._favouritism()
        sentences = [f"{said}.{favouritism}"]
        if labelled.min() < self.moments.items:
            sentences.append(
                f"With the judge, {labelled.mean():,.0f} gold labels a model are as precise as "
                f"{worth.mean():,.0f} alone would be."
                + " The labelled items look like a random sample, going by the judge's scores."
                * (not self._unlike_the_rest)
            )
        each = zip(self.models, labelled, self.judge.mean(axis=1), biases, worth, strict=True)
        keys = ("name", "labelled", "judge_mean", "bias", "worth")
        summary = {
            "labelled": labelled.min(),
            "agreement": agreement,
            "measure": measure,
            "worth": worth.mean(),
            "favours": favours,
            "looks_random": not self._unlike_the_rest,
            "models": [dict(zip(keys, own, strict=True)) for own in each],
        }
        return Supplement(json={"judge": summary}, sentences=(" ".join(sentences),))

    def _favouritism(self) -> tuple[str | None, str]:
        a, b = np.triu_indices(len(self.models), 1)
        if not len(a):
            return None, ""
        gaps = self._errors.differences(a, b)
        t = ratio(gaps.estimate, gaps.error)
        pair = np.argmax(np.abs(t))
        if 2 * len(a) * special.stdtr(gaps.df[pair], -abs(t[pair])) > self.alpha:
            return None, " It is not shown to favour any model."
        high, low = (
            self.models[model] for model in (a[pair], b[pair])[:: 1 if t[pair] > 0 else -1]
        )
        return high, (
            f" It scores {high} too high beside {low}, by {abs(gaps.estimate[pair]):.2g}, which "
            "the estimates correct."
        )

    @cached_property
    def _unlike_the_rest(self) -> list[str]:
        """Models on whose labelled items the judge's mean is not that of a random sample."""
        moments = self.moments
        by_chance = self.judge.var(axis=1) * (1 / moments.labelled - 1 / moments.items)
        error = np.sqrt(np.maximum(by_chance, moments.cc.diagonal()[:-1]))
        t = ratio(np.abs(moments.lucks[:-1]), error)
        pvalues = 2 * len(t) * special.stdtr(moments.units[:-1] - 1, -t)
        return [model for model, p in zip(self.models, pvalues, strict=True) if p < 0.01]

    def caveats(self) -> Iterator[Caveat]:
        if self._unlike_the_rest:
            yield Caveat(
                code="gold_not_random",
                message=f"For {listing(self._unlike_the_rest, most=4)}, the judge scores the "
                "labelled items unlike the rest. If they were not chosen at random, the estimates "
                "can be biased. Label a random sample.",
            )
        if (fewest := round(self.moments.units.min())) < _FEW_LABELS:
            units = counted(fewest, "item" if self.clusters is None else "cluster")
            yield Caveat(
                code="few_gold_labels",
                message=f"Gold labels on {units} show the judge's errors only roughly. The "
                f"intervals were checked from {_FEW_LABELS} up.",
            )
