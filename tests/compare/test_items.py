"""Scores on one test set."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from item_tables import crossed, ends, outcomes, standing
from scipy import stats
from shared_data import shared
from studies import codes

import nofluke
from nofluke import NoflukeError

RNG = np.random.default_rng(0)
GRADED = RNG.normal(size=60) + RNG.normal([[0.4], [0.0]], 0.8, (2, 60))


def pair_of(table, **options):
    return nofluke.compare(table, **options).pair("A", "B")


def gate(table, margin, **options):
    return nofluke.gate(table, candidate="A", baseline="B", margin=margin, **options)


def test_humaneval_plus():
    result = nofluke.compare(shared("data/items/humaneval_plus.jsonl"))
    first, second = result.models[:2]
    pair = result.pair(first.name, second.name)
    assert (result.design, len(result.models), result.to_dict()["n"]) == ("items", 49, 164)
    assert [first.estimate, second.estimate, pair.pvalue] == pytest.approx(
        [0.7744, 0.7622, 0.8506], abs=5e-5
    )
    assert (pair.method, pair.record) == ("mcnemar", (15, 136, 13))
    assert "cannot be separated" in result.answer
    assert all(m.rank_low <= place <= m.rank_high for place, m in enumerate(result.models, 1))


def test_cruxeval_is_a_paired_t_test():
    path = shared("data/items/cruxeval_output.csv")
    result = nofluke.compare(path)
    wide = pl.read_csv(path).pivot("model", index="example_id", values="pass1")
    assert (len(result.models), result.to_dict()["n"]) == (37, 800)
    for pair in result.pairs[::50]:
        expected = stats.ttest_rel(wide[pair.a], wide[pair.b])
        assert pair.pvalue == pytest.approx(expected.pvalue, rel=1e-6, abs=0)
        assert ends(pair) == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.parametrize("unit", [1, 100, 0.5])
def test_right_and_wrong_in_any_unit(unit):
    result = nofluke.compare(crossed(unit * outcomes(1, 13, 30)))
    pair = result.pair("A", "B")
    assert (pair.verdict, pair.pvalue) == ("worse", pytest.approx(stats.binomtest(1, 14).pvalue))
    assert ends(pair) == pytest.approx((-0.60803 * unit, -0.13129 * unit), rel=2e-4)
    wilson = stats.binomtest(17, 30).proportion_ci(method="wilson")
    assert ends(standing(result, "A")) == pytest.approx(unit * np.array(wilson))


@pytest.mark.parametrize("unit", [1, 100])
def test_all_right_against_all_wrong(unit):
    pair = pair_of(crossed(unit * outcomes(30, 0, 30)))
    assert (pair.method, pair.high, pair.pvalue) == ("mcnemar", unit, pytest.approx(2.0**-29))


def test_lower_is_better_turns_the_verdict_and_the_record():
    pair = pair_of(crossed(outcomes(13, 1, 30)), higher_is_better=False)
    assert (pair.verdict, pair.record, pair.difference) == ("worse", (1, 16, 13), 0.4)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-90, 0), (1e90, 0), (1, 1e8)])
def test_graded_scores_in_any_unit_and_row_order(scale, offset):
    table = pl.DataFrame(crossed(GRADED * scale + offset)).sample(fraction=1, shuffle=True, seed=0)
    pair, expected = pair_of(table), stats.ttest_rel(*GRADED)
    assert pair.pvalue == pytest.approx(expected.pvalue, rel=1e-5)
    assert np.divide(ends(pair), scale) == pytest.approx(expected.confidence_interval(), rel=1e-5)


def test_nearly_equal_models_keep_their_digits():
    scores = [GRADED[0] + 1e-9 * GRADED[1], GRADED[0]]
    assert pair_of(crossed(scores)).pvalue == pytest.approx(stats.ttest_rel(*scores).pvalue, 1e-4)


def test_bootstrap_nears_the_t_test():
    expected = stats.ttest_rel(*GRADED).confidence_interval()
    assert ends(pair_of(crossed(GRADED), test="bootstrap")) == pytest.approx(expected, abs=0.01)


def test_permutations_that_tie_the_sample_count():
    x = [0.922, 0.946, 0.912, 0.937, 0.937, 0.978, 0.95]
    y = [0.919, 0.944, 0.911, 0.936, 0.933, 0.975, 0.951]
    assert pair_of(crossed([x, y]), test="permutation").pvalue == 0.0625


def test_a_constant_difference_is_no_certainty():
    result = nofluke.compare(crossed([[0.95, 0.85, 0.57, 0.33], [0.94, 0.84, 0.56, 0.32]]))
    (pair,) = result.pairs
    assert pair.verdict == "inconclusive"
    assert pair.low < 0 < pair.high
    assert "no_variation" in codes(result)


def test_a_perfect_score_is_no_certainty():
    result = nofluke.compare(crossed(np.ones((2, 25))))
    assert ends(result.pairs[0]) == pytest.approx((0.8628148 - 1, 1 - 0.8628148))
    assert ends(result.models[0]) == pytest.approx((25 / (25 + 1.959964**2), 1))
    assert (result.pairs[0].pvalue, codes(result)) == (1, ["few_disagreements"])


def test_uneven_clusters_match_club_sandwich():
    # coef_test(lm(d ~ 1), vcov = "CR2", cluster = g) in R.
    d = np.array([3, 1, 4, 1, 5, -9, 2, 6, 5, -3, 5, 8, -9, 7, 9, 3, 2, -3, 8, 4]) / 10
    clusters = np.repeat(np.arange(6), [7, 5, 3, 2, 2, 1])
    result = nofluke.compare(crossed([GRADED[0, :20] + d, GRADED[0, :20]], cluster=clusters))
    pair = result.pair("A", "B")
    assert pair.pvalue == pytest.approx(0.047653301356)
    assert pair.high == pytest.approx(0.245 + stats.t.isf(0.025, 3.43655212133) * 0.0811287209343)
    assert "few_clusters" in codes(result)


def test_even_clusters_match_statsmodels():
    clusters, scores = np.arange(60) // 5, 1.0 * (GRADED > 0)
    fit = sm.OLS(scores[0] - scores[1], np.ones(60)).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )
    result = nofluke.compare(crossed(scores, cluster=clusters))
    assert ends(result.pair("A", "B")) == pytest.approx(fit.conf_int()[0])
    assert (result.to_dict()["unit"], result.to_dict()["n"]) == ("cluster", 12)


def test_samples_are_averaged():
    scores = 1.0 * (np.random.default_rng(1).random((2, 5, 40)) < 0.6)
    expected = stats.ttest_rel(*scores.mean(axis=1)).pvalue
    assert pair_of(crossed(scores, "sample", "item")).pvalue == pytest.approx(expected)


def test_luck_in_training_counts():
    luck = np.array([[0.9, 0.1, 0.5, -0.3], [0.2, -0.6, 0.1, -0.1]])
    expected = stats.ttest_ind(*luck, equal_var=False)
    pair = pair_of(crossed(luck[:, :, None] + GRADED[0], "run", "item"))
    assert ends(pair) == pytest.approx(tuple(expected.confidence_interval()))


def test_copies_of_a_run_add_nothing():
    pair = pair_of(crossed(np.repeat(GRADED[:, None], 3, axis=1), "run", "item"))
    assert pair.pvalue == pytest.approx(stats.ttest_rel(*GRADED).pvalue)


def test_one_run_against_two_is_doubted():
    table = crossed([GRADED[:1], GRADED], "run", "item")
    assert {"single_run", "few_runs"} <= set(codes(nofluke.compare(table)))
    with pytest.raises(NoflukeError, match="`test`"):
        nofluke.compare(table, test="permutation")


def test_each_task_and_all_of_them():
    result = nofluke.compare(crossed(GRADED, task=np.where(np.arange(60) < 20, "law", "maths")))
    assert result.pair("A", "B").pvalue == pytest.approx(stats.ttest_rel(*GRADED).pvalue)
    found = [part.pair("A", "B").pvalue for part in result._found.parts.values()]
    expected = [stats.ttest_rel(*part).pvalue for part in np.split(GRADED, [20], axis=1)]
    assert found == pytest.approx(expected)
    assert "maths" in str(result)


def test_a_task_of_one_item_is_named():
    result = nofluke.compare(crossed(GRADED, task=["tiny"] + ["large"] * 59))
    (caveat,) = result.caveats
    assert caveat.code == "part_not_compared"
    assert "tiny" in caveat.message


@pytest.mark.parametrize("short", [GRADED[1, :59], np.append(GRADED[1, :59], np.nan)])
def test_a_missing_item_is_named(short):
    table = crossed([GRADED[0], short])
    with pytest.raises(NoflukeError, match=r"(?s)59.*missing='drop'"):
        nofluke.compare(table)
    expected = stats.ttest_rel(*GRADED[:, :59]).pvalue
    assert pair_of(table, missing="drop").pvalue == pytest.approx(expected)


def test_one_cluster_is_refused():
    with pytest.raises(NoflukeError, match="cluster"):
        nofluke.compare(crossed(GRADED, site=["x"] * 60), cluster="site")


@pytest.mark.parametrize(
    ("counts", "margin", "outcome"),
    [
        ((0, 0, 30), 0.02, "inconclusive"),
        ((0, 0, 200), 0.02, "pass"),
        ((0, 1, 200), 0.02, "inconclusive"),  # the normal interval passes this
        ((2, 25, 200), 0.02, "fail"),
        ((30, 30, 1000), 0.02, "pass"),
    ],
)
def test_gate_on_right_and_wrong(counts, margin, outcome):
    assert gate(crossed(outcomes(*counts)), margin).outcome == outcome
    errors = crossed(1 - outcomes(*counts))
    assert gate(errors, margin, higher_is_better=False).outcome == outcome


def test_gate_allows_for_rare_losses_that_were_not_drawn():
    baseline = np.random.default_rng(0).uniform(0.5, 1, 200)
    scores = [baseline - 0.5 * (np.arange(200) < 2), baseline]
    assert stats.ttest_1samp(np.subtract(*scores), -0.015, alternative="greater").pvalue < 0.05
    result = gate(crossed(scores), 0.015)
    assert result.outcome == "inconclusive"
    assert "unseen_losses" in codes(result)


def test_equivalence_needs_enough_items():
    assert pair_of(crossed(outcomes(3, 3, 100)), margin=0.02).verdict == "inconclusive"
    assert pair_of(crossed(outcomes(90, 90, 3000)), margin=0.02).verdict == "equivalent"


@pytest.mark.parametrize("counts", [(12, 4, 100), (110, 80, 600)])
def test_detectable_difference_has_its_power_by_enumeration(counts):
    gain, n = pair_of(crossed(outcomes(*counts))).detectable, counts[2]
    rate, m = sum(counts[:2]) / n, np.arange(1, n + 1)
    power = stats.binom.sf(stats.binom.isf(0.025, m, 0.5), m, (1 + gain / rate) / 2)
    assert stats.binom.pmf(m, n, rate) @ power == pytest.approx(0.8, abs=0.01)


def test_samples_show_bounds_that_their_averages_do_not():
    samples = [[1, 1], [1, 0], [0, 1], [1, 1]]
    model = standing(nofluke.compare(crossed([samples, samples[::-1]], "item", "sample")), "A")
    assert model.low == pytest.approx(stats.t.interval(0.95, 3, 0.75, 3**-0.5 / 4)[0], abs=0.02)
    assert 0.9 < model.high <= 1


def test_the_extremes_of_a_few_grades_are_not_taken_for_bounds():
    grades = np.array([[5.0, 4, 4, 5], [4, 4, 5, 4]])
    result = nofluke.compare(crossed(grades))
    assert ends(standing(result, "A")) == pytest.approx(
        stats.ttest_1samp(grades[0], 0).confidence_interval()
    )
    assert ends(result.pairs[0]) == pytest.approx(stats.ttest_rel(*grades).confidence_interval())
    assert pair_of(crossed(np.tile(grades, 5))).method == "mcnemar"


def test_five_clusters_cannot_be_significant_by_permutation():
    def compared(clusters):
        table = crossed(GRADED, cluster=np.arange(60) % clusters)
        return nofluke.compare(table, test="permutation")

    assert "cannot_be_significant" in codes(compared(5))
    assert compared(5).pairs[0].detectable is None
    assert "cannot_be_significant" not in codes(compared(6))
    assert compared(6).pairs[0].detectable > 0


def test_the_methods_name_the_guard_only_with_a_margin():
    assert "one more losing item" in nofluke.compare(crossed(GRADED), margin=1).render("latex")
    assert "one more losing item" not in nofluke.compare(crossed(GRADED)).render("latex")
