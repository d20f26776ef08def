"""The working's values against SciPy and printed tables, and the options that came with it."""

import dataclasses
import itertools
import json
import pickle

import numpy as np
import pytest
from scipy import stats as scipy

from nofluke import NoflukeError, anova, compare, interval, plan, stats
from nofluke.api.mixture import mixture

X, Y = [1, 2, 3, 7], [4, 5, 6, 8, 9]
RUNS = {"model": ["x"] * 4 + ["y"] * 5, "score": X + Y}
GROUPS = [[1, 2, 3, 4], [3, 4, 5, 6], [6, 7, 8, 10]]
LEVELS = {"model": list("aaaabbbbcccc"), "value": np.ravel(GROUPS)}


def values(result):
    return {step["name"]: step["value"] for step in result.explain().steps}


@pytest.mark.parametrize(
    "test",
    [stats.rank_sum(X, Y), stats.rank_sum(Y, X), compare(RUNS, design="runs", test="rank_sum")],
)
def test_a_textbook_rank_sum(test):
    expected = {"Ws": 13, "Mean": 20, "Standard error": 4.082, "z": -1.715, "Critical value": 11}
    assert {name: values(test)[name] for name in expected} == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("seed", range(5))
def test_z_allows_for_ties_and_zeros(seed):
    x, y = np.random.default_rng(seed).integers(0, 6, (2, 14))
    for zeros, theirs in {"pratt": "pratt", "drop": "wilcox", "split": "zsplit"}.items():
        expected = scipy.wilcoxon(x, y, zero_method=theirs, method="approx", correction=False)
        test = stats.signed_rank(x, y, zeros=zeros)
        assert test.z == pytest.approx(expected.zstatistic)
        assert test.z == pytest.approx((test.statistic - test.null_mean) / test.null_sd)
    expected = scipy.mannwhitneyu(
        x[:9], y, method="asymptotic", use_continuity=False, alternative="less"
    )
    assert scipy.norm.cdf(stats.rank_sum(x[:9], y).z) == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_the_critical_value_decides_as_p_does(alternative):
    def agrees(test):
        (step,) = (step for step in test.explain().steps if step["name"] == "Critical value")
        found = values(test)
        found["min(Ws, Ws')"] = min(found.get("Ws", 0), found.get("Ws'", 0))
        statistic = found[step["formula"].split("reject if ")[1].split(" ≤")[0]]
        assert (statistic <= step["value"]) == (test.pvalue <= 0.05)

    for signs in list(itertools.product((1, -1), repeat=4)):
        for side, zeros in itertools.product((1, -1), ([], [0, 0])):
            d = side * np.r_[zeros, np.multiply(signs, [1, 2, 3, 4]), 5, 6, 7, 8]
            agrees(stats.signed_rank(d, alternative=alternative))
    for shift in np.arange(-5.5, 7):
        x, y = np.arange(4) + shift, np.arange(6)
        agrees(stats.rank_sum(x, y, alternative=alternative))
        agrees(stats.rank_sum(y, x, alternative=alternative))


def test_every_test_on_arrays_ends_in_its_p_and_keeps_only_its_figures():
    for test in (
        stats.t_test(X, Y),
        stats.t_test([1, 1], [1, 1]),
        stats.z_test(X, sigma=2),
        stats.signed_rank([0, 0]),
        stats.friedman(np.transpose(GROUPS), method="iman_davenport"),
        stats.one_way_anova(GROUPS, equal_var=False),
        stats.mcnemar(15, 5),
    ):
        assert pickle.loads(pickle.dumps(test)).explain().steps[-1]["value"] == test.pvalue
        assert json.dumps(dataclasses.asdict(test))


def test_t_and_cohens_d():
    found, d = values(stats.t_test(X, Y, equal_var=True)), stats.cohens_d(X, Y)
    assert found["Critical t"] == pytest.approx(2.365, abs=5e-4)
    assert found["Cohen's d"] == pytest.approx(d.estimate)
    assert stats.effect_label(d) == "large"
    assert stats.effect_label(stats.cohens_h(60, 100, 45, 100)) == "small"


def test_sums_of_squares_and_tukey():
    result = anova(LEVELS, score="value", factors="model")
    for found in map(values, (result, stats.one_way_anova(GROUPS))):
        assert found["SS total"] == pytest.approx(12 * np.var(GROUPS))
        assert found["MS within"] == pytest.approx(np.var(GROUPS, axis=1, ddof=1).mean())
        assert found["Critical F"] == pytest.approx(scipy.f.isf(0.05, 2, 9))
    found = values(result)
    assert found["Critical q"] == pytest.approx(3.95, abs=5e-3)
    assert found["q"] == pytest.approx(3.25 / np.sqrt(found["MS within"] / 4))
    assert found["Honest difference"] == pytest.approx(result.post_hoc[0].critical_difference)


def test_a_long_table_is_cut_and_says_so():
    working = stats.signed_rank(np.arange(1, 101)).explain()
    assert "70 more rows not shown" in " ".join(working.split())
    assert [step["value"]["omitted"] for step in working.steps if "ranks" in step["name"]] == [70]


@pytest.mark.parametrize("alternative", ["less", "greater"])
@pytest.mark.parametrize("higher_is_better", [True, False])
def test_one_tailed_comparisons(alternative, higher_is_better):
    options = {"baseline": "x", "alternative": alternative, "higher_is_better": higher_is_better}
    (pair,) = compare(RUNS, design="runs", test="pooled_t", **options).pairs
    expected = scipy.ttest_ind(Y, X, alternative=alternative)
    assert pair.pvalue == pytest.approx(expected.pvalue)
    assert (pair.low, pair.high) == pytest.approx(tuple(expected.confidence_interval()))
    shown = "better" if higher_is_better else "worse"
    assert pair.verdict == (shown if alternative == "greater" else "inconclusive")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "baseline"),
        ({"baseline": "x", "margin": 1}, "gate"),
        ({"baseline": "x", "test": "tukey"}, "two-sided"),
    ],
)
def test_a_tail_that_cannot_be_tested_is_refused(options, reason):
    with pytest.raises(NoflukeError, match=reason):
        compare(RUNS, design="runs", alternative="greater", **options)


def test_power_at_a_given_size():
    result = plan(design="runs", difference=0.5, sd=1, have=64, explain=True)
    assert result.to_dict()["power_at_n"] == pytest.approx(0.8015, abs=1e-4)  # R's power.t.test
    assert result.plot().get_xlabel().startswith("Test statistic")
    with pytest.raises(NoflukeError, match="have"):
        plan(design="runs", difference=0.5, sd=1, have=1)


def test_numbers_and_distributions_without_a_file():
    centre = interval(value=[0.3, 0.9], uniform_width=1, confidence=0.8)
    assert (centre.low, centre.high) == pytest.approx((0.44, 0.76))
    check = interval(distribution="bernoulli", rate=0.05, n=30).to_dict()["central_limit"]
    assert check["coverage"] == pytest.approx(0.78, abs=0.015)
    for name, skewness in {"uniform": 0, "exponential": 2}.items():
        assert stats.central_limit_check(name, rng=0).skewness == pytest.approx(skewness, abs=0.01)
    for options in (
        {"value": 1, "errors": 2},
        {"rate": 0.1},
        {"distribution": "uniform", "rate": 0.1},
    ):
        with pytest.raises(NoflukeError):
            interval(**options)


def test_resamples_are_those_of_the_interval():
    result = interval(value=[1, 2, 4, 7, 11], method="percentile", explain=True)
    percentiles = dict(values(result)["Resamples"]["rows"])
    assert (percentiles[2.5], percentiles[97.5]) == pytest.approx((result.low, result.high))
    assert result.plot(kind="resamples").get_ylabel() == "Resamples"


@pytest.mark.parametrize("options", [{"init_mean": [3, 2], "sigma": 1}, {"components": 2}, {}])
def test_em_is_retraced(options):
    x = np.array([1, 2, 3, 6, 7, 8.0])
    result = mixture({"x": x}, columns=["x"], **options)
    rows, trace = values(result)["Steps of EM"]["rows"], result.to_dict()["trace"]
    assert [row[-1] for row in rows] == pytest.approx([trace[row[0]] for row in rows])
    assert result.explain().steps[-1]["value"] == result.to_dict()["log_likelihood"]
    if "init_mean" in options:
        shares = scipy.norm.pdf(x[:, None], [2, 3])
        shares /= shares.sum(axis=1, keepdims=True)
        assert rows[1][1:5] == pytest.approx(
            [*x @ shares / shares.sum(axis=0), *shares.mean(axis=0)]
        )


@pytest.mark.parametrize(
    ("score", "options", "said"),
    [
        ("rmse", {}, "a is best, but"),
        ("accuracy", {}, "c is best, and"),
        ("zork", {}, "c is best, if higher is better,"),
        ("zork", {"direction": "zork=lower"}, "a is best, but"),
        ("rmse", {"baseline": "c"}, "Better than c: a and b."),
    ],
)
def test_anova_names_the_best_level(score, options, said):
    table = {"model": LEVELS["model"], score: LEVELS["value"]}
    assert said in anova(table, score=score, factors="model", **options).answer


def test_error_bars_come_from_the_models_error():
    table = LEVELS | {"size": list("ssllslllsssl")}
    found = anova(table, score="value", factors=["model", "size"])._found
    (error,), counts = found.errors, np.array([[2, 3, 1], [2, 1, 3]])
    expected = scipy.t.isf(0.025, error.df) * np.sqrt(error.ms / counts)
    assert found.profiles[0].half_widths == pytest.approx(expected)


@pytest.mark.parametrize(
    "words",
    [(0, 1), (False, True), ("off", "on"), ("✗", "✓"), ("", "✓"), ("-", "✓"), ("No", "Yes")],
)
def test_an_ablation_gets_each_components_effect(words):
    import statsmodels.api as sm

    on = np.array([[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0]]).repeat(3, axis=0)
    loss = on @ [-1.0, 1.0, 0.0] + np.random.default_rng(0).normal(0, 0.1, 12)
    table = {name: [words[i] for i in own] for name, own in zip("abc", on.T, strict=True)}
    result = anova(table | {"seed": [1, 2, 3] * 4, "loss": loss}, score="loss")
    expected = sm.OLS(loss, sm.add_constant(on)).fit().conf_int()[1:]
    assert result.table("effects")["low", "high"].to_numpy() == pytest.approx(expected)
    assert "a (-" in result.answer.split("helps")[0]
    assert not {"empty_cells", "no_replicates"} & {caveat.code for caveat in result.caveats}
