"""Columns that vary the models or their conditions, beside those that hold the units."""

from itertools import product

import pytest
from typed_tables import codes, refusal, study

from nofluke import compare
from nofluke.readers import read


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


@pytest.mark.parametrize("column", ["model", "strategy"])
def test_a_name_for_each_experiment_is_no_rival_to_its_seeds(column):
    cells = enumerate(product(("north", "south"), range(4)))
    rows = [{"run": f"x{m}", column: m, "seed": s, "f1": row / 9} for row, (m, s) in cells]
    found = study(rows)
    assert (found.design, found.roles["run"]) == ("runs", "seed")


def test_steps_may_be_headed_in_the_plural():
    rows = [
        {"model": m, "seed": s, "episodes": 50 * e, "reward": e * gain + s / 7}
        for (m, gain), s, e in product({"a": 1, "b": 2}.items(), range(3), range(1, 16))
    ]
    assert study(rows).roles["step"] == "episodes"


def test_a_flag_of_the_rows_is_no_model():
    text = "item,a_rank,b_rank,is_broken; p,1,2,false; q,2,1,true; r,1,2,false; s,1,1,false"
    assert study(text).models == ("a_rank", "b_rank")


@pytest.mark.parametrize(
    ("gold", "marks"), [("hand_label", "01"), ("my_label", "01"), ("rater_correct", ("no", "yes"))]
)
def test_some_labels_by_hand_are_not_left_out_unsaid(gold, marks):
    rows = [
        {"model": m, "item": i, "judge": (i + k) % 2, gold: None if i % 3 else marks[i % 2]}
        for (k, m), i in product(enumerate("ab"), range(90))
    ]
    assert "gold_left_out" in codes(study(rows, score="judge"))


def test_a_grouped_frame_may_have_a_numeric_level_in_its_index(tmp_path):
    path = tmp_path / "grouped.csv"
    rows = [",,f1,f1,auc,auc", ",,mean,std,mean,std", "encoder,share,,,,"]
    rows += [
        f"{m},{share},0.{k}1,0.01,0.9,0.02" for k, m in enumerate("pq", 7) for share in (0.5, 1)
    ]
    path.write_text("\n".join(rows))
    table = read(path)
    assert (table.columns[:4], len(table)) == (("encoder", "share", "f1 mean", "f1 std"), 4)


def test_answers_that_are_numbers_are_no_scores():
    rows = [
        {"model": m, "item": i, "correct_answer": 3 * i, "wrong_answer": 3 * i + 1}
        | {"extracted_answer": 3 * i + (i % k == 0), "verdict": "correct" if i % 2 else "wrong"}
        for (m, k), i in product({"a": 3, "b": 4}.items(), range(24))
    ]
    assert study(rows).score == "verdict"
    in_words = [row | {"correct_answer": "blue"} if row["item"] == 5 else row for row in rows]
    assert study(in_words).score == "verdict"
    for row in rows:
        del row["verdict"]
    assert [each.estimate for each in compare(rows).models] == pytest.approx([3 / 4, 2 / 3])


def test_agreement_is_a_rate():
    found = study("model,agreement,n; a,56.0,300; b,89.7,300")
    assert (found.design, found.scale) == ("summaries", 100)
