"""Models on the same independent units, where rank tests and post-hoc tests apply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Ints
from nofluke.core.errors import counted
from nofluke.core.results import Caveat, Interval
from nofluke.inference.analysis import Omnibus, StudyType, Test
from nofluke.inference.caveats import named_pairs, out_of_reach
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.paired import PAIRED_T, PairedAnalysis
from nofluke.inference.post_hoc import BLOCKED_ERROR, dunnett_method, post_hoc_test, tukey_method
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.rank_contrasts import OneByOne, ShiftContrasts
from nofluke.inference.rank_power import SignCurve, SignedRankCurve
from nofluke.inference.verdicts import margin_pvalues
from nofluke.stats import signed_ranks
from nofluke.stats.blocked_ranks import BlockedRankResult, friedman
from nofluke.stats.families import Family, blocked_means
from nofluke.stats.rank_effects import paired_rank_biserials
from nofluke.stats.signed_rank_pairs import SignedRankPairs

_SECONDED = "A model counted as within the margin only where the paired t test agreed."
_SIGN = Method(
    key="sign", name="exact sign test", detail="Ties were left out.", margin_detail=_SECONDED
)
_EXACT_SIGNED_RANK = Method(
    key="signed_rank_exact",
    name="exact signed-rank test",
    detail="Zero differences were ranked and then left out, and each interval inverts the test.",
    margin_detail=_SECONDED,
    cites=("wilcoxon1945", "pratt1959", "hodges1963"),
)
_NORMAL_SIGNED_RANK = replace(
    _EXACT_SIGNED_RANK, key="signed_rank_normal", name="signed-rank test (normal form)"
)
_FRIEDMAN = {
    "exact": Method(key="friedman_exact", name="Friedman's exact test", cites=("friedman1937",)),
    "f": Method(
        key="friedman_iman_davenport",
        name="Friedman's χ² with Iman-Davenport",
        cites=("friedman1937", "iman1980"),
    ),
}


class BlockedAnalysis(PairedAnalysis[StudyType]):
    def tukey(self, a: Ints, b: Ints) -> Family:
        return blocked_means(self.scores).tukey(a, b)

    def dunnett(self, a: Ints, b: Ints) -> Family:
        return blocked_means(self.scores).dunnett(a, b)

    def sign_contrasts(self, a: Ints, b: Ints) -> Contrasts:
        samples = [(self.scores[:, i], self.scores[:, j]) for i, j in zip(a, b, strict=True)]
        return ShiftContrasts(
            method=_SIGN,
            estimate=np.array([np.median(ties.differences(x, y)) for x, y in samples]),
            tests=OneByOne(
                samples=samples,
                tails_of=signed_ranks.sign_tails,
                bounds_of=signed_ranks.sign_bounds,
                steps_of=signed_ranks.sign_working,
            ),
            seconded_by=self.t_contrasts(a, b),
        )

    def signed_rank_contrasts(self, a: Ints, b: Ints) -> Contrasts:
        pairs = SignedRankPairs(self.scores, a, b)
        return ShiftContrasts(
            method=_EXACT_SIGNED_RANK if signed_ranks.is_exact(self.n) else _NORMAL_SIGNED_RANK,
            estimate=pairs.estimates(),
            tests=pairs,
            seconded_by=self.t_contrasts(a, b),
        )

    @cached_property
    def friedman(self) -> BlockedRankResult:
        return friedman(self.study.sign * self.scores)

    def usual_omnibus(self) -> Omnibus | None:
        test = self.friedman
        return Omnibus(
            method=_FRIEDMAN[test.method], statistic=test.statistic, pvalue=test.pvalue, test=test
        )

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        if not self.test.by_ranks:
            return super().effect_sizes(a, b)
        chunks = SignedRankPairs(self.scores, a, b).differences("Finding effect sizes")
        return [
            size for _, d in chunks for size in paired_rank_biserials(d, self.settings.confidence)
        ]

    def sign_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        return [SignCurve(unit=self.unit, current=self.n, sd=self.differences(a, b).sd)]

    def signed_rank_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        sd = self.differences(a, b).sd
        # Outliers inflate the sd but hardly affect ranks. The robust sd is the noisier estimate,
        # so it is used only where it is clearly the smaller.
        robust = SignedRankPairs(self.scores, a, b).robust_sds()
        has_outliers = (robust > 0) & (robust < 0.75 * sd) & (self.n >= 15)
        robust = np.where(has_outliers, robust, sd)
        return [SignedRankCurve(unit=self.unit, current=self.n, sd=sd, robust_sd=robust)]

    def rank_caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        untied = self.n - self.differences(a, b).records[:, 1]
        if np.any(untied == 0):
            yield Caveat(
                code="identical_scores",
                message=f"The scores are identical for "
                f"{named_pairs(self.study, a, b, untied == 0)}. Check that one model's "
                "results were not saved under both names.",
            )
        if self.settings.gating and self.settings.margin:
            untied = np.full(len(a), self.n)  # equal scores are no ties at the margin
        if isinstance(contrasts, ShiftContrasts) and untied.any():
            amount = counted(self.n, self.noun)
            if untied.max() < self.n:
                amount += f", at most {untied.max()} of them untied"
            yield from out_of_reach(np.ldexp(1.0, -untied), self.settings, amount)
        if self.settings.margin is not None and isinstance(contrasts, ShiftContrasts):
            yield from self._margin_by_ranks_only(a, b, contrasts, self.settings.margin)

    def _margin_by_ranks_only(
        self, a: Ints, b: Ints, ranks: Contrasts, margin: float
    ) -> Iterator[Caveat]:
        """Say where ranks alone would have certified a model, and the t test would not."""
        alpha, means = self.settings.alpha, self.t_contrasts(a, b)
        by_ranks = margin_pvalues(ranks.tails, self.study.sign, margin, self.settings.gating)
        by_both = margin_pvalues(
            ranks.cautious_tails, self.study.sign, margin, self.settings.gating
        )
        if np.any(withheld := (by_ranks <= alpha) & (by_both > alpha)):
            first = np.argmax(withheld)
            low, high = (ends[first] for ends in means.interval(1 - 2 * alpha))
            yield Caveat(
                code="mean_not_within_margin",
                message=f"Ranks alone would put {named_pairs(self.study, a, b, withheld)} "
                f"within the margin, but they cannot see a collapse on a few {self.noun}s, so the "
                f"mean has to agree. It does not: the mean difference"
                f"{' of the first' if withheld.sum() > 1 else ''} is {means.estimate[first]:+.3g} "
                f"({100 * (1 - 2 * alpha):g}% CI {low:+.3g} to {high:+.3g}).",
            )


SIGNED_RANK = Test(
    name="signed_rank",
    method=_EXACT_SIGNED_RANK,
    contrasts=BlockedAnalysis.signed_rank_contrasts,
    power=BlockedAnalysis.signed_rank_power,
    estimand="hodges_lehmann",
    by_ranks=True,
    caveats=(BlockedAnalysis.rank_caveats,),
)
SIGN = SIGNED_RANK.variant(
    _SIGN,
    contrasts=BlockedAnalysis.sign_contrasts,
    power=BlockedAnalysis.sign_power,
    estimand="median_difference",
)
BLOCKED_TUKEY = post_hoc_test(PAIRED_T, tukey_method(BLOCKED_ERROR), BlockedAnalysis.tukey)
BLOCKED_DUNNETT = post_hoc_test(PAIRED_T, dunnett_method(BLOCKED_ERROR), BlockedAnalysis.dunnett)
