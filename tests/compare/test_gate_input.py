"""Broken input does not pass a gate."""

import itertools
import json

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import f1_score
from studies import codes, long

import nofluke
from nofluke.designs.items.wild import wild_pvalue
from nofluke.stats.metrics import METRICS

NAMES = {"candidate": "new", "baseline": "old"}
NOISE = np.array([-1.2, -0.7, -0.1, 0.2, 0.6, 1.2, 0.3, -0.3, 0.1, -0.1]) / 300
IS_NEW = pl.col("model") == "new"


def gated(table, margin=0.02, **options):
    return nofluke.gate(table, margin=margin, **NAMES, **options)


def named(score, unit, **models):
    return pl.DataFrame(long(unit, **models)).rename({"score": score})


def test_a_rate_of_a_bad_thing_is_better_when_lower():
    table = named("hallucination_rate", "seed", new=0.15 + NOISE, old=0.1 + NOISE)
    assert gated(table, 0.01).outcome == "fail"


def test_strict_refuses_an_unknown_direction():
    with pytest.raises(nofluke.NoflukeError, match="which way zeta"):
        gated(named("zeta", "seed", new=0.15 + NOISE, old=0.1 + NOISE), strict=True)


def tracked(tmp_path, crashed, more=(), score="accuracy"):
    rows = [f"Name,State,model,seed,split,{score}", *more]
    for model, seed in itertools.product(("old", "new"), range(10)):
        state, value = "finished", 0.8 + NOISE[seed]
        if model == "new" and seed < crashed:
            state, value = "crashed", ""
        rows.append(f"{model}-{seed},{state},{model},{seed},test,{value}")
    (path := tmp_path / "runs.csv").write_text("\n".join(rows))
    return path


def test_crashed_runs_count(tmp_path):
    result = gated(tracked(tmp_path, 7))
    assert result.outcome == "inconclusive"
    assert result.to_dict()["checks"][0]["barred_by"] == "too_much_missing"
    assert "new lacks 70% of its scores" in result.caveats[0].message
    assert "Nothing bounds" in gated(tracked(tmp_path, 7, score="reward")).caveats[0].message


def test_ten_points_are_tolerated_unless_strict(tmp_path):
    result = gated(tracked(tmp_path, 1))
    assert result
    assert "candidate_lacks_more" in codes(result)
    assert gated(tracked(tmp_path, 1), strict=True).outcome == "inconclusive"


@pytest.mark.parametrize(
    "row", ["x,crashed,other,1{},test,", "x,crashed,new,1{},val,", "x,crashed,new,{},test,"]
)
def test_failures_of_other_rows_and_retried_seeds_do_not_count(tmp_path, row):
    result = gated(tracked(tmp_path, 0, map(row.format, range(5))), where={"split": "test"})
    assert result
    assert "candidate_lacks_more" not in codes(result)


def test_failed_timings_count(tmp_path):
    results = [
        {"command": name, "mean": 1, "stddev": 1, "times": list(1 + NOISE), "exit_codes": exits}
        for name, exits in (("new", [0, 1] * 5), ("old", [0] * 10))
    ]
    (path := tmp_path / "times.json").write_text(json.dumps({"results": results}))
    assert "too_much_missing" in codes(gated(path))


def test_fewer_runs_or_samples_are_not_missing():
    wide = {"new": [*(0.8 + NOISE[:4]), *[None] * 6], "old": 0.8 + NOISE}
    assert gated(wide, design="runs")
    assert gated(named("accuracy", "seed", new=0.8 + NOISE[:4], old=0.8 + NOISE))
    table = grid(np.random.default_rng(0), 0, item=50, sample=5)
    ragged = table.filter(~IS_NEW | (pl.col("sample") <= pl.col("item") % 4))
    assert gated(ragged, 0.05)
    assert not codes(gated(ragged, 0.05))


def test_the_easy_items_alone_do_not_pass():
    old = np.arange(1000) < 700
    result = gated(long("item", new=old[:300], old=old), missing="drop")
    assert result.outcome == "inconclusive"
    assert "too_much_missing" in codes(result)


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1", "mcc", "auc", "brier"])
@pytest.mark.parametrize(("answered", "outcome"), [(340, "pass"), (200, "inconclusive")])
def test_a_lead_may_outweigh_the_worst_case(metric, answered, outcome):
    item = np.arange(400)
    label = item % 2
    table = {
        "item": item,
        "label": label,
        "new": np.where(item < answered, label, np.nan),
        "old": np.where(item % 5 < 3, label, 1 - label),
    }
    assert gated(table, metric=metric, missing="drop", resamples=200).outcome == outcome


def grid(rng, gain, **sizes):
    places = np.indices((2, *sizes.values())).reshape(len(sizes) + 1, -1)
    scores = 0.7 + gain * (places[0] == 0) + rng.normal(0, 0.03, places.shape[1])
    columns = dict(zip(sizes, places[1:], strict=True))
    return pl.DataFrame({"model": np.array(["new", "old"])[places[0]], **columns, "dice": scores})


DESIGNS = {
    "runs": ({"seed": 30}, {}),
    "paired runs": ({"seed": 30}, {"paired": True}),
    "datasets": ({"dataset": 30}, {}),
    "datasets of runs": ({"dataset": 12, "seed": 5}, {}),
    "datasets of folds": ({"dataset": 12, "fold": 5}, {}),
    "folds": ({"repeat": 5, "fold": 10}, {}),
    "items": ({"item": 60}, {}),
    "clusters": ({"cluster": 15, "item": 5}, {}),
    "samples": ({"item": 30, "sample": 5}, {}),
    "retrainings": ({"seed": 3, "item": 60}, {}),
    "series": ({"day": 120}, {"time": "day"}),
    "suite": ({"task": 8, "seed": 8}, {"aggregate": "iqm", "resamples": 200}),
}
FEWER_RUNS = {"runs", "datasets of runs", "suite"}  # where a row that is absent is not missing


@pytest.mark.parametrize("design", DESIGNS)
def test_hiding_poor_scores_does_not_help(design):
    sizes, options = DESIGNS[design]

    def passes(table):
        try:
            return bool(gated(table, 0.03, missing="drop", **options))
        except nofluke.NoflukeError:
            return False

    rng, damaged, whole, stray = np.random.default_rng(1), [], [], []
    for _ in range(6):
        table = grid(rng, -0.035, **sizes)
        share = rng.uniform(0.3, 0.6)
        hidden = IS_NEW & (pl.col("dice") < table.filter(IS_NEW)["dice"].quantile(share))
        damaged.append(passes(table.with_columns(pl.when(~hidden).then("dice"))))
        if design not in FEWER_RUNS:
            damaged.append(passes(table.filter(~hidden)))
        equal = grid(rng, 0, **sizes)
        whole.append(passes(equal))
        stray.append(passes(equal[1:]))
    assert not any(damaged)
    assert min(sum(whole), sum(stray)) >= 4


def test_a_published_figure_that_is_missing_is_refused():
    table = {"model": ["new", "old"], "mean": [None, 0.8], "sd": [0.01, 0.01], "n": [5, 5]}
    with pytest.raises(nofluke.NoflukeError, match="has no score"):
        gated(table, missing="drop")


RIGHT = 1.0 * (np.arange(400) % 4 > 0)
RARE = 1.0 * (np.arange(400) % 50 == 0)


@pytest.mark.parametrize(
    ("score", "new", "old", "outcome"),
    [
        ("correct", RIGHT, 0 * RIGHT, "inconclusive"),
        ("correct", RIGHT, 0 * RIGHT - 1, "inconclusive"),
        ("correct", 0 * RIGHT, 0 * RIGHT, "inconclusive"),
        ("latency", 0 * RIGHT, 1 + RIGHT, "inconclusive"),
        ("correct", 0 * RIGHT, RIGHT, "fail"),
        ("toxic", 0 * RARE, RARE, "pass"),
        ("toxic", 0 * RARE, 0 * RARE, "pass"),
    ],
)
def test_a_placeholder_is_remarked(score, new, old, outcome):
    table = named(score, "item", new=new, old=old)
    assert gated(table).outcome == outcome
    assert "constant_score" in codes(gated(table))
    assert gated(table, trust_constant=True).outcome == outcome.replace("inconclusive", "pass")


@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize(
    ("classes", "spelt"),
    [
        (["neg", "pos"], ["LABEL_0", "LABEL_1"]),
        (["neg", "pos"], ["negative", "pos"]),
        ([1, 2, 3], [0, 1, 2]),
        ([0, 1], [-1, 1]),
    ],
)
def test_a_model_with_other_classes_is_refused(classes, spelt, is_wide):
    code = np.arange(60) % len(classes)
    label = np.array(classes)[code]
    table = pl.DataFrame(
        {"item": range(60), "label": label, "new": label, "old": np.array(spelt)[code]}
    )
    if not is_wide:
        table = table.unpivot(
            index=["item", "label"], variable_name="model", value_name="prediction"
        )
    with pytest.raises(nofluke.NoflukeError, match=r"old.*Write the classes the same way"):
        gated(table)


def test_abstaining_is_a_miss():
    label = np.arange(60) % 2
    old = np.where(np.arange(60) < 20, -1, label)
    assert gated({"item": range(60), "label": label, "new": label, "old": old})


def test_macro_f1_is_over_the_labels_classes():
    label, a, b = (list(text) for text in ("xxxxxyyyyy", "xxxxxyyyyz", "xxxxyyyyyx"))
    result = nofluke.compare({"item": range(10), "label": label, "a": a, "b": b}, metric="macro_f1")
    assert result.models[0].name == "a"
    expected = f1_score(label, a, labels=["x", "y"], average="macro")
    assert result.models[0].estimate == pytest.approx(expected)


def test_a_resample_keeps_the_classes():
    labels, predictions, drawn = np.array([[0, 0, 1, 2], [0, 3, 1, 2], [2, 1, 1, 0]], float)
    sums = METRICS["macro_f1"].sums
    expected = f1_score(
        labels, predictions, labels=[0, 1, 2], average="macro", sample_weight=drawn, zero_division=0
    )
    assert sums.from_sums(drawn @ sums.tallies(labels, predictions)) == pytest.approx(expected)


def test_the_wild_bootstrap_against_enumeration():
    cluster = np.repeat(np.arange(7), [30, 20, 2, 3, 2, 4, 1])
    gains = np.random.default_rng(0).normal(0.3, 1, len(cluster))

    def t(y):
        """CR2, by its definition in matrices."""
        meat = 0
        for own in (y[cluster == g] - y.mean() for g in range(7)):
            roots, axes = np.linalg.eigh(np.eye(len(own)) - 1 / len(y))
            meat += (axes / np.sqrt(roots) @ axes.T @ own).sum() ** 2
        return y.sum() / np.sqrt(meat)

    flips = [t(np.array(signs)[cluster] * gains) for signs in itertools.product((1, -1), repeat=7)]
    sums, sizes = np.bincount(cluster, gains), np.bincount(cluster)
    expected = np.mean(np.array(flips) >= t(gains))
    assert wild_pvalue(sums, sizes, 10_000, 0) == expected
    assert wild_pvalue(sums, sizes, 100, 0) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(("sizes", "outcome"), [([40, 5, 5, 5], "inconclusive"), ([9] * 4, "pass")])
def test_uneven_clusters_need_the_wild_bootstrap(sizes, outcome):
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    new, old = np.random.default_rng(0).normal(0.8, 0.002, (2, len(cluster)))
    result = gated(long("item", new=new, old=old) | {"cluster": np.tile(cluster, 2)}, 0.19)
    assert result.outcome == outcome
    assert ("pass_unconfirmed" in codes(result)) == (outcome != "pass")


def test_a_plan_for_five_scores_needs_them_all():
    def power(n):
        return stats.nct.sf(stats.t.isf(0.05, 2 * n - 2), 2 * n - 2, 0.5 * np.sqrt(n / 2))

    runs = {"design": "runs", "sd": 0.02}
    n = nofluke.plan(margin=[0.01] * 5, **runs).n_needed
    assert power(n - 1) ** 5 < 0.8 <= power(n) ** 5
    assert nofluke.plan(margin=0.01, comparisons=5, **runs).n_needed == n
    alone = nofluke.plan(margin=0.01, **runs).n_needed
    assert nofluke.plan(margin=[0.5, 0.01], **runs).n_needed == alone < n


def test_the_gate_and_a_pilot_agree_on_several_scores():
    table = named("accuracy", "seed", new=0.8 + 9 * NOISE, old=0.8 + 9 * NOISE)
    table = table.with_columns(recall="accuracy")
    both = {"score": ["accuracy", "recall"], "margin": [0.01, 0.012]}
    plan = nofluke.plan(table, **both)
    assert [check["n_needed"] for check in gated(table, **both).to_dict()["checks"]] == [
        plan.n_needed
    ] * 2
    assert plan.n_needed > max(check["n_needed"] for check in plan.to_dict()["checks"])
