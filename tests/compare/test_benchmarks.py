"""Benchmarks as they are run: failures, unlike measures, tasks of equal weight, and patients."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from shared_data import shared

import nofluke
from nofluke import NoflukeError


def estimates(result):
    return {model.name: model.estimate for model in result.models}


def codes(result):
    return {caveat.code for caveat in result.caveats}


def with_failures(score="accuracy", absent=False):
    scores = {
        "const": [0.5, 0.4, 0.3, 0.2],
        "flaky": [0.9, None, 0.9, None],
        "steady": [0.7, 0.3, 0.7, 0.6],
    }
    rows = [
        {"model": model, "dataset": name, score: value}
        for model, values in scores.items()
        for name, value in zip(("iris", "wine", "glass", "sonar"), values, strict=True)
    ]
    return pl.DataFrame(rows).drop_nulls() if absent else pl.DataFrame(rows)


@pytest.mark.parametrize("absent", [False, True])
@pytest.mark.parametrize(
    ("score", "options", "filled"),
    [
        ("accuracy", {"fill_from": "const"}, (0.4, 0.2)),
        ("accuracy", {"missing": "worst"}, (0.3, 0.2)),
        ("error", {"missing": "worst"}, (0.4, 0.6)),
    ],
)
def test_a_failure_is_filled_and_counted(absent, score, options, filled):
    result = nofluke.compare(with_failures(score, absent), **options)
    assert estimates(result)["flaky"] == pytest.approx((1.8 + sum(filled)) / 4)
    counts = {each["model"]: each["count"] for each in result.to_dict()["failures"]}
    assert counts == {"const": 0, "flaky": 2, "steady": 0}
    assert "failures_filled" in codes(result)


def test_a_model_that_is_not_compared_can_lend_its_scores():
    result = nofluke.compare(with_failures(), fill_from="const", only=["flaky", "steady"])
    assert estimates(result) == pytest.approx({"flaky": 0.6, "steady": 0.575})
    assert result.to_dict()["left_out"] == []
    sides = {"candidate": "flaky", "baseline": "steady"}
    (check,) = nofluke.gate(with_failures(), fill_from="const", margin=0.1, **sides).to_dict()[
        "checks"
    ]
    assert check["candidate_estimate"] == pytest.approx(0.6)


def test_a_public_benchmark_with_failed_fits():
    path = shared("corpus/amlb_1h/all_results.csv")
    result = nofluke.compare(path, score="score", fill_from="constantpredictor")
    ranks = [1.571, 2.743, 3.543, 3.571, 3.943, 5.914, 6.714]
    assert [model.mean_rank for model in result.models] == pytest.approx(ranks, abs=5e-4)
    assert "34 failed fits" in str(result)


def test_what_cannot_be_filled_is_refused():
    with pytest.raises(NoflukeError, match="not among the models"):
        nofluke.compare(with_failures(), fill_from="nobody")
    with pytest.raises(NoflukeError, match="2 scores are missing"):
        nofluke.compare(with_failures(), fill_from="flaky")


def test_failed_runs_and_items_are_filled():
    runs = {"model": list("aaabbb"), "seed": [1, 2, 3] * 2, "acc": [0.9, None, 0.8, 0.5, 0.6, 0.7]}
    assert estimates(nofluke.compare(runs, missing="worst"))["a"] == pytest.approx(2.2 / 3)
    items = {"item": list("wxyz"), "a": [0.9, None, 0.8, 0.7], "b": [0.5, 0.2, 0.6, 0.1]}
    assert estimates(nofluke.compare(items, fill_from="b"))["a"] == pytest.approx(2.6 / 4)


def unlike_measures(column="metric", names=("auc", "rmse")):
    """'good' wins on every task: by a higher AUC on some, and a lower RMSE on the rest."""
    rows = []
    for task in range(12):
        values = (0.9 - task / 100, 0.7) if task % 3 == 0 else (10.0 + task, 12.0 + 2 * task)
        rows += [
            {"model": model, "task": f"{chr(97 + task)}x", column: names[task % 3 > 0], "value": v}
            for model, v in zip(("good", "poor"), values, strict=True)
        ]
    return pl.DataFrame(rows)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (unlike_measures(), {"measure": "metric"}),
        (unlike_measures(), {}),
        (unlike_measures("scored_by"), {}),
        (unlike_measures().pivot("model", values="value"), {}),
        (
            unlike_measures("kind", ("foo", "bar")),
            {"measure": "kind", "direction": {"foo": "higher", "bar": "lower"}, "strict": True},
        ),
    ],
)
def test_each_task_has_its_own_direction(data, options):
    result = nofluke.compare(data, **options)
    assert result.pair("good", "poor").record == (12, 0, 0)
    assert result.to_dict()["higher_is_better"] is None
    assert result.answer == "good is better than poor, on 12 of 12 data sets."
    assert "unlike_measures" in codes(result)
    assert "Mean  " not in str(result)
    assert result.table("scores")["mean"].min() == 0.7


def test_a_column_that_copies_two_measures_is_noticed():
    is_auc = pl.col("metric") == "auc"
    data = unlike_measures().with_columns(
        auc=pl.when(is_auc).then("value"), rmse=pl.when(~is_auc).then("value")
    )
    result = nofluke.compare(data.drop("metric"), score="value")
    assert result.pair("good", "poor").record == (12, 0, 0)


def test_a_loss_that_is_negated_already_stays_so():
    negated = pl.when(pl.col("metric") == "rmse").then(-pl.col("value")).otherwise("value")
    result = nofluke.compare(unlike_measures().with_columns(value=negated))
    assert result.pair("good", "poor").record == (12, 0, 0)
    assert [guess["taken"] for guess in result.to_dict()["guesses"]] == ["higher"]


def test_an_unknown_measure_is_a_guess_and_crossed_measures_are_several_scores():
    with pytest.raises(NoflukeError, match="which way"):
        nofluke.compare(unlike_measures("kind", ("auc", "bar")), measure="kind", strict=True)
    data = unlike_measures("kind")
    crossed = pl.concat([data.with_columns(kind=pl.lit(name)) for name in ("hv", "igd")])
    parts = nofluke.compare(crossed, measure="kind").parts
    assert {name: part.models[0].name for name, part in parts.items()} == {
        "hv": "poor",
        "igd": "good",
    }


def test_normalising_by_range():
    data = {"dataset": list("xyz"), "a": [1.0, 300, 5], "b": [2.0, 100, 5], "c": [5.0, 200, 5]}
    result = nofluke.compare(data, normalize="range", higher_is_better=False)
    assert estimates(result) == pytest.approx({"a": 1.5 / 3, "b": 2.25 / 3, "c": 1 / 3})
    assert estimates(nofluke.compare(unlike_measures(), normalize="range")) == {
        "good": 1,
        "poor": 0,
    }


def test_tasks_of_equal_weight():
    rng, sizes = np.random.default_rng(0), {"big": 40, "mid": 12, "small": 6}
    scores = {task: rng.normal(size=(2, n)) + np.array([[2 / n], [0]]) for task, n in sizes.items()}
    rows = [
        {"model": model, "task": task, "item": item, "reward": value}
        for task, both in scores.items()
        for model, own in zip("ab", both, strict=True)
        for item, value in enumerate(own)
    ]
    result = nofluke.compare(pl.DataFrame(rows), aggregate="mean")
    gaps = [a - b for a, b in scores.values()]
    error = np.sqrt(sum(stats.sem(gap) ** 2 for gap in gaps)) / 3
    n = np.array(list(sizes.values()))
    df = (1 / n).sum() ** 2 / (1 / n**2 / (n - 1)).sum()
    expected = stats.t.interval(0.95, df, np.mean([gap.mean() for gap in gaps]), error)
    assert (result.pairs[0].low, result.pairs[0].high) == pytest.approx(expected)
    assert result.to_dict()["unit"] == "item"
    assert "equal weight" in result.render("html")
    with pytest.raises(NoflukeError, match="aggregate='mean'"):
        nofluke.compare(pl.DataFrame(rows), aggregate="iqm")


@pytest.mark.parametrize(
    ("patient", "structure"), [("patient_id", "organ"), ("Case", "Label"), ("subject", "ROI name")]
)
def test_a_patients_structures_are_a_cluster(patient, structure):
    dice = np.random.default_rng(0).uniform(0.6, 0.9, size=(2, 9, 3))
    rows = [
        {"model": "ab"[m], patient: f"P{p}", structure: ("liver", "aorta", "lung")[s], "dice": v}
        for (m, p, s), v in np.ndenumerate(dice)
    ]
    found = nofluke.compare(pl.DataFrame(rows)).to_dict()
    assert (found["unit"], found["n"]) == ("cluster", 9)
    assert found["pairs"][0]["pvalue"] == pytest.approx(stats.ttest_rel(*dice.mean(axis=2)).pvalue)


def test_two_models_on_a_range_are_said_to_show_only_who_won():
    scores = {"dataset": list("pqrstu"), "a": [3, 50, 7, 9, 2, 40], "b": [2, 10, 6, 8, 1, 41]}
    result = nofluke.compare(scores, normalize="range")
    assert "only_wins_left" in [caveat.code for caveat in result.caveats]
