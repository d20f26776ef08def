"""Tables as common tools write them, and as people name their runs."""

import json

import numpy as np
import polars as pl
import pytest
from typed_tables import codes, refusal, study

import nofluke


def uniform(count, seed=0):
    return np.random.default_rng(seed).uniform(0.5, 0.9, count)


def files(folder, **tables):
    for name, table in tables.items():
        pl.DataFrame(table).write_csv(folder / f"{name}.csv")
    return folder


def test_a_file_for_each_model_with_unusual_scores(tmp_path):
    def answers(seed):
        asked = {"user_input": [f"why {i}?" for i in range(30)]}
        return asked | {"faithfulness": uniform(30, seed), "relevancy": uniform(30, seed + 1)}

    folder = files(tmp_path, naive=answers(0), rerank=answers(2))
    assert "could be the score: faithfulness and relevancy" in refusal(folder)
    assert study(folder, score="faithfulness").models == ("naive", "rerank")


def test_a_file_for_each_data_set_stays_so(tmp_path):
    scores = {"seed": range(5), "plain": uniform(5), "no_bias": uniform(5, 1)}
    found = study(files(tmp_path, iris=scores, wine=scores), dataset="file")
    assert found.models == ("no_bias", "plain")


def test_saved_results_of_cross_validate_are_folds(tmp_path):
    def fits(seed):
        names = ("fit_time", "score_time", "test_score", "train_score")
        return {name: uniform(5, seed + place) for place, name in enumerate(names)}

    found = study(files(tmp_path, svm=fits(0), knn=fits(9)))
    assert (found.design, found.score) == ("folds", "test_score")


def test_names_that_hold_the_seed():
    names = [f"{model}_seed{seed}" for model in ("base", "aug") for seed in range(3)]
    for header in ("run_name", "Name", "model"):
        found = study({header: names, "test_acc": uniform(6)})
        assert (found.design, found.models) == ("runs", ("aug", "base"))
    assert study({"": names, "p": uniform(6), "q": uniform(6, 1)}).models == ("p", "q")


def test_resamples_as_caret_and_tidymodels_write_them():
    splits = [f"Fold{fold}.Rep{repeat}" for repeat in (1, 2) for fold in range(1, 6)]
    scores = ("GBM~Accuracy", "GBM~Kappa", "SVM~Accuracy", "SVM~Kappa")
    table = {"Resample": splits} | {name: uniform(10, place) for place, name in enumerate(scores)}
    assert study(table, score="Kappa", test_fraction=0.2).models == ("GBM", "SVM")
    table = {"wflow_id": ["glm"] * 5 + ["rf"] * 5, "id": [f"Fold{f}" for f in range(5)] * 2}
    found = study(table | {".estimator": ["standard"] * 10, "rmse": uniform(10)})
    assert (found.design, found.models) == ("folds", ("glm", "rf"))


def test_answers_beside_a_models_answers():
    table = {"model": list("aabb"), "question": [1, 2, 1, 2], "answer": list("ABAB")}
    result = nofluke.compare(table | {"model_answer": list("ABAA")})
    assert [model.estimate for model in result.models] == [1, 0.5]


def test_generations_are_steps():
    model, run, generation = np.indices((2, 3, 30)).reshape(3, -1)
    table = {"model": model, "run": run, "generation": generation}
    found = study(table | {"fitness": 9 / (1 + generation) + uniform(180) / 99})
    assert (found.design, found.direction_guess is not None) == ("runs", True)


def test_numbered_users_are_items():
    table = {"user_id": [*range(50)] * 2, "model": ["a"] * 50 + ["b"] * 50, "ndcg": uniform(100)}
    assert study(table).design == "items"


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"bootstrap": range(60), "a": uniform(60), "b": uniform(60, 1)}, "bootstrap resamples"),
        ({"loss": 1 / np.arange(1, 21), "val_loss": uniform(20)}, "training histories"),
    ],
)
def test_rows_that_are_no_new_data(table, said):
    assert said in refusal(table)


def test_a_rare_minus_one_is_pointed_out():
    table = {"item": range(20), "a": [-1, *range(1, 20)], "b": range(20)}
    assert "possible_sentinels" in codes(nofluke.compare(table))
    assert "possible_sentinels" not in codes(nofluke.compare(table | {"b": range(-9, 11)}))


def test_unnamed_numbers_in_json_have_no_known_direction(tmp_path):
    path = tmp_path / "out.json"
    path.write_text(json.dumps({m: {d: list(uniform(3)) for d in "xyz"} for m in "ab"}))
    assert study(path).direction_guess is not None


def test_a_file_of_forecasts_for_each_model(tmp_path):
    def forecast(seed):
        days = {"ds": [f"2024-01-{day:02}" for day in range(1, 31)], "y": 9 * uniform(30)}
        return days | {"yhat": days["y"] + uniform(30, seed)}

    found = study(files(tmp_path, prophet=forecast(1), ets=forecast(2)), metric="mae")
    assert (found.design, found.score) == ("series", "mae")
    assert "--metric mae" in refusal(tmp_path)


def test_the_truth_is_the_column_that_is_no_model():
    rng = np.random.default_rng(0)
    close = 100 + rng.normal(size=200).cumsum()
    forecasts = {name: close + rng.normal(size=200) for name in ("LSTM", "ARIMA")}
    assert "--label Close" in refusal({"Close": close} | forecasts)


def test_a_column_of_values_beside_constants_and_ids():
    table = {"run_id": range(100, 112), "data_name": [*"abcdef"] * 2, "uploader": [1] * 12}
    table |= {"flow_name": ["svc"] * 6 + ["rf"] * 6, "value": uniform(12)}
    assert study(table).models == ("rf", "svc")


@pytest.mark.parametrize("headers", [("TP", "FP", "FN", "TN"), ("chrF", "COMET", "METEOR")])
def test_scores_across_are_no_data_sets(headers):
    table = {"model": list("abc")} | {name: 99 * uniform(3, i) for i, name in enumerate(headers)}
    assert "one score for each model" in refusal(table)


def test_a_count_among_percentages_is_no_data_set():
    table = {"model": list("abc")} | {name: 99 * uniform(3, ord(name)) for name in "wxyz"}
    assert study(table | {"likes": [3, 870, 45]}).datasets == tuple("wxyz")


def test_merged_cells():
    table = {"Dataset": ["iris", None, "wine", None], "Method": list("abab"), "acc": uniform(4)}
    assert study(table).datasets == ("iris", "wine")
    assert "is blank" in refusal(table | {"Dataset": ["iris", "iris", "wine", None]})


def test_a_trackers_runs_belong_to_their_architecture():
    table = {"Name": [f"calm-sun-{i}" for i in range(6)], "State": ["finished"] * 6}
    table |= {"seed": [1, 2, 3] * 2, "test/acc": uniform(6)}
    assert study(table | {"arch": ["gcn"] * 3 + ["gat"] * 3}).models == ("gat", "gcn")
    names = [f"{model}-seed{seed}" for model in ("gcn", "gat") for seed in (1, 2, 3)]
    assert study(table | {"Name": names}).models == ("gat", "gcn")


def test_rows_along_a_sweep_are_doubted():
    sizes = np.arange(100, 2100, 100)
    table = {"n_labeled": sizes, "p": 1 - 30 / sizes, "q": 1 - 30 / sizes + uniform(20) / 999}
    assert "reading_in_doubt" in codes(nofluke.compare(table, design="datasets"))
