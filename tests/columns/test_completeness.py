"""Gaps, duplicates and settings."""

import pytest
from typed_tables import codes, lists, refusal, study

# The hard case missing-cell.
WIDE = (
    "dataset,A,B,C,D;d1,.81,.83,.8,.86;d2,.62,.66,.65,.71;d3,.91,,.88,.95;d4,.74,.79,.75,.78;"
    "d5,.55,.56,.59,.61;d6,.68,.73,.66,.72;d7,.85,.84,.86,.9"
)
LONG = "dataset,model,score;" + ";".join(
    f"{name},{model},{score}"
    for name, *scores in (row.split(",") for row in WIDE.split(";")[1:])
    for model, score in zip("ABCD", scores, strict=True)
    if score
)


@pytest.mark.parametrize("table", [WIDE, LONG])
def test_a_blank_cell_and_an_absent_row_are_the_same_gap(table):
    message = refusal(table)
    assert "data set d3 lacks B" in message
    assert "--missing drop to use the 6 of 7" in message
    dropped = study(table, missing="drop")
    assert dropped.datasets == ("d1", "d2", "d4", "d5", "d6", "d7")
    assert dropped.scores[2].tolist() == [0.74, 0.79, 0.75, 0.78]
    assert codes(dropped) == ["missing_dropped", "pairs_had_more_data"]
    assert "d3" in dropped.caveats[0].message
    assert codes(study(table, missing="drop", only=["A", "B"])) == ["missing_dropped"]
    assert len(study(table, only=["A", "C"]).datasets) == 7


def test_a_unit_that_one_model_alone_has_costs_no_pair_anything():
    found = study("dataset,a,b,c;x,1,2,3;y,1,2,3;z,1,,", missing="drop")
    assert codes(found) == ["missing_dropped"]


def test_models_on_different_items_cannot_be_paired():
    table = "model,item,correct;a,1,1;a,2,0;b,3,1;b,4,1"
    assert "No item has a score for every model" in refusal(table, missing="drop")


def test_a_failed_run_costs_only_itself():
    table = "model,dataset,seed,acc;a,x,1,1;a,x,2,;a,y,1,3;b,x,1,4;b,x,2,6;b,y,1,7"
    assert "row 2: 1 score is missing: model a, data set x, run 2" in refusal(table)
    assert study(table, missing="drop").scores.tolist() == [[1, 5], [3, 7]]


def test_a_missing_fold_is_dropped_for_every_model():
    table = "dataset,fold,a,b;x,1,1,2;x,2,3,4;x,3,50,;y,1,5,6;y,2,7,8"
    assert "data set x, fold 3 lacks b" in refusal(table)
    found = study(table, missing="drop")
    assert found.scores.tolist() == [[2, 3], [6, 7]]
    assert [each.test_fraction for each in found.folds.values()] == [1 / 3, 1 / 2]


def test_lists_of_runs_may_differ_in_length_but_not_have_holes():
    found = study({"a": [3.0, 1.0, 2.0], "b": [4.0, 5.0]}, design="runs")
    assert (lists(found.scores), codes(found)) == ([[1, 2, 3], [4, 5]], [])
    assert codes(study("a,b;1,4;2,5;3,", design="runs")) == ["unequal_columns"]
    assert "row 2, column 'b'" in refusal("a,b;1,4;2,;3,5", design="runs")
    assert "--missing drop" in refusal({"a": [3.0, 1.0, 2.0], "b": [4.0, 5.0]}, design="datasets")


@pytest.mark.parametrize(
    ("extra", "values", "words"),
    [
        ("archive", "pqpp", "differ in 'archive'. Pass --where archive=p (to keep one)"),
        ("archive", "pqpp", "--run archive"),
        ("epoch", "1211", "--where epoch=2"),
        ("lr", "1211", "--model model --model lr"),
        ("stamp", "pqrs", "--run stamp"),
        ("archive", "pppp", "differ only in the score"),
    ],
)
def test_duplicates_name_the_column_that_differs(extra, values, words):
    table = {
        "model": [*"aabb"],
        "dataset": [*"xxxy"],
        extra: [*values],
        "acc": [0.1, 0.2, 0.3, 0.4],
    }
    message = refusal(table, missing="drop")
    assert "2 scores for model a, data set x (the table, row 1 and row 2)" in message
    assert words in message


def test_copies_are_called_copies():
    assert "Remove the copies" in refusal("dataset,a,b;x,1,2;x,1,2;y,3,4")


def test_rows_that_differ_in_settings_are_not_seeds():
    table = "model,run,lr,acc;a,1,.1,1;a,2,.01,2;b,3,.1,3;b,4,.01,4"
    assert "differ in 'lr'" in refusal(table)
    assert codes(study(table, run="run")) == ["runs_differ_in_settings"]
    assert "'lr'" in refusal("model,lr,acc;a,.1,1;a,.01,2;b,.1,3;b,.01,4", design="runs")
    assert "'epoch'" in refusal("model,epoch,acc;a,1,1;a,2,2;b,1,3;b,2,4", design="runs")
    assert study("model,run,lr,acc;a,1,.1,1;a,2,.1,2;b,3,.5,3;b,4,.5,4").design == "runs"


def test_dropping_must_leave_more_than_one_data_set():
    table = "dataset,fold,a,b;x,1,1,2;x,2,3,4;y,1,5,;y,2,7,"
    assert "--where dataset=x" in refusal(table, missing="drop")


def test_clusters_without_items_are_not_averaged_unasked():
    assert "differ in 'cluster'" in refusal(
        "dataset,cluster,a,b;x,p,1,2;x,q,3,4;y,p,5,6", design="datasets"
    )


def test_a_blank_model_is_named_where_runs_have_odd_numbers():
    rows = [{"model": m, "number": n, "score": n % 3 / 7} for m in "ab" for n in range(20)]
    rows[0]["model"] = None
    assert "belongs to no model" in refusal(rows, run="number")
