"""pass@K and pass^K, against enumeration and CRUXEval's published figure."""

import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import special, stats
from shared_data import shared

import nofluke
from nofluke import NoflukeError
from nofluke.stats.pass_rates import PassRate


def sampled(items=30, samples=6, seed=0):
    rng = np.random.default_rng(seed)
    passed = rng.random((2, items, samples)) < rng.beta(1, 1.5, (2, items, 1))
    model, item, sample = np.indices(passed.shape).reshape(3, -1)
    columns = {"model": np.array(["a", "b"])[model], "item": item, "sample": sample}
    return passed, pl.DataFrame({**columns, "passed": passed.ravel()})


def estimates(result):
    return {model["name"]: model["estimate"] for model in result.to_dict()["models"]}


@pytest.mark.parametrize(("metric", "join"), [("pass@3", np.any), ("pass^3", np.all)])
def test_it_is_the_mean_over_every_choice_of_k_samples(metric, join):
    passed, table = sampled()
    by_item = np.mean([join(passed[..., c], axis=-1) for c in combinations(range(6), 3)], axis=0)
    result = nofluke.compare(table.sample(fraction=1, shuffle=True, seed=0), metric=metric)
    assert estimates(result) == pytest.approx(dict(zip("ab", by_item.mean(axis=1), strict=True)))
    assert result.pairs[0].pvalue == pytest.approx(stats.ttest_rel(*by_item).pvalue)


def test_cruxeval_has_its_published_pass_at_5():
    result = nofluke.compare(shared("data/items/cruxeval_samples.csv"), metric="pass@5")
    assert estimates(result)["gpt-4-0613"] == pytest.approx(0.7297, abs=5e-5)


def test_pass_at_2_can_reverse_the_order_of_pass_at_1():
    spread, lumped = [1, 0, 0, 0] * 3 + [0] * 4, [1] * 4 + [0] * 12
    table = {"problem": np.repeat(range(4), 4), "sample": [0, 1, 2, 3] * 4}
    table |= {"a": spread, "b": lumped}
    assert estimates(nofluke.compare(table, metric="pass@1")) == {"a": 0.1875, "b": 0.25}
    assert estimates(nofluke.compare(table, metric="pass@2")) == {"a": 0.375, "b": 0.25}


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.drop("sample"),
        lambda table: table.rename({"item": "task_id", "sample": "trial", "passed": "reward"}),
        lambda table: table.pivot("model", values="passed"),
        lambda table: table.with_columns(label=7, prediction=7 * pl.col("passed")).drop("passed"),
    ],
    ids=["unnumbered", "trials of tasks", "a column a model", "predictions"],
)
def test_samples_may_be_laid_out_in_other_ways(change):
    _, table = sampled()
    expected = estimates(nofluke.compare(table, metric="pass@3"))
    assert estimates(nofluke.compare(change(table), metric="pass@3")) == pytest.approx(expected)


def test_humaneval_results_get_advice_that_works(tmp_path):
    passed, _ = sampled()
    for name, own in zip("ab", passed.tolist(), strict=True):
        rows = [
            {"task_id": f"HumanEval/{i}", "completion": f"return {i} + {s}", "passed": ok}
            | {"result": "passed" if ok else "failed: "}
            for i, samples in enumerate(own)
            for s, ok in enumerate(samples)
        ]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(NoflukeError, match="pass@1"):
        nofluke.compare(tmp_path)
    assert estimates(nofluke.compare(tmp_path, metric="pass@6"))["a"] == passed[0].any(1).mean()


def test_samples_at_two_temperatures_are_not_pooled():
    table = sampled()[1].with_columns(temperature=pl.col("sample") % 2 / 2).drop("sample")
    with pytest.raises(NoflukeError, match="temperature"):
        nofluke.compare(table, metric="pass@2")


def test_too_few_samples_and_graded_scores_are_refused():
    _, table = sampled()
    with pytest.raises(NoflukeError, match=r"at least 6 samples.*model a, item 0 has 5"):
        nofluke.compare(table[1:], metric="pass@6")
    with pytest.raises(NoflukeError, match="counts passes"):
        nofluke.compare(table.rename({"passed": "error"}), metric="pass@2")
    with pytest.raises(NoflukeError, match="as 1 or 0"):
        nofluke.compare(table.with_columns(pl.col("passed") / 2), metric="pass@2")


@pytest.mark.parametrize("n", [3, 5, 10])
def test_the_variance_from_sampling_is_that_of_the_binomial(n):
    fails, p = np.arange(n + 1), 0.3
    chances, values = stats.binom.pmf(fails, n, 1 - p), special.comb(fails, 3) / special.comb(n, 3)
    found = PassRate(3, every=False).variance((1 - p) ** np.arange(1, 7), np.array(n))
    assert found == pytest.approx(chances @ values**2 - (chances @ values) ** 2)


def test_a_plan_weighs_samples_and_a_figure_shows_the_curve(tmp_path):
    _, table = sampled()
    assert "samples an item" in str(nofluke.plan(table, metric="pass@3", difference=0.2))
    assert nofluke.compare(table, metric="pass@3").plot(kind="pass_curve").axes


@pytest.mark.parametrize("name", ["sample", "sample_id", "completion_id", "rollout"])
def test_samples_of_numbered_tasks_are_not_taken_for_items(name):
    passed, table = sampled()
    table = table.with_columns(pl.format("HumanEval/{}", "item").alias("item"))
    table = table.rename({"item": "task_id", "sample": name})
    assert nofluke.compare(table).to_dict()["n"] == 30
    assert estimates(nofluke.compare(table, metric="pass@6"))["a"] == passed[0].any(1).mean()


@pytest.mark.parametrize(
    ("names", "asked"),
    [
        ({"n": "n", "c": "c"}, {}),
        ({"n": "num_samples", "c": "correct"}, {}),
        ({"n": "drawn", "c": "good"}, {"n": "drawn", "score": "good"}),
        ({"c": "n_passed"}, {"n": 6}),
    ],
)
def test_counts_give_what_their_samples_give(names, asked):
    _, table = sampled()
    counts = table.group_by("model", task_id="item").agg(n=pl.len(), c=pl.col("passed").sum())
    counts = counts.select("model", "task_id", *names).rename(names)
    found, expected = (
        nofluke.compare(t, metric="pass@3", **o) for t, o in ((counts, asked), (table, {}))
    )
    assert estimates(found) == pytest.approx(estimates(expected))
    assert found.pairs[0].pvalue == pytest.approx(expected.pairs[0].pvalue)


def test_counts_of_rare_passes_are_no_samples_and_must_be_possible():
    counts = {"model": list("aaabbb"), "item": [1, 2, 3] * 2, "n": [4] * 6, "c": [1, 1, 1, 0, 0, 1]}
    assert estimates(nofluke.compare(counts, metric="pass@1"))["a"] == pytest.approx(0.25)
    with pytest.raises(NoflukeError, match="row 2: 5 passes in 4 samples"):
        nofluke.compare(counts | {"c": [1, 5, 1, 0, 0, 1]}, metric="pass@1")


def test_one_score_names_the_column_that_is_counted():
    _, table = sampled()
    both = table.rename({"passed": "plus"}).with_columns(base=True)
    found = nofluke.compare(both, metric="pass@3", score="plus")
    assert estimates(found) == estimates(nofluke.compare(table, metric="pass@3"))
