"""Metrics such as F1 and the AUC, with equal weight for each task."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import nofluke
from nofluke import stats

SIZES = {"big": 90, "small": 30}


def predictions():
    rng, n = np.random.default_rng(0), sum(SIZES.values())
    items = {"task": np.repeat([*SIZES], [*SIZES.values()]), "item": range(n)}
    label = np.arange(n) % 2
    return pl.concat(
        pl.DataFrame({"model": model, **items, "label": label}).with_columns(
            prediction=skill * label + rng.normal(size=n)
        )
        for model, skill in (("a", 2), ("b", 1))
    )


def by_task(table, model):
    return [table.filter(model=model, task=task) for task in SIZES]


def test_the_auc_has_the_sum_of_delongs_variances():
    table = predictions()
    result = nofluke.compare(table, metric="auc", aggregate="mean", explain=True)
    tests = [
        stats.delong(a["label"], a["prediction"], b["prediction"])
        for a, b in zip(by_task(table, "a"), by_task(table, "b"), strict=True)
    ]
    scores = [roc_auc_score(own["label"], own["prediction"]) for own in by_task(table, "a")]
    steps = {step["name"]: step["value"] for step in result.to_dict()["steps"]}
    assert result.models[0].estimate == pytest.approx(np.mean(scores))
    others = [roc_auc_score(own["label"], own["prediction"]) for own in by_task(table, "b")]
    error = np.hypot(*(np.subtract(scores, others) / [test.statistic for test in tests])) / 2
    assert steps["Standard error"] == pytest.approx(error)


def test_f1_is_found_on_each_task_alone():
    table = predictions().with_columns((pl.col("prediction") > 0.7).cast(int))
    result = nofluke.compare(table, metric="f1", aggregate="mean", resamples=200)
    scores = [f1_score(own["label"], own["prediction"]) for own in by_task(table, "a")]
    assert result.models[0].estimate == pytest.approx(np.mean(scores))
    with pytest.raises(nofluke.NoflukeError, match="In small: Every item has the same label"):
        nofluke.compare(
            table.filter((pl.col("task") == "big") | (pl.col("label") == 1)),
            metric="f1",
            aggregate="mean",
        )
