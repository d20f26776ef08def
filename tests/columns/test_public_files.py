import shlex

import pytest
from shared_data import shared
from typed_tables import codes, refusal, study

from nofluke.columns.request import Request
from nofluke.designs.build import read_study
from nofluke.readers import read


def data(name):
    return shared(f"data/{name}")


@pytest.mark.parametrize(
    ("name", "options", "design", "shape"),
    [
        ("datasets/ucr128.csv", {"score": "accuracy"}, "datasets", (128, 8)),
        ("datasets/garcia2008.csv", {}, "datasets", (30, 5)),
        ("datasets/demsar2006_auc.csv", {}, "datasets", (14, 4)),
        ("datasets/bakeoff_40_models.csv", {"missing": "drop"}, "datasets", (112, 40)),
        ("folds/benavoli2017.csv", {}, "datasets", (54, 5)),
        (
            "folds/benavoli2017.csv",
            {"dataset": "dataset_id", "where": "dataset_id=1"},
            "folds",
            (100, 5),
        ),
        ("saved_by_hand/brackets_and_footer_rows.csv", {}, "datasets", (85, 9)),
        ("saved_by_hand/plus_minus_cells.csv", {}, "datasets", (57, 2)),
        ("saved_by_hand/paper_table.md", {}, "datasets", (14, 4)),
        ("saved_by_hand/leaderboard_percent.csv", {}, "datasets", (6, 109)),
        ("saved_by_hand/cv_results_semicolons.csv", {}, "folds", (3, 9)),
    ],
)
def test_tables(name, options, design, shape):
    found = study(data(name), **options)
    assert (found.design, found.scores.shape, found.higher_is_better) == (design, shape, True)


@pytest.mark.parametrize(
    ("name", "options", "models", "items", "best"),
    [
        ("items/humaneval_plus.jsonl", {}, 49, 164, [0.7744, 0.7622]),
        ("items/cruxeval_output.csv", {}, 37, 800, []),
        ("logs/inspect/popularity_3models", {}, 3, 100, [0.66, 0.57, 0.52]),
        ("logs/inspect/popularity_3models_5epochs", {}, 3, 10, [0.70, 0.66, 0.60]),
        ("logs/inspect/arc_easy", {"missing": "drop"}, 2, 3, []),
        ("logs/lm_eval/asdiv", {}, 1, 50, []),
        ("logs/lm_eval/gemma3_mmlu_pro_plus", {}, 2, 9, []),
        ("logs/lm_eval/negotiationtom", {"score": "acc"}, 1, 40, []),
    ],
)
def test_items(name, options, models, items, best):
    found = study(data(name), **options)
    assert (len(found.models), len(found.items)) == (models, items)
    means = sorted((values.mean() for values in found.values), reverse=True)
    assert means[: len(best)] == pytest.approx(best, abs=5e-5)


def test_atari():
    found = study(data("suite/atari100k.csv"), score="human_normalized", aggregate="mean")
    iris = found.scores[found.models.index("IRIS")]
    assert sum(runs.mean() for runs in iris) / 26 == pytest.approx(1.046, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("datasets/ucr128.csv", {}, "--score accuracy"),
        ("datasets/bakeoff_40_models.csv", {}, "--missing drop to use the 112 of 142"),
        ("folds/benavoli2017.csv", {"dataset": "dataset"}, "--dataset dataset_id"),
        ("suite/atari100k.csv", {}, "score and human_normalized"),
        ("saved_by_hand/mlflow_download.csv", {}, "no test is possible"),
        ("saved_by_hand/wandb_export.csv", {}, "--score best_test_acc"),
        ("logs/inspect/arc_easy", {}, "item 4 lacks"),
    ],
)
def test_refusals(name, options, words):
    assert words in refusal(data(name), **options)


def test_a_sweep_works_with_the_options_that_its_refusal_names():
    path = data("saved_by_hand/wandb_export.csv")
    message = refusal(path, score="best_test_acc")
    options = shlex.split(message.partition("Pass ")[2].partition(" (")[0])
    assert study(path, score="best_test_acc", model=options[1::2]).scores.shape == (3, 18)


def test_folds_in_columns():
    table = read(data("saved_by_hand/weka_folds_many_sheets.xlsx"), sheet="accuracy10Folds")
    assert "--design folds" in refusal(table)
    found = read_study(table, Request(design="folds")).study
    assert (found.scores.shape, found.score, found.test_fraction) == ((10, 47), "accuracy", 0.1)


def test_a_file_of_ranks_raises_a_doubt_about_direction():
    path = data("datasets/demsar2006_ranks.csv")
    assert codes(study(path)) == ["direction_assumed"]
    assert codes(study(path, higher_is_better=False)) == []
