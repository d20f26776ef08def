import re

import numpy as np
import pytest
from typed_tables import codes, lists, refusal, study


@pytest.mark.parametrize(
    "table",
    [
        "benchmark_id,model,example_id,pass1;h,a,2,0;h,a,1,1;h,b,1,1;h,b,2,1",
        "model,task_id,passed;a,H/1,true;a,H/2,false;b,H/1,TRUE;b,H/2,true",
        "model,sample_id,correct;a,1,1;a,2,0;b,1,1;b,2,1",
        "model,id,question,correct;a,1,same,1;a,2,same,0;b,1,same,1;b,2,same,1",
        "model,item,label,prediction,correct;a,1,x,x,1;a,2,y,x,0;b,1,x,x,1;b,2,y,y,1",
        "id,a,b;2,0,1;1,1,1",
        ",a,b;question 1,1,1;question 2,0,1",
    ],
)
def test_scores_for_each_item(table):
    found = study(table)
    assert (lists(found.values), found.truth, found.tasks) == ([[[1, 0]], [[1, 1]]], None, None)


def test_item_ids_may_repeat_across_tasks_and_clusters():
    rows = "p,1,1,0;p,2,0,0;q,1,1,1"
    tasks, clusters = study("task,item,a,b;" + rows), study("cluster,item,a,b;" + rows)
    assert tasks.items == clusters.items == ("p / 1", "p / 2", "q / 1")
    assert tasks.tasks.codes.tolist() == clusters.clusters.codes.tolist() == [0, 0, 1]


def test_an_item_keeps_to_one_cluster():
    table = "model,item,cluster,score;a,1,p,1;a,2,q,0;b,1,q,1;b,2,q,0"
    assert "only one cluster" in refusal(table)


def test_a_likely_cluster_is_pointed_out():
    table = "item,patient_id,a,b;1,7,1,0;2,7,0,0;3,8,1,1"
    assert study(table).models == ("a", "b")
    assert "--cluster patient_id" in study(table).caveats[-1].message
    assert codes(study(table, cluster="patient_id")) == []


def test_samples_are_averaged():
    found = study("item,sample,a,b;1,1,1,0;1,2,0,0;2,1,1,0;2,2,1,1;2,3,1,1")
    assert lists(found.values) == [[[0.5, 1]], [[0, 2 / 3]]]
    assert found.samples == 2.5
    np.testing.assert_allclose(found.sample_variances, [(0.5 + 0) / 2, (0 + 1 / 3) / 2])


def test_each_run_needs_every_item():
    table = "model,seed,item,score;a,7,1,1;a,7,2,0;a,8,1,0;a,8,2,0;b,9,1,1;b,9,2,1"
    found = study(table)
    assert (lists(found.values), found.runs) == ([[[1, 0], [0, 0]], [[1, 1]]], (("7", "8"), ("9",)))
    assert "item 3 lacks a (run 8)" in refusal(table + ";a,7,3,1;b,9,3,1")


def test_out_of_fold_predictions_are_one_test_set():
    table = "fold,item,a,b;1,1,1,0;1,2,0,0;2,3,1,1;2,4,1,1"
    assert (len(study(table).items), codes(study(table))) == (4, ["folds_pooled"])
    assert study(table, design="folds").scores.tolist() == [[0.5, 0], [1, 1]]
    assert "'fold'" in refusal("fold,item,a,b;1,1,1,0;1,2,0,0;2,1,1,1;2,2,1,1")


PETS = "id,text,label,a,b;1,purrs,cat,cat,dog;2,barks,dog,dog,dog;3,naps,cat,fox,cat"


@pytest.mark.parametrize(
    "table",
    [
        PETS,
        "model,id,y_true,y_pred;b,3,cat,cat;a,1,cat,cat;a,2,dog,dog;a,3,cat,fox;"
        "b,1,cat,dog;b,2,dog,dog",
    ],
)
def test_classes(table):
    found = study(table)
    assert (found.score, found.truth.classes) == ("accuracy", ("cat", "dog", "fox"))
    assert found.truth.labels.tolist() == [0, 1, 0]
    assert lists(found.values) == [[[0, 1, 2]], [[1, 1, 0]]]
    cats = study(table, metric="f1", positive="cat")
    assert cats.truth.labels.tolist() == [1, 0, 1]
    assert lists(cats.values) == [[[1, 0, 0]], [[0, 0, 1]]]


def test_a_class_is_the_same_however_it_is_stored():
    found = study({"label": [True, False], "a": [1, 0], "b": [0.0, 0.0]}, metric="recall")
    assert (found.truth.labels.tolist(), lists(found.values)) == ([1, 0], [[[1, 0]], [[0, 0]]])


def test_the_metric_chooses_between_prediction_and_probability():
    table = "model,id,label,pred,prob;a,1,1,1,.9;a,2,0,0,.2;b,1,1,0,.4;b,2,0,0,.1"
    assert lists(study(table, metric="f1").values) == [[[1, 0]], [[0, 0]]]
    brier = study(table, metric="brier")
    assert (lists(brier.values), brier.higher_is_better) == ([[[0.9, 0.2]], [[0.4, 0.1]]], False)


def test_numbers_and_callables():
    def worst_error(labels, predictions):
        return np.abs(labels - predictions).max()

    table = "y,a,b;1.5,1.4,2;2.5,2.6,2;3.5,3,3"
    for metric, name in (("rmse", "rmse"), (worst_error, "worst_error")):
        found = study(table, metric=metric)
        assert (found.score, found.higher_is_better) == (name, False)
        assert (found.truth.labels.tolist(), found.truth.classes) == ([1.5, 2.5, 3.5], ())
    assert study(PETS, metric=worst_error).truth.classes == ("cat", "dog", "fox")


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (PETS, {"metric": "f1"}, "--positive.*macro_f1"),
        (PETS, {"metric": "f1", "positive": "cow"}, "no class 'cow'"),
        (PETS, {"positive": "cat"}, "--positive has no use"),
        (PETS, {"metric": "rouge"}, "--metric must be"),
        (PETS, {"design": "runs", "label": "label"}, "--label has no use"),
        (
            "label,a,b;1,.9,.4;0,.2,.3;1,.4,.7",
            {},
            "--metric auc, --metric log_loss or --metric brier",
        ),
        ("label,a,b;1,.9,.4;0,.2,.3", {}, "--metric auc, --metric log_loss or --metric brier"),
        ("label,a,b;1.5,1,2;2.5,2,2;3.5,3,3", {}, "--metric rmse or --metric mae"),
        ("label,a,b;1,.9,.4;0,.2,1.7", {"metric": "log_loss"}, "row 2, column 'b': 1.7 is not"),
        ("label,a,b;1,.9,.4;1,.2,.3", {"metric": "auc"}, "single class"),
        ("label,a,b;1,.9,.4;1,.2,.3;0,.1,", {"metric": "auc", "missing": "drop"}, "single class"),
        ("label,a,b;1,1,1;,0,1;0,0,1", {}, "row 2, column 'label': the label is missing"),
        ("label,a,b;x,x,x;y,NA,y;y,y,y", {}, "item 2 lacks a"),
        ("label,a,b;cat,cat,0;dog,dog,1;cat,dog,1", {}, "same way in both"),
        ("label,a,b;cat,cat,Cat;dog,dog,Dog;cat,dog,Dog", {}, "same way in both"),
        (
            "model,id,label,pred;a,1,1,1;a,2,0,1;b,1,1,1;b,2,1,1",
            {},
            "item 2 is 0 at the table, row 2 but 1 at the table, row 4",
        ),
    ],
)
def test_faulty_predictions_are_named(table, options, words):
    assert re.search(words, refusal(table, **options))
