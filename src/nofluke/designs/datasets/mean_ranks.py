"""Tests of the models' mean ranks, as in Demšar (2006). They rank all the models together."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.inference.analysis import Omnibus, Test
from nofluke.inference.blocked import SIGNED_RANK, BlockedAnalysis
from nofluke.inference.caveats import depends_on_other_models
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.rank_contrasts import UnshiftedContrasts, z_contrasts
from nofluke.inference.study import Study
from nofluke.stats import blocked_ranks
from nofluke.stats.blocked_ranks import BlockedRankResult
from nofluke.stats.corrections import adjust
from nofluke.stats.signed_rank_pairs import SignedRankPairs
from nofluke.stats.studentized_range import range_tail

Blocked = BlockedAnalysis[Study]
RankTest = Callable[[Floats], BlockedRankResult]


def _on_mean_ranks(
    analysis: Blocked, a: Ints, b: Ints, ranked: BlockedRankResult, error: float
) -> UnshiftedContrasts:
    ranks = np.array(ranked.mean_ranks)
    z = analysis.study.sign * (ranks[b] - ranks[a]) / (error or np.inf)
    shifts = SignedRankPairs(analysis.scores, a, b).estimates()
    return z_contrasts(analysis.test.method, shifts, z, f"difference of mean ranks / {error:.4g}")


def _friedman(analysis: Blocked, a: Ints, b: Ints) -> UnshiftedContrasts:
    return _on_mean_ranks(analysis, a, b, analysis.friedman, analysis.friedman.published_rank_error)


def _nemenyi(analysis: Blocked, a: Ints, b: Ints) -> Contrasts:
    single, models = _friedman(analysis, a, b), len(analysis.study.models)
    pvalues = range_tail(np.sqrt(2) * np.abs(single.statistic), models, np.inf)
    return _simultaneous(analysis, single, pvalues)


def _bonferroni_dunn(analysis: Blocked, a: Ints, b: Ints) -> Contrasts:
    single = _friedman(analysis, a, b)
    return _simultaneous(analysis, single, adjust(single.pvalues, method="bonferroni"))


def _simultaneous(analysis: Blocked, single: UnshiftedContrasts, pvalues: Floats) -> Contrasts:
    from nofluke.stats.rank_post_hoc import critical_difference

    models, alpha = len(analysis.study.models), analysis.settings.alpha
    gap = critical_difference(models, analysis.n, test=analysis.test.name, alpha=alpha)
    return replace(single, pvalues=pvalues, simultaneous=True, critical_difference=gap)


def _reranked(rank_test: RankTest, analysis: Blocked, a: Ints, b: Ints) -> Contrasts:
    ranked = rank_test(analysis.study.sign * analysis.scores)
    # The published errors of these tests give too many false wins, so the exact ones are used.
    return _on_mean_ranks(analysis, a, b, ranked, ranked.rank_error)


def _omnibus(rank_test: RankTest, name: str, analysis: Blocked) -> Omnibus:
    ranked = rank_test(analysis.study.sign * analysis.scores)
    method = replace(analysis.test.method, name=name)
    return Omnibus(method=method, statistic=ranked.statistic, pvalue=ranked.pvalue)


def _test(key: str, name: str, *cites: str, **own: Any) -> Test:
    method = Method(key=key, name=name, cites=cites)
    test = SIGNED_RANK.variant(method, gives_interval=False, **own)
    return test.checking(depends_on_other_models)


MEAN_RANK_TESTS = (
    _test("nemenyi", "Nemenyi's test", "nemenyi1963", "demsar2006", contrasts=_nemenyi),
    _test(
        "bonferroni_dunn",
        "Bonferroni-Dunn test",
        "dunn1961",
        "demsar2006",
        contrasts=_bonferroni_dunn,
        needs_baseline=True,
    ),
    _test("friedman", "z test of Friedman's mean ranks", "demsar2006", contrasts=_friedman),
    _test(
        "quade",
        "z test of Quade's weighted ranks",
        "quade1979",
        contrasts=partial(_reranked, blocked_ranks.quade),
        omnibus=partial(_omnibus, blocked_ranks.quade, "Quade's test"),
    ),
    _test(
        "aligned_ranks",
        "z test of aligned ranks",
        "hodges1962",
        contrasts=partial(_reranked, blocked_ranks.aligned_ranks),
        omnibus=partial(_omnibus, blocked_ranks.aligned_ranks, "aligned ranks test"),
    ),
)
