"""From a test's tails to better, worse, equivalent or inconclusive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.results import Alternative
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.settings import Settings
from nofluke.stats.corrections import adjust

Verdict = Literal["better", "worse", "equivalent", "inconclusive"]

# These two lean on how equalities among models constrain each other, which margins do not.
FOR_EQUALITY_ONLY = ("shaffer", "max_t")


class Evidence(NamedTuple):
    """Each pair on its own, before any correction for the family."""

    pvalue: Floats
    favours_a: Bools
    equivalence_pvalue: Floats  # 1 without a margin


@dataclass(frozen=True, kw_only=True, eq=False)
class Rulings:
    adjusted_pvalue: Floats
    verdicts: list[Verdict]
    level: float  # the unadjusted p-values up to this one are those that stay significant


def margin_pvalues(
    tails: Callable[[float], tuple[Floats, Floats]], sign: int, margin: float, one_sided: bool
) -> Floats:
    """For a being no worse than b by the margin and, unless `one_sided`, no better by it either."""
    # Tails come as (less, greater); turned by the score's direction they are (worse, better).
    _, no_worse = tails(-sign * margin)[::sign]
    return no_worse if one_sided else np.maximum(no_worse, tails(sign * margin)[::sign][0])


def weigh(
    contrasts: Contrasts, sign: int, margin: float | None, alternative: Alternative = "two-sided"
) -> Evidence:
    less, greater = contrasts.tails()
    equivalence = np.ones_like(less)
    if margin:
        equivalence = margin_pvalues(contrasts.cautious_tails, sign, margin, one_sided=False)
    both = np.minimum(1.0, 2 * np.minimum(less, greater))
    return Evidence(
        pvalue={"less": less, "greater": greater}.get(alternative, both),
        favours_a=sign * (less - greater) > 0,
        equivalence_pvalue=equivalence,
    )


def bounds(contrasts: Contrasts, settings: Settings, level: float) -> tuple[Floats, Floats]:
    """Intervals that exclude 0 where p ≤ `level`. One-sided, they leave an end open."""
    if settings.alternative == "two-sided":
        return contrasts.interval(1 - level)
    low, high = contrasts.interval(1 - 2 * level)
    endless = np.full_like(low, np.inf)
    return (low, endless) if settings.alternative == "greater" else (-endless, high)


def rule(evidence: Evidence, contrasts: Contrasts, settings: Settings) -> Rulings:
    correction, others = settings.correction, settings.others
    adjusted = contrasts.adjusted(evidence.pvalue, correction)
    equivalence = evidence.equivalence_pvalue
    # A correction that knows only one study's pairs is followed by Bonferroni's for the studies.
    studies = 1 if correction == "none" else 1 + len(others.pvalues)
    pvalues, alpha = evidence.pvalue, settings.alpha
    if contrasts.simultaneous or correction in FOR_EQUALITY_ONLY:
        adjusted, alpha = np.minimum(studies * adjusted, 1), alpha / studies
    elif others.size:
        pvalues = np.concatenate([pvalues, *others.pvalues])
        adjusted = adjust(pvalues, method=correction)
    if not (contrasts.simultaneous or correction == "none"):
        alpha = _agreeing_level(pvalues, adjusted <= settings.alpha, alpha, correction)
    adjusted = adjusted[: len(evidence.pvalue)]
    if contrasts.simultaneous:
        equivalence = np.minimum(studies * equivalence, 1)
    else:
        method = "holm" if correction in FOR_EQUALITY_ONLY else correction
        equivalence = _adjusted_among(equivalence, others.equivalence_pvalues, method)
    verdicts = np.select(
        [equivalence <= settings.alpha, adjusted > settings.alpha, evidence.favours_a],
        ["equivalent", "inconclusive", "better"],
        default="worse",
    )
    return Rulings(adjusted_pvalue=adjusted, verdicts=verdicts.tolist(), level=alpha)


def _agreeing_level(pvalues: Floats, rejected: Bools, alpha: float, correction: str) -> float:
    """A level that the rejected p-values reach and the others do not."""
    tests, rejections = len(pvalues), int(rejected.sum())
    level = {"bonferroni": alpha / tests, "bh": alpha * max(rejections, 1) / tests}.get(
        correction, alpha / max(1, tests - rejections)
    )
    last, first_kept = pvalues[rejected].max(initial=0), pvalues[~rejected].min(initial=1)
    # Holm's level can be too strict for a correction that is bolder than his.
    return level if last <= level < first_kept else float(last + min(first_kept, alpha)) / 2


def _adjusted_among(own: Floats, others: Sequence[Floats], correction: str) -> Floats:
    return adjust(np.concatenate([own, *others]), method=correction)[: len(own)]


def rank_ranges(winners: Ints, losers: Ints, models: int) -> tuple[Ints, Ints]:
    """Each model's best and worst possible rank, given the differences that were shown.

    The ranges all hold whenever no difference is claimed falsely, so they are as simultaneous as
    the correction is.
    """
    above, below = (np.bincount(side, minlength=models) for side in (losers, winners))
    return 1 + above, models - below
