import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from shared_data import r_answers, shared
from studies import codes, wide

import nofluke

SEVEN = np.array(
    [
        [0.81, 0.83, 0.8, 0.86],
        [0.62, 0.66, 0.65, 0.71],
        [0.91, 0.92, 0.88, 0.95],
        [0.74, 0.79, 0.75, 0.78],
        [0.55, 0.56, 0.59, 0.61],
        [0.68, 0.73, 0.66, 0.72],
        [0.85, 0.84, 0.86, 0.9],
    ]
)


@pytest.mark.parametrize("name", ["ucr128", "demsar2006_auc", "garcia2008"])
def test_published_tables_match_r(name):
    expected = r_answers()[f"datasets/{name}.csv"]
    score = "accuracy" if name == "ucr128" else None
    result = nofluke.compare(shared(f"data/datasets/{name}.csv"), score=score)
    summary = result.to_dict()
    assert (summary["design"], summary["n"]) == ("datasets", expected["n"])
    assert {m.name: m.mean_rank for m in result.models} == pytest.approx(expected["mean_ranks"])
    assert summary["omnibus"]["statistic"] == pytest.approx(expected["friedman_tie_corrected"])
    assert len(result.pairs) == len(expected["pairs"])
    for known in expected["pairs"]:
        pair = result.pair(known["a"], known["b"])
        assert pair.pvalue == pytest.approx(known["pvalue"], rel=1e-9, abs=0)
        assert pair.adjusted_pvalue == pytest.approx(known["holm"], rel=1e-9, abs=0)
        assert pair.difference == pytest.approx(known["hodges_lehmann"], abs=1e-10)
        assert pair.record == (known["wins"], known["ties"], known["losses"])


def test_forty_models_are_refused_with_gaps_and_work_without():
    path = shared("data/datasets/bakeoff_40_models.csv")
    with pytest.raises(nofluke.NoflukeError, match=r"(?s)Aconity.*missing='drop'"):
        nofluke.compare(path)
    result = nofluke.compare(path, missing="drop")
    assert (result.to_dict()["n"], len(result.pairs)) == (112, 780)
    assert max(map(len, str(result).splitlines())) <= 80


def test_groups_need_not_be_contiguous():
    scores = [
        *([0.8, 0.799, 0.79], [0.7, 0.698, 0.688], [0.9, 0.897, 0.886], [0.65, 0.646, 0.634]),
        *([0.75, 0.745, 0.732], [0.85, 0.844, 0.83], [0.6, 0.593, 0.7], [0.55, 0.542, 0.67]),
    ]
    result = nofluke.compare(wide(scores))
    assert [model.mean_rank for model in result.models] == [1.25, 2.25, 2.5]
    assert [pair.pvalue for pair in result.pairs] == [0.0078125, 0.7421875, 0.7421875]
    assert [pair.adjusted_pvalue for pair in result.pairs] == [0.0234375, 1, 1]
    assert result.best == ("A", "C")
    assert set(result._charts()[0].groups) == {(0, 2), (1, 2)}
    assert set(result._found.alike_groups()) == {(0, 2), (1, 2)}


def test_direction_does_not_change_the_winner():
    for table, higher in ((wide(SEVEN), True), (wide(1 - SEVEN), False)):
        result = nofluke.compare(table, higher_is_better=higher)
        assert [model.name for model in result.models] == ["D", "B", "C", "A"]
        assert [7 * model.mean_rank for model in result.models] == pytest.approx([9, 15, 22, 24])


def test_identical_models_are_never_significant():
    result = nofluke.compare(wide(np.repeat(SEVEN[:6, :1], 3, axis=1)))
    assert [model.mean_rank for model in result.models] == [2, 2, 2]
    assert {(pair.pvalue, pair.verdict) for pair in result.pairs} == {(1, "inconclusive")}
    assert result.to_dict()["omnibus"]["pvalue"] == 1
    assert result._charts()[0].groups == ((0, 1, 2),)
    assert "identical_scores" in codes(result)


def test_a_gap_is_named_or_its_row_dropped():
    scores = SEVEN.copy()
    scores[2, 1] = np.nan
    with pytest.raises(nofluke.NoflukeError, match="set 2"):
        nofluke.compare(wide(scores))
    summary = nofluke.compare(wide(scores), missing="drop").to_dict()
    assert summary["n"] == 6
    assert summary["omnibus"]["statistic"] == pytest.approx(9.8)
    assert summary["omnibus"]["pvalue"] == pytest.approx(0.013036531675990226)


def test_five_data_sets_could_never_have_been_significant():
    result = nofluke.compare(wide(SEVEN[:5, [3, 0]]))
    (pair,) = result.pairs
    assert (pair.pvalue, pair.verdict, pair.detectable) == (0.0625, "inconclusive", None)
    assert pair.n_needed >= 6
    assert "cannot_be_significant" in codes(result)
    assert result.to_dict()["pairs"][0]["low"] is None


def test_a_baseline_is_always_b():
    result = nofluke.compare(wide(SEVEN), baseline="D")
    assert [(pair.a, pair.b) for pair in result.pairs] == [("B", "D"), ("C", "D"), ("A", "D")]
    assert result.pair("A", "D").verdict == "worse"
    assert result.pair("D", "A").verdict == "better"
    assert result.best is None
    with pytest.raises(nofluke.NoflukeError, match="baseline='E' is not among the models"):
        nofluke.compare(wide(SEVEN), baseline="E")


def test_equivalence_takes_precedence_and_needs_a_margin():
    rng = np.random.default_rng(0)
    base = rng.uniform(0.6, 0.9, 30)
    table = wide(np.column_stack([base + rng.normal(0.002, 0.001, 30), base]))
    assert nofluke.compare(table).pairs[0].verdict == "better"
    result = nofluke.compare(table, margin=0.01)
    assert (result.pairs[0].verdict, result.best) == ("equivalent", ("A", "B"))


def test_a_collapse_on_a_few_data_sets_is_neither_equivalent_nor_a_pass():
    rng = np.random.default_rng(1)
    base = rng.uniform(0.6, 0.9, 30)
    new = base + rng.normal(0.002, 0.002, 30) - 0.3 * (np.arange(30) < 3)
    table = wide(np.column_stack([new, base]))
    compared = nofluke.compare(table, margin=0.01)
    gated = nofluke.gate(table, candidate="A", baseline="B", margin=0.01)
    assert compared.pairs[0].verdict != "equivalent"
    assert gated.outcome == "inconclusive"
    for result in (compared, gated):
        messages = {caveat.code: caveat.message for caveat in result.caveats}
        assert {"mean_not_within_margin", "shift_and_mean_disagree"} <= messages.keys()
        assert all(f"set {row} " in messages["largest_losses"] for row in range(3))


def test_very_different_scales_suggest_the_sign_test():
    table = wide(SEVEN * 10.0 ** np.arange(7)[:, None])
    assert "different_scales" in codes(nofluke.compare(table))
    result = nofluke.compare(table, test="sign")
    assert "different_scales" not in codes(result)
    assert result.pair("B", "A").pvalue == pytest.approx(stats.binomtest(6, 7).pvalue)


def test_nemenyi_gives_the_published_critical_difference():
    path = shared("data/datasets/demsar2006_ranks.csv")
    result = nofluke.compare(path, test="nemenyi", higher_is_better=False)
    assert round(result.to_dict()["critical_difference"], 2) == 1.25
    assert "depends_on_other_models" in codes(result)
    with pytest.raises(nofluke.NoflukeError, match="cannot judge a `margin`"):
        nofluke.compare(path, test="nemenyi", margin=0.1)


@pytest.mark.parametrize("test", ["quade", "aligned_ranks"])
def test_z_tests_of_weighted_and_aligned_ranks_keep_their_level(test):
    tables = np.random.default_rng(0).normal(size=(200, 20, 2))
    wins = [nofluke.compare(wide(t), test=test).pairs[0].verdict != "inconclusive" for t in tables]
    assert 0.01 < np.mean(wins) < 0.08  # the published errors give about 0.2


def test_z_tests_of_mean_ranks_match_the_published_table():
    published = pl.read_csv(shared("reference/garcia2008_pvalues.csv"))
    path = shared("data/datasets/garcia2008.csv")
    result = nofluke.compare(path, test="friedman", correction="shaffer")
    for _, a, b, p in published.filter(procedure="friedman_raw").rows():
        assert result.pair(a, b).pvalue == pytest.approx(p, rel=1e-6)


def test_tukey_uses_the_blocked_error():
    result = nofluke.compare(wide(SEVEN), test="tukey")
    assert result.pair("A", "B").adjusted_pvalue == pytest.approx(0.09272638720709002, abs=1e-6)
    assert result.pair("B", "D").adjusted_pvalue == pytest.approx(0.03911276836541631, abs=1e-6)
    (models,) = nofluke.anova(wide(SEVEN), score=list("ABCD")).terms
    assert (models.statistic, models.pvalue) == pytest.approx((12.38768115942, 0.000124181638718))


def rounded_scores(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(6, 20), rng.integers(2, 5)
    return np.round(0.7 + rng.normal(0.015 * np.arange(shape[1]), 0.02, shape), 2)


def findings(result, scale=1.0):
    pairs = [result.pair(*sorted([pair.a, pair.b])) for pair in result.pairs]
    return {
        (pair.a, pair.b): (
            pair.verdict,
            pytest.approx(pair.adjusted_pvalue),
            pytest.approx(scale * pair.difference, abs=1e-6 * abs(scale)),
        )
        for pair in pairs
    }


@given(st.integers(0, 10_000))
def test_order_unit_direction_and_storage_do_not_matter(seed):
    scores = rounded_scores(seed)
    result, frame = nofluke.compare(wide(scores)), pl.DataFrame(wide(scores))
    shuffled = frame.sample(fraction=1, shuffle=True, seed=seed).select(reversed(frame.columns))
    assert nofluke.compare(shuffled).to_dict() == result.to_dict()
    assert findings(nofluke.compare(wide(np.round(100 * scores)))) == findings(result, 100)
    flipped = nofluke.compare(wide(np.round(1 - scores, 2)), higher_is_better=False)
    assert findings(flipped) == findings(result, -1)
    assert findings(nofluke.compare(frame.cast({pl.Float64: pl.Float32}))) == findings(result)


@given(st.integers(0, 10_000))
def test_swapping_two_models_mirrors_the_pair(seed):
    scores = rounded_scores(seed)[:, :2]
    first = nofluke.compare(wide(scores)).pair("A", "B")
    second = nofluke.compare(wide(scores[:, ::-1])).pair("B", "A")
    assert (first.verdict, first.record) == (second.verdict, second.record)
    assert (first.pvalue, first.low, first.high) == pytest.approx(
        (second.pvalue, second.low, second.high)
    )


@given(st.integers(0, 10_000), st.sampled_from(["signed_rank", "sign", "paired_t", "tukey"]))
def test_an_interval_agrees_with_its_p(seed, test):
    for pair in nofluke.compare(wide(rounded_scores(seed)), test=test).pairs:
        assert (pair.pvalue > 0.05) == (pair.low <= 0 <= pair.high)


def test_a_win_among_many_ties_says_why_it_has_no_size():
    gains = np.append(np.zeros(25), np.arange(1, 9))
    result = nofluke.compare(wide(np.column_stack([50 + gains, np.full(33, 50)])))
    (pair,) = result.pairs
    assert (pair.verdict, pair.difference, pair.pvalue) == ("better", 0, 2 / 2**8)
    assert codes(result) == ["zeros_decide"]


def test_mean_ranks_that_go_against_the_difference_are_named():
    # A's small wins span three other models, and its large losses none.
    rows = [[5, 1, 4, 3, 2]] * 20 + [[10, 20, 1, 2, 3]] * 20
    result = nofluke.compare(wide(rows), test="friedman")
    assert result.pair("A", "B").verdict == "better"
    assert result.pair("A", "B").difference < 0
    assert "For A vs B, its verdict goes against" in result.caveats[0].message
