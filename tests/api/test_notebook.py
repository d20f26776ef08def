"""What a notebook's user has at hand, and what they may pass by mistake."""

import pandas as pd
import polars as pl
import pytest

import nofluke

RUNS = pd.DataFrame(
    {
        "model": list("aaaabbbb"),
        "seed": [1, 2, 3, 4] * 2,
        "accuracy": [0.91, 0.92, 0.90, 0.93, 0.88, 0.87, 0.90, 0.86],
    }
)
GROUPS = RUNS.groupby("model")


@pytest.mark.parametrize(
    "data",
    [
        GROUPS.accuracy.describe(),
        GROUPS.accuracy.agg(["mean", "std", "min", "max", "count"]),
        RUNS.pivot(index="model", columns="seed", values="accuracy")
        .add_prefix("seed")
        .rename_axis(None),
        {name: frame.drop(columns="model") for name, frame in GROUPS},
        {name: pl.DataFrame(frame[["seed", "accuracy"]].to_dict("list")) for name, frame in GROUPS},
    ],
)
def test_other_forms_of_the_same_runs_give_the_same_test(data):
    assert nofluke.compare(data).pair("a", "b").pvalue == pytest.approx(
        nofluke.compare(RUNS).pair("a", "b").pvalue
    )


def test_a_transposed_table_keeps_its_models():
    table = pd.DataFrame(
        {"svm": [0.9, 0.8, 0.7], "knn": [0.8, 0.7, 0.5]},
        index=pd.Index(["iris", "wine", "glass"], name="Dataset"),
    )
    assert nofluke.compare(table.T).models == nofluke.compare(table).models


@pytest.mark.parametrize(
    ("keywords", "remedy"),
    [
        ({"score": RUNS.accuracy}, "one column's name"),
        ({"item": ["seed"]}, "one column's name"),
        ({"where": RUNS.seed < 3}, "filter the frame first"),
        ({"where": len}, "filter the frame first"),
        ({"lower_is_better": True}, "higher_is_better=False"),
        ({"random_state": 1}, "mean rng"),
    ],
)
def test_a_wrong_keyword_gets_its_remedy(keywords, remedy):
    with pytest.raises((nofluke.NoflukeError, TypeError), match=remedy):
        nofluke.compare(RUNS, **keywords)


def test_every_result_has_its_answer():
    assert nofluke.gate(RUNS, candidate="a", baseline="b", margin=0.01).answer.startswith("PASS")
    assert "0.30" in nofluke.interval(errors=12, n=40).answer


def test_a_few_raw_tasks_are_seen_to_differ_in_scale():
    sizes = {"swimmer": 100, "hopper": 3000, "walker": 4000, "ant": 5000, "cheetah": 10_000}
    scores = {
        model: {task: [size * (level + k / 10) for k in range(3)] for task, size in sizes.items()}
        for model, level in (("ppo", 0.7), ("sac", 0.9))
    }
    caveats = nofluke.compare(scores, aggregate="iqm", resamples=200).caveats
    assert "different_scales" in {caveat.code for caveat in caveats}
