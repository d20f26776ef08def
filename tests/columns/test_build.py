"""Data sets, runs, suites and folds, and what holds for every design."""

import itertools
import pickle

import numpy as np
import polars as pl
import pytest
from typed_tables import codes, lists, refusal, study

from nofluke.core.ties import is_single_precision


def crossed(**sizes):
    rows = list(itertools.product(*map(range, sizes.values())))
    frame = pl.DataFrame(rows, schema=list(sizes), orient="row")
    return frame.with_columns(score=np.random.default_rng(0).random(len(rows)))


@pytest.mark.parametrize(
    ("sizes", "options", "design"),
    [
        ({"dataset": 12, "seed": 3}, {}, "datasets"),
        ({"dataset": 3, "repeat": 2, "fold": 4}, {}, "datasets"),
        ({"task": 3, "item": 5}, {"design": "datasets"}, "datasets"),
        ({"seed": 11}, {}, "runs"),
        ({"repeat": 3, "fold": 11}, {}, "folds"),
        ({"task": 4, "seed": 3}, {"aggregate": "median"}, "suite"),
        ({"task": 2, "item": 11, "seed": 2, "sample": 3}, {}, "items"),
        ({"cluster": 3, "item": 4}, {}, "items"),
    ],
)
def test_row_order_changes_nothing(sizes, options, design):
    frame = crossed(model=3, **sizes)
    found = study(frame, **options)
    shuffled = study(frame.sample(fraction=1, shuffle=True, seed=1), **options)
    assert found.design == design
    with np.printoptions(precision=20):
        assert repr(pickle.loads(pickle.dumps(shuffled))) == repr(found)


def test_runs_are_averaged_within_a_data_set():
    frame = crossed(model=2, dataset=3, seed=4)[1:]
    found = study(frame)
    means = frame.group_by("dataset", "model").agg(pl.mean("score")).sort("dataset", "model")
    np.testing.assert_allclose(found.scores.ravel(), means["score"], rtol=1e-15)
    assert (found.averaged, found.folds) == ((3, 4), {})


def test_averages_of_single_precision_scores_stay_single():
    frame = crossed(model=2, dataset=3, seed=3).cast({"score": pl.Float32})
    assert is_single_precision(study(frame).scores)


def test_each_data_set_keeps_its_folds():
    frame = crossed(model=2, dataset=3, repeat=2, fold=4)
    kept, alone = study(frame).folds["1"], study(frame, where={"dataset": 1})
    assert (alone.design, alone.repeats, alone.test_fraction) == ("folds", 2, 0.25)
    assert (kept.repeats, kept.test_fraction) == (2, 0.25)
    assert np.array_equal(kept.scores, alone.scores)
    assert alone.scores[:, 0].tolist() == frame.filter(model=0, dataset=1)["score"].to_list()


def test_an_id_tells_apart_data_sets_of_one_name():
    table = "dataset_id,dataset,a,b;1,x,1,2;2,x,3,4;3,y,5,6"
    assert study(table).datasets == ("1", "2", "3")
    assert "--dataset dataset_id" in refusal(table, dataset="dataset")


def test_folds_may_be_numbered_on_through_the_repeats():
    frame = crossed(model=2, repeat=3, fold=5).with_columns(
        fold=pl.col("repeat") * 5 + pl.col("fold")
    )
    assert (study(frame).repeats, study(frame).test_fraction) == (3, 0.2)


def test_a_run_id_for_each_fit_is_not_a_repeat():
    found = study(crossed(model=2, fold=5).with_row_index("run_id"))
    assert (found.scores.shape, found.repeats, found.test_fraction) == ((5, 2), 1, 0.2)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (crossed(model=2, split=5), {}),
        (crossed(model=2, fold=100), {}),
        (crossed(model=2, run=5), {"design": "folds"}),
        ({"a": np.linspace(0, 1, 30), "b": np.linspace(1, 0, 30)}, {"design": "folds"}),
        ("fold,a,b;Fold1_1,1,2;Fold2_1,1,2;Fold1_2,1,2;Fold2_2,1,2", {}),
    ],
)
def test_splits_that_need_not_be_folds_need_the_test_fraction(table, options):
    assert "--test-fraction" in refusal(table, **options)
    found = study(table, test_fraction=0.2)
    assert (found.design, found.test_fraction, found.test_fraction_given) == ("folds", 0.2, True)


def test_a_few_unnamed_splits_are_taken_as_folds_and_that_is_said():
    found = study("a,b;1,2;3,4;5,6;7,8", design="folds")
    assert (found.test_fraction, codes(found)) == (0.25, ["test_fraction_assumed"])


def test_runs_pair_by_label_and_only_on_request():
    table = "model,seed,acc;a,2,.2;a,1,.1;a,10,.3;b,1,.4;b,2,.5"
    assert study(table).runs == (("1", "2", "10"), ("1", "2"))
    assert "run 10 lacks b" in refusal(table, paired=True)
    assert lists(study(table, paired=True, missing="drop").scores) == [[0.1, 0.2], [0.4, 0.5]]
    assert lists(study("a,b;2,3;1,4", design="runs", paired=True).scores) == [[2, 1], [3, 4]]
    assert "--run" in refusal("model,acc;a,1;a,2;b,3;b,4", design="runs", paired=True)


def test_one_run_of_a_model_is_refused():
    assert "only one run of b" in refusal("model,seed,acc;a,1,.1;a,2,.2;b,1,.3")


def test_a_suite_keeps_every_run():
    found = study("model,game,run,score;a,x,1,2;a,x,2,1;a,y,1,3;b,x,1,4;b,y,7,5", aggregate="iqm")
    assert [lists(tasks) for tasks in found.scores] == [[[1, 2], [3]], [[4], [5]]]
    assert "--where fold=0" in refusal(crossed(model=2, task=2, fold=2), aggregate="iqm")
