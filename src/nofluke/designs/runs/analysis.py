"""Retrainings on one task. The run is the unit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import counted
from nofluke.core.results import Caveat
from nofluke.designs.runs.bimodal import bimodal_runs
from nofluke.designs.runs.curves import WithCurves
from nofluke.designs.runs.study import RunsStudy
from nofluke.inference.analysis import Analysis, Omnibus, Test
from nofluke.inference.blocked import (
    BLOCKED_DUNNETT,
    BLOCKED_TUKEY,
    SIGN,
    SIGNED_RANK,
    BlockedAnalysis,
)
from nofluke.inference.caveats import depends_on_other_models, named_pairs, out_of_reach
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.independent import POOLED_T, WELCH_T, IndependentAnalysis, Moments
from nofluke.inference.paired import PAIRED_T
from nofluke.inference.post_hoc import (
    GAMES_HOWELL,
    POOLED_ERROR,
    dunnett_method,
    post_hoc_test,
    tukey_method,
)
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.rank_contrasts import OneByOne, ShiftContrasts, z_contrasts
from nofluke.inference.rank_power import RankSumCurve
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study
from nofluke.stats import rank_sums
from nofluke.stats.families import Family, games_howell_family, independent_means
from nofluke.stats.rank_post_hoc import pooled_rank_differences
from nofluke.stats.ratios import ratio
from nofluke.stats.t_tests import mean_and_spread

_RANK_SUM = Method(
    key="rank_sum_exact",
    name="exact rank-sum test",
    detail="Its null is that the two models' scores have the same distribution.",
    cites=("wilcoxon1945", "mann1947", "hodges1963"),
)
_LARGE_RANK_SUM = replace(
    _RANK_SUM, key="rank_sum", name="rank-sum test (normal form for large samples)"
)
_DUNN = Method(key="dunn", name="Dunn's test", cites=("dunn1964",))
_KRUSKAL_WALLIS = Method(key="kruskal_wallis", name="Kruskal-Wallis test", cites=("kruskal1952",))


def runs_analysis(study: RunsStudy, settings: Settings) -> Analysis[RunsStudy]:
    return (PairedRunsAnalysis if study.paired else RunsAnalysis)(study, settings)


class RunsAnalysis(WithCurves, IndependentAnalysis[RunsStudy]):
    def tests(self) -> Sequence[Test]:
        welch, spreads = WELCH_T.checking(_bimodal), RunsAnalysis._unequal_spreads
        rank_sum = Test(
            name="rank_sum",
            method=_RANK_SUM,
            contrasts=RunsAnalysis._rank_sum,
            power=RunsAnalysis._rank_sum_power,
            estimand="hodges_lehmann",
            by_ranks=True,
            omnibus=RunsAnalysis._kruskal_wallis,
            caveats=(_bimodal,),
        )
        dunn = rank_sum.variant(
            _DUNN, contrasts=RunsAnalysis._dunn, power=welch.power, gives_interval=False
        )

        tukey = post_hoc_test(welch, tukey_method(POOLED_ERROR), RunsAnalysis._tukey)
        dunnett = post_hoc_test(welch, dunnett_method(POOLED_ERROR), RunsAnalysis._dunnett)
        return (
            welch,
            rank_sum.checking(RunsAnalysis._too_few_runs, spreads),
            dunn.checking(depends_on_other_models, spreads),
            POOLED_T.checking(_bimodal, spreads),
            tukey.checking(spreads),
            post_hoc_test(welch, GAMES_HOWELL, RunsAnalysis._games_howell),
            dunnett.checking(spreads),
        )

    @cached_property
    def moments(self) -> Moments:
        scores = self.study.scores
        means, sds = np.array([mean_and_spread(runs, np.zeros_like(runs)) for runs in scores]).T
        return Moments(means=means, sds=sds, counts=np.array([len(runs) for runs in scores]))

    def unit_scores(self) -> Sequence[Floats]:
        return self.study.scores

    def _tukey(self, a: Ints, b: Ints) -> Family:
        return independent_means(self.study.scores).tukey(a, b)

    def _dunnett(self, a: Ints, b: Ints) -> Family:
        return independent_means(self.study.scores).dunnett(a, b)

    def _games_howell(self, a: Ints, b: Ints) -> Family:
        return games_howell_family(self.study.scores, a, b)

    def _rank_sum(self, a: Ints, b: Ints) -> Contrasts:
        samples = self._samples(a, b)
        exact = all(rank_sums.is_exact(len(x), len(y)) for x, y in samples)
        return ShiftContrasts(
            method=_RANK_SUM if exact else _LARGE_RANK_SUM,
            estimate=np.array([rank_sums.shift_estimate(x, y) for x, y in samples]),
            tests=OneByOne(
                samples=samples,
                tails_of=rank_sums.rank_sum_tails,
                bounds_of=rank_sums.rank_sum_bounds,
                steps_of=rank_sums.rank_sum_working,
            ),
        )

    def _dunn(self, a: Ints, b: Ints) -> Contrasts:
        shifts = np.array([rank_sums.shift_estimate(x, y) for x, y in self._samples(a, b)])
        z = ratio(*pooled_rank_differences(self.study.scores, a, b))
        return z_contrasts(_DUNN, shifts, z, "difference of mean pooled ranks / its standard error")

    def _samples(self, a: Ints, b: Ints) -> list[tuple[Floats, Floats]]:
        return [(self.study.scores[i], self.study.scores[j]) for i, j in zip(a, b, strict=True)]

    def _kruskal_wallis(self) -> Omnibus:
        test = rank_sums.kruskal_wallis(self.study.scores)
        return Omnibus(method=_KRUSKAL_WALLIS, statistic=test.statistic, pvalue=test.pvalue)

    def _rank_sum_power(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        sds, counts = self.moments.sds, self.moments.counts
        return [
            RankSumCurve(
                unit="run", current=self.n, sds=(sds[a], sds[b]), counts=(counts[a], counts[b])
            )
        ]

    def _too_few_runs(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        counts = self.moments.counts
        least = 1 / special.comb(counts[a] + counts[b], counts[a])
        yield from out_of_reach(least, self.settings, self.extent())

    def _unequal_spreads(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        sds = self.moments.sds
        smaller, larger = np.sort([sds[a], sds[b]], axis=0)
        unequal = larger > rank_sums.UNEQUAL_SPREADS * smaller
        if unequal.any():
            assumption = (
                "A rank test's null is identical distributions, so it can reject"
                if self.test.by_ranks
                else "This test pools the variances, so it can reject"
            )
            yield Caveat(
                code="unequal_spreads",
                message=f"One model's runs vary over twice as much as the other's in "
                f"{named_pairs(self.study, a, b, unequal)}. {assumption} too often when the "
                "means are equal. Welch's test, the default, allows for unequal spreads.",
            )

    def omissions(self) -> Iterator[tuple[str, Study]]:
        study = self.study
        for model, runs in enumerate(study.runs):
            for run, label in enumerate(runs if len(runs) > 2 else ()):
                yield f"{study.models[model]}'s run {label}", _without(study, run, [model])


class PairedRunsAnalysis(WithCurves, BlockedAnalysis[RunsStudy]):
    unit = "run"

    def tests(self) -> Sequence[Test]:
        tests = PAIRED_T, SIGNED_RANK, SIGN, BLOCKED_TUKEY, BLOCKED_DUNNETT
        return [test.checking(_bimodal) for test in tests]

    @cached_property
    def scores(self) -> Floats:
        return np.column_stack(self.study.scores)

    def extent(self) -> str:
        return f"{counted(self.n, 'run')} each, paired"

    def omissions(self) -> Iterator[tuple[str, Study]]:
        for run, label in enumerate(self.study.runs[0] if self.n > 2 else ()):
            yield f"run {label}", _without(self.study, run, range(len(self.study.models)))


def _bimodal(analysis: Analysis[RunsStudy], *_: object) -> Iterator[Caveat]:
    return bimodal_runs(analysis.study, analysis.settings.confidence)


def _without(study: RunsStudy, run: int, models: Sequence[int]) -> RunsStudy:
    runs, scores = list(study.runs), list(study.scores)
    for model in models:
        runs[model] = runs[model][:run] + runs[model][run + 1 :]
        scores[model] = np.delete(scores[model], run)
    return replace(study, runs=tuple(runs), scores=tuple(scores))
