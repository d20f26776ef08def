import numpy as np
import pytest
from scipy import stats
from studies import codes, long

import nofluke

RNG = np.random.default_rng(3)
A, B, C = RNG.normal(0.85, 0.01, 6), RNG.normal(0.82, 0.02, 9), RNG.normal(0.80, 0.01, 7)


def test_welch_matches_scipy():
    result = nofluke.compare(long("seed", A=A, B=B, C=C))
    expected, pair = stats.ttest_ind(A, B, equal_var=False), result.pair("A", "B")
    assert (pair.pvalue, pair.low, pair.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    summary = result.to_dict()
    assert (summary["design"], summary["unit"], summary["n"]) == ("runs", "run", 6)
    omnibus = stats.f_oneway(A, B, C, equal_var=False)
    assert summary["omnibus"]["pvalue"] == pytest.approx(omnibus.pvalue)
    pooled_sd = np.sqrt((5 * A.var(ddof=1) + 8 * B.var(ddof=1)) / 13)
    assert pair.effect_size.estimate == pytest.approx((A.mean() - B.mean()) / pooled_sd)


def test_a_few_runs_against_many_get_the_smaller_df():
    pair = nofluke.compare(long("seed", A=A[:3], B=B)).pair("A", "B")
    t = stats.ttest_ind(A[:3], B, equal_var=False).statistic
    assert pair.pvalue == pytest.approx(2 * stats.t.sf(abs(t), 2))


@pytest.mark.parametrize(
    ("test", "oracle"),
    [
        ("pooled_t", lambda: stats.ttest_ind(A, B).pvalue),
        ("rank-sum", lambda: stats.mannwhitneyu(A, B, method="exact").pvalue),
        ("tukey", lambda: stats.tukey_hsd(A, B, C).pvalue[0, 1]),
        ("games-howell", lambda: stats.tukey_hsd(A, B, C, equal_var=False).pvalue[0, 1]),
    ],
)
def test_other_tests_match_scipy(test, oracle):
    result = nofluke.compare(long("seed", A=A, B=B, C=C), test=test)
    assert result.pair("A", "B").pvalue == pytest.approx(oracle(), rel=1e-5)


def test_dunnett_needs_a_baseline():
    table = long("seed", A=A, B=B, C=C)
    with pytest.raises(nofluke.NoflukeError, match="`baseline`"):
        nofluke.compare(table, test="dunnett")
    pair = nofluke.compare(table, test="dunnett", baseline="C").pair("B", "C")
    expected = stats.dunnett(A, B, control=C, rng=0).pvalue[1]
    assert pair.adjusted_pvalue == pytest.approx(expected, abs=1e-3)


def test_runs_are_paired_only_on_request():
    table = long("seed", A=A, B=B[:6])
    assert nofluke.compare(table).pairs[0].method == "welch_t"
    paired = nofluke.compare(table, paired=True).pairs[0]
    assert paired.pvalue == pytest.approx(stats.ttest_rel(A, B[:6]).pvalue)


def test_three_against_three_by_ranks_could_never_be_significant():
    result = nofluke.compare(long("seed", A=[0.92] * 3, B=[0.88] * 3), test="rank_sum")
    assert result.pairs[0].pvalue == pytest.approx(0.1)
    assert "cannot_be_significant" in codes(result)


@pytest.mark.parametrize("other", [0.7, 0.6])
def test_no_variation_is_never_significant(other):
    result = nofluke.compare(long("seed", A=[0.7] * 3, B=[other] * 7))
    assert (result.pairs[0].pvalue, result.pairs[0].verdict) == (1, "inconclusive")
    assert "no_variation" in codes(result)


def test_unequal_spreads_are_a_caveat_for_ranks_only():
    table = long("seed", A=A, B=0.8 + 5 * (B - B.mean()))
    assert "unequal_spreads" in codes(nofluke.compare(table, test="rank_sum"))
    assert "unequal_spreads" not in codes(nofluke.compare(table))


def test_rank_ranges_count_the_differences_shown():
    result = nofluke.compare(long("seed", A=A + 1, B=B, C=B[::-1] - 0.001, D=C - 1))
    ranges = [(model.rank_low, model.rank_high) for model in result.models]
    assert ranges == [(1, 1), (2, 3), (2, 3), (4, 4)]


def test_the_correction_that_changes_an_outcome_is_named():
    noise = np.array([-1.5, -0.5, 0.5, 1.5])
    result = nofluke.compare(long("seed", A=noise + 2.4, B=noise, C=noise + 1.2))
    pair = result.pair("A", "B")
    assert pair.pvalue < 0.05 < pair.adjusted_pvalue
    assert "lost_to_correction" in codes(result)


def test_an_unknown_test_lists_the_known_ones():
    with pytest.raises(nofluke.NoflukeError, match=r"runs design.*welch_t, rank_sum"):
        nofluke.compare(long("seed", A=A, B=B), test="nemenyi")


def test_an_equivalence_lost_to_the_correction_is_named():
    noise = stats.zscore(np.arange(8), ddof=1)
    table, margin = long("seed", A=noise, B=noise, C=noise + 9), stats.t.isf(0.04, 14) / 2
    assert nofluke.compare(table, margin=margin, only=["A", "B"]).pairs[0].verdict == "equivalent"
    (caveat,) = nofluke.compare(table, margin=margin).caveats
    assert caveat.message.startswith("1 pair would be equivalent alone")
