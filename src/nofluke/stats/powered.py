"""Prediction-powered means: gold labels on some items correct a judge's scores on all of them.

The judge's mean on the labelled items less its mean on all items is 0 on average, and shows how
lucky the labelled sample was. A tuned multiple of it is taken from the gold labels' mean.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.core import checks
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, Interval
from nofluke.core.tails import tail_areas
from nofluke.core.working import Step
from nofluke.stats.intervals import intervals
from nofluke.stats.proportions import effective_wilson
from nofluke.stats.ratios import ratio
from nofluke.stats.student import t_half_width

FEWEST_LABELS = 3
_MOST_GRADES = 12  # gold with more distinct values is taken as continuous


@dataclass(frozen=True, kw_only=True, eq=False)
class Powered:
    """Each array has an entry for each mean, or for each difference."""

    estimate: Floats
    error: Floats
    df: Floats
    gold_alone: Floats  # the estimate without the judge
    luck: Floats  # the judge's mean on the labelled items less that on all
    weight: Floats
    gold_variance: Floats  # of `gold_alone`
    explained: Floats  # the share of that which the judge removes

    def steps(self) -> Iterator[Step]:
        """Of the first model or pair."""
        yield Step("Gold alone", "the mean on the labelled items", self.gold_alone[0])
        yield Step("Luck", "the judge's mean on those items, less that on all", self.luck[0])
        yield Step("Weight", "gold's slope on the judge, shrunk", self.weight[0])
        yield Step("Corrected", "gold alone − weight × luck", self.estimate[0])
        yield Step("Explained", "the share of the variance that this removes", self.explained[0])


class Moments:
    """How each unit moves each model's gold mean and its luck, as sums of products.

    `gold` and `judge` are models × items, with NaN for no gold. `clusters` groups the items.
    """

    def __init__(self, gold: Floats, judge: Floats, clusters: Ints | None = None) -> None:
        has_gold = ~np.isnan(gold)
        self.labelled, self.items = has_gold.sum(axis=1), gold.shape[1]
        share = has_gold / self.labelled[:, None]
        grades = np.unique(gold[has_gold])
        self.is_binary = bool(np.isin(grades, (0, 1)).all())
        steps = np.diff(grades) if 1 < len(grades) <= _MOST_GRADES else np.zeros(1)
        self.step = 1.0 if self.is_binary else float(steps.min())

        def by_unit(values: Floats) -> Floats:
            summed = values if clusters is None else [np.bincount(clusters, row) for row in values]
            return np.asarray(summed)

        # From a labelled item's scores, so that what is constant is exactly 0.
        origin = np.arange(len(gold)), has_gold.argmax(axis=1)
        y, f = np.nan_to_num(gold - gold[origin][:, None]), judge - judge[origin][:, None]
        means, judged = (np.sum(share * each, axis=1) for each in (y, f))
        overall = np.where(has_gold.all(axis=1), judged, f.mean(axis=1))
        gold_pulls, judge_pulls = share * (y - means[:, None]), share * (f - judged[:, None])
        luck_pulls = judge_pulls - (f - overall[:, None]) / self.items
        luck_pulls[has_gold.all(axis=1)] = 0
        # A last model of zeros lets a lone mean be a difference too.
        g, j, c = (
            np.pad(by_unit(p), ((0, 1), (0, 0))) for p in (gold_pulls, judge_pulls, luck_pulls)
        )
        self.gold_means = np.append(means + gold[origin], 0)
        self.lucks = np.append(judged - overall, 0)
        self.gg, self.gc, self.cc, self.gj, self.jj = g @ g.T, g @ c.T, c @ c.T, g @ j.T, j @ j.T
        self.units = np.append(1 / np.sum(by_unit(share) ** 2, axis=1), np.inf)  # Kish's count

    def means(self) -> Powered:
        models = np.arange(len(self.labelled))
        return self.differences(models, np.full_like(models, -1))

    def differences(self, a: Ints, b: Ints) -> Powered:
        def of_pair(products: Floats) -> Floats:
            total = products[a, a] + products[b, b] - products[a, b] - products[b, a]
            size = np.abs(products[a, a]) + np.abs(products[b, b])
            return np.where(np.abs(total) > 1e-12 * size, total, 0.0)

        gg, gc, cc, gj, jj = map(of_pair, (self.gg, self.gc, self.cc, self.gj, self.jj))
        n = np.maximum(np.minimum(self.units[a], self.units[b]), FEWEST_LABELS)
        # Gold's slope on the judge, but no steeper than the weight that leaves least variance.
        best = ratio(gc, cc)
        slope = np.clip(ratio(gj, jj), np.minimum(best, 0), np.maximum(best, 0))
        # It is shrunk by 1 − 1/t², so that a useless judge adds next to no noise.
        r2 = np.minimum(ratio(gj, jj) * ratio(gj, gg), 1)
        trust = np.where(slope != 0, np.maximum(1 - ratio(1 - r2, (n - 2) * r2), 0), 0)
        weight, df = trust * slope, n - 1 - trust
        explained = np.minimum(weight * ratio(2 * gc - weight * cc, gg), 1)
        variance = gg * (1 - explained) * (n / df) * (1 + trust / df)
        # A few labels may by chance show no slip of the judge, or no wrong answer. Up to two
        # unseen ones are added, and they fade as more are seen.
        one = (self.step / n) ** 2
        variance += 2 * one * (one / np.maximum(np.hypot(one, variance / 3), 1e-300)) ** 2
        alone, luck = (each[a] - each[b] for each in (self.gold_means, self.lucks))
        return Powered(
            estimate=alone - weight * luck,
            error=np.sqrt(variance),
            df=df,
            gold_alone=alone,
            luck=luck,
            weight=weight,
            gold_variance=gg * n / (n - 1),
            explained=explained,
        )

    def intervals(
        self, confidence: float, alternative: Alternative = "two-sided"
    ) -> list[Interval]:
        means, areas = self.means(), tail_areas(confidence, alternative)
        estimate, area = means.estimate, max(areas)
        reach = t_half_width(means.error, means.df, area)
        low, high, bounds = estimate - reach, estimate + reach, (-np.inf, np.inf)
        if self.is_binary:
            estimate, bounds = np.clip(estimate, 0, 1), (0, 1)
            # However noisy the judge, the labels are worth no fewer trials than there are.
            trials = self.units[:-1]
            alone = -special.ndtri(area) * np.sqrt(estimate * (1 - estimate) / trials)
            reach = np.where(alone > 0, np.minimum(reach, alone), np.inf)
            low, high = effective_wilson(estimate, reach, trials, 1 - 2 * area)
        low, high = np.where(areas[0], low, bounds[0]), np.where(areas[1], high, bounds[1])
        return intervals("prediction_powered", estimate, low, high, confidence)


def powered_mean(
    gold: ArrayLike,
    judge: ArrayLike,
    *,
    clusters: ArrayLike | None = None,
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
) -> Interval:
    """The mean that gold labels on every item would have, from some of them and a judge.

    Parameters
    ----------
    gold : array_like
        Trusted scores for a random sample of the items, and NaN for the rest.
    judge : array_like
        The judge's score for every item, on any scale.
    clusters : array_like, optional
        Items that share a label are not taken to be independent.
    confidence : float
        The interval's level.
    alternative : {'two-sided', 'less', 'greater'}
        'less' gives an upper bound alone, and 'greater' a lower one.

    Returns
    -------
    Interval
        On the scale of `gold`.

    References
    ----------
    Angelopoulos, Duchi and Zrnic (2023), PPI++: efficient prediction-powered inference.

    Examples
    --------
    >>> gold = [1, 0, 1, 0] * 5 + [np.nan] * 80
    >>> round(powered_mean(gold, [1, 0, 1, 0] * 5 + [1] * 80).estimate, 2)
    0.9
    """
    confidence = checks.probability(confidence, "confidence")
    scores = checks.squarable(checks.finite_array(judge, "judge"), "judge")
    try:
        labels = np.asarray(gold, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise NoflukeError(f"gold must be an array of numbers: {error}") from None
    if labels.shape != scores.shape:
        raise NoflukeError(
            f"gold must have an entry, or NaN, for each of the {len(scores):,} items."
        )
    has_gold = ~np.isnan(labels)
    checks.squarable(checks.finite_array(labels[has_gold], "gold", at_least=FEWEST_LABELS), "gold")
    groups = None if clusters is None else checks.label_codes(clusters, "clusters", len(scores))
    if groups is not None and len(np.unique(groups[has_gold])) < FEWEST_LABELS:
        raise NoflukeError(f"gold needs labels in at least {FEWEST_LABELS} clusters.")
    moments = Moments(labels[None], scores[None], groups)
    return moments.intervals(confidence, checks.sidedness(alternative))[0]
