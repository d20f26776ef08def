"""Runs on a fixed suite of tasks."""

import numpy as np
import polars as pl
import pytest
from item_tables import crossed, ends, standing
from scipy import stats
from shared_data import shared
from studies import codes

import nofluke

RNG = np.random.default_rng(0)
SCORES = np.linspace(1, 2, 12)[:, None] + RNG.normal([[[0.2]], [[0.0]]], 0.3, (2, 12, 4))


def suite(scores):
    return crossed(scores, "task", "run")


def compare(scores, aggregate="iqm", **options):
    return nofluke.compare(suite(scores), aggregate=aggregate, **options)


def test_atari():
    path = shared("data/suite/atari100k.csv")
    iqm, mean = (
        nofluke.compare(path, score="human_normalized", aggregate=how, resamples=500)
        for how in ("iqm", "mean")
    )
    assert {model.name: round(model.estimate, 3) for model in iqm.models} == {
        "IRIS": 0.501,
        "SPR": 0.337,
        "DrQ(eps)": 0.280,
        "SimPLe": 0.130,
    }
    assert (iqm.best, round(mean.models[0].estimate, 3)) == (("IRIS",), 1.046)
    assert "different_scales" not in codes(iqm)
    raw = nofluke.compare(path, score="score", aggregate="iqm", resamples=500)
    assert "different_scales" in codes(raw)


def test_dmc_vision_weighs_tasks_equally_whatever_their_seeds():
    path = shared("data/suite/dmc_vision.csv")
    tasks = pl.read_csv(path).group_by("method", "task").agg(pl.mean("score"))
    expected = dict(tasks.group_by("method").agg(pl.mean("score")).rows())
    result = nofluke.compare(path, aggregate="mean", resamples=500)
    assert {model.name: model.estimate for model in result.models} == pytest.approx(expected)
    assert nofluke.compare(path, aggregate="iqm", resamples=500).best == ("dreamerv3",)


def test_interval_for_the_mean_is_the_stratified_t_interval():
    error = np.sqrt((SCORES.var(axis=2, ddof=1) / 4).sum()) / 12
    pair = compare(SCORES, "mean").pair("A", "B")
    assert pair.difference == pytest.approx(np.subtract(*SCORES.mean(axis=(1, 2))))
    assert pair.high - pair.difference == pytest.approx(stats.t.isf(0.025, 72) * error, rel=0.02)


def test_percentile_interval_is_scipys():
    def iqm(*tasks, axis):
        return stats.trim_mean(np.concatenate(tasks, axis=axis), 0.25, axis=axis)

    expected = stats.bootstrap(tuple(SCORES[0]), iqm, method="percentile", rng=0)
    result = compare(SCORES, test="percentile")
    assert ends(standing(result, "A")) == pytest.approx(expected.confidence_interval, abs=0.005)
    assert "few_runs" in codes(result)
    assert np.ptp(ends(standing(compare(SCORES), "A"))) > 1.1 * np.ptp(expected.confidence_interval)


@pytest.mark.parametrize("higher", [True, False])
def test_probability_of_improvement_is_the_mean_mann_whitney_share(higher):
    a, b = np.round(SCORES[0], 1), np.round(SCORES[1, :, :3], 1)
    above = stats.mannwhitneyu(a, b, axis=1, method="asymptotic").statistic.mean() / 12
    result = compare([a, b], higher_is_better=higher, baseline="B")
    chance = result.pairs[0].details["probability_of_improvement"]
    assert chance.estimate == pytest.approx(above if higher else 1 - above)
    assert 0 < chance.low < chance.estimate < chance.high < 1


def test_a_pair_does_not_depend_on_other_models_or_row_order():
    shuffled = pl.DataFrame(suite([*SCORES, SCORES[0] ** 2])).sample(
        fraction=1, shuffle=True, seed=0
    )
    among_three = nofluke.compare(shuffled, aggregate="iqm", correction="max_t")
    assert ends(among_three.pair("A", "B")) == ends(compare(SCORES).pair("A", "B"))


@pytest.mark.parametrize("aggregate", ["iqm", "mean", "median"])
@pytest.mark.parametrize(("scale", "offset"), [(1e-90, 0), (1e90, 0), (1, 1e6)])
def test_any_unit(aggregate, scale, offset):
    plain, moved = (
        compare(scores, aggregate, resamples=500).pairs[0]
        for scores in (SCORES, SCORES * scale + offset)
    )
    assert moved.pvalue == pytest.approx(plain.pvalue, rel=1e-5)


def test_one_run_a_task_is_refused():
    with pytest.raises(nofluke.NoflukeError, match=r"one run a task of B.*design='datasets'"):
        compare([SCORES[0], SCORES[1, :, :1]])


def test_one_run_of_some_task_is_named():
    table = pl.DataFrame(suite(SCORES)).filter((pl.col("task") != 7) | (pl.col("run") == 0))
    (caveat,) = nofluke.compare(table, aggregate="iqm").caveats
    assert caveat.code == "single_run"
    assert "7" in caveat.message


def test_a_missing_task_is_named():
    with pytest.raises(nofluke.NoflukeError, match="11"):
        compare([SCORES[0], SCORES[1, :11]])


@pytest.mark.parametrize("test", ["bootstrap", "percentile"])
def test_runs_that_never_vary_bound_nothing(test):
    result = compare(np.repeat(SCORES[:, :, :1], 3, axis=2), test=test)
    assert ends(result.pairs[0]) == ends(result.models[0]) == (-np.inf, np.inf)
    assert result.pairs[0].verdict == "inconclusive"
    assert "no_variation" in codes(result)


def test_the_median_of_few_runs_is_doubted():
    assert "biased_median" in codes(compare(SCORES, "median"))


@pytest.mark.parametrize(("loss", "outcome"), [(0, "pass"), (0.2, "inconclusive"), (0.5, "fail")])
def test_gate(loss, outcome):
    table = suite([SCORES[1] - loss, SCORES[1]])
    result = nofluke.gate(table, candidate="A", baseline="B", margin=0.2, aggregate="iqm")
    assert result.outcome == outcome


@pytest.mark.parametrize("higher", [True, False])
def test_profiles_show_the_share_of_runs_past_each_threshold(higher):
    charts = compare(SCORES, higher_is_better=higher)._charts()
    (chart,) = (chart for chart in charts if chart.name == "profiles")
    line = next(line for line in chart.lines if line.label == "A")
    above = (SCORES[0].reshape(-1, 1) > line.x).mean(axis=0)
    assert line.y == pytest.approx(above if higher else 1 - above)


@pytest.mark.parametrize("sign", [1, -1])
def test_each_task_is_normalised_from_its_worst_mean_to_its_best(sign):
    scores = np.random.default_rng(1).normal(size=(3, 6, 4)) * 10.0 ** np.arange(6)[:, None]
    means = (sign * scores).mean(axis=2, keepdims=True)
    scaled = (sign * scores - means.min(axis=0)) / np.ptp(means, axis=0)
    result = compare(scores, normalize="range", higher_is_better=sign > 0, resamples=200)
    expected = stats.trim_mean(scaled.reshape(3, -1), 0.25, axis=1)
    assert [standing(result, name).estimate for name in "ABC"] == pytest.approx(expected)
    assert result.models[0].name == "ABC"[expected.argmax()]
