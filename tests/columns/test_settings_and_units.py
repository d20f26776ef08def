"""Columns that vary the models or their conditions, beside those that hold the units."""

from itertools import product

import pytest
from typed_tables import refusal, study


def folds_by(column, names):
    cells = enumerate(product(names, ("svm", "knn"), range(5)))
    return [{column: n, "model": m, "fold": f, "rmse": 3 + row % 7 / 9} for row, (n, m, f) in cells]


@pytest.mark.parametrize("column", ["representation", "Feature set", "backbone"])
def test_parts_of_models_are_no_data_sets(column):
    said = refusal(folds_by(column, ["north", "east", "south", "west"]))
    assert "to compare them all" in said
    assert "--dataset" not in said


def test_names_under_any_other_header_still_are():
    assert study(folds_by("region", ["north", "east", "south", "west"])).design == "datasets"


def test_a_percent_sign_may_come_first():
    cells = enumerate(product(("%0", "%10", "%30", "%50"), ("svm", "knn")))
    rows = [{"gizli": level, "model": m, "accuracy": 0.9 - row / 70} for row, (level, m) in cells]
    assert "levels of a setting" in refusal(rows)


def test_a_score_with_its_bounds_is_no_model():
    rows = [
        {"panel": who, "dataset": name, "k": k, "acc": k / 90, "lo": k / 99, "hi": k / 80}
        for k, (who, name) in enumerate(product(("north", "south"), "pqrs"), 50)
    ]
    found = study(rows)
    assert (found.design, found.models, found.score) == ("datasets", ("north", "south"), "acc")


def test_each_mean_may_have_a_count_of_its_own():
    text = (
        "model,f1_mean,f1_std,f1_count,auc_mean,auc_std,auc_count; "
        "a,.8,.1,3,.9,.1,4; b,.7,.1,5,.8,.1,6"
    )
    assert study(text, score="f1_mean").counts.tolist() == [3, 5]
    assert study(text, score="auc_mean").counts.tolist() == [4, 6]


def test_a_summary_without_a_score_can_be_dropped():
    text = "model,mean,sd,n; a,.8,.1,3; b,,,3; c,.7,.1,3"
    assert "--missing drop" in refusal(text)
    assert study(text, missing="drop").models == ("a", "c")
